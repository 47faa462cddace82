#include <muster/protocol/codec.hpp>
#include <muster/protocol/handover.hpp>
#include <muster/protocol/join.hpp>
#include <muster/protocol/messages.hpp>

#include <algorithm>

namespace muster {

bool contains(const ProcessSet& set, ProcessId process) {
    const auto ranks = set.find(process.step);
    return ranks != set.end() && ranks->second.contains(process.rank);
}

std::vector<StepNumber> steps_of(const ProcessSet& set) {
    std::vector<StepNumber> steps;
    for (const auto& [step, ranks] : set)
        steps.push_back(step);
    return steps;
}

std::vector<NodeIndex> nodes_of(const RankMap& map, const RankSet& ranks) {
    std::vector<NodeIndex> nodes;
    if (ranks == everyone()) {
        for (std::uint32_t node = 0, count = map.node_count(); node < count; ++node)
            nodes.push_back(NodeIndex{node});
        return nodes;
    }
    if (ranks.limit() > map.size())
        throw Error("a step of {} ranks has no rank {}", map.size(), ranks.limit() - 1);
    for (const Rank rank : ranks.expand())
        if (const NodeIndex node = map.node_of(rank); nodes.empty() || nodes.back() != node)
            nodes.push_back(node);
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

template <class Message>
std::string pack(const Message& message) {
    return encode(message);
}

template <class Message>
Message unpack(std::string_view bytes) {
    return decode<Message>(bytes);
}

template std::string pack(const ToCoordinator&);
template std::string pack(const ToShim&);
template std::string pack(const ToPeer&);
template std::string pack(const ProcessId&);
template std::string pack(const ProcessSet&);
template std::string pack(const TaskSetup&);
template std::string pack(const JoinReply&);
template std::string pack(const ExitStatus&);
template std::string pack(const SpawnRequest&);

template ToCoordinator unpack(std::string_view);
template ToShim unpack(std::string_view);
template ToPeer unpack(std::string_view);
template ProcessId unpack(std::string_view);
template TaskNews unpack(std::string_view);
template JoinRequest unpack(std::string_view);
template ExitStatus unpack(std::string_view);

} // namespace muster
