#include "foregate/adapters/site/site.hpp"

#include "foregate/adapters/cgi/runner.hpp"
#include "foregate/adapters/files/walk.hpp"
#include "foregate/gateway/exchange.hpp"

namespace foregate::site {
namespace {

class ScriptFolder final : public Handler {
public:
    explicit ScriptFolder(const BackendSpec& spec) : root_(spec.path()), cgi_(cgi::make_runner(spec)) {}

    void prepare(const Preparation& preparation) override { cgi_->prepare(preparation); }
    void start() override { cgi_->start(); }
    void stop() override { cgi_->stop(); }
    [[nodiscard]] bool runs_programs() const override { return true; }

    Task<> handle(Exchange& exchange) override {
        const std::optional<files::Found> found = co_await files::walk(root_, exchange.request());
        if (!found || !cgi_->is_script(found->file, found->mode)) throw HttpError(404);
        const cgi::ScriptLocation script{.name_size = found->name_size, .file = found->file, .document_root = root_};
        co_await cgi_->run(exchange, script);
    }

private:
    std::string root_;
    std::shared_ptr<cgi::Runner> cgi_;
};

}  // namespace

std::shared_ptr<Handler> make_cgi_handler(const BackendSpec& spec) {
    std::error_code error;
    if (std::filesystem::is_regular_file(spec.path(), error)) return cgi::make_runner(spec);
    if (!std::filesystem::is_directory(spec.path(), error)) {
        throw SettingError("cgi", spec.path(), " is neither a program nor a folder");
    }
    return std::make_shared<ScriptFolder>(spec);
}

}  // namespace foregate::site
