#pragma once

#include <muster/protocol/frame.hpp>

namespace muster {

/// Authenticates the frames that go one way on one link. Both ends have one, with the same key. Each frame's
/// number goes into its tags, so a frame that is forged, changed, repeated or left out fails the check.
class FrameSigner {
public:
    using Key = std::array<unsigned char, 32>;

    explicit FrameSigner(const Key& key);

    /// The message to send for `message`: a tag for it, one for the payload, and then itself.
    [[nodiscard]] std::string sign(std::string_view message, std::string_view payload);
    /// Takes the tags off the next frame. Throws Error unless they are right.
    void verify(Frame& frame);

private:
    using Tag = std::array<unsigned char, 16>;
    Tag next_tag(std::string_view bytes);

    Key key_;
    std::uint64_t tags_ = 0;
};

} // namespace muster
