#include "foregate/adapters/site/site.hpp"

#include "foregate/adapters/site/php.hpp"
#include "foregate/adapters/site/resolver.hpp"
#include "foregate/adapters/site/survey.hpp"
#include "foregate/gateway/exchange.hpp"
#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/io/off_loop.hpp"

namespace foregate::site {
namespace {

using Action = Decision::Action;

// A request that was refused must not be carried out by the page that says so.
void turn_into_get(Request& request) {
    if (request.method != "HEAD") request.method = "GET";
    request.has_body = false;
    request.content_length.reset();
    std::erase_if(request.fields, [](const Field& field) {
        return ascii::istarts_with(field.name, "If-") || ascii::iequals(field.name, "Range");
    });
}

Task<> refuse(Exchange& exchange, const Decision& decision) {
    if (!decision.text) {
        exchange.respond_plainly(decision.status);
        co_return;
    }
    exchange.respond(ResponseHead(decision.status, {{"Content-Type", "text/html"}}));
    co_await exchange.write(*decision.text);
}

Task<> send(Exchange& exchange, const Decision& decision) {
    const Documents::Document& document = decision.document;
    ResponseHead head(decision.status);
    if (document.has_siblings) head.add("Vary", "Accept-Encoding");
    if (!document.coding.empty()) head.add("Content-Encoding", document.coding);
    return files::send(exchange, *document.file, std::move(head), decision.media_type);
}

/// What holds for the response, whatever makes it.
void prepare_response(Exchange& exchange, Decision& decision) {
    Request& request = exchange.request();
    if (!decision.complaint.empty()) log::error(describe(request), ": ", decision.complaint);
    if (!decision.user.empty()) request.user = std::move(decision.user);
    if (decision.edit_head) exchange.edit_head(std::move(decision.edit_head));
    if (decision.status < 400) return;
    turn_into_get(request);
    exchange.edit_head(
        [status = decision.status, challenge = decision.challenge](ResponseHead& head) {
            if (head.status() == 200) head.set_status(status);
            if (!challenge.empty()) head.add("WWW-Authenticate", challenge);
            if (status == 405) head.add("Allow", "GET, HEAD");
        });
}

class Site final : public Handler {
public:
    Site(Folder::Kind kind, const BackendSpec& spec)
        : folder_(std::make_shared<Folder>(kind, spec)) {
        if (kind == Folder::Kind::php) php_ = make_php_runner(spec);
    }

    void prepare(const Preparation& preparation) override {
        folder_->routes = preparation.routes;
        folder_->may_run_programs = preparation.may_run_programs;
        for (const std::string& file : preparation.settings.private_files) {
            folder_->documents.keep_private(file);
        }
        for_each_runner([&](Handler& runner) { runner.prepare(preparation); });
    }
    void start() override {
        for_each_runner([](Handler& runner) { runner.start(); });
    }
    void stop() override {
        for_each_runner([](Handler& runner) { runner.stop(); });
    }
    void check() const override {
        if (php_) php_->check();
        survey(*folder_);
    }
    [[nodiscard]] bool runs_programs() const override {
        return folder_->kind == Folder::Kind::cgi || !folder_->scripts.empty() ||
               (php_ && php_->runs_programs());
    }

    Task<> handle(Exchange& exchange) override {
        // The requests of one poll then go on in one event, and share their looks at the disk.
        co_await Loop::current().yield();
        auto decide = [folder = folder_, route = &exchange.route(),
                       request = exchange.share_request()] {
            const files::SharedLookups shared;
            return resolve(*folder, *route, *request);
        };
        Decision decision = co_await anywhere(std::move(decide));
        prepare_response(exchange, decision);
        const Task<> answer = carry_out(exchange, decision);
        co_await answer;
    }

    void explain(const Request& request, Explanation& out) const override {
        const RouteSettings& route = *folder_->routes->find(request.host_name(), request.path);
        const Decision decision =
            resolve(*folder_, route, request, [&](const std::string& line) { out.add(line); });
        if (!decision.complaint.empty()) out.add("error: ", decision.complaint);
        switch (decision.action) {
        case Action::refuse: out.answer(decision.status); break;
        case Action::redirect: out.answer(decision.status, ", to ", decision.target); break;
        case Action::hand_over: out.dispatch = decision.target; break;
        case Action::send:
            out.answer(decision.status, ", ", decision.file, " as ", decision.media_type);
            break;
        case Action::run_cgi:
        case Action::run_php:
            out.add(decision.action == Action::run_cgi ? "CGI script: " : "PHP script: ",
                    decision.file);
            runner_of(decision).list_variables(
                request, decision.script(),
                [&](auto name, auto value) { out.add_variable(name, value); });
        }
    }

private:
    Task<> carry_out(Exchange& exchange, const Decision& decision) const {
        switch (decision.action) {
        case Action::refuse: return refuse(exchange, decision);
        case Action::send: return send(exchange, decision);
        case Action::run_cgi:
        case Action::run_php: return runner_of(decision).run(exchange, decision.script());
        case Action::redirect:
        case Action::hand_over: break;
        }
        return send_elsewhere(exchange, decision);
    }

    static Task<> send_elsewhere(Exchange& exchange, const Decision& decision) {
        if (decision.action == Action::redirect) {
            exchange.respond_plainly(decision.status, {}, {{"Location", decision.target}});
        } else if (decision.status >= 400) {
            exchange.respond_plainly(decision.status);  // Another route would not know the status.
        } else {
            exchange.dispatch(decision.target);
        }
        co_return;
    }

    [[nodiscard]] ScriptRunner& runner_of(const Decision& decision) const {
        return decision.action == Action::run_php ? *php_ : *folder_->cgi;
    }

    void for_each_runner(auto&& step) const {
        step(*folder_->cgi);
        if (php_) step(*php_);
    }

    std::shared_ptr<Folder> folder_;
    std::shared_ptr<ScriptRunner> php_;
};

}  // namespace

std::shared_ptr<Handler> make_cgi_handler(const BackendSpec& spec) {
    std::error_code error;
    if (std::filesystem::is_regular_file(spec.path(), error)) return cgi::make_runner(spec);
    return std::make_shared<Site>(Folder::Kind::cgi, spec);
}

std::shared_ptr<Handler> make_static_handler(const BackendSpec& spec) {
    return std::make_shared<Site>(Folder::Kind::files, spec);
}

std::shared_ptr<Handler> make_php_handler(const BackendSpec& spec) {
    return std::make_shared<Site>(Folder::Kind::php, spec);
}

}  // namespace foregate::site
