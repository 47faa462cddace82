#include <muster/base/installation.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/launch_message.hpp>

#include <sodium.h>

namespace muster {
namespace {

constexpr int base64 = sodium_base64_VARIANT_ORIGINAL;

} // namespace

std::string encode_plan(const Plan& plan, const Secret& secret, std::uint16_t port) {
    const std::string bytes =
        encode(LaunchMessage{std::string(version()), secret, port, plan.step.number, encode(plan)});
    std::string text(sodium_base64_encoded_len(bytes.size(), base64), '\0');
    sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()),
                      bytes.size(), base64);
    text.pop_back();
    return text;
}

LaunchMessage decode_launch(std::string_view text) {
    std::string bytes(text.size(), '\0');
    std::size_t size = 0;
    if (text.empty() || sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(),
                                          text.data(), text.size(), nullptr, &size, nullptr, base64) != 0)
        throw Error("the plan that srun sent is damaged");
    return decode<LaunchMessage>({bytes.data(), size});
}

Plan read_plan(const LaunchMessage& launch) {
    if (launch.version != version())
        throw Error("it has Muster {}, but srun has {}; install the same release everywhere", version(),
                    launch.version);
    return decode<Plan>(launch.plan);
}

} // namespace muster
