#include "probe_step.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>
#include <muster/step/task_variables.hpp>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace muster::planner {
namespace {

using namespace std::chrono_literals;

Environment srun_environment(const Environment& of_job) {
    Environment environment = for_probing_srun(of_job);
    environment["SLURM_JOB_ID"] = of_job.at("SLURM_JOB_ID");
    return environment;
}

std::vector<std::string> srun_command(const ProbeRequest& request, const std::vector<std::string>& task) {
    std::vector<std::string> argv = {
        "srun",
        "--quiet",
        formatted("--job-name={}", probe_step_name),
        "--overlap",
        "--gres=none",
        "--cpu-bind=none",
        "--chdir=/",
        "--wait=0",
        "--kill-on-bad-exit=0",
        formatted("--nodes={}", request.nodes.size()),
        formatted("--ntasks={}", request.nodes.size()),
        "--nodelist=" + fold_hostlist(request.nodes),
    };
    if (request.job_component) argv.push_back(formatted("--het-group={}", *request.job_component));
    argv.insert(argv.end(), task.begin(), task.end());
    return argv;
}

bool becomes_readable(int fd, std::chrono::milliseconds limit) {
    pollfd watched{.fd = fd, .events = POLLIN};
    return poll(&watched, 1, static_cast<int>(limit.count())) > 0;
}

} // namespace

ProbeStep::ProbeStep(const ProbeRequest& request, const Environment& environment,
                     const std::vector<std::string>& task) {
    Descriptor theirs;
    std::tie(socket_, theirs) = socket_pair(SOCK_STREAM);
    srun_ = start_process({.argv = srun_command(request, task),
                           .environment = srun_environment(environment),
                           .descriptors = {theirs.get(), theirs.get(), errors_.get()}});
}

ProbeStep::~ProbeStep() {
    shutdown(socket_.get(), SHUT_WR);
    try {
        const Descriptor watched = watch_process(srun_);
        for (const int signal : {SIGTERM, SIGKILL})
            if (watched && !becomes_readable(watched.get(), 5s)) signal_process(watched, signal);
        wait_for_process(srun_);
    } catch (const Error& error) {
        say(error.what());
    }
}

void ProbeStep::send(const std::string& text) {
    ::send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> ProbeStep::receive(std::chrono::milliseconds limit) {
    if (!becomes_readable(socket_.get(), limit)) return "";
    std::array<char, 65536> chunk;
    const ssize_t count = read(socket_.get(), chunk.data(), chunk.size());
    if (count <= 0) return std::nullopt;
    return std::string(chunk.data(), count);
}

std::string ProbeStep::complaints() const {
    constexpr std::string_view harmless = "lacks support for cpu binding"; // Its answer to --cpu-bind=none.
    std::array<char, 512> start;
    const ssize_t count = pread(errors_.get(), start.data(), start.size(), 0);
    std::vector<std::string> lines;
    for (const std::string_view line :
         split({start.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))}, '\n'))
        if (!line.empty() && !line.ends_with(harmless)) lines.emplace_back(line);
    return join(lines, "; ");
}

void ProbeStep::cancel() const {
    kill(srun_, SIGTERM);
}

} // namespace muster::planner
