#pragma once

#include <muster/request/request.hpp>

namespace muster {

/// One line of mpirun's application file.
struct AppLine {
    Program program; ///< Without its hosts and policy, which depend on the command line too.
    PlacementTexts texts;
    std::string qualifiers; ///< What old options such as --oversubscribe add to --map-by.
};

/// Throws Error, naming the line.
std::vector<AppLine> parse_app_file(std::string_view contents, const std::string& path,
                                    const Environment& environment);

} // namespace muster
