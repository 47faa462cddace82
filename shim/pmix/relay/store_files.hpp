#pragma once

#include "entries.hpp"
#include "job_keys.hpp"

#include <muster/base/descriptor.hpp>

#include <filesystem>
#include <span>
#include <unordered_map>

namespace muster::shim::pmix {

/// One step's files in the layout of ds21, the store that clients of series 3 and 4 map, written by the shim.
///
/// The library's writer is not used. It loses values of some sizes, cannot delete, aborts on a full disk, and
/// waits for a lock that a stopped rank may hold. This one only appends, and then switches a rank over with
/// one aligned store, so it takes no lock, and a write that fails leaves nothing wrong behind.
class StoreFiles {
public:
    struct Sizes {
        std::uint32_t ranks = 0;
        std::uint32_t clients = 0; ///< Any further ones use their own memory.

        [[nodiscard]] std::size_t index_bytes() const;
        /// The most that the data may grow to.
        [[nodiscard]] std::size_t data_bytes() const;
    };
    struct Values {
        Rank rank{};
        std::string entries;
    };

    /// Makes `directory`. Throws Error if a file cannot be written.
    StoreFiles(const std::filesystem::path& directory, const std::string& nspace, const Sizes& sizes,
               Format format, const JobKeys& keys);

    /// Shows the clients these values, rank by rank as far as there is room.
    void publish(std::span<const Values> values);
    /// Leaves only the rank's keys from the plan.
    void withdraw(Rank rank);
    [[nodiscard]] bool is_published(Rank rank) const;

private:
    /// Where a chain of items begins, and how many it has.
    struct Chain {
        std::size_t offset = 0;
        std::size_t count = 0;
    };
    using Mapping = std::shared_ptr<char>;
    struct IndexEntry {
        std::size_t slot = 0;
        Chain chain;
    };

    /// Adds items to `batch`, which is to be appended, and links them to `rest`.
    Chain add_chain(std::string& batch, const std::vector<Entry>& entries, const Chain& rest) const;
    Chain add_keys(std::string& batch, std::string_view entries, const Chain& rest) const;
    [[nodiscard]] std::string in_own_format(std::string_view entries) const;
    /// The rank's values as last written, by key.
    [[nodiscard]] std::unordered_map<std::string_view, std::string_view> written_for(Rank rank) const;
    Chain add_values(std::string& batch, Rank rank, std::string_view entries) const;
    bool append(std::string_view batch);
    [[nodiscard]] IndexEntry& entry_in(std::size_t slot) const;
    void point(std::size_t slot, const Chain& chain);

    Sizes sizes_;
    Format format_;
    Descriptor data_;
    std::size_t data_size_ = 0;
    Mapping written_; ///< Of the data, for reading.
    Mapping index_;
    std::vector<Chain> plan_keys_; ///< By rank.
    std::vector<Chain> values_;    ///< By rank. Each ends in its plan keys, and stays when it is withdrawn.
};

} // namespace muster::shim::pmix
