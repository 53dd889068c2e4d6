#pragma once

#include "foregate/gateway/spool/body.hpp"

namespace foregate {

/// What has arrived of a request's body, for one handler after another. A body that was spooled
/// can be read again from its start. Of one that streams, only what was put back is kept.
class Upload {
public:
    explicit Upload(const std::shared_ptr<Spool>& spool) : spool_(spool) {}

    /// Whether the next bytes come from here, and not from the client.
    [[nodiscard]] bool has_next() const { return whole_ || !unread_.empty(); }
    /// What these two return lasts until the next call of either, or of drop_piece().
    Task<std::string_view> next();
    /// Takes bytes from the client.
    std::string_view pass(std::string bytes);
    void drop_piece() { std::string().swap(piece_); }
    void unread(std::string bytes);
    [[nodiscard]] std::uint64_t received() const { return received_; }

    /// Adds to the spooled body; nothing ends it. Throws HttpError.
    Task<> collect(std::string_view bytes);
    /// Null until it is whole.
    [[nodiscard]] std::shared_ptr<const Body> spooled() const { return whole_ ? body_ : nullptr; }

    /// Makes it ready for the next handler, and returns how many bytes that one will not get.
    std::uint64_t restart();
    /// Lets go of the spooled body.
    void clear();

private:
    const std::shared_ptr<Spool>& spool_;
    std::shared_ptr<Body> body_;
    bool whole_ = false;
    std::string piece_;
    std::string unread_;
    std::uint64_t received_ = 0;
    std::uint64_t position_ = 0;  // How much this handler has read.
};

}  // namespace foregate
