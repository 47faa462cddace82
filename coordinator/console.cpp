#include "console.hpp"

#include <muster/base/format.hpp>
#include <muster/base/text.hpp>

#include <algorithm>

namespace muster::coordinator {
namespace {

constexpr std::size_t max_remembered = 4096;
constexpr std::size_t max_headline = 72;
/// Past this, a rank waits in PMIx_Log until its message is written, as it would in printf.
constexpr std::size_t max_backlog = 1 << 20;

/// The first line with a letter in it. Open MPI's messages begin with a rule.
std::string headline_of(std::string_view text) {
    for (const std::string_view line : split(text, '\n'))
        if (std::any_of(line.begin(), line.end(), [](unsigned char c) { return std::isalnum(c) != 0; }))
            return std::string(line.substr(0, max_headline));
    return "";
}

} // namespace

void Console::say(std::string_view message) {
    // A rank's own words can be part of it, and it must stay one line.
    std::string line(message);
    std::replace_if(
        line.begin(), line.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    error_.write("muster: " + line + "\n");
}

void Console::warn(const Warning& warning) {
    if (warned_.insert(warning.topic).second) say(warning.text);
}

void Console::log(const Log& message, Callback accepted) {
    if (!message.topic.empty()) {
        if (logged_.size() == max_remembered) summarize();
        const auto [repeats, is_first] =
            logged_.try_emplace(std::hash<std::string>()(message.topic), Repeats{headline_of(message.text)});
        if (!is_first) {
            ++repeats->second.count;
            return accepted();
        }
    }
    StreamWriter& stream = message.to_output ? output_ : error_;
    std::string text = message.text + (message.text.ends_with('\n') ? "" : "\n");
    // If nobody reads the stream any more, that is srun's business.
    if (stream.backlog() > max_backlog)
        return stream.write(std::move(text),
                            [accepted = std::move(accepted)](const auto& /*failure*/) { accepted(); });
    stream.write(std::move(text));
    accepted();
}

void Console::flush(Callback then) {
    StreamWriter& busy = output_.backlog() > 0 ? output_ : error_;
    if (busy.backlog() == 0) return then();
    busy.write("", [this, then = std::move(then)](const auto& /*failure*/) { flush(then); });
}

void Console::summarize() {
    for (const auto& [topic, repeats] : std::exchange(logged_, {}))
        if (repeats.count > 0)
            say(formatted("\"{}\" was logged {}", repeats.headline, count_of(repeats.count, "more time")));
}

} // namespace muster::coordinator
