#pragma once

#include "node.hpp"
#include "tasks/directories.hpp"
#include "tasks/local_hardware.hpp"

// The node's PMIx server, as the rest of the shim sees it.
namespace muster::shim::pmix {

/// Such as "OpenPMIx 4.2".
std::string library_series();
/// Such as "OpenPMIx 4.2.2". Throws Error unless it is of the series that this was built for. All have one
/// soname, but not one layout of their structures.
std::string loaded_library();

class FrontEnd {
public:
    /// Starts the library, registers the step and its local ranks, and adds the variables that lead each task
    /// to this server. Call on the main thread.
    FrontEnd(const NodeContext& context, const Hardware& hardware, const Directories& directories,
             std::vector<Task>& tasks);

    /// The library's own loop. With the whole shim on it, no request changes threads and nothing needs a
    /// lock.
    [[nodiscard]] Loop& loop() { return *loop_; }

    /// Begins to admit clients. Call on loop().
    void serve(Node& node, CleanupList& cleanup);

private:
    std::optional<Loop> loop_;
    Descriptor listener_;
};

// These two may be called, on the loop, after serve().
void deliver_event(const Event& event);
void task_has_ended(Rank rank);

} // namespace muster::shim::pmix
