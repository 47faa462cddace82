#include "machine.hpp"

#include "../../planner/slurm_queries.hpp"

#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/hardware/node_topology.hpp>

#include <netinet/in.h>
#include <unistd.h>

#include <filesystem>

namespace muster::cli::doctor {
namespace {

using namespace planner;
namespace fs = std::filesystem;

/// The coordinator's and the shim's two, since a batch script's srun runs on one of the step's nodes.
constexpr std::uint32_t ports_of_a_step = 3;
constexpr std::uint64_t min_free_bytes = 1U << 20U;

bool is_free(std::uint16_t port) {
    const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
    return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

std::string examine_ports(const Site& site) {
    const std::optional<PortRange> range = site.ports ? site.ports : srun_port_range();
    if (!range) return "any, since neither ports= nor SrunPortRange is set";
    std::string name = formatted("{}={}-{}", site.ports ? "ports" : "SrunPortRange", range->low, range->high);
    std::uint32_t free = 0;
    for (std::uint32_t port = range->low; port <= range->high && free < ports_of_a_step; ++port)
        free += is_free(port) ? 1 : 0;
    if (free < ports_of_a_step)
        throw Error("{} has {} free, and a step may need {}", name, free, ports_of_a_step);
    return name;
}

std::string examine_topology(const Site& site, const std::string& node) {
    if (node.empty() && (site.topology.empty() || site.topology.find("%n") != std::string::npos))
        return "not checked, since this machine is not a node";
    std::string origin = load_node_topology(topology_file(site.topology, node)).origin;
    if (site.topology.empty() && !origin.starts_with(record_directory))
        throw Fault{formatted("{} has no current record, so every step discovers the hardware anew",
                              record_directory),
                    "restart slurmd, whose log says why if it cannot write the record"};
    return origin;
}

std::string examine_directory(const Site& site, const Environment& environment) {
    std::error_code ignored;
    fs::path directory = site.tmpdir.empty() ? lookup(environment, "TMPDIR").value_or("") : site.tmpdir;
    if (site.tmpdir.empty() && !fs::is_directory(directory, ignored)) directory = "/tmp";

    std::string trial = directory / "muster-doctor.XXXXXX";
    if (mkdtemp(trial.data()) == nullptr)
        throw system_failure("cannot make a directory in {}", directory.string());
    rmdir(trial.c_str());
    if (fs::space(directory).available < min_free_bytes) throw Error("{} is full", directory.string());
    // Root's own success says nothing about the users, and neither does root's TMPDIR.
    if (geteuid() == 0 && (!site.tmpdir.empty() || directory == "/tmp") &&
        (fs::status(directory).permissions() & fs::perms::others_write) == fs::perms::none)
        throw Error("users cannot write in {}", directory.string());
    return directory;
}

} // namespace

void check_kernel_and_ports(Findings& findings, const Site& site) {
    check(findings, "kernel", "use Linux 5.3 or later, and let no seccomp filter refuse pidfd_open", [] {
        watch_process(getpid());
        return "has pidfd_open";
    });
    check(findings, "ports", "give ports= in plugstack.conf a wider range",
          [&] { return examine_ports(site); });
}

void check_node(Findings& findings, const Site& site, const std::string& node,
                const Environment& environment) {
    check(findings, "topology", "write the file with \"lstopo FILE.xml\" for all to read, or drop topology=",
          [&] { return examine_topology(site, node); });
    check(findings, "tmpdir",
          "give it room and mode 1777 on every node, or name another with tmpdir= in plugstack.conf",
          [&] { return examine_directory(site, environment); });
}

} // namespace muster::cli::doctor
