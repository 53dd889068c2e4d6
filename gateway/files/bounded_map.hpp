#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

namespace foregate::files {

/// A cache that any thread may use. It has two generations: when the newer has `capacity` in
/// weight the older is dropped, and so goes what has not been used since the last time.
template <class Value>
class BoundedMap {
public:
    explicit BoundedMap(std::size_t capacity) : capacity_(capacity) {}

    std::optional<Value> find(const std::string& key) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = newer_.find(key); found != newer_.end()) return found->second.value;
        auto node = older_.extract(key);
        if (!node) return std::nullopt;
        add(key, node.mapped());
        return std::move(node.mapped().value);
    }

    /// `size` is the memory that `value` refers to.
    void put(const std::string& key, Value value, std::size_t size = 0) {
        const std::scoped_lock lock(mutex_);
        older_.erase(key);
        if (const auto replaced = newer_.extract(key)) weight_ -= replaced.mapped().weight;
        add(key, {std::move(value), key.size() + sizeof(Entry) + size});
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        newer_.clear();
        older_.clear();
        weight_ = 0;
    }

private:
    struct Entry {
        Value value;
        std::size_t weight;
    };

    void add(const std::string& key, Entry entry) {
        if (weight_ + entry.weight > capacity_) {
            older_ = std::exchange(newer_, {});
            weight_ = 0;
        }
        weight_ += entry.weight;
        newer_.emplace(key, std::move(entry));
    }

    const std::size_t capacity_;
    std::mutex mutex_;
    std::unordered_map<std::string, Entry> newer_;
    std::unordered_map<std::string, Entry> older_;
    std::size_t weight_ = 0;  // Of the newer.
};

}  // namespace foregate::files
