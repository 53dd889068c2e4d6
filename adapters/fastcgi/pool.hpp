#pragma once

#include <atomic>

#include "foregate/adapters/backend.hpp"
#include "foregate/gateway/io/address.hpp"
#include "foregate/gateway/io/shared_memory.hpp"
#include "foregate/gateway/process/spawn.hpp"

namespace foregate::fastcgi {

/// A FastCGI program that the supervisor preforks, and the socket that its processes share. The
/// socket has no name, so no other process can connect, and nothing is left to clean up.
class Pool {
public:
    /// Throws SettingError.
    explicit Pool(const BackendSpec& spec);

    /// The program preforks by itself, as php-fpm does. It gets the socket as descriptor 3, and
    /// `settings` as 4.
    void use_manager(UniqueFd settings) { manager_settings_ = std::move(settings); }

    /// Makes the socket, and asks for the processes. Returns where to connect.
    Address prepare(const Preparation& preparation);

    /// Throws std::runtime_error if its program cannot be executed.
    void check() const;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] unsigned size() const { return size_; }
    /// Whether its processes keep failing to start and none is running.
    [[nodiscard]] bool is_down() const { return down_[0]; }
    void count_given() { ++given_[0]; }
    /// A process has answered a request, or died of it.
    void count_taken() { ++taken_[0]; }

private:
    void make_socket(const std::filesystem::path& parent);
    [[nodiscard]] Child start_process();
    void dismiss_orphans();
    [[nodiscard]] std::uint64_t progress() const;

    std::string name_;
    unsigned size_;
    TextMap environment_;
    Command command_;
    UniqueFd manager_settings_;
    pid_t manager_ = 0;  // The supervisor's alone.
    UniqueFd listener_;
    UniqueFd socket_file_;
    SharedMemory<std::atomic<std::uint64_t>> given_{1};
    SharedMemory<std::atomic<std::uint64_t>> taken_{1};
    SharedMemory<std::atomic<bool>> down_{1};
};

}  // namespace foregate::fastcgi
