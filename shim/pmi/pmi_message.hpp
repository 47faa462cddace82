#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The text of PMI-1 and PMI-2. Every request shows which of the two it is in:
//
//   PMI-1          cmd=put kvsname=K key=a value=b\n
//   PMI-1, spawn   mcmd=spawn\n nprocs=2\n ... endcmd\n      a field a line, and a block for each program
//   PMI-2          26    cmd=kvs-put;key=a;value=b;          the length comes first, and ";;" stands for ";"
namespace muster::shim::pmi {

// What PMI-2 fixes and PMI-1 announces. Each counts a final null, as the clients do.
constexpr std::size_t max_space_name = 256;
constexpr std::size_t max_key = 64;
constexpr std::size_t max_value = 1024;

constexpr std::size_t max_line = 4096;
/// For the requests of PMI-1 that hold lists: a spawn, and a barrier among listed ranks.
constexpr std::size_t max_list = std::size_t{1} << 20;
/// The clients of PMI-2 can send no more.
constexpr std::size_t max_counted = 65536;

enum class Protocol : std::uint8_t { pmi1, pmi2 };

struct Field {
    std::string name;
    std::string value;
};
using Fields = std::vector<Field>;

struct Message {
    Protocol protocol = Protocol::pmi1;
    std::string command;
    Fields fields; ///< In their order. In a spawn of PMI-1, one named "mcmd" begins each program.
};

/// The first field of that name.
std::optional<std::string> find(const Message& message, std::string_view name);
/// Throws Error unless the field is there, and shorter than `limit`.
std::string require(const Message& message, std::string_view name, std::size_t limit = max_value);
/// Throws Error unless the value is a number.
std::uint32_t number_in(const Field& field);

/// A client's text as part of a message to the user: quoted, escaped and short.
std::string quote(std::string_view text);

/// Nothing if the protocol cannot express one of the values.
std::optional<std::string> format_message(const Message& message);

/// Cuts a stream into requests.
class RequestReader {
public:
    /// Consumes from `input`, up to the end of one request at most. Throws Error as soon as the stream is
    /// malformed or past the limits.
    std::optional<Message> take(std::string_view& input);

private:
    std::optional<Message> take_counted(std::string_view& input);
    std::optional<Message> take_line(std::string_view& input);
    std::optional<Message> add_to_spawn(std::string_view line);

    std::string text_;
    /// A spawn of PMI-1 that has begun.
    struct Blocks {
        Fields fields;
        std::size_t size = 0;
        std::uint32_t announced = 1;
        std::uint32_t ended = 0;
    };
    std::optional<Blocks> spawn_;
};

} // namespace muster::shim::pmi
