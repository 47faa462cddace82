#include "../../planner/slurm_queries.hpp"
#include "files.hpp"
#include "job_checks.hpp"
#include "machine.hpp"
#include "plugstack.hpp"
#include "subcommand.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

namespace muster::cli {
namespace {

using namespace planner;
using namespace doctor;

/// This machine's name in Slurm, or nothing if it is not a node.
std::string own_node(Findings& findings, const Environment& environment) {
    if (auto name = lookup(environment, "SLURMD_NODENAME")) return std::move(*name);
    utsname system{};
    uname(&system);
    const std::string_view host = split(system.nodename, '.').front();
    const auto is_own = [&](std::string_view name) { return split(name, '.').front() == host; };
    try {
        for (const std::string& node : nodes_of_partitions())
            if (const auto others = other_names_of(node);
                is_own(node) || std::any_of(others.begin(), others.end(), is_own))
                return node;
    } catch (const Error& error) {
        findings.push_back({"slurm", error.what(), "start slurmctld and munged"});
    }
    return "";
}

void print(const Findings& findings) {
    for (const Finding& finding : findings) {
        write_all(STDOUT_FILENO, formatted("{:5}  {:9}  {}\n", is_fault(finding) ? "FAULT" : "ok",
                                           finding.subject, finding.text));
        if (is_fault(finding)) write_all(STDOUT_FILENO, formatted("{:18}Remedy: {}\n", "", finding.remedy));
    }
}

int examine(const Environment& environment) {
    const bool is_task = environment.contains(task_variable);
    const bool has_job = environment.contains("SLURM_JOB_ID");

    Findings findings;
    const PluginLine line = check_plugstack(findings);
    check_plugins(findings, line.plugin);
    check_helpers(findings);
    check_kernel_and_ports(findings, line.site);
    if (is_task || !has_job) {
        const std::string node = own_node(findings, environment);
        check_node(findings, line.site, node, environment);
        if (is_task) {
            write_all(STDOUT_FILENO, task_report(node, findings));
            return 0;
        }
    }
    print(findings);

    Findings of_nodes;
    if (has_job) check_allocation(of_nodes, line.site, environment);
    print(of_nodes);

    const auto faults = std::count_if(findings.begin(), findings.end(), is_fault) +
                        std::count_if(of_nodes.begin(), of_nodes.end(), is_fault);
    if (faults != 0) throw Error("{} to fix", count_of(faults, "fault"));
    write_all(STDOUT_FILENO, has_job
                                 ? "All is well.\n"
                                 : "All is well here. To check the nodes too: salloc -N2 muster doctor\n");
    return 0;
}

} // namespace

Subcommand doctor_command() {
    return {
        .name = "doctor",
        .help =
            "Check the installation, inside an allocation on its nodes too, and say how to fix each fault",
        .run = examine};
}

} // namespace muster::cli
