#include "foregate/adapters/cgi/handler.hpp"

#include <sys/stat.h>

#include "foregate/adapters/cgi/relay.hpp"
#include "foregate/adapters/cgi/script.hpp"
#include "foregate/adapters/files/walk.hpp"
#include "foregate/adapters/program.hpp"
#include "foregate/protocols/cgi/variables.hpp"

namespace foregate::cgi {
namespace {

namespace fs = std::filesystem;

constexpr unsigned scripts_per_core = 16;

UniqueFd empty_input() {
    return UniqueFd(checked(::open("/dev/null", O_RDONLY | O_CLOEXEC), "opening /dev/null"));
}

Task<> stream_input(Exchange& exchange, Descriptor& input) {
    try {
        for (int error = 0; error == 0;) {  // A script may ignore its input.
            const std::string_view bytes = co_await exchange.read_body();
            if (bytes.empty()) break;
            error = co_await input.write_all(bytes);
        }
        input = {};
    } catch (const HttpError& error) {
        exchange.abort(error);  // The pipe stays open until the script has had its signal.
    }
}

Task<> close_output_on_departure(Exchange& exchange, Script& script) {
    co_await exchange.wait_for_departure();
    script.close_output();
}

class CgiHandler final : public Handler {
public:
    explicit CgiHandler(const BackendSpec& spec)
        : root_(read_root(spec)), folder_(fs::is_directory(root_) ? root_ : folder_of(root_)),
          environment_(program_environment(spec.settings.env)),
          slots_(queue_, spec.settings.processes != 0 ? spec.settings.processes
                                                      : scripts_per_core * usable_cores()) {
        for (const auto& [suffix, program] : spec.settings.interpreters) {
            interpreters_[suffix.starts_with('.') ? suffix : "." + suffix] =
                read_setting("interpreters", [&] { return find_interpreter(program, spec.base); });
        }
    }

    [[nodiscard]] bool runs_programs() const override { return true; }

    Task<> handle(Exchange& exchange) override {
        std::optional<files::Found> reached = co_await files::walk(root_, exchange.request());
        const files::Found found = as_script(std::move(reached));
        std::shared_ptr<const Body> body;
        if (must_spool(exchange)) body = co_await exchange.spool_body();

        Slots::Slot slot;
        const std::function<bool()> take_slot = [&] {
            slot = slots_.try_take();
            return slot != nullptr;
        };
        exchange.await_turn();
        co_await queue_.wait_until(take_slot);

        exchange.await_backend(found.file);
        try {
            Script script = start_script(exchange, found, body.get(), std::move(slot));
            co_await converse(exchange, script, found.file);
        } catch (const BadResponse& error) {
            throw HttpError(502, found.file, ": ", error.what());
        }
    }

private:
    static std::string read_root(const BackendSpec& spec) {
        std::string root = spec.base / fs::path(spec.target.at(0)).lexically_normal();
        if (root.ends_with("/.")) root.pop_back();
        if (root.ends_with('/') && root.size() > 1) root.pop_back();
        std::error_code error;
        if (!fs::is_directory(root, error) && !fs::is_regular_file(root, error)) {
            throw SettingError("cgi", root, " is neither a program nor a folder");
        }
        return root;
    }

    static std::string folder_of(const std::string& file) { return fs::path(file).parent_path(); }

    [[nodiscard]] std::string find_interpreter(const std::string& name,
                                               const fs::path& base) const {
        std::string program = find_program(name, base, environment_);
        if (const auto fault = diagnose_program(program, environment_)) {
            throw std::invalid_argument(program + ": " + *fault);
        }
        return program;
    }

    // A script that can start by itself does: its #! line may hold flags, or name a virtualenv.
    [[nodiscard]] const std::string* interpreter_for(const std::string& file) const {
        for (const auto& [suffix, program] : interpreters_) {
            const std::size_t start = file.size() - std::min(file.size(), suffix.size());
            if (!ascii::iequals(std::string_view(file).substr(start), suffix)) continue;
            return diagnose_program(file, environment_) ? &program : nullptr;
        }
        return nullptr;
    }

    [[nodiscard]] files::Found as_script(std::optional<files::Found> found) const {
        const bool is_script =
            found && ((found->mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0 ||
                      interpreter_for(found->file) != nullptr || looks_like_script(found->file));
        if (!is_script) throw HttpError(404);
        return std::move(*found);
    }

    [[nodiscard]] std::optional<std::string> diagnose(const std::string& file) const {
        if (interpreter_for(file) != nullptr) return std::nullopt;
        return diagnose_program(file, environment_);
    }

    Script start_script(const Exchange& exchange, const files::Found& found, const Body* body,
                        Slots::Slot slot) const {
        Command command;
        if (const auto* program = interpreter_for(found.file)) command.arguments = {*program};
        command.arguments.push_back(found.file);
        command.folder = folder_of(found.file);
        for_each_script_variable(
            exchange.request(),
            {.name_size = found.name_size, .file = found.file, .document_root = folder_},
            environment_, [&](std::string_view name, std::string_view value) {
                command.environment.push_back(ascii::concat(name, "=", value));
            });
        try {
            UniqueFd input;
            if (!streams_body(exchange, body)) input = body ? body->open() : empty_input();
            return {found.file, std::move(command), std::move(input), std::move(slot)};
        } catch (const std::system_error& error) {
            throw BadResponse(
                diagnose(found.file).value_or(ascii::concat("it cannot start: ", error.what())));
        }
    }

    Task<> converse(Exchange& exchange, Script& script, const std::string& file) const {
        Task<> feeder;
        if (script.input()) feeder = stream_input(exchange, script.input());
        const Task<> watcher = close_output_on_departure(exchange, script);
        Relay relay(exchange);
        for (std::string bytes;;) {
            co_await script.read(bytes);
            if (bytes.empty()) break;
            co_await relay.feed(bytes);
            if (relay.is_futile()) script.close_output();
        }
        const bool upload_is_cut = !feeder.done();
        feeder = {};

        const std::optional<ExitStatus> status = co_await script.wait_briefly();
        if (!(upload_is_cut && exchange.client_left())) script.let_finish(exchange.route().timeout);
        if (relay.is_futile()) throw HttpError(502);  // Nobody hears it, and it is no fault.
        if (!relay.has_output()) {
            throw BadResponse(diagnose(file).value_or(
                ascii::concat("it ", status ? status->describe() : "closed stdout",
                              " and sent no response head")));
        }
        if (status && status->signal != 0) throw BadResponse("it ", status->describe());
        if (status && !status->clean()) log::warning(file, ": it ", status->describe());
        relay.finish();
    }

    std::string root_;
    std::string folder_;
    TextMap environment_;
    TextMap interpreters_;
    Queue queue_;
    Slots slots_;
};

}  // namespace

std::shared_ptr<Handler> make_handler(const BackendSpec& spec) {
    return std::make_shared<CgiHandler>(spec);
}

}  // namespace foregate::cgi
