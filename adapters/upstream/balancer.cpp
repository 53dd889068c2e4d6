#include "foregate/adapters/upstream/balancer.hpp"

#include "foregate/gateway/io/loop.hpp"

namespace foregate {

void Balancer::add(std::string name, Address address, unsigned capacity) {
    upstreams_.emplace_back(std::move(name), std::move(address), queue_, capacity);
}

Task<Balancer::Lease> Balancer::lease(const std::vector<std::size_t>& failed) {
    Lease lease;
    const std::function<bool()> admit = [&] { return try_lease(failed, lease); };
    co_await queue_.wait_until(admit);
    co_return lease;
}

bool Balancer::try_lease(const std::vector<std::size_t>& failed, Lease& lease) {
    struct Candidate {
        bool dead;
        unsigned busy;
        std::size_t place;  // Equals take turns.
        std::size_t index;
        auto operator<=>(const Candidate&) const = default;
    };
    const Time now = Loop::current().now();
    const std::size_t count = upstreams_.size();
    std::vector<Candidate> candidates;
    for (std::size_t place = 0, turn = turn_; place < count; ++place) {
        const std::size_t index = (turn + place) % count;
        const Upstream& upstream = upstreams_[index];
        const bool dead = now < upstream.dead_until_.load();
        if ((dead && !upstream.fails_fast_) || std::ranges::count(failed, index) > 0) continue;
        candidates.push_back(
            {.dead = dead, .busy = upstream.busy_, .place = place, .index = index});
    }
    std::ranges::sort(candidates);

    for (const Candidate& candidate : candidates) {
        // The dead are asked only when none is alive, so that a restart is noticed at once.
        if (candidate.dead != candidates.front().dead) break;
        Upstream& upstream = upstreams_[candidate.index];
        if (upstream.slots_) {
            lease.slot = upstream.slots_->try_take();
            if (!lease.slot) continue;
        }
        ++upstream.busy_;
        lease.upstream.reset(&upstream);
        lease.index = candidate.index;
        turn_ = candidate.index + 1;
        return true;
    }
    return candidates.empty();
}

}  // namespace foregate
