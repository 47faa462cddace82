// All that the relay reads: a PMIx client's handshake, its stream of requests in both formats, the library's
// messages to a client of series 3, and other nodes' records.
#include "pmix/relay/entries.hpp"
#include "pmix/relay/message.hpp"
#include "pmix/relay/request.hpp"
#include "pmix/relay/translation.hpp"
#include "pmix/requests/value_store.hpp"
#include "target.hpp"

#include <muster/base/error.hpp>

namespace muster::fuzz {
namespace {

using namespace shim::pmix;

template <class Action>
void unless_refused(Action action) try {
    action();
} catch (const Error&) {
    return;
}

/// The shim reads what it has accepted again later, where an error would end the step.
void use_values(const CommitRequest& commit) try {
    ValueStore store(StepNumber{0}, {Rank{0}}, [](Rank /*rank*/) {});
    std::string records;
    store.commit(Rank{0}, commit.for_own_node, commit.for_other_nodes);
    store.give(Rank{0}, records);
    store.commit(Rank{0}, commit.for_other_nodes, commit.for_own_node);
    store.give_overwritten(Rank{0}, true, records);
    ValueStore(StepNumber{0}, {}, [](Rank /*rank*/) {}).absorb(make_payload(records));
    has_key(commit.for_own_node, "key");
    Writer old(Format::v3);
    write_entries(old, commit.for_own_node);
    read_entries(old.bytes(), Format::v3);
} catch (const Error&) {
    require(false);
}

void read_request(std::string_view body) {
    for (const auto& [version, format] : {std::pair("3.2.3", "v3"), {"4.2.2", "v41"}, {"6.1.0", "v61"}})
        unless_refused([&, client = ClientHandshake{.version = version, .format = format}] {
            if (const auto request = parse_request(body, client))
                if (const auto* commit = std::get_if<CommitRequest>(&*request)) use_values(*commit);
        });
    unless_refused([&] { request_from_v3(body); });
    unless_refused([&] { event_to_v3(body); });
    unless_refused([&] { reply_to_v3(Command::lookup, body); });
}

Writer begin(Command command, Format format) {
    return std::move(Writer(format).number(PMIX_COMMAND, static_cast<std::uint8_t>(command)));
}

std::string ending_in_directive(Writer& out, std::string_view key) {
    out.begin_list(1).bare_text(key).bare_number(PMIX_INFO_DIRECTIVES, 0);
    return out.bare_number(PMIX_DATA_TYPE, PMIX_STRING).bare_text("/text").take();
}

} // namespace

void exercise(std::string_view input) {
    if (const auto client = parse_handshake(input)) {
        release_of(*client);
        require(parse_handshake(handshake_for_library(*client)).value().nspace == client->nspace);
    }
    read_request(input);
    MessageReader reader;
    for (std::string_view rest = input; !rest.empty();)
        if (const auto message = reader.take(rest)) read_request(message->body);
    ValueStore(StepNumber{0}, {}, [](Rank /*rank*/) {}).absorb(make_payload(std::string(input)));
}

std::vector<std::string> examples() {
    std::vector<std::string> all{
        handshake_for_library({.nspace = "muster.1.0@1", .rank = 7, .version = "4.2.2"})};
    Writer plain;
    plain.text("key").bare_number(PMIX_DATA_TYPE, PMIX_BYTE_OBJECT).bare_bytes("value");
    const std::string entries = nest("array", plain.bytes())
                                    .append(in_context(read_entries(plain.bytes()).front(), 5))
                                    .append(plain.bytes());
    for (const Format format : {Format::v3, Format::v41}) {
        Writer values(format);
        write_entries(values, entries);
        all.push_back(begin(Command::commit, format)
                          .number(PMIX_SCOPE, PMIX_LOCAL)
                          .number(PMIX_BYTE, 1)
                          .bare_bytes(values.bytes())
                          .take());
        all.push_back(message_header(100, all.back().size()) + all.back());
        all.push_back(ending_in_directive(begin(Command::get, format).text("space").number(PMIX_PROC_RANK, 1),
                                          PMIX_HOSTNAME));
        all.push_back(ending_in_directive(begin(Command::fence, format).begin_list(1).bare_proc({"space", 1}),
                                          PMIX_TIMEOUT));
        all.push_back(ending_in_directive(begin(Command::group_construct, format).text("group").begin_list(0),
                                          PMIX_GROUP_INFO));
        all.push_back(
            ending_in_directive(begin(Command::job_control, format).begin_list(0), PMIX_REGISTER_CLEANUP));
        all.push_back(ending_in_directive(begin(Command::publish, format).number(PMIX_UINT32, 1000), "name"));
        all.push_back(begin(Command::resolve_peers, format).text("n1").text("space").take());
    }
    return all;
}

} // namespace muster::fuzz
