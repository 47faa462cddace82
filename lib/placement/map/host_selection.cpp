#include "host_selection.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <algorithm>

namespace muster {
namespace {

using Count = HostEntry::Count;
using Kind = HostEntry::Kind;

class Selector {
public:
    Selector(const HostSpec& spec, const SelectionRules& rules, NodeFinder& finder)
        : spec_(spec), rules_(rules), finder_(finder), marks_(finder.allocation().nodes.size()) {
        for (const HostSlots& host : rules.pool.hosts)
            marks_[number(host.node)].pool = &host;
    }

    Selection select() && {
        // Exclusions and +e depend on what the whole list names, so that is found first.
        for (const HostEntry& entry : spec_.entries)
            mark(entry);
        for (const HostEntry& entry : spec_.entries) {
            if (entry.excludes) continue;
            selection_.named = true;
            selection_.counted = selection_.counted || entry.count != Count::none;
            for (const NodeIndex node :
                 entry.kind == Kind::empty ? take_empty(entry) : finder_.find(entry, spec_.source))
                add(node, entry);
        }
        if (!selection_.named) start_from_pool();
        if (selection_.hosts.empty())
            throw Error("{}: every node is excluded or has no slot; leave at least one", spec_.source);
        for (HostSlots& host : selection_.hosts) {
            if (!spec_.bare_means_all || !marks_[number(host.node)].only_bare) continue;
            host.slots = host.ceiling;
            host.implicit = true;
        }
        return std::move(selection_);
    }

private:
    struct Mark {
        const HostSlots* pool = nullptr;
        std::optional<std::uint32_t> position; ///< In the selection.
        bool named = false;
        bool excluded = false;
        bool only_bare = false; ///< It has one entry, without a count.
    };

    [[nodiscard]] const std::string& name_of(NodeIndex node) const {
        return finder_.allocation().nodes[number(node)].name;
    }

    void mark(const HostEntry& entry) {
        if (entry.kind == Kind::empty) return;
        for (const NodeIndex node : finder_.find(entry, spec_.source)) {
            if (++names_seen_ > max_ranks)
                throw Error("{} takes the list past the limit of {} slots", cite(spec_.source, entry),
                            max_ranks);
            Mark& mark = marks_[number(node)];
            mark.named = true;
            mark.excluded = mark.excluded || entry.excludes;
        }
    }

    /// For a list of only exclusions. A host file keeps its counts; the allocation is as if each node were
    /// named.
    void start_from_pool() {
        if (rules_.pool.named) {
            selection_ = rules_.pool;
            const auto is_excluded = [&](const auto& item) { return marks_[number(item.node)].excluded; };
            std::erase_if(selection_.hosts, is_excluded);
            std::erase_if(selection_.sequence, is_excluded);
            return;
        }
        for (const HostSlots& host : rules_.pool.hosts)
            if (host.ceiling != 0) add(host.node, HostEntry{});
    }

    std::vector<NodeIndex> take_empty(const HostEntry& entry) {
        std::vector<NodeIndex> nodes;
        const auto take = [&](bool busy) {
            for (const HostSlots& host : rules_.pool.hosts) {
                Mark& mark = marks_[number(host.node)];
                if (entry.number != 0 && nodes.size() == entry.number) break;
                if (mark.named || rules_.in_use(host.node) || finder_.allocation().is_busy(host.node) != busy)
                    continue;
                mark.named = true;
                nodes.push_back(host.node);
            }
        };
        take(false);
        if (rules_.waits_for_steps && entry.number != 0) take(true);
        if (nodes.size() < std::max(entry.number, 1U))
            throw Error(
                "{} needs {}, but the allocation has {}; a node is empty if the list does not name it, no "
                "earlier application uses it and no step runs on it",
                cite(spec_.source, entry), count_of(std::max(entry.number, 1U), "empty node"),
                nodes.empty() ? "none" : formatted("{} ({})", nodes.size(), finder_.describe(nodes)));
        return nodes;
    }

    void add(NodeIndex node, const HostEntry& entry) {
        Mark& mark = marks_[number(node)];
        if (mark.excluded || entry.slots == 0) return;
        if (mark.pool == nullptr)
            throw Error("{} asks for {}, which {} leaves out", cite(spec_.source, entry), name_of(node),
                        rules_.pool_name);
        if (mark.position && entry.sets_slots)
            throw Error("{} sets the slots of {}, which is already listed; give it one line",
                        cite(spec_.source, entry), name_of(node));
        mark.only_bare = !mark.position && entry.count == Count::none;
        if (!mark.position) {
            mark.position = selection_.hosts.size();
            const HostSlots& pool = *mark.pool;
            selection_.hosts.push_back(
                {node, 0, rules_.pool.counted ? pool.slots : pool.ceiling, pool.max_slots});
        }
        HostSlots& host = selection_.hosts[*mark.position];
        host.max_slots = std::min(host.max_slots, entry.max_slots);
        host.ceiling = std::min(host.ceiling, host.max_slots);
        host.implicit = entry.count == Count::all;
        const std::uint32_t more =
            host.implicit ? host.ceiling - std::min(host.slots, host.ceiling) : entry.slots;
        host.slots += more;
        // A file may describe whole nodes, of which this job has only a part. mpirun takes that part too.
        if (entry.line != 0) host.slots = std::min(host.slots, rules_.limit(node));
        check_slots(host, entry);
        if (selection_.sequence.empty() || selection_.sequence.back().node != node)
            selection_.sequence.push_back({node, 0});
        selection_.sequence.back().length += more;
    }

    void check_slots(const HostSlots& host, const HostEntry& entry) const {
        if (host.slots > host.max_slots)
            throw Error("{} gives {} {}, but its max_slots is {}", cite(spec_.source, entry),
                        name_of(host.node), count_of(host.slots, "slot"), host.max_slots);
        if (const std::uint32_t limit = rules_.limit(host.node); host.slots > limit)
            throw Error("{} gives {} {}, but only {} allocated there; ask for fewer, or add --overcommit",
                        cite(spec_.source, entry), name_of(host.node), count_of(host.slots, "slot"),
                        limit == 1 ? "1 is" : formatted("{} are", limit));
    }

    const HostSpec& spec_;
    const SelectionRules& rules_;
    NodeFinder& finder_;
    std::vector<Mark> marks_;
    std::uint32_t names_seen_ = 0;
    Selection selection_;
};

} // namespace

Selection select_hosts(const HostSpec& spec, const SelectionRules& rules, NodeFinder& finder) {
    return Selector(spec, rules, finder).select();
}

} // namespace muster
