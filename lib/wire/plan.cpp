#include <muster/codec.hpp>
#include <muster/installation.hpp>
#include <muster/plan.hpp>
#include <muster/text.hpp>

#include <sodium.h>

namespace muster {
namespace {

constexpr int base64 = sodium_base64_VARIANT_ORIGINAL;

} // namespace

void StepDescription::validate() const {
    const std::uint32_t size = layout.ranks.size();
    std::uint64_t members = 0;
    std::vector<RankSet::Range> ranges;
    for (const Application& application : layout.applications) {
        if (application.ranks.empty()) throw Error("the plan has an application without ranks");
        members += application.ranks.size();
        ranges.insert(ranges.end(), application.ranks.ranges().begin(), application.ranks.ranges().end());
    }
    if (size == 0 || members != size || RankSet(std::move(ranges)) != RankSet(Rank{0}, size))
        throw Error("the plan's applications do not share out its {} ranks", size);
    if (!first_node_ranks.empty() && first_node_ranks.size() != layout.ranks.node_count())
        throw Error("the plan's node ranks do not match its {} nodes", layout.ranks.node_count());
}

std::string namespace_of(const Plan& plan, StepNumber step) {
    return fmt::format("{}@{}", plan.universe, number(step) + 1);
}

std::optional<StepNumber> step_of(const Plan& plan, std::string_view name) {
    const std::size_t at = name.rfind('@');
    if (at == std::string_view::npos || name.substr(0, at) != plan.universe) return std::nullopt;
    const auto ordinal = parse_number<std::uint32_t>(name.substr(at + 1));
    return ordinal && *ordinal > 0 ? std::optional(StepNumber{*ordinal - 1}) : std::nullopt;
}

std::string seal_plan(const Plan& plan, const Secret& secret, std::uint16_t port) {
    const std::string bytes =
        encode(Envelope{std::string(version()), secret, port, plan.step.number, encode(plan)});
    std::string text(sodium_base64_encoded_len(bytes.size(), base64), '\0');
    sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()),
                      bytes.size(), base64);
    text.pop_back();
    return text;
}

Envelope open_envelope(std::string_view text) {
    std::string bytes(text.size(), '\0');
    std::size_t size = 0;
    if (text.empty() || sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(),
                                          text.data(), text.size(), nullptr, &size, nullptr, base64) != 0)
        throw Error("the plan that srun sent is damaged");
    return decode<Envelope>({bytes.data(), size});
}

Plan read_plan(const Envelope& envelope) {
    if (envelope.version != version())
        throw Error("it has Muster {}, but srun has {}; install the same release everywhere", version(),
                    envelope.version);
    return decode<Plan>(envelope.plan);
}

} // namespace muster
