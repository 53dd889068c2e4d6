#include "foregate/gateway/guards/route_filters.hpp"

#include <fnmatch.h>

#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/guards/passwords.hpp"
#include "foregate/gateway/io/off_loop.hpp"

namespace foregate {
namespace {

// Where in doubt a guard denies, so an error counts as a match.
bool matches(std::string_view glob, std::string_view text, int flags = FNM_LEADING_DIR) {
    return ::fnmatch(std::string(glob).c_str(), std::string(text).c_str(), FNM_CASEFOLD | flags) !=
           FNM_NOMATCH;
}

/// The globs that this one stands for, if it has what fnmatch lacks: `{a,b}`, or `**/`, which may
/// be no folder at all.
Texts alternatives(std::string_view glob) {
    const auto with = [&](std::size_t start, std::size_t end, std::string_view part) {
        return ascii::concat(glob.substr(0, start), part, glob.substr(end));
    };
    if (const auto at = glob.find("**/"); at != std::string_view::npos) {
        return {with(at, at + 3, ""), with(at, at + 3, "*/")};
    }
    Texts all;
    for (auto end = glob.find('}'); end != std::string_view::npos && all.empty();
         end = glob.find('}', end + 1)) {
        const auto start = glob.rfind('{', end);
        if (start == std::string_view::npos) continue;
        std::string_view choices = glob.substr(start + 1, end - start - 1);
        const auto commas = std::ranges::count(choices, ',');
        for (int i = 0; commas > 0 && i <= commas; ++i) {
            all.push_back(with(start, end + 1, ascii::take_until(choices, ',')));
        }
    }
    return all;
}

// NOLINTNEXTLINE(misc-no-recursion): each step takes something out of the owner's own glob
bool denies(std::string_view glob, std::string_view path, std::size_t mount_size) {
    if (const Texts all = alternatives(glob); !all.empty()) {
        bool any = false;
        for (const std::string& each : all) any = any || denies(each, path, mount_size);
        return any;
    }
    if (glob.starts_with("./")) glob.remove_prefix(1);
    if (glob == "/") return true;
    while (glob.ends_with('/')) glob.remove_suffix(1);
    std::string_view rest = path.substr(std::min(path.size(), mount_size + 1));
    if (glob.find('/') == std::string_view::npos) {
        while (!rest.empty()) {
            if (matches(glob, ascii::take_until(rest, '/'), 0)) return true;
        }
        return false;
    }
    // A * crosses slashes here, and a glob may also be written from the server's root.
    if (!glob.starts_with('/')) return matches(glob, rest);
    return matches(glob.substr(1), rest) || matches(glob, path);
}

class SetHeaders final : public Filter {
public:
    explicit SetHeaders(const TextMap& headers) : headers_(headers) {
        for (const auto& [name, value] : headers) {
            try {
                if (ResponseHead(200, {{name, value}}).field_lines().empty()) {
                    throw BadResponse("its header ", name, " is the connection's own to set");
                }
            } catch (const BadResponse& error) {
                throw SettingError("headers", error.what());
            }
        }
    }

    Task<> filter(Exchange& exchange, Handler& next) override {
        exchange.edit_head([this](ResponseHead& head) { apply(head); });
        return next.handle(exchange);
    }

    void explain(const Request&, Explanation& out) const override {
        for (const auto& [name, value] : headers_) out.add("header: ", name, ": ", value);
    }

private:
    void apply(ResponseHead& head) const {
        for (const auto& [name, value] : headers_) {
            // A year's caching is meant for the file, and not for a moment's 404.
            const bool is_for_caches =
                ascii::iequals(name, "Cache-Control") || ascii::iequals(name, "Expires");
            if (is_for_caches && head.status() >= 400) continue;
            head.remove(name);
            head.add(name, value);
        }
    }

    TextMap headers_;
};

class Deny final : public Filter {
public:
    explicit Deny(RouteSettings route) : route_(std::move(route)) {}

    Task<> filter(Exchange& exchange, Handler& next) override {
        if (denying_glob(route_, exchange.request().path.text()) != nullptr) throw HttpError(404);
        return next.handle(exchange);
    }

    void explain(const Request& request, Explanation& out) const override {
        const std::string* glob = denying_glob(route_, request.path.text());
        out.add("deny: ", glob != nullptr ? *glob + " matches" : "no glob matches");
        if (glob != nullptr) out.answer(404);
    }

private:
    RouteSettings route_;
};

class Authenticate final : public Filter {
public:
    explicit Authenticate(const RouteSettings& route)
        : file_(std::filesystem::absolute(route.auth_file)),
          challenge_(basic_challenge(route.path.empty() ? "/" : route.path)) {
        read_setting("auth_file", [&] { return PasswordFile::read(file_); });
    }

    Task<> filter(Exchange& exchange, Handler& next) override {
        auto check = [passwords = passwords_, file = file_, request = exchange.share_request()] {
            return passwords->authenticate(*request, file);
        };
        std::optional<std::string> user = co_await anywhere(std::move(check));
        if (!user) {
            exchange.respond_plainly(401, {}, {{"WWW-Authenticate", challenge_}});
            co_return;
        }
        exchange.request().user = std::move(*user);
        co_await next.handle(exchange);
    }

    void explain(const Request&, Explanation& out) const override {
        out.add("auth_file: 401 without a password from ", file_, "; with one, REMOTE_USER is set");
    }

private:
    std::string file_;
    std::string challenge_;
    std::shared_ptr<Passwords> passwords_ = std::make_shared<Passwords>();
};

}  // namespace

std::vector<std::shared_ptr<Filter>> route_filters(const RouteSettings& route) {
    std::vector<std::shared_ptr<Filter>> filters;
    if (!route.headers.empty()) filters.push_back(std::make_shared<SetHeaders>(route.headers));
    if (!route.deny.empty()) filters.push_back(std::make_shared<Deny>(route));
    if (!route.auth_file.empty()) filters.push_back(std::make_shared<Authenticate>(route));
    return filters;
}

const std::string* denying_glob(const RouteSettings& route, std::string_view path) {
    for (const std::string& glob : route.deny) {
        if (denies(glob, path, route.path.size())) return &glob;
    }
    return nullptr;
}

}  // namespace foregate
