// PMIx's messages. The cluster tests check the same code against real libraries of every series.
#include "pmix/relay/entries.hpp"
#include "pmix/relay/message.hpp"
#include "pmix/relay/request.hpp"
#include "pmix/relay/translation.hpp"

#include "check.hpp"

using namespace muster;
using namespace muster::shim::pmix;
using namespace std::string_literals;

namespace {

std::string handshake(char kind, const std::string& format) {
    const std::string body =
        "native\0\0\0\0\4cred"s + kind + "space\0\0\0\1\2"s + "4.2.10rc1\0"s + format + "\0\1hash\0"s;
    const std::array<std::uint32_t, 4> header{0, 0, static_cast<std::uint32_t>(body.size()), 0};
    return std::string(reinterpret_cast<const char*>(header.data()), sizeof header) + body;
}

} // namespace

TEST_GROUP(Wire){};

TEST(Wire, PacksIntegersAsEachFormatDoes) {
    const struct {
        Type type;
        std::int64_t value;
        std::string v3;
        std::string v41;
    } cases[] = {
        {PMIX_COMMAND, 5, "\0\0\0\1\5"s, "\2\5"},
        {PMIX_STATUS, -46, "\0\0\0\1\xff\xff\xff\xd2"s, "\2\x5b"},
        {PMIX_UINT32, 300, "\0\0\0\1\0\0\1\x2c"s, "\2\xac\2"},
        {PMIX_SIZE, 1, "\0\0\0\1\0\x0f\0\0\0\0\0\0\0\1"s, "\2\1"},
        {PMIX_PID, 1, "\0\0\0\1\0\x0e\0\0\0\1"s, "\2\x0e\1"},
        {PMIX_UINT64, -1, "\0\0\0\1"s + std::string(8, '\xff'), "\2" + std::string(9, '\xff')},
    };
    for (const auto& [type, value, v3, v41] : cases)
        for (const auto& [format, bytes] : {std::pair(Format::v3, v3), std::pair(Format::v41, v41)}) {
            CHECK(Writer(format).number(type, value).bytes() == bytes);
            CHECK_EQUAL(value, static_cast<std::int64_t>(Reader(bytes, format).number(type)));
        }
}

TEST(Wire, RefusesWhatItCannotPassOver) {
    const auto value_of = [](Type type) { return Writer().bare_number(PMIX_DATA_TYPE, type).take(); };
    CHECK_ERROR("type 56", Reader(value_of(PMIX_TOPO)).skip(PMIX_VALUE));
    CHECK_ERROR("ends too early",
                Reader(value_of(PMIX_BYTE_OBJECT) + std::string(9, '\xff')).skip(PMIX_VALUE));
    CHECK_ERROR("nested too deeply", Reader(std::string(1000, PMIX_VALUE)).skip(PMIX_VALUE));
}

TEST(Wire, LeavesOutForSeries3WhatItLacks) {
    Writer entries;
    entries.text("new").bare_number(PMIX_DATA_TYPE, PMIX_LINK_STATE).bare_number(PMIX_LINK_STATE, 1);
    entries.text("old").bare_number(PMIX_DATA_TYPE, PMIX_INT).bare_number(PMIX_INT, -7);
    Writer out(Format::v3);
    write_entries(out, entries.bytes());
    const std::vector<Entry> kept = read_entries(out.bytes(), Format::v3);
    CHECK(kept.size() == 1 && kept[0].key == "old" && kept[0].number() == static_cast<std::uint64_t>(-7));
}

TEST(Wire, TranslatesOnlyTheRequestsThatTheLibraryServes) {
    const auto lookup = [](Format format) {
        Writer out(format);
        out.number(PMIX_COMMAND, 7).number(PMIX_UINT32, 1000).number(PMIX_SIZE, 2).text("a").text("b");
        return out.begin_list(0).take();
    };
    CHECK(request_from_v3(lookup(Format::v3)) == lookup(Format::v41));
    CHECK_FALSE(request_from_v3(Writer(Format::v3).number(PMIX_COMMAND, 17).bytes()));
}

TEST(Wire, FindsTheMessagesHoweverTheStreamIsCut) {
    const std::string stream =
        message_header(100, 3) + "one" + message_header(1, 0) + message_header(101, 1) + "2";
    for (std::size_t piece_size = 1; piece_size <= stream.size(); ++piece_size) {
        MessageReader reader;
        std::string found;
        for (std::size_t start = 0; start < stream.size(); start += piece_size)
            for (auto piece = std::string_view(stream).substr(start, piece_size); !piece.empty();)
                if (const auto message = reader.take(piece))
                    found += formatted("{}:{} ", message->tag, message->body);
        CHECK_TEXT_EQUAL("100:one 1: 101:2 ", found);
    }
}

TEST_GROUP(ClientHandshake){};

TEST(ClientHandshake, NamesTheClient) {
    const ClientHandshake client = parse_handshake(handshake(0, "v41")).value();
    CHECK(client.nspace == "space" && client.rank == 258 && client.store == "hash");
    CHECK((release_of(client) == std::array{4, 2, 10}) && lists_group_members(client));
    CHECK(format_of(client) == Format::v41);
    CHECK(parse_handshake(handshake_for_library(client)).value().rank == 258);
}

TEST(ClientHandshake, TellsAToolAnUnknownFormatAndAFragment) {
    CHECK(parse_handshake(handshake(1, "v41")).value().is_tool);
    CHECK_FALSE(format_of(parse_handshake(handshake(0, "v21")).value()));
    const std::string whole = handshake(0, "v3");
    for (std::size_t size = 0; size < whole.size(); ++size)
        CHECK_FALSE(parse_handshake(whole.substr(0, size)));
}
