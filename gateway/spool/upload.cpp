#include "foregate/gateway/spool/upload.hpp"

#include "foregate/gateway/io/loop.hpp"
#include "foregate/protocols/http/error.hpp"

namespace foregate {

Task<std::string_view> Upload::next() {
    if (whole_) {
        piece_ = co_await body_->fetch(position_);
    } else {
        piece_ = std::exchange(unread_, {});
    }
    position_ += piece_.size();
    co_return piece_;
}

std::string_view Upload::pass(std::string bytes) {
    piece_ = std::move(bytes);
    received_ += piece_.size();
    position_ += piece_.size();
    return piece_;
}

void Upload::unread(std::string bytes) {
    position_ -= std::min<std::uint64_t>(position_, bytes.size());
    if (!whole_) unread_ = std::move(bytes) + unread_;
}

Task<> Upload::collect(std::string_view bytes) {
    if (!body_) body_ = std::make_shared<Body>(spool_);
    if (bytes.empty()) {
        whole_ = true;
        position_ = 0;
        co_return;
    }
    const auto append = [](Body& body, std::string_view more) {
        if (!body.append(more)) throw HttpError(503, "the spool has no room for the upload");
    };
    if (body_->has_memory_for(bytes.size())) {
        append(*body_, bytes);
        co_return;
    }
    // The kernel holds back a writer that is faster than its disk.
    std::function<void()> write = [append, body = body_, more = std::string(bytes)] {
        append(*body, more);
    };
    co_await Loop::current().run_blocking(std::move(write));
}

std::uint64_t Upload::restart() {
    const std::uint64_t read = std::exchange(position_, 0);
    return whole_ ? 0 : read;
}

void Upload::clear() {
    body_.reset();
    whole_ = false;
    unread_.clear();
}

}  // namespace foregate
