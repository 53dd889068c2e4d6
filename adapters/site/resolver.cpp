// A request is resolved in rounds, as in Apache. Each round walks a URL to a file, asks the rules
// above that file, and either decides or names another URL: a rewrite, an index file or a fallback.
// So whatever is sent or run has passed every guard under its own name.
#include "foregate/adapters/site/resolver.hpp"

#include <ranges>

#include "foregate/adapters/site/rule_lookup.hpp"
#include "foregate/adapters/site/script_variables.hpp"
#include "foregate/adapters/site/source_names.hpp"
#include "foregate/gateway/guards/route_filters.hpp"
#include "foregate/gateway/io/off_loop.hpp"
#include "foregate/protocols/http/error.hpp"
#include "foregate/protocols/http/media_type.hpp"

namespace foregate::site {
namespace {

using Action = Decision::Action;
using htaccess::Ruling;

constexpr int max_rewrites = 10;

Decision refusal(unsigned status, std::string complaint = {}) {
    Decision decision;
    decision.status = status;
    decision.complaint = std::move(complaint);
    return decision;
}

Decision leading_to(Action action, unsigned status, std::string target) {
    Decision decision = refusal(status);
    decision.action = action;
    decision.target = std::move(target);
    return decision;
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_file(const std::string& path) {
    const std::optional<files::Status> status = files::status(path);
    return status && status->is_file();
}

class Resolver {
public:
    Resolver(Folder& folder, const RouteSettings& route, const Request& request, const Trace& trace)
        : folder_(folder), route_(route), request_(request), trace_(trace),
          lookup_(folder, request), path_(&request.path), query_(request.query) {}

    Decision resolve() {
        const std::optional<files::Status> root = files::status(folder_.root);
        if (!root) return refusal(404, folder_.root + " is gone");
        era_ = root->inode;  // So that a new release is never served under the old one's rules.
        Decision decision = follow();
        if (decision.action == Action::refuse) decision = with_error_document(std::move(decision));
        decision.user = std::move(user_);
        const bool is_our_own =
            decision.action == Action::refuse || decision.action == Action::redirect;
        decision.edit_head = std::move(is_our_own ? ruling_.edit_refusal : ruling_.edit_head);
        return decision;
    }

private:
    /// How the present URL was come by.
    enum class Source : std::uint8_t { client, rewrite, index, fallback, own_fallback, error };

    Decision follow() {
        try {
            for (;;) {
                std::optional<Decision> decision = round();
                if (decision && !passes_over_index(*decision)) return std::move(*decision);
            }
        } catch (const HttpError& error) {
            return refusal(error.status(), error.blames_client() ? "" : error.what());
        }
    }

    std::optional<Decision> round() {
        if (source_ != Source::client) {
            const RouteSettings* owner = folder_.routes->find(request_.host_name(), *path_);
            if (owner != &route_) {
                // Through a back-reference, it is the client who chooses where a rewrite leads.
                if (owner != nullptr && owner->internal) return hidden("on an internal route");
                return leading_to(Action::hand_over, 200,
                                  ascii::concat(encode_path(url()), "?", query_));
            }
            if (const std::string* glob = denying_glob(route_, url())) {
                note("deny: ", *glob, " matches");
                return refusal(404);
            }
        }
        const Found found = walk(folder_.root, url(), route_.path.size());
        note("file: ", found.file, found.status ? "" : " (there is none)");
        consult_rules(found);
        switch (ruling_.action) {
        case Ruling::Action::refuse: return refused_by_rules();
        case Ruling::Action::redirect:
            return leading_to(Action::redirect, ruling_.status, ruling_.target);
        case Ruling::Action::rewrite: return rewrite();
        case Ruling::Action::serve: break;
        }
        if (found.status && has_hidden_segment(name_in_site(found))) return hidden("a dotfile");
        if (found.status && found.status->is_file()) return at_file(found, *found.status);
        return found.is_folder() ? at_folder(found) : fall_back(404);
    }

    // ---- Rules ----

    void consult_rules(const Found& found) {
        const std::vector<htaccess::Folder> folders = lookup_.above(found, route_.path, era_);
        has_rules_ = !folders.empty();
        ruling_ = has_rules_ ? evaluate(found, folders) : Ruling();
        if (!ruling_.user.empty()) user_ = ruling_.user;
        for (const std::string& file : ruling_.secret_files) folder_.documents.keep_private(file);
    }

    Ruling evaluate(const Found& found, std::span<const htaccess::Folder> folders) {
        return htaccess::evaluate({.request = as_get_ ? *as_get_ : request_,
                                   .url = url(),
                                   .query = query_,
                                   .file = found.file,
                                   .path_info = url().substr(found.name_size),
                                   .root = folder_.root,
                                   .mount = route_.path,
                                   .folders = folders,
                                   .rewrites = rewrites_,
                                   .world = lookup_,
                                   .variables = variables_,
                                   .trace = trace_,
                                   .exec_cgi = folder_.kind == Folder::Kind::cgi,
                                   .skips = skipped_rules()});
    }

    [[nodiscard]] htaccess::Visit::Skips skipped_rules() const {
        using Skips = htaccess::Visit::Skips;
        if (source_ == Source::own_fallback) return Skips::substitutions;
        return source_ == Source::index || source_ == Source::fallback ? Skips::redirects
                                                                       : Skips::nothing;
    }

    [[nodiscard]] Decision refused_by_rules() const {
        Decision decision = refusal(ruling_.status, ruling_.complaint);
        if (ruling_.status == 401) decision.challenge = basic_challenge(ruling_.realm);
        return decision;
    }

    // ---- Other rounds ----

    std::optional<Decision> rewrite() {
        if (++rewritten_ > max_rewrites) {
            return refusal(
                500, ascii::concat("the rules in ", folder_.root, " rewrite it over ", max_rewrites,
                                   " times; look for a loop with --explain"));
        }
        rewrites_ = rewrites_ && !ruling_.ends_rewriting;
        redirect_inside(Source::rewrite, ruling_.target, 200);
        return std::nullopt;
    }

    void redirect_inside(Source source, std::string_view target, unsigned status) {
        const std::string_view path = ascii::take_until(target, '?');
        // A rewrite has changed the query before it leaves the URL.
        rename_for_redirect(variables_, url(), source == Source::rewrite ? target : query_, status);
        go_to(source, path);
        query_ = own_query_ = target;
    }

    void go_to(Source source, std::string_view encoded) {
        static constexpr std::array names{"",         "rewrite",  "index",
                                          "fallback", "fallback", "ErrorDocument"};
        own_path_ = Path(encoded);
        path_ = &own_path_;
        source_ = source;
        note(names.at(static_cast<std::size_t>(source)), ": ", url());
    }

    /// The URL that `name`, which is encoded, means in the folder of the present one.
    [[nodiscard]] std::string beside(std::string_view name) const {
        if (name.starts_with('/')) return std::string(name);
        return ascii::concat(encode_path(url().substr(0, url().rfind('/') + 1)), name);
    }

    /// `target` keeps the query, unless it has its own.
    void look_at(Source source, std::string_view target) {
        go_to(source, ascii::take_until(target, '?'));
        if (!target.empty()) query_ = own_query_ = target;
    }

    std::optional<Decision> at_folder(const Found& found) {
        const Texts& names = ruling_.index ? *ruling_.index : folder_.index;
        if (source_ == Source::index || (folder_.kind == Folder::Kind::cgi && names.empty())) {
            return refusal(404);
        }
        if (!url().ends_with('/')) {
            return leading_to(
                Action::redirect, 301,
                ascii::concat(encode_path(url()), query_.empty() ? "/" : "/?", query_));
        }
        indexes_.clear();
        for (const std::string& name : names | std::views::reverse) {
            const std::string_view file = std::string_view(name).substr(0, name.find('?'));
            if (name.starts_with('/') || is_file(ascii::concat(found.file, file))) {
                indexes_.push_back(beside(encode_path(file)) + name.substr(file.size()));
            }
        }
        if (indexes_.empty()) return fall_back(403);
        try_next_index();
        return std::nullopt;
    }

    void try_next_index() {
        look_at(Source::index, indexes_.back());
        indexes_.pop_back();
    }

    /// An index file that is missing or forbidden gives way to the next.
    bool passes_over_index(const Decision& decision) {
        const bool gives_way = source_ == Source::index && !indexes_.empty() &&
                               (decision.status == 403 || decision.status == 404) &&
                               decision.complaint.empty();
        if (gives_way) try_next_index();
        return gives_way;
    }

    std::optional<Decision> fall_back(unsigned otherwise) {
        if (source_ == Source::index && !indexes_.empty()) return refusal(otherwise);
        if (std::exchange(has_fallen_back_, true)) return refusal(otherwise);
        if (ruling_.fallback) {
            if (ruling_.fallback->empty()) return refusal(otherwise);
            look_at(Source::fallback, beside(*ruling_.fallback));
            return std::nullopt;
        }
        // A site that has its own page for this has said what it wants.
        if (folder_.fallback.empty() || error_document(otherwise) != nullptr ||
            !is_file(folder_.root + "/" + folder_.fallback)) {
            return refusal(otherwise);
        }
        go_to(Source::own_fallback, encode_path(route_.path + "/" + folder_.fallback));
        return std::nullopt;
    }

    [[nodiscard]] const Ruling::ErrorDocument* error_document(unsigned status) const {
        const auto found =
            std::ranges::find(ruling_.error_documents, status, &Ruling::ErrorDocument::status);
        return found == ruling_.error_documents.end() ? nullptr : &*found;
    }

    Decision with_error_document(Decision refused) {
        using Kind = Ruling::ErrorDocument::Kind;
        const Ruling::ErrorDocument* document = error_document(refused.status);
        if (document == nullptr) return refused;
        if (document->kind == Kind::text) refused.text = document->value;
        if (document->kind == Kind::url && refused.status != 401) {
            refused.action = Action::redirect;
            refused.status = 302;
            refused.target = document->value;
        }
        if (document->kind != Kind::path) return refused;

        has_fallen_back_ = true;
        redirect_inside(Source::error, document->value, refused.status);
        variables_["REDIRECT_REQUEST_METHOD"] = request_.method;
        // The page is fetched with GET, so a rule against POST does not refuse it too.
        const std::shared_ptr<const Request> borrowed(std::shared_ptr<void>(), &request_);
        as_get_ = redirected_request(borrowed, request_.target);
        Decision page = follow();
        if (page.action == Action::refuse || page.action == Action::redirect) return refused;
        page.status = refused.status;
        page.challenge = std::move(refused.challenge);
        page.complaint = std::move(refused.complaint);
        return page;
    }

    // ---- A file ----

    Decision at_file(const Found& found, const files::Status& status) {
        const std::string_view name = name_of(found.file);
        const bool is_usual = ruling_.handler == Ruling::Handler::usual;
        if (is_usual ? folder_.names_php(name) : ruling_.handler == Ruling::Handler::php) {
            if (folder_.kind != Folder::Kind::php)
                return hidden("PHP, which this route does not run");
            return ruling_.php_is_off ? refusal(403)
                                      : run(Action::run_php, found, folder_.php_root(era_));
        }
        if (is_usual ? is_cgi(found.file, status) : ruling_.handler == Ruling::Handler::cgi) {
            if (ruling_.cgi_is_off) return refusal(403);
            if (folder_.may_run_programs) return run(Action::run_cgi, found, folder_.root);
            return refusal(403,
                           found.file + " would run as root for the whole network; name a user");
        }
        if (folder_.kind == Folder::Kind::cgi) return hidden("not a script");
        if (!is_usual || is_source_name(name, folder_.lower_scripts) ||
            is_source_name(name, ruling_.handled_suffixes)) {
            return hidden("a script's source");
        }
        return found.name_size == url().size() ? send(found, status) : refusal(404);
    }

    [[nodiscard]] bool is_cgi(const std::string& file, const files::Status& status) const {
        if (folder_.kind != Folder::Kind::cgi) return folder_.names_cgi(file);
        if (!status.is_executable()) leave_loop();
        return folder_.cgi->is_script(file, status.mode);
    }

    Decision run(Action action, const Found& found, std::string root) {
        Decision decision = leading_to(action, 200, {});
        decision.file = ascii::concat(root, name_in_site(found));
        decision.root = std::move(root);
        decision.variables = std::move(variables_);
        drop_reserved(decision.variables);
        decision.variables["SCRIPT_NAME"] = url().substr(0, found.name_size);
        decision.variables["PATH_INFO"] = path_->after(found.name_size);
        decision.variables["QUERY_STRING"] = query_;
        // A CGI script's interpreter may be php-cgi, also for a suffix such as .php5.
        const std::string_view name = name_of(found.file);
        if (action == Action::run_php || is_php_name(name) ||
            name.find(".php") != std::string_view::npos) {
            adapt_to_php(decision.variables, user_.empty() ? request_.user : user_);
        }
        return decision;
    }

    Decision send(const Found& found, const files::Status& status) {
        Decision decision = leading_to(Action::send, 200, {});
        decision.document = folder_.documents.open(found.file, status, &request_);
        if (!decision.document.file) return hidden("a program or a private file, or a copy of one");
        decision.media_type =
            ruling_.media_type.empty() ? media_type_of(name_of(found.file)) : ruling_.media_type;
        // Apache takes a POST for a file too, and old sites' forms may count on that.
        const bool takes_post = has_rules_ || folder_.kind == Folder::Kind::php;
        const std::string_view method = request_.method;
        const bool is_allowed =
            method == "GET" || method == "HEAD" || (method == "POST" && takes_post);
        if (!is_allowed && !as_get_) return refusal(405);
        if (trace_) decision.file = found.file;
        return decision;
    }

    [[nodiscard]] Decision hidden(std::string_view what) const {
        note("never sent: it is ", what);
        return refusal(404);
    }

    [[nodiscard]] std::string_view url() const { return path_->text(); }
    [[nodiscard]] std::string_view name_in_site(const Found& found) const {
        return std::string_view(found.file).substr(folder_.root.size());
    }
    void note(const auto&... parts) const {
        if (trace_) trace_(ascii::concat(parts...));
    }

    Folder& folder_;
    const RouteSettings& route_;
    const Request& request_;
    const Trace& trace_;
    const RuleLookup lookup_;
    std::uint64_t era_ = 0;

    const Path* path_;
    std::string_view query_;
    Path own_path_;
    std::string own_query_;
    Source source_ = Source::client;
    int rewritten_ = 0;
    bool rewrites_ = true;
    bool has_fallen_back_ = false;
    Texts indexes_;                          // The URLs of those not yet tried, last first.
    std::shared_ptr<const Request> as_get_;  // Set once an ErrorDocument is being sought.

    Ruling ruling_;  // The last round's.
    bool has_rules_ = false;
    cgi::Environment variables_;
    std::string user_;
};

}  // namespace

Decision resolve(Folder& folder, const RouteSettings& route, const Request& request,
                 const Trace& trace) {
    return Resolver(folder, route, request, trace).resolve();
}

}  // namespace foregate::site
