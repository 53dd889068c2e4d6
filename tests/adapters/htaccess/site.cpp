#include "adapters/htaccess/site.hpp"

#include "protocols/requests.hpp"

namespace foregate::htaccess {
namespace {

constexpr std::string_view root = "/srv/site";

}  // namespace

Site::Site(std::string rules) {
    add("/.htaccess", std::move(rules));
    for (const char* url : {"/index.php", "/a.txt", "/b.txt", "/sub/a.txt"}) add(url);
}

Site& Site::add(const std::string& url, std::string text) {
    files_[ascii::concat(root, url)] = std::move(text);
    return *this;
}

std::string Site::ask(std::string_view start, std::string_view fields) {
    const auto request = test::parsed(test::head_of(start, fields));
    request->client.address = client;
    request->secure = secure;
    return follow(*request);
}

std::string Site::get(std::string_view target, std::string_view fields) {
    return ask(ascii::concat("GET ", target), fields);
}

std::string Site::follow(const Request& request) {
    variables.clear();
    steps.clear();
    std::string target(request.target);
    bool rewrites = true;
    for (int round = 0; round < 10; ++round) {
        std::string_view query = target;
        const Path path(ascii::take_until(query, '?'));
        visit(request, path.text(), query, rewrites);
        switch (ruling.action) {
        case Ruling::Action::serve: return "200 " + target;
        case Ruling::Action::refuse: return ascii::concat(ruling.status);
        case Ruling::Action::redirect: return ascii::concat(ruling.status, " ", ruling.target);
        case Ruling::Action::rewrite: break;
        }
        target = ruling.target;
        rewrites = rewrites && !ruling.ends_rewriting;
        cgi::Environment renamed{{"REDIRECT_STATUS", "200"}};
        for (const auto& [name, value] : variables) renamed["REDIRECT_" + name] = value;
        variables = std::move(renamed);
    }
    return "500";
}

void Site::visit(const Request& request, std::string_view url, std::string_view query,
                 bool rewrites) {
    std::vector<Folder> folders;
    std::string file(root);
    std::string_view rest = url.substr(mount.size());
    while (test(Test::folder, file)) {
        const auto rules = files_.find(file + "/.htaccess");
        if (rules != files_.end() && !file.ends_with('/')) {
            folders.push_back({ascii::concat(url.substr(0, url.size() - rest.size()), "/"),
                               file + "/", parse(rules->second, rules->first.substr(root.size()))});
        }
        if (rest.empty()) break;
        const std::string_view name = rest.substr(0, rest.find('/', 1));
        file += name;
        rest.remove_prefix(name.size());
    }
    const std::function<void(std::string)> trace = [&](const std::string& step) {
        steps += step + "\n";
    };
    ruling = evaluate({request, url, query, file, rest, root, mount, folders, rewrites, *this,
                       variables, trace, exec_cgi});
}

std::string Site::edited(ResponseHead head) const {
    if (ruling.edit_head) ruling.edit_head(head);
    return std::string(head.field_lines());
}

bool Site::test(Test test, const std::string& path) const {
    if (test == Test::folder) {
        const std::string prefix = path.ends_with('/') ? path : path + "/";
        const auto next = files_.lower_bound(prefix);
        return next != files_.end() && next->first.starts_with(prefix);
    }
    if (test == Test::has_size) return !read(path).empty();
    return test == Test::file && files_.contains(path);
}

std::optional<std::string> Site::authenticate(const std::string& file) const {
    if (user.empty() || file != "/srv/users") return std::nullopt;
    return user;
}

std::string Site::read(const std::string& file) const {
    const auto found = files_.find(file);
    return found == files_.end() ? "" : found->second;
}

std::string remarks_on(std::string_view text) {
    const auto rules = parse(text, "f");
    std::string lines;
    for (const std::string& remark : remarks(*rules)) lines += remark + "\n";
    return lines;
}

}  // namespace foregate::htaccess
