#pragma once

#include "command_line.hpp"
#include "options.hpp"

namespace muster::plugin {

/// Decides whether an srun uses Muster, and sees to it that Slurm starts no other MPI plugin if it does.
class Selection {
public:
    /// Before Slurm reads its options. With `serve_pmix`, a choice of Slurm's PMIx plugin is withdrawn
    /// here, since srun exits on a name that it has no plugin for.
    Selection(const CommandLine& command_line, bool serve_pmix);

    /// When Slurm has read all options: those in force, or nothing if this step does not use Muster.
    /// Throws Error for options that contradict. May run srun again, so that it reads them otherwise.
    std::optional<Options> decide(const CommandLine& command_line);

    /// The environment for another run of srun that keeps this choice.
    [[nodiscard]] const Environment& environment_for_restart() const { return original_environment_; }

private:
    void withdraw_pmix(const CommandLine& command_line);
    void check_withdrawals(const CommandLine& command_line, bool cancelled);

    Environment original_environment_;
    Options inherited_;
    std::string default_type_;           ///< What holds without --mpi.
    bool default_withdrawn_ = false;     ///< The default was PMIx.
    std::vector<std::size_t> withdrawn_; ///< The words that said PMIx.
    std::vector<std::string> exempt_;    ///< What an earlier run withdrew by mistake.
};

} // namespace muster::plugin
