#include "node_context.hpp"

#include "exchange/coordinator_link.hpp"

#include <muster/base/error.hpp>
#include <muster/protocol/handover.hpp>
#include <muster/step/hostlist.hpp>

#include <unistd.h>

#include <algorithm>

namespace muster::shim {
namespace {

const auto process_start = std::chrono::steady_clock::now();

} // namespace

void find_situation(Situation& situation, const std::vector<std::string>& site_arguments) {
    lseek(shim_plan_fd, 0, SEEK_SET);
    situation.envelope = open_envelope(read_all(shim_plan_fd));
    situation.plan = read_plan(situation.envelope);
    const Layout& layout = situation.plan.step.layout;
    situation.hosts = expand_hostlist(layout.nodes);
    auto own = std::find(situation.hosts.begin(), situation.hosts.end(), situation.host);
    // The sweeper has the node's place in the topology instead: switches' names and then the node's, with
    // dots.
    for (std::string_view path = situation.host;
         own == situation.hosts.end() && path.find('.') != path.npos;) {
        path.remove_prefix(path.find('.') + 1);
        own = std::find(situation.hosts.begin(), situation.hosts.end(), path);
    }
    if (own == situation.hosts.end() || situation.hosts.size() != layout.ranks.node_count())
        throw Error("it is not among the step's {} nodes, {}", layout.ranks.node_count(), layout.nodes);
    situation.node = NodeIndex(own - situation.hosts.begin());
    situation.site = parse_site(site_arguments);
    if (!situation.site.ports) situation.site.ports = situation.plan.ports;
}

Environment users_variables(const Situation& situation) {
    Environment variables = situation.plan.forwarded;
    variables.insert(situation.environment.begin(), situation.environment.end());
    return variables;
}

NodeId node_id(const Situation& situation) {
    return {situation.envelope.step, situation.node};
}

Identity identity_of(const Situation& situation) {
    return {situation.envelope.secret, node_id(situation),
            std::chrono::seconds(situation.site.timeout_seconds)};
}

Endpoint coordinator_of(const Situation& situation) {
    // The address from which slurmd got the launch request. srun's host name need not resolve here.
    const auto host = lookup(situation.environment, "SLURM_SRUN_COMM_HOST");
    if (!host) throw Error("Slurm has not set SLURM_SRUN_COMM_HOST");
    return {{*host}, situation.envelope.port};
}

bool tell_coordinator(const Situation& situation, const ToCoordinator& message,
                      std::chrono::seconds patience) {
    if (situation.envelope.port == 0) return false;
    Loop loop;
    bool told = false;
    loop.on_error = [&](const std::string& /*cause*/) { loop.stop(); };
    Uplink uplink(loop, identity_of(situation), coordinator_of(situation),
                  {.message =
                       [&](const ToShim& /*dismissed*/) {
                           told = true;
                           loop.stop();
                       },
                   .lost = [&](const std::string& /*why*/) { loop.stop(); }});
    Timer deadline(loop, [&] { loop.stop(); });
    deadline.start(patience);
    uplink.send(message);
    loop.run();
    return told;
}

void trace(const Situation& situation, std::string_view stage) {
    if (!situation.plan.debug) return;
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - process_start;
    say(formatted("{}: {:8.2f} ms: {}", situation.host, elapsed.count(), stage));
}

} // namespace muster::shim
