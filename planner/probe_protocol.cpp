#include "probe_protocol.hpp"

#include <muster/base/text.hpp>
#include <muster/protocol/codec.hpp>

#include <sodium/utils.h>

namespace muster::planner {
namespace {

/// A line is "MARK NODE HEX". One without digits ends the node's message.
constexpr std::string_view mark = "muster-probe";
/// Slurm cuts lines at 1024 bytes.
constexpr std::size_t bytes_per_line = 384;

std::string to_hex(std::string_view bytes) {
    std::string digits(2 * bytes.size(), '\0');
    sodium_bin2hex(digits.data(), digits.size() + 1, reinterpret_cast<const unsigned char*>(bytes.data()),
                   bytes.size());
    return digits;
}

ProbeMessage parse_message(const std::string& digits) {
    std::string bytes(digits.size() / 2, '\0');
    try {
        if (sodium_hex2bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), digits.data(),
                           digits.size(), nullptr, nullptr, nullptr) != 0)
            throw Error("it is not hexadecimal");
        return decode<ProbeMessage>(bytes);
    } catch (const Error& error) {
        return ProbeFailure{
            formatted("its answer cannot be read ({}); does it have this release of Muster?", error.what())};
    }
}

} // namespace

std::string message_lines(const std::string& node, const ProbeMessage& message) {
    const std::string bytes = encode(message);
    std::string lines;
    for (std::size_t start = 0; start < bytes.size(); start += bytes_per_line)
        lines += formatted("{} {} {}\n", mark, node,
                           to_hex(std::string_view(bytes).substr(start, bytes_per_line)));
    return lines + formatted("{} {} \n", mark, node);
}

std::vector<std::pair<std::string, ProbeMessage>> MessageReader::take(std::string_view bytes) {
    const std::string text = unfinished_line_.append(bytes);
    std::vector<std::string_view> lines = split(text, '\n');
    unfinished_line_ = lines.back();
    lines.pop_back();

    std::vector<std::pair<std::string, ProbeMessage>> messages;
    for (const std::string_view line : lines) {
        const auto words = split(line.substr(std::min(line.find(mark), line.size())), ' ');
        if (words.size() != 3 || words[0] != mark) continue;
        const std::string node(words[1]);
        unfinished_messages_[node] += words[2];
        if (words[2].empty())
            messages.emplace_back(node, parse_message(unfinished_messages_.extract(node).mapped()));
    }
    return messages;
}

} // namespace muster::planner
