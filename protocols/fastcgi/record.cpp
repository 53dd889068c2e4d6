#include "foregate/protocols/fastcgi/record.hpp"

#include <array>

#include "foregate/protocols/http/error.hpp"

namespace foregate::fastcgi {
namespace {

constexpr char version = 1;
constexpr char request_id = 1;
constexpr char responder_role = 1;
constexpr std::size_t end_request_size = 8;

constexpr char byte(std::size_t value, unsigned shift = 0) {
    return static_cast<char>((value >> shift) & 0xffU);
}

std::size_t number(char high, char low) {
    return (std::size_t{static_cast<unsigned char>(high)} << 8U) | static_cast<unsigned char>(low);
}

std::size_t length_size(std::size_t length) { return length < 0x80 ? 1 : 4; }

void append_length(std::string& out, std::size_t length) {  // §3.4
    if (length_size(length) == 4) out += {byte(0x80), byte(length, 16), byte(length, 8)};
    out += byte(length);
}

void append_pair(std::string& out, std::string_view name, std::string_view value) {
    append_length(out, name.size());
    append_length(out, value.size());
    out.append(name).append(value);
}

std::string_view take(std::string_view& input, std::size_t& wanted) {
    const std::string_view taken = input.substr(0, wanted);
    input.remove_prefix(taken.size());
    wanted -= taken.size();
    return taken;
}

}  // namespace

void append_record(std::string& out, RecordType type, std::string_view content,
                   std::size_t padding) {
    const char id = type == RecordType::get_values ? char{0} : request_id;  // §3.3
    out += {version, static_cast<char>(type), 0, id};
    out += {byte(content.size(), 8), byte(content.size()), byte(padding), 0};
    out.append(content).append(padding, '\0');
}

void append_stdin(std::string& out, std::string_view bytes) {
    while (!bytes.empty()) {
        std::size_t room = max_content;
        append_record(out, RecordType::standard_input, take(bytes, room));
    }
}

void append_probe(std::string& out) {
    std::string question;
    append_pair(question, "FCGI_MPXS_CONNS", "");
    // libfcgi answers only when it has read a byte past the content, so the padding matters.
    append_record(out, RecordType::get_values, question, 8 - (question.size() % 8));
}

void append_filler(std::string& out, std::size_t size) {
    const std::size_t room = size - header_size;
    const std::string empty_pairs(room - (room % 2), '\0');
    append_record(out, RecordType::get_values, empty_pairs, room % 2);
}

RequestEncoder::RequestEncoder(bool keep_connection) {
    out_.reserve(2048);
    const std::array<char, 8> body{0, responder_role, static_cast<char>(keep_connection)};
    append_record(out_, RecordType::begin_request, {body.data(), body.size()});
    open_record();
}

void RequestEncoder::add(std::string_view name, std::string_view value) {
    const std::size_t size =
        length_size(name.size()) + length_size(value.size()) + name.size() + value.size();
    if (size > max_content) throw HttpError(431, "a header is too long for a FastCGI record");
    if (out_.size() - record_start_ + size > max_content) {
        close_record();
        open_record();
    }
    append_pair(out_, name, value);
}

std::string RequestEncoder::finish() && {
    if (out_.size() > record_start_) {
        close_record();
        open_record();  // Left empty, it ends the parameters.
    }
    return std::move(out_);
}

void RequestEncoder::open_record() {
    append_record(out_, RecordType::params, {});
    record_start_ = out_.size();
}

void RequestEncoder::close_record() {
    const std::size_t size = out_.size() - record_start_;
    out_[record_start_ - 4] = byte(size, 8);
    out_[record_start_ - 3] = byte(size);
}

bool RecordDecoder::read_header(std::string_view& input) {
    std::size_t missing = header_size - header_.size();
    if (missing == 0) return true;
    header_ += take(input, missing);
    if (!header_.empty() && header_[0] != version) {
        throw BadResponse("it does not speak FastCGI; check the address or the program");
    }
    if (missing > 0) return false;
    if (number(header_[2], header_[3]) > request_id) {
        throw BadResponse("it answered a request that was never sent");
    }
    type_ = static_cast<RecordType>(header_[1]);
    content_left_ = number(header_[4], header_[5]);
    padding_left_ = number(0, header_[6]);
    kept_content_.clear();
    return true;
}

std::optional<RecordDecoder::Piece> RecordDecoder::next(std::string_view& input) {
    while (read_header(input)) {
        const bool is_stream =
            type_ == RecordType::standard_output || type_ == RecordType::standard_error;
        const std::string_view content = take(input, content_left_);
        if (is_stream && !content.empty()) return Piece{type_, content};
        kept_content_ += content.substr(0, end_request_size - kept_content_.size());
        take(input, padding_left_);
        if (content_left_ + padding_left_ > 0) break;
        header_.clear();
        if (!is_stream) return Piece{type_, kept_content_};
    }
    return std::nullopt;
}

void check_end_request(std::string_view content) {  // §5.5
    if (content.size() != end_request_size) throw BadResponse("its END_REQUEST is malformed");
    switch (content[4]) {
    case 0: return;
    case 2: throw BadResponse("it is overloaded; give it more workers, or set `connections`");
    case 3: throw BadResponse("it is not a FastCGI responder");
    default: throw BadResponse("it refused the request");
    }
}

}  // namespace foregate::fastcgi
