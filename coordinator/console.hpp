#pragma once

#include "stream_writer.hpp"

#include <muster/protocol/messages.hpp>

#include <set>

namespace muster::coordinator {

/// An srun's standard output and error. Nothing here blocks.
class Console {
public:
    Console(Loop& loop, Descriptor output, Descriptor error)
        : output_(loop, std::move(output)), error_(loop, std::move(error)) {}

    void say(std::string_view message);
    /// Says it the first time for its topic.
    void warn(const Warning& warning);
    /// Prints a client's message, unless it repeats a topic. Calls `accepted` when there is room for another.
    void log(const Log& message, Callback accepted);
    /// Says how many repeats there have been.
    void summarize();
    /// Calls `then` when all is written, at once if it is already. `then` may destroy this.
    void flush(Callback then);

    [[nodiscard]] StreamWriter& output() { return output_; }
    [[nodiscard]] StreamWriter& error() { return error_; }

private:
    struct Repeats {
        std::string headline;
        std::uint64_t count = 0;
    };

    StreamWriter output_;
    StreamWriter error_;
    std::set<std::string> warned_;
    std::map<std::size_t, Repeats> logged_; ///< By the hash of the topic.
};

} // namespace muster::coordinator
