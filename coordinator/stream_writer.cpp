#include "stream_writer.hpp"

#include <muster/base/error.hpp>
#include <muster/base/unix_socket.hpp>

#include <thread>

namespace muster::coordinator {

StreamWriter::StreamWriter(Loop& loop, Descriptor stream)
    : loop_(loop), stream_(std::make_shared<const Descriptor>(std::move(stream))) {}

void StreamWriter::write(std::string text, Written written) {
    backlog_ += text.size();
    queued_.bytes += text.size();
    queued_.texts.push_back(std::move(text));
    if (written) queued_.callbacks.push_back(std::move(written));
    if (!watch_) start_batch();
}

void StreamWriter::start_batch() {
    under_way_ = std::exchange(queued_, {});
    auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
    std::thread([stream = stream_, texts = std::move(under_way_.texts), news = std::move(theirs)] {
        try {
            // One by one, so that srun's own output cannot come in the middle of a line.
            for (const std::string& text : texts)
                write_all(stream->get(), text);
        } catch (const Error& error) {
            send_packet(news.get(), error.what());
        }
    }).detach();
    news_ = std::move(ours);
    watch_.emplace(loop_, news_.get(), Watch::For::reading, [this] { finish_batch(); });
}

void StreamWriter::finish_batch() {
    const auto failure = receive_packet(news_.get());
    watch_.reset();
    news_ = {};
    const Batch finished = std::exchange(under_way_, {});
    backlog_ -= finished.bytes;
    if (!queued_.texts.empty()) start_batch();
    for (const Written& written : finished.callbacks)
        written(failure ? std::optional(failure->bytes) : std::nullopt);
}

} // namespace muster::coordinator
