#include "run_until.hpp"

#include <muster/base/tcp.hpp>
#include <muster/net/dialer.hpp>
#include <muster/net/link.hpp>
#include <muster/net/listener.hpp>

#include <sys/socket.h>

using namespace muster;
using namespace std::string_literals;

TEST_GROUP(FrameReader) {
    FrameReader reader;
};

TEST(FrameReader, FindsTheFramesHoweverTheStreamIsCut) {
    const std::string stream = frame_head("one", 4) + "data" + frame_head("") + frame_head("three");
    for (std::size_t piece_size = 1; piece_size <= stream.size(); ++piece_size) {
        std::string found;
        for (std::size_t start = 0; start < stream.size(); start += piece_size)
            for (auto piece = std::string_view(stream).substr(start, piece_size); !piece.empty();)
                if (const auto frame = reader.take(piece))
                    found.append(frame->message).append("+").append(view(frame->payload)).append(" ");
        CHECK_TEXT_EQUAL("one+data + three+ ", found);
    }
}

TEST(FrameReader, RefusesSizesPastTheLimitsAsSoonAsTheyAreAnnounced) {
    for (const std::string& sizes : {"\x10\0\0\1\0\0\0\0"s, "\0\0\0\0\x7f\xf0\0\1"s}) {
        std::string_view input = sizes;
        CHECK_ERROR("the limit of", FrameReader().take(input));
    }
    CHECK_ERROR("the limit of", frame_head("", max_payload_size + 1));
    const std::string largest = frame_head("", max_payload_size);
    std::string_view input = largest;
    CHECK_FALSE(reader.take(input));
    CHECK_EQUAL(max_payload_size, reader.wanted());
}

TEST_GROUP(Links) {
    static constexpr std::chrono::seconds timeout{30};
    Loop loop;
    Identity callee{{1, 2, 3}, {StepNumber{0}, NodeIndex{1}}, timeout};
    Identity caller{{1, 2, 3}, {StepNumber{2}, NodeIndex{3}}, timeout};
    ProvenSocket accepted;
    NodeId accepted_id;
    std::optional<Listener> listener;
    ProvenSocket dialled;
    std::string outcome;

    void setup() override {
        listener.emplace(loop, callee, std::nullopt, [this](ProvenSocket socket, NodeId id) {
            accepted = std::move(socket);
            accepted_id = id;
        });
    }

    void dial(NodeId wanted, std::uint16_t port) {
        const Dialer dialer(loop, caller, wanted, {{"127.0.0.1"}, port},
                            {.connected =
                                 [this](ProvenSocket socket, const std::string& where) {
                                     dialled = std::move(socket);
                                     outcome = where;
                                 },
                             .failed = [this](const std::string& why) { outcome = why; }});
        run_until(loop, [this] { return !outcome.empty() && (accepted.socket || !dialled.socket); });
    }

    /// Why a link ends that gets `bytes` and then the end of the stream.
    std::string ending_after(std::string_view bytes) {
        auto [ours, theirs] = socket_pair(SOCK_STREAM);
        std::string reason;
        const Link link(loop, std::move(ours),
                        {.frame = [](const Frame& /*frame*/) { throw Error("a frame came"); },
                         .closed = [&](const Link::Ending& ending) { reason = ending.reason; }});
        write_all(theirs.get(), bytes);
        theirs = {};
        run_until(loop, [&] { return !reason.empty(); });
        return reason;
    }
};

TEST(Links, CarryMoreThanTheBuffersHoldBetweenEndsThatKnowTheSecret) {
    dial(callee.id, listener->port());
    CHECK_TEXT_EQUAL(formatted("127.0.0.1 port {}", listener->port()), outcome);
    CHECK(accepted_id == caller.id);

    const Payload data = make_payload(std::string(std::size_t{8} << 20U, 'x'));
    Frame received;
    bool closed = false;
    Link sender(loop, std::move(dialled), {});
    sender.send("message", data);
    sender.finish();
    CHECK(delivery_on(sender.socket()) == Delivery::under_way);
    const Link receiver(loop, std::move(accepted),
                        {.frame = [&](Frame frame) { received = std::move(frame); },
                         .closed = [&](const Link::Ending& ending) { closed = ending.by_peer; }});
    run_until(loop, [&] { return closed; });
    CHECK(received.message == "message" && view(received.payload) == *data);
}

TEST(Links, EndAtAFrameThatTheOtherEndHasNotSigned) {
    const auto frames_before_the_end = [this](const std::function<std::string(FrameSigner&)>& stream) {
        outcome.clear();
        dial(callee.id, listener->port());
        FrameSigner signer(dialled.sending);
        write_all(dialled.socket.get(), stream(signer));
        std::string seen;
        const Link receiver(loop, std::move(accepted),
                            {.frame = [&](const Frame& frame) { seen += frame.message + ", "; },
                             .closed = [&](const Link::Ending& ending) { seen += ending.reason + "."; }});
        run_until(loop, [&] { return seen.ends_with('.'); });
        return seen;
    };
    const auto frame = [](FrameSigner& signer, std::string_view payload = "data") {
        return frame_head(signer.sign("spawn", "data"), payload.size()).append(payload);
    };
    const std::string forged = "a message was forged or damaged on its way.";
    std::string earlier;
    CHECK_TEXT_EQUAL("spawn, " + forged, frames_before_the_end([&](FrameSigner& signer) {
                         earlier = frame(signer);
                         return earlier + earlier;
                     }));
    CHECK_TEXT_EQUAL(forged, frames_before_the_end([&](FrameSigner& /*of_this_link*/) { return earlier; }));
    CHECK_TEXT_EQUAL(forged,
                     frames_before_the_end([&](FrameSigner& /*signer*/) { return frame_head("spawn"); }));
    CHECK_TEXT_EQUAL(forged,
                     frames_before_the_end([&](FrameSigner& signer) { return frame(signer, "date"); }));
    CHECK_TEXT_EQUAL(forged, frames_before_the_end([&](FrameSigner& signer) {
                         frame(signer);
                         return frame(signer);
                     }));
    CHECK_TEXT_EQUAL(forged, frames_before_the_end([&](FrameSigner& /*signer*/) {
                         FrameSigner of_the_receiver(dialled.receiving);
                         return frame(of_the_receiver);
                     }));
}

TEST(Links, AreNotMadeWithAnotherSecret) {
    caller.secret.back() = 1;
    dial(callee.id, listener->port());
    STRCMP_CONTAINS("another step or node listens there", outcome.c_str());
    CHECK_FALSE(accepted.socket || dialled.socket);
}

TEST(Links, AreNotMadeWithAnotherNode) {
    dial(caller.id, listener->port());
    STRCMP_CONTAINS("another step or node listens there", outcome.c_str());
    CHECK_FALSE(accepted.socket || dialled.socket);
}

TEST(Links, AreNotMadeWithACalleeThatHasGivenUp) {
    auto [ours, theirs] = socket_pair(SOCK_STREAM | SOCK_NONBLOCK);
    const int callees_end = theirs.get();
    const Handshake calling(loop, caller, std::move(ours), callee.id,
                            {.proven = [&](ProvenSocket /*socket*/, NodeId /*id*/) { outcome = "proven"; },
                             .failed = [&](const std::string& why, bool /*for_good*/) { outcome = why; }});
    char byte = 0;
    run_until(loop, [&] { return recv(callees_end, &byte, 1, MSG_PEEK) > 0; });
    // On a loop of its own, so that the caller stands still meanwhile.
    Loop other;
    const Handshake answering(other, callee, std::move(theirs), std::nullopt, {});
    run_until(other, [&] { return recv(callees_end, &byte, 1, MSG_PEEK) < 0; });
    shutdown(callees_end, SHUT_WR);
    run_until(loop, [&] { return !outcome.empty(); });
    STRCMP_CONTAINS("closed before it was authenticated", outcome.c_str());
}

TEST(Links, NameAPortThatIsClosed) {
    const std::uint16_t port = listener->port();
    listener.reset();
    dial(callee.id, port);
    CHECK_TEXT_EQUAL(formatted("127.0.0.1 port {}: Connection refused", port), outcome);
}

TEST(Links, EndAtATruncatedOrOversizedFrame) {
    CHECK_TEXT_EQUAL("a frame came", ending_after(frame_head("whole")));
    CHECK_TEXT_EQUAL("the connection was closed", ending_after(frame_head("cut", 10) + "short"));
    STRCMP_CONTAINS("exceeds the limit", ending_after(std::string(8, '\xff')).c_str());
}
