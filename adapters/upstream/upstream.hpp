#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "foregate/gateway/io/address.hpp"
#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/gateway/log.hpp"
#include "foregate/gateway/slots.hpp"

namespace foregate {

/// One address of workers in another process, and whether it is alive. Any loop may use it.
class Upstream {
public:
    /// `capacity` is how many requests it serves at once, or 0 if that is unknown.
    Upstream(std::string name, Address address, Queue& queue, unsigned capacity);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_unix() const { return !address_.path().empty(); }
    /// Gives no descriptor if the address is dead, and logs why.
    Task<Descriptor> connect();

private:
    friend class Balancer;

    Task<std::vector<SocketAddress>> look_up();
    void mark_dead(std::string_view cause, Time attempt_began);

    std::string name_;
    Address address_;
    std::optional<Slots> slots_;
    std::atomic<unsigned> busy_ = 0;

    std::atomic<Time> dead_until_;
    std::atomic<bool> fails_fast_ = false;  // Then asking again costs a request nothing.
    log::Throttle complaints_;

    std::mutex mutex_;
    std::vector<SocketAddress> resolved_;
};

}  // namespace foregate
