#include "foregate/adapters/cgi/runner.hpp"

#include <sys/stat.h>

#include "foregate/adapters/cgi/relay.hpp"
#include "foregate/adapters/cgi/script.hpp"
#include "foregate/adapters/cgi/warm/pool.hpp"
#include "foregate/adapters/program.hpp"
#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/io/loop.hpp"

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

std::string folder_of(std::string_view file) { return fs::path(file).parent_path(); }

class CgiRunner final : public Runner {
public:
    explicit CgiRunner(const BackendSpec& spec)
        : program_(spec.path()), folder_(folder_of(program_)),
          environment_(program_environment(spec.settings.env)), warm_(spec.settings.warm),
          slots_(queue_, spec.settings.processes != 0 ? spec.settings.processes
                                                      : scripts_per_core * usable_cores()) {
        for (const auto& [suffix, program] : spec.settings.interpreters) {
            interpreters_[suffix.starts_with('.') ? suffix : "." + suffix] =
                read_setting("interpreters", [&] { return find_interpreter(program, spec.base); });
        }
    }

    [[nodiscard]] bool runs_programs() const override { return true; }

    [[nodiscard]] bool is_script(const std::string& file, mode_t mode) const override {
        return (mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0 || interpreter_for(file) != nullptr ||
               looks_like_script(file);
    }

    [[nodiscard]] std::optional<std::string> diagnose(const std::string& file) const override {
        if (interpreter_for(file) != nullptr) return std::nullopt;
        return diagnose_program(file, environment_);
    }

    void list_variables(const Request& request, const ScriptLocation& script,
                        const VariableSink& set) const override {
        for_each_script_variable(request, script, environment_, set);
    }

    void check() const override {
        if (const auto fault = diagnose(program_)) log::warning(program_, ": ", *fault);
    }

    void explain(const Request& request, Explanation& out) const override {
        out.add("CGI script: ", program_);
        list_variables(request, program_at(request),
                       [&](auto name, auto value) { out.add_variable(name, value); });
    }

    Task<> handle(Exchange& exchange) override {
        return run(exchange, program_at(exchange.request()));
    }

    Task<> run(Exchange& exchange, ScriptLocation location) override {
        const std::string file(location.file);
        std::shared_ptr<const Body> body;
        if (must_spool(exchange)) body = co_await exchange.spool_body();

        Slots::Slot slot;
        const std::function<bool()> take_slot = [&] {
            slot = slots_.try_take();
            return slot != nullptr;
        };
        exchange.await_turn();
        co_await queue_.wait_until(take_slot);

        exchange.await_backend(file);
        try {
            const std::unique_ptr<Script> script =
                co_await start_script(exchange, location, body.get(), std::move(slot));
            co_await converse(exchange, *script, file);
        } catch (const BadResponse& error) {
            throw HttpError(502, file, ": ", error.what());
        }
    }

private:
    [[nodiscard]] ScriptLocation program_at(const Request& request) const {
        return {.name_size = request.mount_size, .file = program_, .document_root = folder_};
    }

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

    [[nodiscard]] Command command_for(const Request& request,
                                      const ScriptLocation& location) const {
        const std::string file(location.file);
        Command command;
        if (const auto* program = interpreter_for(file)) command.arguments = {*program};
        command.arguments.push_back(file);
        command.folder = folder_of(file);
        list_variables(request, location, [&](std::string_view name, std::string_view value) {
            command.environment.push_back(ascii::concat(name, "=", value));
        });
        return command;
    }

    Task<std::unique_ptr<Script>> start_script(const Exchange& exchange, ScriptLocation location,
                                               const Body* body, Slots::Slot slot) const {
        const std::string file(location.file);
        Command command = command_for(exchange.request(), location);
        try {
            UniqueFd input;
            if (!streams_body(exchange, body)) input = body ? body->open() : empty_input();
            Streams streams(std::move(input));
            command.stdio = streams.for_script();
            std::unique_ptr<Process> process;
            if (warm_) process = co_await Loop::current().local<warm::Pool>(&warm_).start(command);
            if (!process) process = spawn_process(command);
            co_return std::make_unique<Script>(file, std::move(process), std::move(streams),
                                               std::move(slot));
        } catch (const std::system_error& error) {
            throw BadResponse(
                diagnose(file).value_or(ascii::concat("it cannot start: ", error.what())));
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

    std::string program_;
    std::string folder_;
    TextMap environment_;
    TextMap interpreters_;
    bool warm_;
    Queue queue_;
    Slots slots_;
};

}  // namespace

std::shared_ptr<Runner> make_runner(const BackendSpec& spec) {
    return std::make_shared<CgiRunner>(spec);
}

}  // namespace foregate::cgi
