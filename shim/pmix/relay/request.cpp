#include "request.hpp"

#include "entries.hpp"

namespace muster::shim::pmix {
namespace {

std::vector<Entry> directives(Reader& in) {
    return read_infos(in, in.begin_list());
}

std::vector<Proc> procs(Reader& in) {
    std::vector<Proc> all;
    for (std::uint64_t left = in.begin_list(); left > 0; --left)
        all.push_back(in.bare_proc());
    return all;
}

Proc owner(Reader& in) {
    return {in.text(), static_cast<pmix_rank_t>(in.number(PMIX_PROC_RANK))};
}

std::uint32_t seconds(const Entry& timeout) {
    return static_cast<std::uint32_t>(timeout.number().value_or(0));
}

/// For each scope, a buffer: its kind, its size, and the entries.
CommitRequest commit(Reader& in) {
    CommitRequest request;
    while (!in.rest().empty()) {
        const std::uint64_t scope = in.number(PMIX_SCOPE);
        in.number(PMIX_BYTE);
        std::string_view entries = in.bare_bytes();
        const std::vector<Entry> checked = read_entries(entries, in.format());
        if (in.format() != Format::v41)
            entries = view(request.translated.emplace_back(make_payload(pack_entries(checked))));
        if (scope != PMIX_REMOTE) request.for_own_node = entries;
        if (scope != PMIX_LOCAL) request.for_other_nodes = entries;
    }
    return request;
}

GetRequest get(Reader& in) {
    const Proc named = owner(in);
    GetRequest request{.nspace = std::string(named.nspace), .rank = named.rank};
    for (const Entry& directive : directives(in)) {
        const std::string_view key = directive.key;
        if (key == PMIX_TIMEOUT) request.timeout_seconds = seconds(directive);
        if (key == PMIX_IMMEDIATE) request.immediate = directive.flag();
        if (key == PMIX_OPTIONAL) request.optional = directive.flag();
        if (key == PMIX_GET_REFRESH_CACHE) request.refresh = directive.flag();
        if (key == PMIX_GROUP_CONTEXT_ID) request.context = directive.number();
        if (key == PMIX_NODE_INFO) request.of_node = directive.flag();
        if (key == PMIX_APP_INFO) request.of_application = directive.flag();
        if (key == PMIX_HOSTNAME) request.host = directive.text();
        if (key == PMIX_NODEID) request.node = directive.number();
        if (key == PMIX_APPNUM) request.application = directive.number();
        request.is_qualified = request.is_qualified || directive.is_qualifier;
    }
    if (!in.rest().empty()) request.key = in.text();
    return request;
}

CollectiveRequest collective(Command kind, Reader& in, const ClientHandshake& client) {
    CollectiveRequest request{.kind = kind};
    if (kind == Command::group_construct || kind == Command::group_destruct) request.group = in.text();
    if (kind != Command::group_destruct)
        request.members = procs(in);
    else if (lists_group_members(client))
        procs(in);
    for (const Entry& directive : directives(in)) {
        const std::string_view key = directive.key;
        if (key == PMIX_TIMEOUT) request.timeout_seconds = seconds(directive);
        if (key == PMIX_COLLECT_DATA) request.collects = directive.flag();
        if (key == PMIX_GROUP_ASSIGN_CONTEXT_ID) request.wants_context = directive.flag();
        // PMIX_GROUP_BOOTSTRAP and PMIX_GROUP_ADD_MEMBERS, which the headers of series 4 lack.
        if (key == "pmix.grp.btstrp" || key == "pmix.grp.add") request.has_open_membership = true;
        if (key != PMIX_GROUP_INFO) continue;
        std::vector<Entry> shown = directive.nested();
        std::erase_if(shown, [](const Entry& entry) { return entry.key == PMIX_PROCID; });
        request.group_entries += pack_entries(shown);
    }
    return request;
}

std::optional<Request> cleanup(Reader& in) {
    procs(in);
    const std::vector<Entry> all = directives(in);
    CleanupRequest request;
    for (const Entry& directive : all) {
        const std::string_view key = directive.key;
        const std::optional<std::string_view> list = directive.text();
        if (key == PMIX_REGISTER_CLEANUP && list)
            request.files.push_back(*list);
        else if (key == PMIX_REGISTER_CLEANUP_DIR && list)
            request.directories.push_back(*list);
        else if (key == PMIX_CLEANUP_IGNORE && list)
            request.spared.push_back(*list);
        else if (key == PMIX_CLEANUP_RECURSIVE)
            request.recursive = directive.flag();
        else if (key == PMIX_CLEANUP_LEAVE_TOPDIR)
            request.leaves_top = directive.flag();
        else
            return std::nullopt;
    }
    return all.empty() ? std::nullopt : std::optional<Request>(request);
}

} // namespace

bool lists_group_members(const ClientHandshake& client) {
    return release_of(client) >= std::array{4, 2, 4};
}

Command command_of(std::string_view message, Format format) {
    return static_cast<Command>(Reader(message, format).number(PMIX_COMMAND));
}

std::optional<Request> parse_request(std::string_view message, const ClientHandshake& client) {
    Reader in(message, format_of(client).value());
    switch (const auto command = static_cast<Command>(in.number(PMIX_COMMAND))) {
    case Command::job_keys:
        return JobKeysRequest{};
    case Command::commit:
        return commit(in);
    case Command::get:
        return get(in);
    case Command::refresh:
        return RefreshRequest{owner(in)};
    case Command::fence:
    case Command::connect:
    case Command::disconnect:
    case Command::group_construct:
    case Command::group_destruct:
        return collective(command, in, client);
    case Command::resolve_peers: {
        const std::string_view host = in.text();
        return ResolveRequest{in.text(), host};
    }
    case Command::resolve_nodes:
        return ResolveRequest{in.text()};
    case Command::job_control:
        return cleanup(in);
    default:
        return std::nullopt;
    }
}

} // namespace muster::shim::pmix
