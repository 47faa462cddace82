#pragma once

#include <muster/step/slurm_facts.hpp>

#include <span>

// srun's options as it has parsed them, by their long names. All of this throws Error on a Slurm that lacks
// what it needs.
namespace muster::plugin {

/// The options of a step, or of one component of a heterogeneous step.
class SrunOptions {
public:
    /// Those that srun is reading, or has read last.
    static SrunOptions current();
    /// Once srun has read them all. Only their values and commands are the components' own.
    static std::vector<SrunOptions> components();

    /// As srun prints it: "set" or "unset" for a switch. Nothing if it has none, or this release lacks the
    /// option.
    [[nodiscard]] std::optional<std::string> value(const std::string& name) const;
    /// On the command line, in the environment, or by a cli_filter.
    [[nodiscard]] bool is_given(const std::string& name) const;
    /// Given, and not in the environment.
    [[nodiscard]] bool is_typed(const std::string& name) const;
    /// The heterogeneous group that it runs in, or 0.
    [[nodiscard]] std::uint32_t group() const;
    /// All that are given, and those that srun derives and placement reads.
    [[nodiscard]] SrunSettings settings() const;

    /// srun validates none of these, and derives nothing from them again.
    void set(const std::string& name, const std::string& value = "") const;
    void reset(const std::string& name) const;
    void apply(const std::vector<OptionChange>& changes) const;

    /// Where a component keeps its command. `known` is any component's, as SPANK gives it.
    struct CommandPlace {
        bool in_srun_part = false;
        std::size_t word = 0;
    };
    static CommandPlace find_command(std::span<char*> known);
    /// With --multi-prog: the file's name, its contents, and further arguments.
    [[nodiscard]] std::vector<std::string> command(CommandPlace place) const;
    void set_command(CommandPlace place, const std::vector<std::string>& command) const;

    /// For srun's own functions.
    [[nodiscard]] void* get() const { return common_; }

private:
    SrunOptions(void** common, void** srun_part) : common_(common), srun_part_(srun_part) {}
    void parse_cpu_bind(const std::string& value) const;

    void** common_;    ///< A slurm_opt_t.
    void** srun_part_; ///< Its srun_opt_t.
};

/// The value that the first component's words give an option, by srun's own table. It is for what srun has
/// yet to read, or has overwritten. Empty for a switch.
std::optional<std::string> value_on_command_line(const std::string& name);
/// The words after the first component's options, those of later components too.
std::span<char*> words_after_options();

} // namespace muster::plugin
