#pragma once

#include <muster/request/host_spec.hpp>
#include <muster/request/policy.hpp>
#include <muster/request/step_shape.hpp>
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
Request make_request(const SpawnRequest& spawn, const StepShape& shape, const FileReader& read);

/// Whether Muster binds the ranks. If it binds one program's it binds all, to keep them apart.
bool binds(const Request& request);

/// Whether any program has a list of nodes, or a rank file has.
bool has_lists(const Request& request);

/// srun's own placement options, and those of sbatch or salloc that nothing on its command line overrides.
PlacementTexts with_defaults(PlacementTexts own, PlacementTexts inherited, const StepShape& shape,
                             bool has_command);
/// Whether they ask for anything.
bool is_empty(const PlacementTexts& texts);

/// The member of `texts` for one of placement_options, or null for a switch.
std::string* text_of_option(PlacementTexts& texts, std::string_view name);
/// The policy's texts, in which --rankfile stands for --map-by=rankfile unless that names another mapping.
PolicyTexts with_rank_file(const PlacementTexts& texts);

} // namespace muster
