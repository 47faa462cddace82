#include "job_checks.hpp"

#include "../../planner/probe_step.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>
#include <set>

namespace muster::cli::doctor {
namespace {

using namespace planner;
using namespace std::chrono_literals;
using Part = Installation::Part;
using Names = std::vector<std::string>;

/// A task prints the line "done TAB NODE" last. The doctor's faults are "fault TAB NODE TAB ...".
constexpr std::string_view done_tag = "done";
constexpr std::string_view fault_tag = "fault";

struct Answers {
    std::set<std::string> done;
    /// The nodes that have each subject, text and remedy.
    std::map<Names, std::set<std::string>> faults;
    std::string complaints; ///< srun's.
};

/// Runs `task` once on each node of the job.
Answers run_everywhere(const Names& task, const Site& site, const Environment& environment) {
    // Muster itself must have the time to say which node it cannot reach.
    const auto timeout = std::chrono::seconds(site.timeout_seconds) + 30s;
    Answers answers;
    for (const ProbeRequest& request : job_requests(environment)) {
        ProbeStep step(request, environment, task);
        std::string output;
        std::optional<std::string> bytes;
        while ((bytes = step.receive(timeout)) && !bytes->empty())
            output += *bytes;
        if (answers.complaints.empty()) answers.complaints = step.complaints();
        if (bytes) step.cancel();
        for (const std::string_view line : split(output, '\n')) {
            const auto fields = split(line, '\t');
            if (fields.size() == 2 && fields[0] == done_tag) answers.done.emplace(fields[1]);
            if (fields.size() == 5 && fields[0] == fault_tag)
                answers.faults[Names(fields.begin() + 2, fields.end())].emplace(fields[1]);
        }
    }
    return answers;
}

/// A host list of those of `nodes` that are `wanted`.
template <class Wanted>
std::string those(Names nodes, Wanted wanted) {
    std::erase_if(nodes, [&](const std::string& node) { return !wanted(node); });
    return fold_hostlist(nodes);
}

void require_all_done(const Names& nodes, const Answers& answers) {
    const std::string silent = those(nodes, [&](const auto& node) { return !answers.done.contains(node); });
    if (!silent.empty())
        throw Error("{} did not finish{}{}", silent, answers.complaints.empty() ? "" : ": ",
                    answers.complaints);
}

std::string one_line(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '\t' || c == '\n'; }, ' ');
    return text;
}

} // namespace

void check_allocation(Findings& findings, const Site& site, const Environment& environment) {
    const Installation installation(Part::command);
    Names nodes;
    for (const ProbeRequest& request : job_requests(environment))
        nodes.insert(nodes.end(), request.nodes.begin(), request.nodes.end());

    check(findings, "nodes", "install Muster at the same path on every node; slurmd's log there may say more",
          [&] {
              const Answers answers =
                  run_everywhere({"--mpi=none", formatted("--export=ALL,{}=1", task_variable),
                                  installation.path(Part::command, "muster"), "doctor"},
                                 site, environment);
              for (const auto& fault : answers.faults) {
                  const std::string where =
                      those(nodes, [&](const auto& node) { return fault.second.contains(node); });
                  findings.push_back({fault.first[0], where + ": " + fault.first[1], fault.first[2]});
              }
              require_all_done(nodes, answers);
              return "the checks have run on " + fold_hostlist(nodes);
          });

    const char* remedy = "fix any fault above; restart slurmd if it has run since before the installation; "
                         "open Muster's ports between all nodes and this machine";
    check(findings, "wire-up", remedy, [&] {
        const Names task{"--mpi=muster", "--export=TMPDIR",
                         installation.path(Part::helper, "muster-wire-up")};
        require_all_done(nodes, run_everywhere(task, site, environment));
        return "PMIx ranks have exchanged data on " + fold_hostlist(nodes);
    });
}

std::string task_report(const std::string& node, const Findings& findings) {
    std::string report;
    for (const Finding& finding : findings)
        if (is_fault(finding))
            report += join({std::string(fault_tag), node, finding.subject, one_line(finding.text),
                            one_line(finding.remedy)},
                           "\t") +
                      "\n";
    return report + formatted("{}\t{}\n", done_tag, node);
}

} // namespace muster::cli::doctor
