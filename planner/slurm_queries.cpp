#include "slurm_queries.hpp"

#include "probe_step.hpp"

#include <muster/base/error.hpp>
#include <muster/step/hostlist.hpp>

#include <slurm/slurm.h>

#include <sys/wait.h>

#include <memory>
#include <mutex>
#include <span>

// slurm_init() reads slurm.conf into this. Its type is public, and it saves a request.
extern "C" __attribute__((visibility("default"))) slurm_conf_t slurm_conf;
// No header declares these. The first knows where a site without configuration files has them.
extern "C" __attribute__((visibility("default"))) char* slurm_get_extra_conf_path(const char* name);
extern "C" __attribute__((visibility("default"))) void slurm_xfree(void** pointer);
extern "C" __attribute__((visibility("default"))) char* slurm_conf_get_hostname(const char* node);
extern "C" __attribute__((visibility("default"))) char* slurm_conf_get_nodeaddr(const char* host);

namespace muster::planner {

void start_library() {
    static std::once_flag started;
    std::call_once(started, [] { slurm_init(nullptr); });
}

namespace {

/// Frees what Slurm has allocated.
std::optional<std::string> take_text(void* text) {
    if (text == nullptr) return std::nullopt;
    std::string copy = static_cast<const char*>(text);
    slurm_xfree(&text);
    return copy;
}

/// `request` fills in the pointer that it is given, and `release` frees that.
template <class Reply, class Request, class Release>
auto ask(std::string_view subject, Request request, Release release) {
    start_library();
    Reply* reply = nullptr;
    const int result = request(&reply);
    if (result != SLURM_SUCCESS)
        throw Error("cannot ask Slurm about {}: {}", subject,
                    slurm_strerror(result == SLURM_ERROR ? errno : result));
    return std::unique_ptr<Reply, Release>(reply, release);
}

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
slurm_step_id_t whole_job(std::uint32_t job) {
    slurm_step_id_t id{};
    id.job_id = job;
    id.step_id = NO_VAL;
    id.step_het_comp = NO_VAL;
    return id;
}
#endif

int get_steps(std::uint32_t job, job_step_info_response_msg_t** reply) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
    slurm_step_id_t id = whole_job(job);
    return slurm_get_job_steps(&id, reply, SHOW_ALL);
#else
    return slurm_get_job_steps(0, job, NO_VAL, reply, SHOW_ALL);
#endif
}

} // namespace

std::vector<std::string> other_names_of(const std::string& node) {
    start_library();
    const auto host = take_text(slurm_conf_get_hostname(node.c_str()));
    if (!host) return {};
    return {*host, take_text(slurm_conf_get_nodeaddr(host->c_str())).value_or(*host)};
}

std::vector<std::string> nodes_of_partitions() {
    const auto reply = ask<partition_info_msg_t>(
        "the partitions", [](auto** out) { return slurm_load_partitions(0, out, SHOW_ALL); },
        slurm_free_partition_info_msg);
    std::vector<std::string> nodes;
    for (const partition_info_t& partition : std::span(reply->partition_array, reply->record_count))
        for (std::string& name : expand_hostlist(partition.nodes != nullptr ? partition.nodes : ""))
            nodes.push_back(std::move(name));
    return nodes;
}

std::set<std::string> nodes_running_steps(std::uint32_t job) {
    const auto reply = ask<job_step_info_response_msg_t>(
        formatted("the steps of job {}", job), [&](auto** out) { return get_steps(job, out); },
        slurm_free_job_step_info_response_msg);
    std::set<std::string> nodes;
    for (const job_step_info_t& step : std::span(reply->job_steps, reply->job_step_count)) {
        const bool is_probe = step.name != nullptr && step.name == probe_step_name;
        if (step.step_id.step_id > SLURM_MAX_NORMAL_STEP_ID || step.state != JOB_RUNNING ||
            step.nodes == nullptr || is_probe)
            continue;
        for (std::string& name : expand_hostlist(step.nodes))
            nodes.insert(std::move(name));
    }
    return nodes;
}

void complete_job(std::uint32_t job, std::optional<int> status) {
    start_library();
    const std::uint32_t code = status ? W_EXITCODE(*status, 0) : NO_VAL;
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
    slurm_step_id_t id = whole_job(job);
    const int result = slurm_complete_job(&id, code);
#else
    const int result = slurm_complete_job(job, code);
#endif
    if (result != SLURM_SUCCESS && errno != ESLURM_ALREADY_DONE && errno != ESLURM_INVALID_JOB_ID)
        throw Error("cannot end job {0}: {1}; run scancel {0}", job, slurm_strerror(errno));
}

std::string plugstack_file() {
    start_library();
    if (slurm_conf.plugstack != nullptr) return slurm_conf.plugstack;
    return take_text(slurm_get_extra_conf_path("plugstack.conf")).value_or("");
}

std::string plugin_directories() {
    start_library();
    return slurm_conf.plugindir;
}

std::optional<PortRange> srun_port_range() {
    start_library();
    return port_range_of(slurm_conf.srun_port_range);
}

} // namespace muster::planner
