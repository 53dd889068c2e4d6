#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "foregate/gateway/io/address.hpp"
#include "foregate/gateway/io/descriptor.hpp"
#include "foregate/gateway/settings.hpp"

namespace foregate {

/// A connection that has been accepted. It counts against max_connections until it is destroyed.
struct Arrival {
    struct Uncount {
        void operator()(std::atomic<unsigned>* count) const { --*count; }
    };

    UniqueFd socket;
    Endpoint client;
    Endpoint server;
    std::unique_ptr<std::atomic<unsigned>, Uncount> counted;
};

/// Takes connections from one listening socket, on this thread's loop, until it is destroyed.
class Acceptor {
public:
    Acceptor(UniqueFd listener, const ServerSettings& settings, std::atomic<unsigned>& connections,
             std::function<void(Arrival)> deal);
    Acceptor(const Acceptor&) = delete;
    Acceptor& operator=(const Acceptor&) = delete;

    /// Takes those that already wait, which closing the socket would reset.
    void sweep();

private:
    enum class Outcome : std::uint8_t { accepted, none_waiting, no_room };

    Task<> run();
    Outcome accept();

    Descriptor listener_;
    const ServerSettings& settings_;
    std::atomic<unsigned>& connections_;
    std::function<void(Arrival)> deal_;
    Task<> task_;
};

}  // namespace foregate
