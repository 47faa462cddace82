#include "job.hpp"

#include "claims.hpp"
#include "slurm_queries.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <ifaddrs.h>
#include <netdb.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <unordered_map>

namespace muster::planner {
namespace {

/// Asks slurmctld at most once, and only when first called.
template <class Load>
auto lazily(Load load) {
    return [ load, answer = std::make_shared<std::optional<decltype(load())>>() ]() -> const auto& {
        if (!*answer) *answer = load();
        return **answer;
    };
}

using NodeRecords = std::unordered_map<std::string, NodeRecord>;

NodeRecords records_by_name() {
    NodeRecords records;
    for (const NodeRecord& record : load_nodes())
        records.emplace(record.name, record);
    return records;
}

bool is_own_address(const std::string& text) {
    ifaddrs* interfaces = nullptr;
    if (getifaddrs(&interfaces) != 0) throw system_failure("cannot list this machine's addresses");
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(interfaces, freeifaddrs);
    std::array<char, NI_MAXHOST> address{};
    for (const ifaddrs* interface = interfaces; interface != nullptr; interface = interface->ifa_next)
        if (interface->ifa_addr != nullptr &&
            getnameinfo(interface->ifa_addr, sizeof(sockaddr_in6), address.data(), address.size(), nullptr, 0,
                        NI_NUMERICHOST) == 0 &&
            text == address.data())
            return true;
    return false;
}

std::uint32_t job_id(const Environment& environment) {
    const std::string id = lookup(environment, "SLURM_JOB_ID").value_or("");
    const auto job = parse_number<std::uint32_t>(id);
    if (!job) throw Error(R"("{}" is not a job's id)", id);
    return *job;
}

JobNodes job_nodes(std::uint32_t job, const Environment& environment) {
    JobNodes nodes{expand_hostlist(lookup(environment, "SLURM_JOB_NODELIST").value_or("")),
                   expand_counts(lookup(environment, "SLURM_JOB_CPUS_PER_NODE").value_or(""))};
    return !nodes.names.empty() && nodes.names.size() == nodes.cpus.size() ? nodes : load_job_nodes(job);
}

/// Slurm sets SLURM_TASKS_PER_NODE even for a job that gave no task count, and in a task it is the step's.
std::vector<std::uint32_t> submitted_tasks(const Environment& environment, std::size_t nodes) {
    const bool counted =
        environment.contains("SLURM_NTASKS") || environment.contains("SLURM_NTASKS_PER_NODE");
    auto tasks = expand_counts(lookup(environment, "SLURM_TASKS_PER_NODE").value_or(""));
    return counted && tasks.size() == nodes ? tasks : std::vector<std::uint32_t>(nodes);
}

} // namespace

bool in_job(const Environment& environment) {
    return environment.contains("SLURM_JOB_ID");
}

std::string local_name(const std::string& name, const Environment& environment) {
    const bool is_number =
        name.find_first_not_of("0123456789.") == std::string::npos || name.find(':') != std::string::npos;
    if (is_number ? !name.starts_with("127.") && !is_own_address(name)
                  : strcasecmp(name.c_str(), "localhost") != 0 && name != "localhost.localdomain")
        return "";
    std::array<char, NI_MAXHOST> host{};
    gethostname(host.data(), host.size() - 1);
    return lookup(environment, "SLURMD_NODENAME").value_or(host.data());
}

Allocation load_allocation(const Environment& environment, bool for_binding) {
    const std::uint32_t job = job_id(environment);
    const JobNodes nodes = job_nodes(job, environment);
    const auto tasks = submitted_tasks(environment, nodes.names.size());
    const auto records = lazily(records_by_name);
    const auto threads_limit =
        parse_number<std::uint32_t>(lookup(environment, "SLURM_THREADS_PER_CORE").value_or(""));

    Allocation allocation{.matches_hardware = for_binding && !overrides_hardware()};
    for (std::size_t node = 0; node < nodes.names.size(); ++node) {
        const std::uint32_t per_core = for_binding ? records().at(nodes.names[node]).cpus_per_core : 1;
        const std::uint32_t cores =
            nodes.cpus[node] / std::clamp(threads_limit.value_or(per_core), 1U, per_core);
        allocation.nodes.push_back({nodes.names[node], nodes.cpus[node], std::max(cores, 1U), tasks[node]});
    }
    allocation.other_names = [records, names = nodes.names](NodeIndex node) {
        return records().at(names[number(node)]).other_names;
    };
    allocation.local_name = [environment](const std::string& name) { return local_name(name, environment); };
    const auto busy = lazily([job] { return nodes_running_steps(job); });
    allocation.claim_if_empty = [busy, job, names = nodes.names](NodeIndex node) {
        return !busy().contains(names[number(node)]) && claim_node(job, node);
    };
    return allocation;
}

void announce_step(const Environment& environment, const Allocation& allocation, const Layout& layout) {
    const std::uint32_t job = job_id(environment);
    const std::vector<std::string> names = expand_hostlist(layout.nodes);
    // The layout keeps the allocation's order.
    for (std::uint32_t node = 0, next = 0; next < names.size(); ++node) {
        if (allocation.nodes.at(node).name != names[next]) continue;
        claim_node(job, NodeIndex{node});
        ++next;
    }
}

Allocation load_cluster(bool for_binding) {
    const auto records = std::make_shared<std::vector<NodeRecord>>(load_nodes());
    Allocation cluster{.granted = false, .matches_hardware = for_binding && !overrides_hardware()};
    for (const NodeRecord& record : *records)
        cluster.nodes.push_back(
            {record.name, record.cpus, record.cpus / (for_binding ? record.cpus_per_core : 1)});
    cluster.other_names = [records](NodeIndex node) { return records->at(number(node)).other_names; };
    cluster.local_name = [](const std::string& name) { return local_name(name, {}); };
    return cluster;
}

} // namespace muster::planner
