#pragma once

#include <string>
#include <string_view>

namespace muster {

std::string_view version();

/// Where Muster's files are. They are found from the caller's own file, so a tree works wherever it is put.
class Installation {
public:
    enum class Part { command, helper, plugin };

    /// For the code that is running, which is a file of the kind `self`.
    explicit Installation(Part self);

    /// Such as path(Part::helper, "muster-shim").
    [[nodiscard]] std::string path(Part part, std::string_view name) const;

private:
    Part self_;
    std::string own_directory_;
};

} // namespace muster
