#define FMT_HEADER_ONLY
#include <muster/base/format.hpp>

#include <fmt/format.h>

namespace muster {

std::string format_arguments(fmt::string_view format, fmt::format_args arguments) {
    return fmt::vformat(format, arguments);
}

} // namespace muster
