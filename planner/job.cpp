#include "job.hpp"

#include "slurm_queries.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/cpu_set.hpp>
#include <muster/request/words.hpp>
#include <muster/step/hostlist.hpp>

#include <ifaddrs.h>
#include <netdb.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>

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

/// Slurm sets SLURM_TASKS_PER_NODE even for a job that gave no task count, and in a task it is the step's.
std::vector<std::uint32_t> submitted_tasks(const JobRecord& job, const Environment& environment) {
    const auto variable = [&](const std::string& name) {
        return lookup(environment, job.component ? formatted("{}_HET_GROUP_{}", name, *job.component) : name);
    };
    // With --jobid, the environment may describe another job.
    const bool counted = lookup(environment, "SLURM_JOB_ID") == std::to_string(job.id) &&
                         (variable("SLURM_NTASKS") || variable("SLURM_NTASKS_PER_NODE"));
    auto tasks = expand_counts(variable("SLURM_TASKS_PER_NODE").value_or(""));
    return counted && tasks.size() == job.nodes.size() ? tasks : std::vector<std::uint32_t>(job.nodes.size());
}

/// From a list such as "gpu:a100:2(IDX:0,2),nic:1(IDX:0)".
void add_gpus(AllocatedNode& node, std::string_view gres) {
    constexpr std::string_view opening = "(IDX:";
    CpuSet indexes;
    for (std::string_view item : split(gres, ')')) {
        const auto list = item.find(opening);
        if (list == std::string_view::npos) continue;
        const auto words = split(split(item.substr(0, list), ',').back(), ':');
        const std::string_view numbers = item.substr(list + opening.size());
        if (words.front() != "gpu" || numbers == "N/A") continue;
        indexes |= CpuSet::parse(numbers);
        node.gpu_types.emplace_back(words.size() > 2 ? words[1] : "");
    }
    node.gpus = indexes.expand();
}

/// Those that an entry gives as they are, or with ranges.
std::vector<std::string> names_in(const Request& request) {
    std::vector<std::string> names = expand_hostlist(request.shape.nodelist);
    std::set<const HostSpec*> specs{request.rank_file ? &request.rank_file->hosts : nullptr};
    for (const Program& program : request.programs)
        specs.insert({program.hosts.get(), program.host_file.get()});
    specs.erase(nullptr);
    for (const HostSpec* spec : specs)
        for (const HostEntry& entry : spec->entries)
            for (std::string& name : citing([&] { return cite(spec->source, entry) + ": "; },
                                            [&] { return expand_hostlist(entry.name); }))
                names.push_back(std::move(name));
    return names;
}

} // namespace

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

Allocation allocation_of(const JobRecord& job, const Request& request, const Environment& environment) {
    const auto tasks = submitted_tasks(job, environment);
    const std::uint32_t threads = request.shape.threads_per_core;
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::string, std::string>, std::size_t> kinds;
    Allocation allocation;
    std::vector<std::string> names;
    for (const JobNode& held : job.nodes) {
        const std::uint32_t cpus = threads == 0 ? held.cpus : std::min(held.cpus, held.cores * threads);
        const auto kind =
            kinds.try_emplace({held.cpus, held.cores_per_package, held.core_list, held.gres}, kinds.size())
                .first;
        allocation.nodes.push_back({.name = held.name,
                                    .cpus = cpus,
                                    .cores = binds(request) ? std::min(cpus, held.cores) : cpus,
                                    .tasks = tasks[names.size()],
                                    .cores_per_package = held.cores_per_package,
                                    .kind = kind->second});
        add_gpus(allocation.nodes.back(), held.gres);
        names.push_back(held.name);
    }
    allocation.other_names = [names](NodeIndex node) { return other_names_of(names[number(node)]); };
    allocation.local_name = [environment](const std::string& name) { return local_name(name, environment); };
    const auto busy = lazily([id = job.own_id] { return nodes_running_steps(id); });
    allocation.is_busy = [busy, names](NodeIndex node) { return busy().contains(names[number(node)]); };
    return allocation;
}

Allocation nodes_named_by(const Request& request) {
    const auto in_slurms_order = [](const std::string& a, const std::string& b) {
        return strverscmp(a.c_str(), b.c_str()) < 0;
    };
    std::set<std::string, decltype(in_slurms_order)> names(in_slurms_order);
    bool needs_all = false;
    for (const std::string& name : has_lists(request) ? names_in(request) : std::vector<std::string>{}) {
        if (names.contains(name) || !other_names_of(name).empty())
            names.insert(name);
        else
            needs_all = true;
    }
    // To find another name of a node's, or to say which there are.
    for (std::string& name : needs_all ? nodes_of_partitions() : std::vector<std::string>{})
        names.insert(std::move(name));

    Allocation cluster{.granted = false};
    for (const std::string& name : names)
        cluster.nodes.push_back({name, max_ranks_per_node, max_ranks_per_node});
    cluster.other_names = [nodes = cluster.nodes](NodeIndex node) {
        return other_names_of(nodes[number(node)].name);
    };
    cluster.local_name = [](const std::string& name) { return local_name(name, {}); };
    return cluster;
}

} // namespace muster::planner
