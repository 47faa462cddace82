#include "pmi_service.hpp"

#include "mpich.hpp"
#include "pmi_server.hpp"

namespace muster::shim::pmi {

FrontEnd::FrontEnd(Node& node, CleanupList& cleanup, std::vector<Task>& tasks)
    : server_(std::make_unique<Server>(node)) {
    Environment common{{"PMI_SIZE", std::to_string(node.step().layout.ranks.size())}};
    if (node.step().parent) common["PMI_SPAWNED"] = "1";
    choose_protocol_for_mpich(users_variables(node.context()), common);
    remove_mpich_memory_at_end(node.context(), cleanup);
    for (Task& task : tasks) {
        if (!task.socket) continue;
        task.setup.set.insert(common.begin(), common.end());
        task.setup.set["PMI_RANK"] = std::to_string(number(task.rank));
        server_->clients.emplace_back(
            node.loop(), node.rank_states(), task.rank, task.socket.get(),
            [this](Client& client, const Message& request) { run_command(*server_, client, request); });
    }
}

FrontEnd::~FrontEnd() = default;

void FrontEnd::task_has_ended() {
    server_->node_attributes.task_has_ended();
}

} // namespace muster::shim::pmi
