#include "slurm_queries.hpp"

#include "probe_step.hpp"

#include <muster/base/error.hpp>
#include <muster/step/hostlist.hpp>

#include <slurm/slurm.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>

// slurm_init() reads slurm.conf into this. Its type is public, and it saves a request.
extern "C" __attribute__((visibility("default"))) slurm_conf_t slurm_conf;
// No header declares these two. The first knows where a site without configuration files has them.
extern "C" __attribute__((visibility("default"))) char* slurm_get_extra_conf_path(const char* name);
extern "C" __attribute__((visibility("default"))) void slurm_xfree(void** pointer);

namespace muster::planner {
namespace {

void start_library() {
    static std::once_flag started;
    std::call_once(started, [] { slurm_init(nullptr); });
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

int look_up_allocation(std::uint32_t job, resource_allocation_response_msg_t** reply) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    return slurm_allocation_lookup(whole_job(job), reply);
#else
    return slurm_allocation_lookup(job, reply);
#endif
}

} // namespace

std::vector<NodeRecord> load_nodes() {
    const auto reply = ask<node_info_msg_t>(
        "the nodes", [](auto** out) { return slurm_load_node(0, out, SHOW_ALL); }, slurm_free_node_info_msg);
    std::vector<NodeRecord> records;
    for (const node_info_t& node : std::span(reply->node_array, reply->record_count)) {
        if (node.name == nullptr) continue;
        const int per_core = node.cpus / std::max(1, node.sockets * node.cores);
        NodeRecord& record = records.emplace_back(
            NodeRecord{node.name, {}, node.cpus_efctv, static_cast<std::uint32_t>(std::max(1, per_core))});
        for (const char* name : {node.node_hostname, node.node_addr})
            if (name != nullptr) record.other_names.emplace_back(name);
    }
    return records;
}

JobNodes load_job_nodes(std::uint32_t job) {
    const auto reply = ask<resource_allocation_response_msg_t>(
        formatted("job {}", job), [&](auto** out) { return look_up_allocation(job, out); },
        slurm_free_resource_allocation_response_msg);
    JobNodes nodes{expand_hostlist(reply->node_list != nullptr ? reply->node_list : ""), {}};
    for (std::uint32_t group = 0; group < reply->num_cpu_groups; ++group)
        nodes.cpus.insert(nodes.cpus.end(), reply->cpu_count_reps[group], reply->cpus_per_node[group]);
    if (nodes.names.empty() || nodes.names.size() != nodes.cpus.size())
        throw Error("job {} has no nodes yet", job);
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

bool overrides_hardware() {
#ifdef CONF_FLAG_OR
    constexpr auto flag = CONF_FLAG_OR;
#else
    constexpr auto flag = CTL_CONF_OR;
#endif
    start_library();
    return (slurm_conf.conf_flags & flag) != 0;
}

bool binds_tasks() {
    start_library();
    const std::string_view plugins = slurm_conf.task_plugin != nullptr ? slurm_conf.task_plugin : "";
    return plugins.find("affinity") != std::string_view::npos;
}

bool sizes_arbitrary_jobs() {
    return SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0);
}

std::string plugstack_file() {
    start_library();
    if (slurm_conf.plugstack != nullptr) return slurm_conf.plugstack;
    void* found = slurm_get_extra_conf_path("plugstack.conf");
    std::string path = static_cast<const char*>(found);
    slurm_xfree(&found);
    return path;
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
