#pragma once

#include <muster/hardware/fabric.hpp>

#include <variant>

// What a probe task says, through srun's standard output. Each node sends a Summary or a ProbeFailure. It
// then reads node names from its standard input, and sends its PackedTopology if its own is among them. Thus
// each kind of node sends its topology once.
namespace muster::planner {

struct Summary {
    std::string signature;
    std::uint64_t memory = 0;
    std::vector<FabricDevice> devices;
    std::string granted_cpus;
    bool is_real = true;
    MUSTER_FIELDS(signature, memory, devices, granted_cpus, is_real)
};

struct PackedTopology {
    std::string xml;
    MUSTER_FIELDS(xml)
};

struct ProbeFailure {
    std::string reason;
    MUSTER_FIELDS(reason)
};

using ProbeMessage = std::variant<ProbeFailure, Summary, PackedTopology>;

/// Lines that are short enough for Slurm to keep whole among those of other nodes.
std::string message_lines(const std::string& node, const ProbeMessage& message);

/// Puts the nodes' messages together again. Other output, such as a task prolog's, is passed over.
class MessageReader {
public:
    /// The messages that `bytes` complete, each with its node. One that is damaged becomes a ProbeFailure.
    std::vector<std::pair<std::string, ProbeMessage>> take(std::string_view bytes);

private:
    std::string unfinished_line_;
    std::map<std::string, std::string> unfinished_messages_;
};

} // namespace muster::planner
