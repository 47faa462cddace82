#include "front_end.hpp"

#include "server.hpp"

namespace muster::shim::pmi {
namespace {

Environment common_variables(const Situation& situation) {
    const StepDescription& step = situation.plan.step;
    Environment variables{{"PMI_SIZE", std::to_string(step.layout.ranks.size())}};
    if (step.parent) variables["PMI_SPAWNED"] = "1";
    // MPICH 5 aborts if it is left to choose between PMI and PMIx. A build that lacks PMI-1 takes this
    // setting to mean whichever protocol it has. The user's own choice, under either name, stands.
    const auto is_chosen = [&](const std::string& name) {
        return lookup(situation.environment, name).value_or("auto") != "auto";
    };
    if (!is_chosen("MPIR_CVAR_PMI_VERSION") && !is_chosen("MPICH_PMI_VERSION"))
        variables["MPIR_CVAR_PMI_VERSION"] = "1";
    return variables;
}

} // namespace

FrontEnd::FrontEnd(Node& node, std::vector<Task>& tasks) {
    const std::vector<Rank> ranks = node.step().layout.ranks.ranks_on(node.situation().node);
    server_.reset(new Server{node, ranks, {node, ranks}, {node, ranks}});
    const Environment common = common_variables(node.situation());
    for (Task& task : tasks) {
        if (!task.socket) continue;
        task.setup.set.insert(common.begin(), common.end());
        task.setup.set["PMI_RANK"] = std::to_string(number(task.rank));
        server_->clients.emplace_back(
            node.loop(), node.roster(), task.rank, task.socket.get(),
            [this](Client& client, const Message& request) { carry_out(*server_, client, request); });
    }
}

FrontEnd::~FrontEnd() = default;

void FrontEnd::task_has_ended() {
    server_->node_attributes.task_has_ended();
}

} // namespace muster::shim::pmi
