#pragma once

#include "pmix/infos.hpp"
#include "tasks/directories.hpp"
#include "tasks/local_hardware.hpp"

#include <muster/protocol/frame.hpp>

#include <unordered_map>

namespace muster::shim::pmix {

/// What only this node knows of its own step.
struct Local {
    NodeIndex node;
    const std::vector<Task>& tasks;
    const Hardware& hardware;
    const Directories& directories;
};

std::string server_namespace(const Plan& plan);
/// The name of an application's process set.
std::string process_set_name(const Plan& plan, StepNumber step, std::size_t application);

/// The keys that the plan gives one step, packed as entries. Each is worked out when it is needed, so a step
/// of any size costs little more than its list of hosts.
class StepKeys {
public:
    /// `local` is null for another step, even where it shares the node. It and `context` must outlive this.
    StepKeys(const NodeContext& context, StepDescription step, const Local* local);

    [[nodiscard]] const StepDescription& step() const { return step_; }
    [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }
    [[nodiscard]] const Local* local() const { return local_; }
    [[nodiscard]] std::optional<NodeIndex> find_node(std::string_view host);

    [[nodiscard]] std::string of_job() const;
    /// NODE_MAP and PROC_MAP, which grow with the step.
    [[nodiscard]] std::string maps() const;
    [[nodiscard]] std::string of_application(std::uint32_t index) const;
    /// Another step's LOCAL_PEERS on this node's host are left out unless they are `insisted` on.
    [[nodiscard]] std::string of_node(NodeIndex node, bool insisted = false) const;
    [[nodiscard]] std::string of_rank(Rank rank) const;
    [[nodiscard]] std::string of_rank(Rank rank, NodeIndex node, std::size_t local_rank) const;
    /// The keys of a rank that a client never asks for.
    [[nodiscard]] std::string location(NodeIndex node, std::uint32_t application) const;

private:
    void add_location(Infos& keys, NodeIndex node, std::uint32_t application) const;

    const NodeContext& context_;
    StepDescription step_;
    const Local* local_;
    std::vector<std::string> hosts_;
    std::unordered_map<std::string, NodeIndex> nodes_by_host_; ///< Filled when first needed.
};

} // namespace muster::shim::pmix
