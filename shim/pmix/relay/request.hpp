#pragma once

#include "client_handshake.hpp"

#include <muster/protocol/frame.hpp>

#include <variant>
#include <vector>

// A client's requests, as plain structs. Their views point into the message.
namespace muster::shim::pmix {

/// The first request, from PMIx_Init.
struct JobKeysRequest {};

/// Entries: all that the connection has put so far. A global value is in both.
struct CommitRequest {
    std::string_view for_own_node;
    std::string_view for_other_nodes;
    std::vector<Payload> translated; ///< What they point into for a client of series 3.
};

struct GetRequest {
    std::string nspace;
    pmix_rank_t rank = 0;
    std::string key; ///< Empty: all.
    std::uint32_t timeout_seconds = 0;
    bool immediate = false;
    bool optional = false;
    bool refresh = false;
    bool is_qualified = false;
    std::optional<std::uint64_t> context; ///< Of a group.
    bool of_node = false;
    bool of_application = false;
    std::optional<std::string> host;
    std::optional<std::uint64_t> node;
    std::optional<std::uint64_t> application;

    [[nodiscard]] Proc owner() const { return {nspace, rank}; }
};

/// From series 5 on, this precedes a read with PMIX_GET_REFRESH_CACHE.
struct RefreshRequest {
    Proc owner;
};

struct CollectiveRequest {
    Command kind = Command::fence;
    std::string_view group;
    std::vector<Proc> members; ///< None to destruct a group.
    std::uint32_t timeout_seconds = 0;
    bool collects = false;
    bool wants_context = false;
    bool has_open_membership = false; ///< Not every member names all the others.
    std::string group_entries;        ///< What this member shows to the group.
};

/// An empty namespace stands for all.
struct ResolveRequest {
    std::string_view nspace;
    std::optional<std::string_view> host; ///< For its ranks. Without it, the request is for the hosts.
};

/// Job control that asks for nothing but the removal of files. Each element is one directive's text.
struct CleanupRequest {
    std::vector<std::string_view> files;
    std::vector<std::string_view> directories;
    std::vector<std::string_view> spared;
    bool recursive = false;
    bool leaves_top = false;
};

using Request = std::variant<JobKeysRequest, CommitRequest, GetRequest, RefreshRequest, CollectiveRequest,
                             ResolveRequest, CleanupRequest>;

/// These throw Error if the message is malformed.
Command command_of(std::string_view message, Format format);
/// Nothing for a request that is the library's.
std::optional<Request> parse_request(std::string_view message, const ClientHandshake& client);

/// From 4.2.4 on, a request to destruct a group and the reply to a construct list the members.
bool lists_group_members(const ClientHandshake& client);

} // namespace muster::shim::pmix
