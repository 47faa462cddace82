#include "reply.hpp"

#include "entries.hpp"
#include "request.hpp"

namespace muster::shim::pmix {
namespace {

Writer& write_procs(Writer& out, std::span<const Proc> procs) {
    out.begin_list(procs.size());
    for (const Proc& proc : procs)
        out.bare_proc(proc);
    return out;
}

/// One byte object: `head`, and then the entries.
void write_object(Writer& out, Writer head, std::string_view entries) {
    if (out.format() != Format::v41) write_entries(head, std::exchange(entries, {}));
    out.number(PMIX_SIZE, head.bytes().size() + entries.size()).put(head.bytes()).put(entries);
}

} // namespace

Reply::Owed::Owed(std::weak_ptr<MessageSocket> to, std::uint32_t request,
                  std::shared_ptr<const ClientHandshake> of)
    : socket(std::move(to)), tag(request), client(std::move(of)), format(format_of(*client).value()) {}

Reply::Owed::~Owed() try {
    if (!socket.expired()) send(Writer(format).status(PMIX_ERROR).bytes());
} catch (const std::exception&) {
    return; // Out of memory, which the shim's next step will report.
}

void Reply::Owed::send(std::string_view body, Payload payload) {
    if (const auto open = std::exchange(socket, {}).lock()) open->send(tag, body, std::move(payload));
}

Reply::Reply(std::weak_ptr<MessageSocket> socket, std::uint32_t tag,
             std::shared_ptr<const ClientHandshake> client)
    : owed_(std::make_shared<Owed>(std::move(socket), tag, std::move(client))) {}

Writer Reply::begin(pmix_status_t status) const {
    return std::move(Writer(format()).status(status));
}

void Reply::operator()(pmix_status_t status) const {
    owed_->send(begin(status).bytes());
}

void Reply::initialized(const Step& own) const {
    owed_->send(Writer(format()).text(own.nspace).bytes(), own.keys);
}

void Reply::spawned(const Step& child) const {
    owed_->send(begin().text(child.nspace).bytes(), child.keys);
}

void Reply::connected(std::span<const Step> others) const {
    Writer out = begin();
    for (const Step& step : others)
        out.array_of(1).bare_bytes(Writer(format()).text(step.nspace).put(view(step.keys)).bytes());
    owed_->send({}, make_payload(out.take()));
}

void Reply::got(std::span<const Values> values) const {
    Writer out = begin();
    for (const Values& of_one : values)
        write_object(out, std::move(Writer(format()).array_of(1).bare_proc(of_one.owner)), of_one.entries);
    owed_->send({}, make_payload(out.take()));
}

void Reply::refreshed(std::string_view entries) const {
    Writer out = begin();
    write_entries(out, entries);
    owed_->send({}, make_payload(out.take()));
}

/// The members go with an error too, since the client records the group whatever the status.
void Reply::constructed(pmix_status_t status, std::span<const Proc> members,
                        std::optional<std::uint64_t> context) const {
    Writer out = begin(status);
    if (lists_group_members(client())) write_procs(out, members);
    if (release_of(client()).front() >= 6) out.number(PMIX_BOOL, context ? 1 : 0);
    if (context) out.number(PMIX_SIZE, *context);
    owed_->send(out.bytes());
}

void Reply::resolved_peers(std::span<const Proc> peers) const {
    Writer out = begin();
    owed_->send(write_procs(out, peers).bytes());
}

void Reply::resolved_nodes(std::string_view hosts) const {
    owed_->send(begin().text(hosts).bytes());
}

void Reply::controlled(pmix_status_t status) const {
    owed_->send(begin(status).begin_list(0).bytes());
}

} // namespace muster::shim::pmix
