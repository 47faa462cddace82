#pragma once

#include <muster/base/environment.hpp>

#include <cstdint>
#include <span>

namespace muster::plugin {

/// srun's arguments. Only Slurm knows which options take a value, so only it can tell where they end.
class CommandLine {
public:
    /// The words of one heterogeneous component, or of the whole command if there is just one.
    struct Part {
        std::size_t first_option = 0;
        std::size_t first_of_command = 0;
        std::size_t end = 0;
    };

    /// Where a long option's value stands.
    struct Value {
        std::size_t word = 0;
        std::string text;
    };

    /// The running program's.
    CommandLine();

    /// Call when Slurm has read a component's options, with getopt's `optind`.
    void add_part(int options_read);
    [[nodiscard]] bool complete() const;

    [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    /// The part's program and arguments. One that has none shares the next one's, as in Slurm.
    [[nodiscard]] std::vector<std::string> command_of(std::size_t part) const;
    /// Those that the part's --het-group names.
    [[nodiscard]] std::vector<std::uint32_t> groups_of(std::size_t part) const;
    [[nodiscard]] bool is_option(std::size_t word) const;
    /// Whether a "--" shows that the word is not an option. This is known before Slurm has read any.
    [[nodiscard]] bool follows_dashes(std::size_t word) const;

    /// Each `NAME=VALUE` or `NAME VALUE`, among the options or not.
    [[nodiscard]] std::vector<Value> values_of(std::string_view name) const;
    /// The last value that the options of `part`, or of any part, give to `name`.
    [[nodiscard]] std::optional<std::string> option(std::string_view name,
                                                    std::optional<std::size_t> part = std::nullopt) const;
    /// Whether the part has the switch `name`, or an abbreviation that starts with `shortest`.
    [[nodiscard]] bool has_switch(std::size_t part, std::string_view name, std::string_view shortest) const;

    /// Changes what Slurm will read, but not words(). `text` must live as long as the process.
    static void disguise(std::size_t word, const char* text);

private:
    std::vector<std::string> words_;
    std::vector<Part> parts_;
    std::size_t repeats_ = 0; ///< How often Slurm has yet to read the last part.
};

/// Replaces this process with another run of srun.
[[noreturn]] void restart_srun(const std::vector<std::string>& words, const Environment& environment);

} // namespace muster::plugin
