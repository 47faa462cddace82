// muster-place: srun's helper for placement.
//
//     muster-place --step FD       works out a placement
//     muster-place --probe         the task of a probe step
//     muster-place --release JOB   ends a job that srun got for a placement
#include "placement_call.hpp"
#include "probe_task.hpp"
#include "slurm_queries.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/join.hpp>

#include <unistd.h>

namespace muster::planner {
namespace {

void release_job(std::uint32_t job) {
    const auto news = receive_frame(STDIN_FILENO, std::nullopt);
    complete_job(job, news ? std::optional(decode<ExitStatus>(*news).status) : std::nullopt);
}

void run(std::span<char*> words) {
    const std::string_view mode = words.size() > 1 ? words[1] : "";
    const auto operand = parse_number<std::uint32_t>(words.size() == 3 ? words[2] : "");
    if (mode == "--probe") return run_probe_task(parse_environment(environ));
    if (mode == "--step" && operand)
        return serve_placement_call(static_cast<int>(*operand), parse_environment(environ));
    if (mode == "--release" && operand) return release_job(*operand);
    throw Error("muster-place is srun's helper; to try a placement, run `muster plan`");
}

} // namespace
} // namespace muster::planner

int main(int count, char** words) try {
    muster::planner::run({words, words + count});
    return 0;
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
