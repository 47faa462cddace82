#pragma once

#include "client_handshake.hpp"
#include "store_files.hpp"

#include <muster/base/environment.hpp>

#include <functional>
#include <map>
#include <set>

namespace muster::shim::pmix {

/// Why a client of series 3 cannot go on. It follows the rank's name.
std::string needs_files(const ClientHandshake& client, std::string_view trouble);

/// A cache of the step's keys and values in files, which saves the clients that map it a copy of every rank's
/// keys and a round trip for each value. Whatever it lacks, they ask the shim for. It never holds an outdated
/// value.
class SharedStore {
public:
    struct Sources {
        std::function<JobKeys(Format)> keys;
        /// What the node's ranks may see of a rank's values, if the node has them.
        std::function<std::optional<std::string_view>(Rank)> values;
    };

    /// Makes `directory`. Throws Error if its files cannot be written.
    SharedStore(std::filesystem::path directory, std::string nspace, std::uint32_t step_size,
                const std::vector<Rank>& local_ranks, Sources sources);

    /// What leads a rank's clients here.
    [[nodiscard]] Environment variables_for(Rank rank) const;
    [[nodiscard]] static bool is_used_by(const ClientHandshake& client) { return client.store == "ds21"; }
    /// Call before a client that uses it is told that it has initialized. Returns the job's keys that the
    /// files have no place for. Throws Error like the constructor.
    Payload attach(const ClientHandshake& client);

    void has_changed(Rank rank);
    /// Writes the values that have changed.
    void update();
    /// Writes what the node has of this rank, and returns the entries that are too large for that. Nothing if
    /// there is no room.
    std::optional<std::string> make_readable(Rank rank, Format format);

private:
    struct Copy {
        std::optional<StoreFiles> files;
        Payload other_keys;
        bool has_clients = false;
        std::set<Rank> unwritten;
    };

    Copy& copy_in(Format format);
    void lead(Rank rank, Format format);
    void write(Format format, const std::set<Rank>& ranks);

    std::filesystem::path directory_;
    std::string nspace_;
    StoreFiles::Sizes sizes_;
    Sources sources_;
    std::map<Format, Copy> copies_;
    std::map<Rank, Format> links_;
};

} // namespace muster::shim::pmix
