#pragma once

#include <muster/request/host_spec.hpp>
#include <muster/request/policy.hpp>
#include <muster/step/spawn.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace muster {

/// The placement options as written. Empty if not given.
struct PlacementTexts {
    std::string host; ///< Every --host, joined by commas.
    std::string hostfile;
    std::string rankfile;
    std::string app;
    PolicyTexts policy;
};

/// srun's own options that bear on placement.
struct StepShape {
    std::optional<std::uint32_t> ranks;          ///< -n
    std::optional<std::uint32_t> ranks_per_node; ///< --ntasks-per-node
    std::uint32_t min_nodes = 0;                 ///< -N; 0 if not given.
    std::uint32_t max_nodes = 0;
    std::uint32_t cpus_per_task = 1;      ///< -c
    bool cpus_per_task_inherited = false; ///< From the job, so that PE= overrides it.
    bool overcommit = false;
    std::string nodelist;     ///< -w
    std::string exclude;      ///< -x
    std::string distribution; ///< -m
    std::string cpu_bind;     ///< --cpu-bind
};

/// One application, and how it wants to be placed.
struct Program {
    std::string origin; ///< Such as "apps.txt:2: ", to start a message. Empty for the command line.
    std::vector<std::string> argv;
    std::string directory;
    Environment environment;
    std::optional<std::uint32_t> count;
    /// Programs that point to the same list share its slots. Null if not given.
    std::shared_ptr<const HostSpec> hosts;
    std::shared_ptr<const HostSpec> host_file;
    Policy policy;

    [[nodiscard]] bool has_list() const { return hosts || host_file; }
};

/// All that a user asked for, parsed and free of contradictions, before any node is looked at.
struct Request {
    std::vector<Program> programs;
    std::optional<RankFile> rank_file;
    StepShape shape;
    bool spread = false; ///< Use the nodes evenly, as srun does, instead of filling each in turn.
    /// The steps beside which a spawned one runs. Their slots and CPUs are taken.
    std::vector<Placement> running;
};

/// The contents of a file that an option names. Throws Error if it has more than `limit` bytes.
using FileReader = std::function<std::string(const std::string& path, std::size_t limit)>;

// These throw Error. The environment supplies the values for an application file's -x.
Request make_request(const PlacementTexts& texts, const StepShape& shape,
                     const std::vector<std::string>& argv, const Environment& environment,
                     const FileReader& read);
Request make_request(const SpawnRequest& spawn, const FileReader& read);

/// Whether Muster binds the ranks. If it binds one program's it binds all, to keep them apart.
bool binds(const Request& request);

/// The member of `texts` for one of placement_options, or null for a switch.
std::string* text_of_option(PlacementTexts& texts, std::string_view name);
/// The policy's texts, in which --rankfile stands for --map-by=rankfile unless that names another mapping.
PolicyTexts with_rank_file(const PlacementTexts& texts);

} // namespace muster
