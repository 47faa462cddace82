#include <muster/base/error.hpp>
#include <muster/base/site.hpp>
#include <muster/base/text.hpp>

#include <set>

namespace muster {
namespace {

std::string absolute_path(std::string_view value) {
    if (!value.starts_with('/')) throw Error("the path must be absolute");
    return std::string(value);
}

std::vector<std::string> globs(std::string_view value) {
    std::vector<std::string> list;
    for (const std::string_view glob : split(value, ','))
        if (!glob.empty()) list.emplace_back(glob);
    return list;
}

PortRange port_range(std::string_view value) {
    const auto ends = split(value, '-');
    const auto low = parse_number<std::uint16_t>(ends.front());
    const auto high = parse_number<std::uint16_t>(ends.back());
    if (ends.size() != 2 || !low || !high || *low < 1024 || *low > *high)
        throw Error("expected LOW-HIGH between 1024 and 65535, such as ports=60001-63000");
    return {*low, *high};
}

std::uint32_t seconds(std::string_view value) {
    constexpr std::uint32_t one_day = 86400;
    const auto count = parse_number<std::uint32_t>(value);
    if (!count || *count == 0 || *count > one_day) throw Error("expected 1 to {} seconds", one_day);
    return *count;
}

std::uint32_t mebibytes(std::string_view value) {
    const auto count = parse_number<std::uint32_t>(value);
    if (!count) throw Error("expected a number of MiB, such as rankmem=4096");
    return *count;
}

bool serves_pmix(std::string_view value) {
    if (value != "pmix") throw Error("the only value is serve=pmix");
    return true;
}

void set_argument(Site& site, std::string_view name, std::string_view value) {
    if (name == "topology")
        site.topology = absolute_path(value);
    else if (name == "forward")
        site.forward = globs(value);
    else if (name == "exclude")
        site.exclude = globs(value);
    else if (name == "ports")
        site.ports = port_range(value);
    else if (name == "serve")
        site.serve_pmix = serves_pmix(value);
    else if (name == "tmpdir")
        site.tmpdir = absolute_path(value);
    else if (name == "timeout")
        site.timeout_seconds = seconds(value);
    else if (name == "rankmem")
        site.rank_memory_mib = mebibytes(value);
    else
        throw Error("unknown argument; the known ones are topology=, forward=, exclude=, ports=, serve=, "
                    "tmpdir=, timeout= and rankmem=");
}

} // namespace

Site parse_site(std::span<const std::string> arguments) {
    Site site;
    std::set<std::string_view> seen;
    for (const std::string_view argument : arguments) {
        const std::size_t equals = argument.find('=');
        const std::string_view name = argument.substr(0, equals);
        try {
            if (equals == std::string_view::npos) throw Error("expected NAME=VALUE, without spaces");
            if (!seen.insert(name).second) throw Error("{}= is given twice", name);
            set_argument(site, name, argument.substr(equals + 1));
        } catch (const Error& error) {
            throw Error("plugstack.conf: \"{}\": {}", argument, error.what());
        }
    }
    return site;
}

} // namespace muster
