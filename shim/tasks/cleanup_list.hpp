#pragma once

#include <muster/base/descriptor.hpp>

#include <filesystem>

namespace muster::shim {

/// What is to be removed when the step ends, however it ends. The list is in a file in memory that outlives
/// the shim, so that the clean-up process can run it if Slurm kills the shim along with the tasks.
class CleanupList {
public:
    enum class Rule : char {
        file = 'f',
        files_in = 'd',       ///< The files directly in a directory, and then the directory if it is empty.
        tree = 't',           ///< A directory and all below it.
        keep = 'k',           ///< Spares a file or tree from the other rules.
        keep_directory = 'l', ///< Spares a directory, but not what is in it.
    };

    /// Deposits the list in `socket`.
    explicit CleanupList(int socket);

    /// Call with an absolute path, before the file is made. Says whether it is clear which file is meant.
    bool add(Rule rule, const std::filesystem::path& path);
    void run() const;

    /// For the clean-up process. Says whether a shim has left a list in `socket`.
    static bool run_from(int socket);

private:
    Descriptor list_;
};

} // namespace muster::shim
