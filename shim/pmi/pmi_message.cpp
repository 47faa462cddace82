#include "pmi_message.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <algorithm>

namespace muster::shim::pmi {
namespace {

constexpr std::size_t length_digits = 6;
constexpr std::string_view spawn_line = "mcmd=spawn";
constexpr auto npos = std::string_view::npos;

/// Removes `count` characters from the front of `text`, or all that it has, and returns them.
std::string_view cut(std::string_view& text, std::size_t count) {
    const std::string_view front = text.substr(0, count);
    text.remove_prefix(front.size());
    return front;
}

void skip_spaces(std::string_view& text) {
    cut(text, text.find_first_not_of(' '));
}

/// Removes "NAME=" from the front of `text`.
std::string cut_name(std::string_view& text) {
    const std::size_t end = text.find_first_of("= ;");
    if (end == 0 || end == npos || text[end] != '=') throw Error("{} is not NAME=VALUE", quote(text));
    return std::string(cut(text, end + 1).substr(0, end));
}

/// PMI-1 has no quotes. A field that can hold spaces is the last of its line, or is followed by a known one.
std::size_t value_size(std::string_view name, std::string_view rest) {
    if (name == "value" || name == "port" || name == "message" || name == "error_msg") return npos;
    return name == "service" ? rest.rfind(" port=") : rest.find(' ');
}

Message message_of(Protocol protocol, Fields fields) {
    if (fields.empty() || fields.front().name != "cmd") throw Error("it does not begin with cmd=");
    std::string command = std::move(fields.front().value);
    fields.erase(fields.begin());
    return {protocol, std::move(command), std::move(fields)};
}

Message parse_line(std::string_view line) {
    Fields fields;
    for (; !line.empty(); skip_spaces(line)) {
        Field& field = fields.emplace_back(Field{cut_name(line)});
        field.value = cut(line, value_size(field.name, line));
    }
    return message_of(Protocol::pmi1, std::move(fields));
}

Message parse_counted(std::string_view text) {
    Fields fields;
    while (!text.empty()) {
        Field& field = fields.emplace_back(Field{cut_name(text)});
        field.value = cut(text, text.find(';'));
        while (text.starts_with(";;")) {
            field.value += cut(text, 2).front();
            field.value += cut(text, text.find(';'));
        }
        if (cut(text, 1).empty()) throw Error("the field {} does not end with ;", quote(field.name));
    }
    return message_of(Protocol::pmi2, std::move(fields));
}

/// MPICH pads the length on the left, and Slurm on the right.
std::size_t announced_length(std::string_view head) {
    std::string_view digits = head;
    skip_spaces(digits);
    const auto length = parse_number<std::size_t>(digits.substr(0, digits.find_last_not_of(' ') + 1));
    if (!length) throw Error("{} is not a length", quote(head));
    if (*length > max_counted)
        throw Error("it announces {} bytes, and the limit is {}", *length, max_counted);
    return *length;
}

bool may_begin_with(std::string_view text, std::string_view prefix) {
    return prefix.starts_with(text.substr(0, prefix.size()));
}

} // namespace

std::optional<std::string> find(const Message& message, std::string_view name) {
    for (const Field& field : message.fields)
        if (field.name == name) return field.value;
    return std::nullopt;
}

std::string require(const Message& message, std::string_view name, std::size_t limit) {
    auto value = find(message, name);
    if (!value) throw Error("{} lacks the field {}", message.command, name);
    if (value->size() >= limit)
        throw Error("the {} of {} has {} bytes, and the limit is {}", name, message.command, value->size(),
                    limit - 1);
    return std::move(*value);
}

std::uint32_t number_in(const Field& field) {
    const auto value = parse_number<std::uint32_t>(field.value);
    if (!value) throw Error("{} has {} in place of a number", field.name, quote(field.value));
    return *value;
}

std::string quote(std::string_view text) {
    constexpr std::size_t shown = 48;
    return formatted("{:?}{}", text.substr(0, shown), text.size() > shown ? "..." : "");
}

std::optional<std::string> format_message(const Message& message) {
    std::string text = "cmd=" + message.command;
    if (message.protocol == Protocol::pmi1) {
        for (const Field& field : message.fields)
            text.append(" ").append(field.name).append("=").append(field.value);
        return text.find('\n') == npos ? std::optional(text + '\n') : std::nullopt;
    }
    for (const Field& field : message.fields) {
        text.append(";").append(field.name).append("=");
        for (const char character : field.value)
            text.append(character == ';' ? 2 : 1, character);
    }
    if (text.size() >= max_counted) return std::nullopt;
    return formatted("{:<{}}{};", text.size() + 1, length_digits, text);
}

std::optional<Message> RequestReader::take(std::string_view& input) {
    while (!input.empty()) {
        const char first = text_.empty() ? input.front() : text_.front();
        const bool counted = !spawn_ && (first == ' ' || (first >= '0' && first <= '9'));
        if (auto request = counted ? take_counted(input) : take_line(input)) return request;
    }
    return std::nullopt;
}

std::optional<Message> RequestReader::take_counted(std::string_view& input) {
    if (text_.size() < length_digits) text_ += cut(input, length_digits - text_.size());
    if (text_.size() < length_digits) return std::nullopt;
    const std::size_t size = length_digits + announced_length(text_.substr(0, length_digits));
    text_ += cut(input, size - text_.size());
    if (text_.size() < size) return std::nullopt;
    return parse_counted(std::exchange(text_, {}).substr(length_digits));
}

std::optional<Message> RequestReader::take_line(std::string_view& input) {
    text_ += cut(input, input.find('\n'));
    if (!spawn_ && !may_begin_with(text_, "cmd=") && !may_begin_with(text_, spawn_line))
        throw Error("{} does not begin with cmd=", quote(text_));
    const std::size_t limit = spawn_ || text_.starts_with("cmd=barrier_in group=") ? max_list : max_line;
    if ((spawn_ ? spawn_->size : 0) + text_.size() > limit)
        throw Error("{} is longer than {} bytes", quote(spawn_ ? spawn_line : text_), limit);
    if (cut(input, 1).empty()) return std::nullopt;

    const std::string line = std::exchange(text_, {});
    if (!spawn_ && line == spawn_line) spawn_ = Blocks{};
    return spawn_ ? add_to_spawn(line) : parse_line(line);
}

std::optional<Message> RequestReader::add_to_spawn(std::string_view line) {
    spawn_->size += line.size() + 1;
    if (line == "endcmd") {
        if (++spawn_->ended < spawn_->announced) return std::nullopt;
        return Message{Protocol::pmi1, "spawn", std::exchange(spawn_, std::nullopt)->fields};
    }
    Field& field = spawn_->fields.emplace_back(Field{cut_name(line)});
    field.value = line;
    if (field.name == "totspawns") spawn_->announced = number_in(field);
    return std::nullopt;
}

} // namespace muster::shim::pmi
