#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "foregate/protocols/http/error.hpp"

namespace foregate::uwsgi {

/// What goes before the body: a packet of variables, with the modifiers of a WSGI request.
class RequestEncoder {
public:
    void add(std::string_view name, std::string_view value) {
        variables_.append(size_of(name)).append(name).append(size_of(value)).append(value);
    }

    /// Throws HttpError if they are more than a packet holds.
    std::string finish() && {
        if (variables_.size() > UINT16_MAX) {
            throw HttpError(431, "the request head is too large for the uwsgi protocol");
        }
        return '\0' + size_of(variables_) + '\0' + variables_;
    }

private:
    static std::string size_of(std::string_view text) {  // 16 bits, the low ones first.
        return {static_cast<char>(text.size() & 0xffU), static_cast<char>(text.size() >> 8U)};
    }

    std::string variables_;
};

}  // namespace foregate::uwsgi
