#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/protocol/messages.hpp>

namespace muster::coordinator {

/// An srun's standard output and error.
class Console {
public:
    Console(Descriptor output, Descriptor error) : output_(std::move(output)), error_(std::move(error)) {}

    void say(std::string_view message) const;
    /// Prints a client's message the first time, and counts it after that.
    void log(const Log& message);
    /// Says how many repeats there have been.
    void summarize();

    [[nodiscard]] int output() const { return output_.get(); }
    [[nodiscard]] int error() const { return error_.get(); }

private:
    struct Repeats {
        std::string headline;
        std::uint64_t count = 0;
    };

    Descriptor output_;
    Descriptor error_;
    std::map<std::size_t, Repeats> logged_; ///< By the hash of the topic.
};

} // namespace muster::coordinator
