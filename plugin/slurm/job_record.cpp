#include "job_record.hpp"

#include "private_symbols.hpp"

#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <slurm/slurm.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <span>

// Slurm reads slurm.conf into this. Its type is public, and it saves a request.
extern "C" __attribute__((visibility("default"))) slurm_conf_t slurm_conf;

namespace muster::plugin {
namespace {

/// As slurm_load_job() and slurm_allocation_lookup() name a job.
auto job_argument(std::uint32_t job) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    slurm_step_id_t id{};
    id.job_id = job;
    id.step_id = NO_VAL;
    id.step_het_comp = NO_VAL;
    return id;
#else
    return job;
#endif
}

std::uint32_t id_of(const slurm_job_info_t& job) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    return job.step_id.job_id;
#else
    return job.job_id;
#endif
}

void check(int result, std::uint32_t job) {
    if (result != SLURM_SUCCESS)
        throw Error("cannot ask Slurm about job {}: {}", job,
                    slurm_strerror(result == SLURM_ERROR ? errno : result));
}

std::vector<JobNode> nodes_with_cpus(std::uint32_t job) {
    resource_allocation_response_msg_t* reply = nullptr;
    check(slurm_allocation_lookup(job_argument(job), &reply), job);
    const std::unique_ptr<resource_allocation_response_msg_t, void (*)(resource_allocation_response_msg_t*)>
        owner(reply, slurm_free_resource_allocation_response_msg);
    std::vector<std::uint32_t> cpus;
    for (std::uint32_t group = 0; group < reply->num_cpu_groups; ++group)
        cpus.insert(cpus.end(), reply->cpu_count_reps[group], reply->cpus_per_node[group]);
    std::vector<JobNode> nodes;
    for (std::string& name : expand_hostlist(reply->node_list != nullptr ? reply->node_list : ""))
        if (nodes.size() < cpus.size()) nodes.push_back({std::move(name), cpus[nodes.size()]});
    if (nodes.empty()) throw Error("job {} has no nodes yet", job);
    return nodes;
}

void add_cores(JobNode& node, void* resources, std::uint32_t index) {
    static auto& count_cores =
        private_symbol<int(void*, std::uint32_t, std::uint16_t*, std::uint16_t*)>("get_job_resources_cnt");
    static auto& copy_cores = private_symbol<void*(void*, std::uint32_t)>("copy_job_resources_node");
    static auto& count_bits = private_symbol<std::int32_t(void*)>("slurm_bit_set_count");
    static auto& print_bits = private_symbol<char*(void*)>("slurm_bit_fmt_full");
    static auto& free_bits = private_symbol<void(void**)>("slurm_bit_free");
    static auto& free_text = private_symbol<void(char**)>("slurm_xfree");

    std::uint16_t packages = 0;
    std::uint16_t per_package = 0;
    void* cores = count_cores(resources, index, &packages, &per_package) == SLURM_SUCCESS
                      ? copy_cores(resources, index)
                      : nullptr;
    if (cores == nullptr) throw Error("Slurm does not say which cores the job has on {}", node.name);
    char* list = print_bits(cores);
    node.cores = count_bits(cores);
    node.cores_per_package = per_package;
    node.core_list = list != nullptr ? list : "";
    free_text(&list);
    free_bits(&cores);
}

bool has_task_plugin(std::string_view name) {
    return std::string_view(slurm_conf.task_plugin != nullptr ? slurm_conf.task_plugin : "").find(name) !=
           std::string_view::npos;
}

bool constrains_devices() {
    // It knows where a site without configuration files has them.
    char* path = private_symbol<char*(const char*)>("slurm_get_extra_conf_path")("cgroup.conf");
    std::ifstream file(path);
    private_symbol<void(char**)>("slurm_xfree")(&path);
    bool constrains = false;
    for (std::string line; std::getline(file, line);) {
        line.erase(std::min(line.find('#'), line.size()));
        std::erase_if(line, [](unsigned char c) { return std::isspace(c) != 0 || c == '"'; });
        constexpr std::string_view key = "ConstrainDevices=";
        // Slurm takes yes, up, true and 1.
        if (const char* setting = strcasestr(line.c_str(), key.data()))
            constrains = std::string_view("yYuUtT1").find(setting[key.size()]) != std::string_view::npos;
    }
    return constrains;
}

} // namespace

JobRecord load_job_record(std::uint32_t job, std::uint32_t group) {
    job_info_msg_t* reply = nullptr;
    check(slurm_load_job(&reply, job_argument(job), SHOW_DETAIL | SHOW_ALL), job);
    const std::unique_ptr<job_info_msg_t, void (*)(job_info_msg_t*)> owner(reply, slurm_free_job_info_msg);
    // The answer has all components of a heterogeneous job, or all elements of an array.
    const std::span records(reply->job_array, reply->record_count);
    const auto own = std::find_if(records.begin(), records.end(), [&](const slurm_job_info_t& record) {
        return record.het_job_id == job ? record.het_job_offset == group : id_of(record) == job && group == 0;
    });
    if (own == records.end()) throw Error("--het-group={}: job {} has no such component", group, job);

    JobRecord record{job, own->het_job_id == job ? std::optional(group) : std::nullopt, id_of(*own),
                     nodes_with_cpus(id_of(*own))};
    if (own->job_resrcs == nullptr) throw Error("job {} has no nodes yet", job);
    for (std::uint32_t index = 0; index < record.nodes.size(); ++index) {
        add_cores(record.nodes[index], own->job_resrcs, index);
        if (index < own->gres_detail_cnt && own->gres_detail_str[index] != nullptr)
            record.nodes[index].gres = own->gres_detail_str[index];
    }
    return record;
}

SlurmTraits slurm_traits() {
#ifdef CONF_FLAG_OR
    constexpr auto config_overrides = CONF_FLAG_OR;
#else
    constexpr auto config_overrides = CTL_CONF_OR;
#endif
    return {
        .binds_tasks = has_task_plugin("affinity"),
        .overrides_hardware = (slurm_conf.conf_flags & config_overrides) != 0,
        .confines_devices = has_task_plugin("cgroup") && constrains_devices(),
        .mixes_gpu_indexes = !slurm_is_at_least(24, 11, 5),
        .reorders_blocks = slurm_is_at_least(26, 5),
        .sizes_arbitrary_jobs = slurm_is_at_least(23, 11),
    };
}

void load_slurms_full_library() {
    for (const std::string_view directory : split(slurm_conf.plugindir, ':'))
        if (dlopen(formatted("{}/libslurmfull.so", directory).c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr)
            return;
    throw unsupported_slurm("libslurmfull.so is not in its PluginDir");
}

} // namespace muster::plugin
