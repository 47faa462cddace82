#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/protocol/join.hpp>

namespace muster::plugin {

/// srun's place in a universe. Closing it ends the step.
class CoordinatorClient {
public:
    /// Connects to the coordinator that listens under `socket_name`, and starts one if there is none. With
    /// an empty name, starts one that only this step and its children know. Throws Error if a new one would
    /// find none of `ports` free.
    CoordinatorClient(std::string socket_name, const std::optional<PortRange>& ports);

    /// The launch message. Throws Error if the step is refused.
    std::string join(const JoinRequest& request);

    /// Waits for the step's spawned children. Returns the status for srun to exit with.
    int leave(int slurm_status);

private:
    void connect();

    std::string socket_name_;
    std::optional<PortRange> ports_;
    Descriptor socket_;
};

} // namespace muster::plugin
