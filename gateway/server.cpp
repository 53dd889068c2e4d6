#include "foregate/gateway/server.hpp"

#include <sys/prctl.h>

#include <cstdio>
#include <future>

#include "foregate/gateway/explanation.hpp"
#include "foregate/gateway/io/at_exit.hpp"
#include "foregate/gateway/io/thread_pool.hpp"
#include "foregate/gateway/listener.hpp"
#include "foregate/gateway/process/supervisor.hpp"
#include "foregate/gateway/worker.hpp"

namespace foregate {
namespace {

// After graceful_timeout, a worker has this long to exit by itself.
constexpr Duration exit_grace = 1500ms;

std::string counted(unsigned count, std::string_view thing) {
    return ascii::concat(count, " ", thing, count == 1 ? "" : "s");
}

ServerSettings with_private_files(ServerSettings settings, const std::vector<Route>& routes) {
    for (const Route& route : routes) {
        if (!route.settings.auth_file.empty())
            settings.private_files.push_back(route.settings.auth_file);
    }
    for (std::string& file : settings.private_files) file = std::filesystem::absolute(file);
    return settings;
}

int status_of_failed_start(ExitStatus status) {
    // A worker that exits with one of these has logged the cause.
    if (status.code >= exit_bad_setting && status.code <= exit_bad_app) return status.code;
    log::error("a worker ", status.describe(), " before it was ready");
    return exit_failed_start;
}

}  // namespace

pid_t Runtime::fork() {
    std::fflush(nullptr);  // Or the child would print it again.
    return checked(::fork(), "forking a worker");
}

int Runtime::run_worker(const std::function<void()>& life) {
    const AtExit flush([] { std::fflush(nullptr); });
    try {
        life();
        return 0;
    } catch (const std::exception& error) {
        log::error(error.what());
        return exit_failed_start;
    }
}

class Server::State {
public:
    State(ServerSettings settings, std::vector<Route> routes)
        : settings_(with_private_files(with_defaults(std::move(settings)), routes)),
          router_(std::move(routes)),
          proxies_(read_setting("forwarded_allow_ips",
                                [&] { return TrustedProxies(settings_.forwarded_allow_ips); })),
          identity_(Identity::look_up(settings_.user, settings_.group)), listeners_(settings_) {
        read_setting("log_level", [&] { log::set_level(settings_.log_level); });
        const bool is_exposed =
            ::geteuid() == 0 && settings_.user.empty() && listeners_.face_network();
        if (is_exposed && router_.runs_programs()) {
            throw SettingError("user", "scripts would run as root for the whole network; name a "
                                       "user such as www-data, or root if you mean it");
        }
        if (settings_.threads == 0) throw SettingError("threads", "it must be 1 or more");
        router_.prepare({.settings = settings_,
                         .identity = identity_,
                         .crews = programs_,
                         .threads = threads_,
                         .routes = router_.table(),
                         .may_run_programs = !is_exposed});
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { end_worker(); }

    int run(Runtime& runtime) {
        Loop::check_backend();
        const Signals signals{SIGTERM, SIGINT, SIGQUIT};
        listeners_.bind();
        Supervisor supervisor;
        start_programs(supervisor);
        const Bell ready;
        std::uint64_t times_ready = 0;  // A worker that got that far may be told to exit.
        const auto start_worker = [&] { return fork(runtime, [&] { work(runtime, ready); }); };
        Crew& workers = supervisor.hire(
            {.name = "worker", .size = settings_.workers, .start = start_worker, .work_given = [&] {
                 return times_ready;
             }});

        std::optional<int> signal;
        while (!signal) {
            supervisor.step({signals.fd(), ready.fd()});
            signal = signals.next();
            const bool starting = times_ready < settings_.workers;
            if (const auto failure = workers.last_exit(); failure && starting && !signal) {
                supervisor.shut_down(SIGTERM);
                return status_of_failed_start(*failure);
            }
            while (ready.answer()) {
                if (++times_ready != settings_.workers) continue;
                workers.replace_from_now_on();
                announce();
            }
        }
        listeners_.take_sockets();
        if (signal == SIGTERM) drain(supervisor, workers, signals);
        workers.dismiss(SIGINT);
        supervisor.shut_down(SIGTERM);
        return 0;
    }

    int check(Runtime& runtime) {
        const Bell ready;  // Status 0 proves nothing: an import may end the process.
        Child child = fork(runtime, [&] {
            Spool(settings_.spool_dir, settings_.max_spool).check_writable();
            Loop::check_backend();
            router_.check();
            router_.start();
            ready.ring();
        });
        auto status = child.status();
        for (Supervisor waiter; !status; status = child.status()) waiter.step({child.fd()});
        if (!status->clean() || !ready.answer()) return status_of_failed_start(*status);
        log::info("the settings are good: ", router_.describe());
        return 0;
    }

    void start() {
        Loop::check_backend();
        listeners_.bind();
        router_.start();
        if (!programs_.empty()) supervise_in_background();
        worker_.emplace(settings_, proxies_, router_, listeners_.take_sockets());
    }

    void stop() {
        if (worker_) {
            worker_->drain();
            worker_->join();
        }
        end_worker();
        background_supervisor_ = {};
    }

    [[nodiscard]] const Router& router() const { return router_; }
    [[nodiscard]] const Listeners& listeners() const { return listeners_; }

private:
    void end_worker() {
        if (!worker_) return;
        worker_.reset();
        router_.stop();
        threads_->shut_down();
    }

    void start_programs(Supervisor& supervisor) const {
        for (const Crew::Plan& program : programs_) supervisor.hire(program).replace_from_now_on();
    }

    /// Runs `life` in a child that has become the final user.
    Child fork(Runtime& runtime, const std::function<void()>& life) const {
        const pid_t supervisor = ::getpid();
        const pid_t pid = runtime.fork();
        if (pid != 0) return {pid, Child::Reach::process};
        ::_exit(runtime.run_worker([&] {
            if (identity_ && !identity_->assume()) checked(-1, "changing the user");
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // Only now: a change of user clears it.
            if (::getppid() != supervisor) return;
            if (!settings_.chdir.empty()) std::filesystem::current_path(settings_.chdir);
            life();
        }));
    }

    void work(Runtime& runtime, const Bell& ready) {
        router_.start();
        // Never destroyed: a second signal must not cut the app's own clean-up short.
        static const Signals signals{SIGTERM, SIGINT, SIGQUIT};
        Worker worker(settings_, proxies_, router_, listeners_.take_sockets());
        worker.obey(signals);
        ready.ring();
        runtime.use_main_thread(worker.ended());
        worker.join();
        router_.stop();
        threads_->finish_chores();
    }

    // Pools stay up meanwhile, for the requests that remain. INT or QUIT cuts it short.
    void drain(Supervisor& supervisor, Crew& workers, const Signals& signals) const {
        log::info("finishing the requests that have begun");
        workers.dismiss(SIGTERM);
        const Duration limit = settings_.graceful_timeout;
        const Time deadline = limit == Duration::zero() ? never : Clock::now() + limit + exit_grace;
        while (workers.running() && signals.next().value_or(SIGTERM) == SIGTERM) {
            if (Clock::now() >= deadline) {
                workers.dismiss(SIGKILL);
                return;
            }
            supervisor.step({signals.fd()}, deadline);
        }
    }

    // The programs are started there too, because they end with the thread that spawned them.
    void supervise_in_background() {
        std::promise<void> started;
        std::future<void> outcome = started.get_future();
        background_supervisor_ =
            std::jthread([this, started = std::move(started)](const std::stop_token& stop) mutable {
                const Bell bell;
                const std::stop_callback on_stop(stop, [&] { bell.ring(); });
                Supervisor supervisor;
                try {
                    start_programs(supervisor);
                    started.set_value();
                } catch (const std::exception&) {
                    started.set_exception(std::current_exception());
                    return;
                }
                while (!stop.stop_requested()) supervisor.step({bell.fd()});
                supervisor.shut_down(SIGTERM);
            });
        outcome.get();
    }

    void announce() const {
        std::string urls;
        for (const std::string& url : listeners_.urls()) urls += (urls.empty() ? "" : ", ") + url;
        log::info("foregate " FOREGATE_VERSION " is listening on ", urls, " with ",
                  counted(settings_.workers, "worker"), ": ", router_.describe());
    }

    ServerSettings settings_;
    Router router_;
    std::shared_ptr<ThreadPool> threads_ =
        std::make_shared<ThreadPool>(settings_.threads, "foregate-app");
    TrustedProxies proxies_;
    std::optional<Identity> identity_;
    Listeners listeners_;
    std::vector<Crew::Plan> programs_;
    std::jthread background_supervisor_;
    std::optional<Worker> worker_;
};

Server::Server(ServerSettings settings, std::vector<Route> routes)
    : state_(std::make_unique<State>(std::move(settings), std::move(routes))) {}
Server::~Server() = default;

int Server::run() {
    Runtime plain;
    return run(plain);
}

int Server::run(Runtime& runtime) { return state_->run(runtime); }
int Server::check(Runtime& runtime) { return state_->check(runtime); }
std::string Server::explain(std::string_view url) const {
    return explain_url(state_->router(), url);
}
void Server::start() { state_->start(); }
void Server::stop() { state_->stop(); }
std::vector<std::string> Server::urls() const { return state_->listeners().urls(); }

}  // namespace foregate
