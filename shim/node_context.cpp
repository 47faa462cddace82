#include "node_context.hpp"

#include "exchange/coordinator_link.hpp"

#include <muster/base/error.hpp>
#include <muster/protocol/handover.hpp>
#include <muster/step/hostlist.hpp>

#include <poll.h>
#include <unistd.h>

#include <algorithm>

namespace muster::shim {
namespace {

const auto process_start = std::chrono::steady_clock::now();

} // namespace

void load_context(NodeContext& context, const std::vector<std::string>& site_arguments) {
    lseek(shim_plan_fd, 0, SEEK_SET);
    context.launch = decode_launch(read_all(shim_plan_fd));
    context.plan = read_plan(context.launch);
    const Layout& layout = context.plan.step.layout;
    context.hosts = expand_hostlist(layout.nodes);
    auto own = std::find(context.hosts.begin(), context.hosts.end(), context.host);
    // The clean-up process has the node's place in the topology instead: switches' names and then the node's,
    // with dots.
    for (std::string_view path = context.host; own == context.hosts.end() && path.find('.') != path.npos;) {
        path.remove_prefix(path.find('.') + 1);
        own = std::find(context.hosts.begin(), context.hosts.end(), path);
    }
    if (own == context.hosts.end() || context.hosts.size() != layout.ranks.node_count())
        throw Error("it is not among the step's {} nodes, {}", layout.ranks.node_count(), layout.nodes);
    context.node = NodeIndex(own - context.hosts.begin());
    context.site = parse_site(site_arguments);
    if (!context.site.ports) context.site.ports = context.plan.ports;
}

Environment users_variables(const NodeContext& context) {
    Environment variables = context.plan.forwarded;
    variables.insert(context.environment.begin(), context.environment.end());
    return variables;
}

NodeId node_id(const NodeContext& context) {
    return {context.launch.step, context.node};
}

Identity identity_of(const NodeContext& context) {
    return {context.launch.secret, node_id(context), std::chrono::seconds(context.site.timeout_seconds)};
}

Endpoint coordinator_of(const NodeContext& context) {
    // The address from which slurmd got the launch request. srun's host name need not resolve here.
    const auto host = lookup(context.environment, "SLURM_SRUN_COMM_HOST");
    if (!host) throw Error("Slurm has not set SLURM_SRUN_COMM_HOST");
    return {{*host}, context.launch.port};
}

bool tell_coordinator(const NodeContext& context, const ToCoordinator& message,
                      std::chrono::seconds timeout) {
    if (context.launch.port == 0) return false;
    Loop loop;
    bool told = false;
    loop.on_error = [&](const std::string& /*cause*/) { loop.stop(); };
    CoordinatorLink coordinator(loop, identity_of(context), coordinator_of(context),
                                {.message =
                                     [&](const ToShim& /*dismissed*/) {
                                         told = true;
                                         loop.stop();
                                     },
                                 .lost = [&](const std::string& /*why*/) { loop.stop(); }});
    Timer deadline(loop, [&] { loop.stop(); });
    deadline.start(timeout);
    coordinator.send(message);
    loop.run();
    return told;
}

void say_without_waiting(std::string_view message) {
    if (pollfd stream{STDERR_FILENO, POLLOUT, 0}; poll(&stream, 1, 0) > 0) say(message);
}

void trace(const NodeContext& context, std::string_view stage) {
    if (!context.plan.debug) return;
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - process_start;
    say_without_waiting(formatted("{}: {:8.2f} ms: {}", context.host, elapsed.count(), stage));
}

} // namespace muster::shim
