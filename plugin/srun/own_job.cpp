#include "own_job.hpp"

#include "helpers.hpp"
#include "slurm/slurm_api.hpp"
#include "slurm/srun_calls.hpp"
#include "slurm/srun_options.hpp"

#include <muster/base/process.hpp>
#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/join.hpp>

#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>

namespace muster::plugin {
namespace {

/// To the process that ends the job. srun's own ends only the step, of a job that it takes for somebody
/// else's. It is a plain number because it is needed after the static destructors have run.
int releaser = -1;

} // namespace

std::optional<std::uint32_t> job_of_step() {
    const SrunOptions srun = SrunOptions::current();
    return srun.is_given("jobid") ? parse_number<std::uint32_t>(srun.value("jobid").value_or(""))
                                  : std::nullopt;
}

std::uint32_t get_own_job() {
    auto [ours, theirs] = socket_pair(SOCK_STREAM);
    const SrunOptions srun = SrunOptions::current();
    NewJob job = allocate_job();
    const std::string id = std::to_string(job.id);
    start_process({.argv = {helper_path("muster-place"), "--release", id},
                   .environment = parse_environment(environ),
                   .descriptors = {theirs.get(), -1, STDERR_FILENO},
                   .directory = "/",
                   .own_session = true});
    releaser = ours.release();

    utsname system{};
    uname(&system);
    job.variables.insert({{"SLURM_JOB_NAME", srun.value("job-name").value_or("")},
                          {"SLURM_CLUSTER_NAME", cluster_name()},
                          {"SLURM_SUBMIT_DIR", std::filesystem::current_path()},
                          {"SLURM_SUBMIT_HOST", system.nodename}});
    for (const auto& [name, value] : job.variables)
        setenv(name.c_str(), value.c_str(), 1);
    // These were meant for the job. srun would apply them to the step too, or complain of them.
    for (const char* name : {"time", "constraint", "begin", "core-spec", "thread-spec", "x11"})
        srun.reset(name);
    srun.set("jobid", id);
    return job.id;
}

void release_own_job(int status) {
    if (releaser < 0) return;
    const Descriptor socket(std::exchange(releaser, -1));
    stop_watching_job();
    send_frame(socket.get(), encode(ExitStatus{status}));
    receive_frame(socket.get(), std::nullopt);
}

} // namespace muster::plugin
