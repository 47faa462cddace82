#include "clients.hpp"

#include "cleanup_request.hpp"
#include "group_dialect.hpp"
#include "pmix/naming.hpp"
#include "pmix/pmix_service.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cstring>

namespace muster::shim::pmix {
namespace {

/// The client's library reads on a thread of its own, so this never waits long.
void send_reply(int socket, Header header, std::string_view reply) {
    header.size = htonl(reply.size());
    const std::string message =
        std::string(reinterpret_cast<const char*>(&header), sizeof header).append(reply);
    const int flags = fcntl(socket, F_GETFL);
    fcntl(socket, F_SETFL, flags & ~O_NONBLOCK);
    send(socket, message.data(), message.size(), MSG_NOSIGNAL);
    fcntl(socket, F_SETFL, flags);
}

} // namespace

Clients::Clients(Node& node, CleanupList& cleanup, std::function<void(Rank)> committed)
    : node_(node), cleanup_(cleanup), committed_(std::move(committed)) {
    observe_this_thread(*this);
}

void Clients::admit(Descriptor socket, const ClientHandshake& handshake) {
    const auto process = process_of(node_.context().plan, handshake.proc);
    if (!process || process->step != node_.step().number || !node_.rank_states().has(process->rank)) return;
    queue_.emplace_back(std::move(socket), handshake);
    admit_next();
}

/// The library sends the job's keys in the form for the store of whichever client has connected last. A rank
/// that initializes a second time can have another store than one that is just starting.
void Clients::admit_next() {
    for (; !queue_.empty(); queue_.pop_front()) {
        auto& [socket, handshake] = queue_.front();
        if (!starting_.empty() && handshake.store != starting_store_) return;
        starting_store_ = handshake.store;
        starting_.insert(socket.get());
        clients_[socket.get()].self = handshake;
        node_.rank_states().connected(Rank{handshake.proc.rank});
        hand_to_library(std::move(socket));
    }
}

void Clients::has_read(int fd, std::span<char> bytes) noexcept {
    const auto found = clients_.find(fd);
    if (found == clients_.end()) return;
    Client& client = found->second;
    client.received += bytes.size();
    if (client.received < (client.header ? ntohl(client.header->size) : sizeof(Header))) return;
    const std::size_t size = std::exchange(client.received, 0);
    const std::span whole(bytes.data() + bytes.size() - size, size);
    if (const auto header = std::exchange(client.header, std::nullopt))
        return node_.loop().guard([&] { note_request(fd, client, header->tag, whole); });
    std::memcpy(&client.header.emplace(), whole.data(), sizeof(Header));
    if (client.header->size == 0) client.header.reset();
}

void Clients::note_request(int fd, Client& client, std::uint32_t tag, std::span<char> message) try {
    const Rank rank{client.self.proc.rank};
    Unpacker request({message.data(), message.size()}, &client.self.proc);
    switch (request.next<Command>(PMIX_COMMAND)) {
    case Command::commit:
        client.pending[tag].is_commit = true;
        break;
    case Command::group_construct:
    case Command::group_destruct:
        note_group_request(client, tag, message);
        break;
    case Command::fence:
    case Command::connect:
    case Command::disconnect:
        client.pending[tag].waiter = waiter_in(client, request.next_procs());
        break;
    case Command::get: {
        const auto step = step_of(node_.context().plan, request.next_text());
        const auto owner = request.next<pmix_rank_t>(PMIX_PROC_RANK);
        if (step && owner < max_ranks)
            client.pending[tag].waiter = node_.rank_states().waits_for_value(rank, {*step, Rank{owner}});
        break;
    }
    case Command::job_control: {
        request.next_procs();
        const OwnedInfos infos = request.next_infos();
        if (!is_cleanup_request(infos.directives())) break;
        const pmix_status_t status =
            register_cleanup(cleanup_, infos.directives(), fd) ? PMIX_SUCCESS : PMIX_ERR_BAD_PARAM;
        client.pending[tag].own_reply =
            Packer(&client.self.proc).add(PMIX_STATUS, &status).add_list(PMIX_INFO, nullptr, 0).bytes();
        break;
    }
    case Command::deregister_events: {
        // This request gets no reply, so the kernel would put off its ACK for 40 ms, and the client's next
        // request would wait for that. Open MPI sends one in MPI_Finalize.
        const int on = 1;
        setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
        break;
    }
    case Command::finalize:
        node_.rank_states().finalized(rank);
        clients_.erase(fd);
        break;
    default:
        break;
    }
} catch (const Error&) {
    // The library will fail to unpack it too, and answer with an error.
}

void Clients::note_group_request(Client& client, std::uint32_t tag, std::span<char> message) {
    Unpacker request({message.data(), message.size()}, &client.self.proc);
    const auto command = request.next<Command>(PMIX_COMMAND);
    const GroupDialect dialect = group_dialect_of(client.self.major);
    if (dialect == GroupDialect::foreign) {
        message[request.used() - 1] = static_cast<char>(Command::none);
        return node_.rank_states().misbehaved(
            Rank{client.self.proc.rank},
            formatted("uses PMIx groups (as MPI Sessions do) through OpenPMIx {0}, but the shim has {1}; "
                      "build Muster with OpenPMIx {0}",
                      client.self.major, library_series()));
    }
    if (command == Command::group_destruct) {
        if (dialect == GroupDialect::five_to_four) translate_destruct_request(message, client.self);
        return;
    }
    request.next_text();
    std::vector<pmix_proc_t> members = request.next_procs();
    client.pending[tag].waiter = waiter_in(client, members);
    if (dialect == GroupDialect::five_to_four) client.pending[tag].members_for_reply = std::move(members);
}

RankStates::Waiter Clients::waiter_in(const Client& client, std::span<const pmix_proc_t> members) {
    auto set = set_of(node_.context().plan, members);
    return set ? node_.rank_states().waits_in_collective(Rank{client.self.proc.rank}, std::move(*set),
                                                         Protocol::pmix)
               : nullptr;
}

bool Clients::will_write(int fd, std::span<const iovec> pieces) noexcept {
    const auto found = clients_.find(fd);
    if (found == clients_.end() || pieces.empty() || pieces.front().iov_len != sizeof(Header)) return false;
    Client& client = found->second;
    Header header{};
    std::memcpy(&header, pieces.front().iov_base, sizeof header);
    if (starting_.erase(fd) > 0) node_.loop().guard([this] { admit_next(); });
    const auto answered = client.pending.extract(header.tag);
    if (!answered) return false;
    const Pending& request = answered.mapped();
    const bool translate = !request.members_for_reply.empty() && pieces.size() == 2;
    node_.loop().guard([&] {
        if (request.is_commit) committed_(Rank{client.self.proc.rank});
        if (!request.own_reply.empty()) send_reply(fd, header, request.own_reply);
        if (translate)
            send_reply(fd, header,
                       translate_construct_reply({static_cast<char*>(pieces[1].iov_base), pieces[1].iov_len},
                                                 request.members_for_reply, client.self));
    });
    return translate || !request.own_reply.empty();
}

void Clients::will_close(int fd) noexcept {
    if (starting_.erase(fd) > 0) node_.loop().guard([this] { admit_next(); });
    if (const auto closed = clients_.extract(fd))
        node_.loop().guard([&] { node_.rank_states().lost(Rank{closed.mapped().self.proc.rank}); });
}

} // namespace muster::shim::pmix
