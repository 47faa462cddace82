#include "console.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <algorithm>

namespace muster::coordinator {
namespace {

constexpr std::size_t max_remembered = 4096;
constexpr std::size_t max_headline = 72;

/// The first line with a letter in it. Open MPI's messages begin with a rule.
std::string headline_of(std::string_view text) {
    for (const std::string_view line : split(text, '\n'))
        if (std::any_of(line.begin(), line.end(), [](unsigned char c) { return std::isalnum(c) != 0; }))
            return std::string(line.substr(0, max_headline));
    return "";
}

} // namespace

void Console::say(std::string_view message) const {
    // A rank's own words can be part of it, and it must stay one line.
    std::string line(message);
    std::replace_if(
        line.begin(), line.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    muster::say(line, error());
}

void Console::log(const Log& message) {
    if (logged_.size() == max_remembered) summarize();
    const std::size_t topic = std::hash<std::string>()(message.topic.empty() ? message.text : message.topic);
    if (const auto known = logged_.find(topic); known != logged_.end()) {
        ++known->second.count;
        return;
    }
    logged_[topic] = {headline_of(message.text)};
    try {
        write_all(message.to_output ? output() : error(),
                  message.text + (message.text.ends_with('\n') ? "" : "\n"));
    } catch (const Error&) {
        // Nobody reads the stream any more, which is srun's business.
    }
}

void Console::summarize() {
    for (const auto& [topic, repeats] : std::exchange(logged_, {}))
        if (repeats.count > 0)
            say(formatted("\"{}\" was logged {}", repeats.headline, count_of(repeats.count, "more time")));
}

} // namespace muster::coordinator
