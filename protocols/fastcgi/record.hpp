// FastCGI 1.0 records, from the web server's side. One request is on a connection at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foregate::fastcgi {

inline constexpr std::size_t header_size = 8;
inline constexpr std::size_t max_content = 0xffff;

enum class RecordType : std::uint8_t {
    begin_request = 1,
    end_request = 3,
    params = 4,
    standard_input = 5,
    standard_output = 6,
    standard_error = 7,
    get_values = 9,
    get_values_result = 10,
    unknown_type = 11,
};

constexpr bool answers_management_record(RecordType type) {  // §4
    return type == RecordType::get_values_result || type == RecordType::unknown_type;
}

/// Appends one record. `content` is at most max_content; an empty one ends its stream.
void append_record(std::string& out, RecordType type, std::string_view content,
                   std::size_t padding = 0);
/// Appends `bytes` as stdin records, without ending the stream.
void append_stdin(std::string& out, std::string_view bytes);
/// Appends a GET_VALUES record, which a worker answers when it next reads its connection.
void append_probe(std::string& out);
/// Appends exactly `size` bytes, at least header_size: a GET_VALUES that asks for nothing.
void append_filler(std::string& out, std::size_t size);

/// Writes BEGIN_REQUEST and the parameters. No pair spans records: PHP parses each record alone.
class RequestEncoder {
public:
    explicit RequestEncoder(bool keep_connection);
    /// Throws HttpError if the pair cannot fit one record.
    void add(std::string_view name, std::string_view value);
    std::string finish() &&;

private:
    void open_record();
    void close_record();

    std::string out_;
    std::size_t record_start_ = 0;
};

/// Splits a worker's output into pieces of records, without copying their content.
class RecordDecoder {
public:
    struct Piece {
        RecordType type;
        std::string_view content;
    };

    /// Consumes `input` up to the end of the next piece; nothing means that `input` is used up.
    /// stdout and stderr come as they arrive. Other records come once, when their padding has
    /// passed, with the first 8 bytes of their content. Throws BadResponse.
    std::optional<Piece> next(std::string_view& input);

private:
    bool read_header(std::string_view& input);

    std::string header_;
    std::string kept_content_;
    RecordType type_ = RecordType::unknown_type;
    std::size_t content_left_ = 0;
    std::size_t padding_left_ = 0;
};

/// Throws BadResponse if END_REQUEST's content says that the worker refused the request.
void check_end_request(std::string_view content);

}  // namespace foregate::fastcgi
