#pragma once

#include <map>

#include "foregate/adapters/htaccess/htaccess.hpp"

namespace foregate::htaccess {

/// A site in memory, at /srv/site, and the rounds that a caller of evaluate() makes.
class Site final : public World {
public:
    /// `rules` is the top folder's .htaccess.
    explicit Site(std::string rules = {});

    /// Adds a file, and so the folders above it.
    Site& add(const std::string& url, std::string text = "text");
    /// `start` is a method and a target. The answer is a status, and then a redirect's target or
    /// the URL that is served.
    std::string ask(std::string_view start, std::string_view fields = {});
    std::string get(std::string_view target, std::string_view fields = {});
    /// The fields of `head` after the last ruling has edited them.
    [[nodiscard]] std::string edited(ResponseHead head = {}) const;

    [[nodiscard]] bool test(Test test, const std::string& path) const override;
    [[nodiscard]] std::optional<std::string> authenticate(const std::string& file) const override;
    [[nodiscard]] std::string read(const std::string& file) const override;

    std::string client = "127.0.0.1";
    std::string user;  // Whose right password the request has.
    std::string mount;
    bool secure = false;
    bool exec_cgi = false;

    // Of the last round.
    Ruling ruling;
    cgi::Environment variables;
    std::string steps;

private:
    void visit(const Request& request, std::string_view url, std::string_view query, bool rewrites);
    std::string follow(const Request& request);

    std::map<std::string, std::string> files_;
};

/// The remarks on a file named `f`, a line each.
std::string remarks_on(std::string_view text);

}  // namespace foregate::htaccess
