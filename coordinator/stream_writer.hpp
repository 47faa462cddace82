#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/net/loop.hpp>

#include <optional>
#include <vector>

namespace muster::coordinator {

/// Writes to a stream that may block, such as a full pipe or a file on a hung file system, from another
/// thread. The stream is shared with srun and the user's shell, so it cannot be made non-blocking.
class StreamWriter {
public:
    /// Gets the cause if the text could not be written.
    using Written = std::function<void(const std::optional<std::string>& failure)>;

    StreamWriter(Loop& loop, Descriptor stream);

    /// `written` is called on a later turn of the loop, and may destroy this.
    void write(std::string text, Written written = nullptr);
    /// How many bytes are waiting.
    [[nodiscard]] std::size_t backlog() const { return backlog_; }
    [[nodiscard]] int stream() const { return stream_->get(); }

private:
    struct Batch {
        std::vector<std::string> texts;
        std::vector<Written> callbacks;
        std::size_t bytes = 0;
    };

    void start_batch();
    void finish_batch(const std::optional<std::string>& failure);

    Loop& loop_;
    std::shared_ptr<const Descriptor> stream_; ///< A thread that is blocked outlives this.
    Batch queued_;
    Batch under_way_;
    std::size_t backlog_ = 0;
    Descriptor news_; ///< Closes when the batch is written, after a packet if that has failed.
    std::optional<Watch> watch_;
    std::optional<Timer> next_turn_;
};

} // namespace muster::coordinator
