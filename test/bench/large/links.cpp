// Runs the shims' own link and collective code for many nodes in one process, on loopback, against the real
// coordinator, and prints what a node and the coordinator cost.
//
//   scale-links HELPER-DIRECTORY NODES BYTES-PER-NODE
#include "../../../shim/exchange/collectives.hpp"
#include "../../../shim/exchange/coordinator_link.hpp"
#include "../../../shim/exchange/mesh.hpp"
#include "simulated_step.hpp"

#include <muster/base/error.hpp>

#include <unistd.h>

#include <algorithm>

namespace muster::bench {
namespace {

using namespace shim;

struct Traffic {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    void add(const std::string& message, const Payload& payload = nullptr) {
        ++messages;
        bytes += frame_head(message).size() + view(payload).size();
    }
};

Traffic with_coordinator;
/// How long a chain of messages ends with the one that is on its way between two nodes.
std::map<std::pair<NodeId, NodeId>, std::uint32_t> chains;

struct Node {
    Node(Loop& loop, const LaunchMessage& launch, const RankMap& map, NodeIndex index)
        : self{launch.secret, {launch.step, index}, std::chrono::seconds(60)},
          coordinator(loop, self, {{"127.0.0.1"}, launch.port},
                      {[this](const ToShim& message) { obey(message); },
                       [](const std::string& why) { throw Error("the coordinator is lost: {}", why); }}),
          mesh(loop, self, std::nullopt,
               {[this](const ToCoordinator& message) { tell(message); },
                [this](NodeId from, const ToPeer& message, const Payload& data) {
                    receive(from, message, data);
                },
                [](NodeId /*node*/) { throw Error("a node is lost"); }}),
          collectives(
              self.id, [&map](StepNumber /*step*/) -> const RankMap& { return map; },
              [this](NodeId to, const ToPeer& message, Payload data) {
                  sent.add(pack(message), data);
                  chains[{self.id, to}] = rounds + 1;
                  mesh.send(to, message, std::move(data));
              }) {
        tell(Hello{{{}, mesh.port()}});
    }

    void tell(const ToCoordinator& message) {
        with_coordinator.add(pack(message));
        coordinator.send(message);
    }

    void obey(const ToShim& message) {
        with_coordinator.add(pack(message));
        mesh.located(std::get<Located>(message));
    }

    void receive(NodeId from, const ToPeer& message, const Payload& data) {
        rounds = std::max(rounds, chains.at({from, self.id}));
        if (const auto* gather = std::get_if<Gather>(&message))
            return collectives.receive(from, *gather, data);
        collectives.receive(std::get<Release>(message), data);
    }

    Identity self;
    CoordinatorLink coordinator;
    Mesh mesh;
    Collectives collectives;
    Traffic sent;
    std::uint32_t rounds = 0;
};

void fence(Loop& loop, std::list<Node>& nodes, std::size_t size, std::string_view name) {
    const double start = cpu_milliseconds(getpid());
    std::size_t released = 0;
    for (Node& node : nodes) {
        node.sent = {};
        node.rounds = 0;
        node.collectives.enter({"fence", {{node.self.id.step, everyone()}}},
                               {.rank = Rank{number(node.self.id.index)},
                                .contribute = [size](std::string& data) { data.append(size, 'x'); },
                                .absorb =
                                    [&](const Collectives::Result& result) {
                                        if (view(result.data).size() != size * nodes.size())
                                            throw Error("data is missing");
                                    },
                                .done =
                                    [&](Outcome /*ok*/, std::uint64_t /*context*/) {
                                        if (++released == nodes.size()) loop.stop();
                                    }});
    }
    loop.run();

    Traffic all;
    std::uint64_t most_bytes = 0;
    std::uint32_t rounds = 0;
    std::size_t links = 0;
    for (const Node& node : nodes) {
        all = {all.messages + node.sent.messages, all.bytes + node.sent.bytes};
        most_bytes = std::max(most_bytes, node.sent.bytes);
        rounds = std::max(rounds, node.rounds);
        links = std::max(links, node.mesh.link_count());
    }
    const auto count = static_cast<double>(nodes.size());
    write_all(
        STDOUT_FILENO,
        formatted(
            "  {:<26} {} rounds, at most {} links; a node sends {:.1f} messages and {} B (at most {} B), in {:.0f} us of CPU\n",
            name, rounds, links, static_cast<double>(all.messages) / count, all.bytes / nodes.size(),
            most_bytes, (cpu_milliseconds(getpid()) - start) * 1e3 / count));
}

void measure(const std::string& build_directory, std::uint32_t count, std::size_t size) {
    const Step step(build_directory, count, 1, "none");
    const LaunchMessage launch = decode_launch(step.launch_message);
    const RankMap map = read_plan(launch).step.layout.ranks;
    const double memory_before = peak_megabytes(getpid());
    Loop loop;
    loop.on_error = [](const std::string& cause) {
        say(cause);
        std::exit(1);
    };
    std::list<Node> nodes;
    for (std::uint32_t index = 0; index < count; ++index)
        nodes.emplace_back(loop, launch, map, NodeIndex{index});
    write_all(STDOUT_FILENO, formatted("{} nodes\n", count));
    fence(loop, nodes, 0, "links and first barrier:");
    fence(loop, nodes, 0, "barrier:");
    const double memory = (peak_megabytes(getpid()) - memory_before) * 1024 / count;
    fence(loop, nodes, size, formatted("gathering {} B a node:", size));
    write_all(STDOUT_FILENO, formatted("  {:<26} {:.0f} KB a node\n", "memory for links:", memory));
    write_all(STDOUT_FILENO,
              formatted("  {:<26} {} messages and {} B a node; {:.0f} ms of CPU and {:.1f} MB in all\n",
                        "coordinator:", with_coordinator.messages / count, with_coordinator.bytes / count,
                        cpu_milliseconds(step.coordinator), peak_megabytes(step.coordinator)));
}

} // namespace
} // namespace muster::bench

int main(int argc, char** argv) try {
    if (argc != 4) throw muster::Error("usage: scale-links HELPER-DIRECTORY NODES BYTES-PER-NODE");
    muster::bench::measure(argv[1], std::stoul(argv[2]), std::stoul(argv[3]));
} catch (const std::exception& error) {
    muster::say(error.what());
    return 1;
}
