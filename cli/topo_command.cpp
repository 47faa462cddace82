#include "subcommand.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/format.hpp>
#include <muster/hardware/topology.hpp>

#include <unistd.h>

#include <array>

namespace muster::cli {
namespace {

/// As with cmp and diff.
enum Status { same = 0, different = 1, trouble = 2 };

int show(const std::string& file, const std::string& cpus) {
    Topology topology = file.empty() ? Topology::discover() : Topology::from_file(file);
    if (!cpus.empty()) topology = topology.restricted_to(CpuSet::parse(cpus));
    write_all(STDOUT_FILENO, formatted("{}Signature: {}\n", tree_text(topology), topology.signature()));
    return 0;
}

int compare(const std::string& first_file, const std::string& second_file) {
    const std::array packed = {read_topology_file(first_file), read_topology_file(second_file)};
    const Topology first = Topology::unpack(packed[0]);
    const Topology second = Topology::unpack(packed[1]);
    const auto difference = first_difference(first, second);
    if (!difference) {
        write_all(STDOUT_FILENO, formatted("same: {}\n", first.signature()));
        return same;
    }
    write_all(STDOUT_FILENO, formatted("different: {}\n  {}: {}\n  {}: {}\n", difference->subject, first_file,
                                       difference->first, second_file, difference->second));
    return different;
}

Subcommand show_command() {
    struct Options {
        std::string file;
        std::string cpus;
    };
    const auto options = std::make_shared<Options>();
    return {
        .name = "show",
        .help = "Print a topology as a tree",
        .arguments = {{"FILE", &options->file, "hwloc XML (default: this machine)"},
                      {"--cpu-set", &options->cpus, "Keep only these CPUs, by the kernel's numbers", "LIST"}},
        .run = [options](const Environment&) { return show(options->file, options->cpus); },
        .error_status = trouble};
}

Subcommand compare_command() {
    const auto files = std::make_shared<std::pair<std::string, std::string>>();
    return {.name = "compare",
            .help = "Say whether and where two topologies differ (exit 0 same, 1 different, 2 error)",
            .arguments = {{.names = "A", .target = &files->first, .help = "hwloc XML", .required = true},
                          {.names = "B", .target = &files->second, .help = "hwloc XML", .required = true}},
            .run = [files](const Environment&) { return compare(files->first, files->second); },
            .error_status = trouble};
}

} // namespace

Subcommand topo_command() {
    return {.name = "topo",
            .help = "Show and compare hardware topologies",
            .subcommands = {show_command(), compare_command()}};
}

} // namespace muster::cli
