#pragma once

#include <muster/step/plan.hpp>

#include <array>

namespace muster {

/// What every link of a universe proves that it knows.
using Secret = std::array<unsigned char, 32>;

/// How a shim reaches the coordinator, and the plan. This form is the same in every release, so that a
/// shim of another one can report the mismatch instead of misreading the plan.
struct LaunchMessage {
    std::string version;
    Secret secret{};
    std::uint16_t port = 0;
    StepNumber step{};
    std::string plan;
    MUSTER_FIELDS(version, secret, port, step, plan)
};

/// The text that travels as a SPANK option.
std::string encode_plan(const Plan& plan, const Secret& secret, std::uint16_t port);
/// These throw Error for anything but what encode_plan() of this release makes.
LaunchMessage decode_launch(std::string_view text);
Plan read_plan(const LaunchMessage& launch);

} // namespace muster
