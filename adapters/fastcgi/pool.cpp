#include "foregate/adapters/fastcgi/pool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <csignal>

#include "foregate/adapters/program.hpp"
#include "foregate/gateway/listener.hpp"

namespace foregate::fastcgi {
namespace {

constexpr unsigned processes_per_core = 4;

UniqueFd open_path(const std::string& path) {
    return UniqueFd(checked(::open(path.c_str(), O_PATH | O_CLOEXEC), "opening a pool's socket"));
}

std::string path_through(const UniqueFd& fd) { return ascii::concat("/proc/self/fd/", fd.get()); }

}  // namespace

Pool::Pool(const BackendSpec& spec)
    : name_("pool " + spec.target.at(0)),
      size_(spec.settings.processes != 0 ? spec.settings.processes
                                         : processes_per_core * usable_cores()),
      environment_(program_environment(spec.settings.env)) {
    for (const auto& [name, value] : environment_) {
        command_.environment.push_back(ascii::concat(name, "=", value));
    }
    command_.arguments = spec.target;
    command_.arguments[0] =
        read_setting("pool", [&] { return find_program(spec.target[0], spec.base, environment_); });
    command_.folder = spec.base;
}

Address Pool::prepare(const Preparation& preparation) {
    make_socket(preparation.settings.spool_dir);
    command_.stdio = {listener_.get(), STDERR_FILENO, STDERR_FILENO};
    if (manager_settings_) command_.extra = {listener_.get(), manager_settings_.get()};
    command_.identity = preparation.identity;
    preparation.crews.push_back({.name = name_,
                                 .size = manager_settings_ ? 1 : size_,
                                 .start = [this] { return start_process(); },
                                 .work_given = [this] { return progress(); },
                                 .work_taken = [this] { return taken_[0].load(); },
                                 .on_health =
                                     [this](bool healthy) {
                                         down_[0] = !healthy;
                                         dismiss_orphans();
                                     }});
    return Address("unix:" + path_through(socket_file_));
}

// A request may have been given before its process started, and that may answer and exit before
// the answer is counted. What shows its work then is that the connection no longer waits.
std::uint64_t Pool::progress() const {
    pollfd waiting{.fd = listener_.get(), .events = POLLIN, .revents = 0};
    return (2 * (given_[0] + taken_[0])) + (::poll(&waiting, 1, 0) == 0 ? 1 : 0);
}

void Pool::make_socket(const std::filesystem::path& parent) {
    std::string folder = parent / "foregate-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) {
        throw SettingError("spool_dir", "cannot write to ", parent.string(), ": ",
                           error_text(errno));
    }
    const UniqueFd private_folder = open_path(folder);
    const std::string path = path_through(private_folder) + "/socket";  // Short, as it must be.
    listener_ = listen_at(Address("unix:" + path).resolve().front());
    ::chmod(path.c_str(), 0666);  // Workers may run as another user.
    socket_file_ = open_path(path);
    std::filesystem::remove_all(folder);
}

void Pool::check() const {
    if (const auto fault = diagnose_program(command_.arguments[0], environment_)) {
        throw std::runtime_error(name_ + ": " + *fault);
    }
}

// The workers of a manager that has crashed would go on accepting for ever. QUIT lets each finish
// its request. This runs as soon as the manager is reaped, before its number can be used again.
void Pool::dismiss_orphans() {
    if (manager_ != 0 && ::kill(manager_, 0) != 0) ::kill(-std::exchange(manager_, 0), SIGQUIT);
}

Child Pool::start_process() {
    dismiss_orphans();
    try {
        Child child = spawn(command_);
        child.tether();
        if (manager_settings_) manager_ = child.pid();
        return child;
    } catch (const std::system_error& error) {
        check();
        throw std::runtime_error(name_ + ": " + error.what());
    }
}

}  // namespace foregate::fastcgi
