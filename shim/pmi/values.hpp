#pragma once

#include "node.hpp"

#include <unordered_map>

namespace muster::shim::pmi {

/// The step's key-value space, of which each node has a copy, and the barriers that bring those up to date.
///
/// Others see a put only after a barrier, even on the same node. So a script's next program cannot overwrite
/// a value that a slower rank of the last one has yet to read.
class Values {
public:
    using Found = std::function<void(const std::optional<std::string>&)>;
    using Released = std::function<void(bool succeeded)>;

    /// Call after the PMIx side has set Exchange::provide, which this shares.
    explicit Values(Node& node);

    void put(Rank rank, const std::string& key, std::string value);
    [[nodiscard]] std::optional<std::string> get(Rank rank, const std::string& key) const;
    /// Reads from another step, as long as the node of `holder` is running.
    void fetch(ProcessId holder, const std::string& key, Found found);

    /// Calls `released` when all `members` have entered a barrier with this `tag`, and their puts are here.
    /// Throws Error if `rank` cannot enter it.
    void enter_barrier(Rank rank, RankSet members, const std::string& tag, Released released);

private:
    struct Put {
        std::string value;
        std::uint64_t serial = 0;
    };

    [[nodiscard]] std::optional<std::string> get_shared(const std::string& key) const;

    Node& node_;
    std::unordered_map<std::string, std::string> shared_;
    /// What each rank has put since its last barrier of the whole step.
    std::map<Rank, std::map<std::string, Put>> unshared_;
    std::uint64_t puts_ = 0;
};

} // namespace muster::shim::pmi
