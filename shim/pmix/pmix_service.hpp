#pragma once

#include "node.hpp"
#include "tasks/directories.hpp"
#include "tasks/local_hardware.hpp"

// The node's PMIx server, as the rest of the shim sees it.
namespace muster::shim::pmix {

/// Such as "OpenPMIx 4.2.2". Throws Error unless it is of a series that the shim knows.
std::string loaded_library();
/// Such as "OpenPMIx 4.2".
std::string library_series();
/// Starts the library as a step would, for muster doctor. Throws Error if no step could start with it.
void test_library();

class FrontEnd {
public:
    /// Starts the library. Call on the main thread, before the tasks have taken descriptors: OpenPMIx 4
    /// watches its listener with select(). The arguments must outlive this.
    FrontEnd(const NodeContext& context, const Hardware& hardware, const Directories& directories);
    FrontEnd(const FrontEnd&) = delete;
    FrontEnd& operator=(const FrontEnd&) = delete;
    ~FrontEnd();

    /// Adds the variables that lead each task to this server. Call on the main thread.
    void prepare(std::vector<Task>& tasks);

    /// The library's own loop. With the whole shim on it, no request changes threads and nothing needs a
    /// lock.
    [[nodiscard]] Loop& loop();

    // Call these on loop(), and the first before the others.
    void serve(Node& node, CleanupList& cleanup);
    void task_has_ended(Rank rank);
    void step_has_ended(StepNumber step);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// May be called, on the loop, after serve().
void deliver_event(const Event& event);

} // namespace muster::shim::pmix
