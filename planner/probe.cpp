#include "probe.hpp"

#include "probe_protocol.hpp"
#include "probe_step.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/protocol/probe_variables.hpp>
#include <muster/step/hostlist.hpp>

#include <algorithm>
#include <cstring>
#include <set>

namespace muster::planner {
namespace {

using namespace std::chrono_literals;

constexpr auto tick = 250ms;
/// Of silence. It is counted in ticks, so that time spent suspended does not count.
constexpr auto timeout = 60s;

/// The conversation with the probes.
class Survey {
public:
    Survey(Inventory& inventory, const ProbeRequest& request)
        : inventory_(inventory), request_(request), awaited_(request.nodes.begin(), request.nodes.end()) {
        for (std::size_t kind = 0; kind < inventory.kinds.size(); ++kind)
            kinds_[inventory.kinds[kind].signature()] = kind;
    }

    void listen(ProbeStep& step) {
        MessageReader reader;
        auto silence = 0ms;
        auto next_report = std::chrono::steady_clock::now() + tick;
        while (!awaited_.empty()) {
            const std::optional<std::string> bytes = step.receive(tick);
            if (!bytes) return give_up(step, "the probe step ended without its answer");
            for (auto& [node, message] : reader.take(*bytes))
                if (awaited_.erase(node) != 0) handle(step, node, std::move(message));
            silence = bytes->empty() ? silence + tick : 0ms;
            if (silence >= timeout) return give_up(step, formatted("no answer in {} s", timeout.count()));
            if (request_.progress && std::chrono::steady_clock::now() >= next_report) {
                request_.progress(awaited_in_order());
                next_report = std::chrono::steady_clock::now() + tick;
            }
        }
    }

    void add_nodes() {
        for (const std::string& node : request_.nodes) {
            if (inventory_.failures.contains(node)) continue;
            Summary& summary = summaries_.at(node);
            if (const auto kind = kinds_.at(summary.signature))
                inventory_.nodes.push_back({node, *kind, summary.memory, std::move(summary.devices),
                                            std::move(summary.granted_cpus), summary.is_real});
            else
                inventory_.failures[node] = "the topology of its kind did not arrive";
        }
    }

private:
    void handle(ProbeStep& step, const std::string& node, ProbeMessage message) {
        if (auto* summary = std::get_if<Summary>(&message)) {
            if (kinds_.try_emplace(summary->signature).second) {
                step.send(node + '\n');
                awaited_.insert(node);
            }
            summaries_[node] = std::move(*summary);
        } else if (const auto* packed = std::get_if<PackedTopology>(&message)) {
            kinds_[summaries_[node].signature] = inventory_.kinds.size();
            inventory_.kinds.push_back(Topology::unpack(packed->xml));
        } else {
            inventory_.failures[node] = std::get<ProbeFailure>(message).reason;
        }
    }

    void give_up(const ProbeStep& step, std::string reason) {
        if (const std::string said = step.complaints(); !said.empty()) reason += " (" + said + ")";
        step.cancel();
        if (summaries_.empty() && awaited_.size() == request_.nodes.size())
            throw Error("cannot probe {}: {}", fold_hostlist(request_.nodes), reason);
        for (const std::string& node : awaited_)
            inventory_.failures[node] = reason;
    }

    [[nodiscard]] std::vector<std::string> awaited_in_order() const {
        std::vector<std::string> nodes = request_.nodes;
        std::erase_if(nodes, [&](const std::string& node) { return !awaited_.contains(node); });
        return nodes;
    }

    Inventory& inventory_;
    const ProbeRequest& request_;
    std::set<std::string> awaited_;
    std::map<std::string, Summary> summaries_;
    /// By signature; empty while the topology is on its way.
    std::map<std::string, std::optional<std::size_t>> kinds_;
};

} // namespace

std::vector<ProbeRequest> job_requests(const Environment& environment) {
    std::vector<ProbeRequest> requests;
    for (unsigned part = 0;
         const auto nodes = lookup(environment, formatted("SLURM_JOB_NODELIST_HET_GROUP_{}", part)); ++part)
        requests.push_back({.nodes = expand_hostlist(*nodes), .job_component = part});
    if (!requests.empty()) return requests;
    const auto nodes = lookup(environment, "SLURM_JOB_NODELIST");
    if (!nodes || !environment.contains("SLURM_JOB_ID"))
        throw Error("inventory needs an allocation; try \"salloc -N4 muster inventory\"");
    return {{.nodes = expand_hostlist(*nodes)}};
}

void survey_nodes(Inventory& inventory, const ProbeRequest& request, const Environment& environment,
                  const Installation& installation) {
    ProbeStep step(request, environment,
                   {"--mpi=none", formatted("--export={}=1", probe_variable),
                    installation.path(Installation::Part::helper, "muster-place"), "--probe"});
    Survey survey(inventory, request);
    survey.listen(step);
    survey.add_nodes();
}

Inventory probe_nodes(const ProbeRequest& request, const Environment& environment,
                      const Installation& installation) {
    Inventory inventory;
    survey_nodes(inventory, request, environment, installation);
    if (!inventory.failures.empty()) throw Error("cannot probe {}", join(failure_lines(inventory), "; "));
    return inventory;
}

std::vector<std::string> failure_lines(const Inventory& inventory) {
    std::map<std::string, std::vector<std::string>> nodes_by_reason;
    for (const auto& [node, reason] : inventory.failures)
        nodes_by_reason[reason].push_back(node);
    std::vector<std::string> lines;
    for (auto& [reason, nodes] : nodes_by_reason) {
        std::sort(nodes.begin(), nodes.end(), [](const std::string& a, const std::string& b) {
            return strverscmp(a.c_str(), b.c_str()) < 0;
        });
        lines.push_back(fold_hostlist(nodes) + ": " + reason);
    }
    return lines;
}

} // namespace muster::planner
