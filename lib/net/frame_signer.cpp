#include <muster/base/error.hpp>
#include <muster/net/frame_signer.hpp>

#include <endian.h>
#include <sodium.h>

#include <cstring>

namespace muster {

FrameSigner::FrameSigner(const Key& key) : key_(key) {
    if (sodium_init() < 0) throw Error("libsodium cannot start");
}

/// The bytes are the additional data of an empty ciphertext, so a payload is neither copied nor changed.
FrameSigner::Tag FrameSigner::next_tag(std::string_view bytes) {
    std::array<unsigned char, crypto_aead_chacha20poly1305_IETF_NPUBBYTES> nonce{};
    const std::uint64_t serial = htole64(tags_++);
    std::memcpy(nonce.data(), &serial, sizeof serial);
    Tag tag{};
    crypto_aead_chacha20poly1305_ietf_encrypt(tag.data(), nullptr, nullptr, 0,
                                              reinterpret_cast<const unsigned char*>(bytes.data()),
                                              bytes.size(), nullptr, nonce.data(), key_.data());
    return tag;
}

std::string FrameSigner::sign(std::string_view message, std::string_view payload) {
    const std::array tags{next_tag(message), next_tag(payload)};
    return std::string(reinterpret_cast<const char*>(tags.data()), sizeof tags).append(message);
}

void FrameSigner::verify(Frame& frame) {
    std::array<Tag, 2> claimed{};
    frame.message.erase(0, frame.message.copy(reinterpret_cast<char*>(claimed.data()), sizeof claimed));
    const std::array tags{next_tag(frame.message), next_tag(view(frame.payload))};
    if (sodium_memcmp(claimed.data(), tags.data(), sizeof tags) != 0)
        throw Error("a message was forged or damaged on its way");
}

} // namespace muster
