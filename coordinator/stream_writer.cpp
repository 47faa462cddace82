#include "stream_writer.hpp"

#include <muster/base/error.hpp>
#include <muster/base/unix_socket.hpp>

#include <thread>

namespace muster::coordinator {
namespace {

/// One by one, so that srun's own output cannot come in the middle of a line.
std::optional<std::string> write_each(const Descriptor& stream, const std::vector<std::string>& texts) try {
    for (const std::string& text : texts)
        write_all(stream.get(), text);
    return std::nullopt;
} catch (const Error& error) {
    return error.what();
}

} // namespace

StreamWriter::StreamWriter(Loop& loop, Descriptor stream)
    : loop_(loop), stream_(std::make_shared<const Descriptor>(std::move(stream))) {}

void StreamWriter::write(std::string text, Written written) {
    backlog_ += text.size();
    queued_.bytes += text.size();
    queued_.texts.push_back(std::move(text));
    if (written) queued_.callbacks.push_back(std::move(written));
    if (under_way_.texts.empty()) start_batch();
}

void StreamWriter::start_batch() {
    under_way_ = std::exchange(queued_, {});
    try {
        auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
        std::thread([stream = stream_, texts = under_way_.texts, news = std::move(theirs)] {
            if (const auto failure = write_each(*stream, texts)) send_packet(news.get(), *failure);
        }).detach();
        news_ = std::move(ours);
    } catch (const std::runtime_error&) {
        // At a limit of processes or descriptors, which the text may be about. Blocking is better than losing
        // it.
        const auto failure = write_each(*stream_, under_way_.texts);
        return next_turn_.emplace(loop_, [this, failure] { finish_batch(failure); }).start({});
    }
    watch_.emplace(loop_, news_.get(), Watch::For::reading, [this] {
        const auto packet = receive_packet(news_.get());
        finish_batch(packet ? std::optional(packet->bytes) : std::nullopt);
    });
}

void StreamWriter::finish_batch(const std::optional<std::string>& failure) {
    watch_.reset();
    news_ = {};
    const Batch finished = std::exchange(under_way_, {});
    backlog_ -= finished.bytes;
    if (!queued_.texts.empty()) start_batch();
    for (const Written& written : finished.callbacks)
        written(failure);
}

} // namespace muster::coordinator
