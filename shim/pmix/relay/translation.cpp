#include "translation.hpp"

#include "request.hpp"

#include <map>
#include <vector>

namespace muster::shim::pmix {
namespace {

enum class Shape {
    one,
    list,    ///< A size, and then one array.
    singles, ///< A size, and then so many arrays of one.
    rest,    ///< Arrays of one, to the end of the message.
};

struct Item {
    Type type = PMIX_UNDEF;
    Shape shape = Shape::one;
};
using Items = std::vector<Item>;

constexpr Item command{PMIX_COMMAND};
constexpr Item status{PMIX_STATUS};
constexpr Item user{PMIX_UINT32};
constexpr Item keys{PMIX_STRING, Shape::singles};
constexpr Item infos{PMIX_INFO, Shape::list};

struct Exchange {
    Items request;
    Items reply = {status};
};

const std::map<Command, Exchange>& exchanges() {
    static const std::map<Command, Exchange> all{
        {Command::abort, {{command, status, {PMIX_STRING}, {PMIX_PROC, Shape::list}}}},
        {Command::finalize, {{command}}},
        {Command::publish, {{command, user, infos}}},
        {Command::lookup, {{command, user, keys, infos}, {status, {PMIX_PDATA, Shape::list}}}},
        {Command::unpublish, {{command, user, keys, infos}}},
        {Command::spawn, {{command, infos, {PMIX_APP, Shape::list}}}},
        {Command::notify, {{command, status, {PMIX_DATA_RANGE}, infos}}},
        {Command::register_events, {{command, {PMIX_STATUS, Shape::list}, infos}}},
        {Command::deregister_events, {{command, {PMIX_STATUS, Shape::rest}}}},
        {Command::query, {{command, {PMIX_QUERY, Shape::list}}, {status, infos}}},
        {Command::log, {{command, {PMIX_TIME}, infos, infos}}},
    };
    return all;
}

void copy_item(Reader& in, Writer& out, const Item& item) {
    const auto copy_one = [&] { out.array_of(1).copy(in.array_of(1), item.type); };
    if (item.shape == Shape::one) return copy_one();
    if (item.shape == Shape::rest) {
        while (!in.rest().empty())
            copy_one();
    } else if (item.shape == Shape::list) {
        const std::uint64_t size = in.begin_list();
        out.begin_list(size).copy(in, item.type, size);
    } else {
        std::uint64_t left = in.number(PMIX_SIZE);
        for (out.number(PMIX_SIZE, left); left > 0; --left)
            copy_one();
    }
}

/// A message may end after any item, as a reply does after an error.
std::string translate(std::string_view message, const Items& items, Format from, Format to) {
    Reader in(message, from);
    Writer out(to);
    for (const Item& item : items)
        if (!in.rest().empty()) copy_item(in, out, item);
    return out.take();
}

} // namespace

std::optional<std::string> request_from_v3(std::string_view request) {
    const auto known = exchanges().find(command_of(request, Format::v3));
    if (known == exchanges().end()) return std::nullopt;
    return translate(request, known->second.request, Format::v3, Format::v41);
}

std::string reply_to_v3(Command request, std::string_view reply) {
    return translate(reply, exchanges().at(request).reply, Format::v41, Format::v3);
}

std::string event_to_v3(std::string_view event) {
    return translate(event, {command, status, {PMIX_PROC}, infos}, Format::v41, Format::v3);
}

} // namespace muster::shim::pmix
