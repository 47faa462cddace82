// A link's stream of frames, cut into pieces of any size, and the messages in them.
#include "target.hpp"

#include <muster/base/error.hpp>
#include <muster/protocol/frame.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::fuzz {
namespace {

template <class Message>
void try_as(std::string_view bytes) {
    std::string packed;
    try {
        packed = pack(unpack<Message>(bytes));
    } catch (const Error&) {
        return;
    }
    require(pack(unpack<Message>(packed)) == packed);
}

template <class Message>
std::string framed(const Message& message, const std::string& payload = "") {
    return frame_head(pack(message), payload.size()) + payload;
}

} // namespace

void exercise(std::string_view input) {
    const std::size_t piece_size = input.size() % 13 + 1;
    FrameReader reader;
    while (!input.empty()) {
        require(reader.wanted() > 0);
        std::string_view piece = input.substr(0, piece_size);
        const std::size_t offered = piece.size();
        const auto frame = reader.take(piece);
        input.remove_prefix(offered - piece.size());
        if (!frame) continue;
        try_as<ToCoordinator>(frame->message);
        try_as<ToShim>(frame->message);
        try_as<ToPeer>(frame->message);
    }
}

std::vector<std::string> examples() {
    const ProcessSet all{{StepNumber{0}, everyone()}};
    const RankSet first(Rank{0}, 1);
    const Layout layout{"n1", RankMap(std::vector{NodeIndex{0}}), {{first, {"a"}, "/"}}};
    return {
        framed<ToCoordinator>(Hello{{{"192.0.2.1"}, 2000}, "OpenPMIx 4.2"}) +
            framed<ToCoordinator>(Leaving{}),
        framed<ToCoordinator>(Failure{3, "cause"}),
        framed<ToCoordinator>(Waiting{{{Wait{all, 1}, Rank{0}}}}),
        framed<ToCoordinator>(RankExit{first, 0, true, {{all, 2}}}),
        framed<ToCoordinator>(ServiceRequest{1, Publish{{{"key", "value"}}}}),
        framed<ToCoordinator>(ServiceRequest{2, Spawn{{}, {{{"a"}, 2}}}}),
        framed<ToShim>(Answer{.steps = {{.layout = layout}}}),
        framed<ToShim>(Event{all, "event"}),
        framed<ToPeer>(Gather{}, "data") + framed<ToPeer>(Fetch{1, Rank{2}, "key"}),
    };
}

} // namespace muster::fuzz
