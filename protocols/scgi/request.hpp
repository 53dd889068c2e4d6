#pragma once

#include <string>
#include <string_view>

#include "foregate/protocols/ascii.hpp"

namespace foregate::scgi {

/// What goes before the body: the variables as a netstring (the SCGI specification, §3).
class RequestEncoder {
public:
    void add(std::string_view name, std::string_view value) {
        if (name == "CONTENT_LENGTH") {
            content_length_ = value;
        } else if (name != "SCGI") {
            // A NUL would begin a variable of the sender's choosing.
            append(name.substr(0, name.find('\0')), value.substr(0, value.find('\0')), rest_);
        }
    }

    std::string finish() && {
        std::string first;
        append("CONTENT_LENGTH", content_length_, first);
        append("SCGI", "1", first);
        return ascii::concat(first.size() + rest_.size(), ":", first, rest_, ",");
    }

private:
    static void append(std::string_view name, std::string_view value, std::string& out) {
        out.append(name).append(1, '\0').append(value).append(1, '\0');
    }

    std::string content_length_ = "0";
    std::string rest_;
};

}  // namespace foregate::scgi
