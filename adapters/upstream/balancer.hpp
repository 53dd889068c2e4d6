#pragma once

#include <deque>

#include "foregate/adapters/upstream/upstream.hpp"

namespace foregate {

/// Gives each request to the least busy of the upstreams that are alive and have room.
class Balancer {
    struct Unbusy {
        void operator()(Upstream* upstream) const { --upstream->busy_; }
    };

public:
    /// Held for as long as an upstream is busy with a request.
    struct Lease {
        Slots::Slot slot;
        std::unique_ptr<Upstream, Unbusy> upstream;
        std::size_t index = 0;  // In the order of add().
    };

    void add(std::string name, Address address, unsigned capacity);

    /// Waits for room. The lease has no upstream if all but those in `failed` are dead too.
    Task<Lease> lease(const std::vector<std::size_t>& failed);

private:
    bool try_lease(const std::vector<std::size_t>& failed, Lease& lease);

    Queue queue_;
    std::deque<Upstream> upstreams_;
    std::atomic<std::size_t> turn_ = 0;
};

}  // namespace foregate
