#pragma once

#include "binder.hpp"

#include <muster/placement/placer.hpp>

namespace muster {

/// Counts the CPUs while a request's programs are placed. It learns a node's hardware only when
/// asked about that node. Its errors name the node.
class CpuUsage {
public:
    /// All must outlive this. `policies` gains one for each program.
    CpuUsage(const Request& request, const Allocation& allocation, const HardwareSource& source,
             const std::vector<BindingPolicy>& policies);

    /// Learns the hardware of `nodes` in one go. The functions below need this first.
    void look_at(std::span<const NodeIndex> nodes);
    std::uint32_t bindable(NodeIndex node, std::size_t policy);
    std::uint32_t objects(NodeIndex node, std::size_t policy);
    /// Of the node's last share.
    const Bindings& bindings(NodeIndex node);

    /// Notes a share, and checks it as soon as the node has been looked at.
    void take(NodeIndex node, Share share);
    /// What running steps use, on the nodes that were looked at.
    [[nodiscard]] std::vector<BusyCpus> busy_cpus() const;

private:
    struct Node {
        const Binder::State* state = nullptr; ///< Null until it is looked at.
        std::vector<Share> unchecked;
    };

    void check(NodeIndex node);
    std::vector<CpuSet> used_by_running_steps(const std::vector<std::string>& names,
                                              const std::vector<const Hardware*>& hardware) const;

    const Request& request_;
    const Allocation& allocation_;
    const HardwareSource& source_;
    Binder binder_;
    std::vector<Node> nodes_;
    std::map<CpuSet, std::vector<std::string>> busy_;
};

} // namespace muster
