#pragma once

#include "node.hpp"
#include "tasks/cleanup_list.hpp"

// The node's server for PMI-1 and PMI-2, the protocols of the libraries derived from MPICH, as the rest of
// the shim sees it.
namespace muster::shim::pmi {

struct Server;

class FrontEnd {
public:
    /// Listens on each task's socket, and adds the variables that go with PMI_FD. Call on the node's loop,
    /// after the PMIx side has begun to serve and before the tasks are released.
    FrontEnd(Node& node, CleanupList& cleanup, std::vector<Task>& tasks);
    FrontEnd(const FrontEnd&) = delete;
    FrontEnd& operator=(const FrontEnd&) = delete;
    ~FrontEnd();

    void task_has_ended();

private:
    std::unique_ptr<Server> server_;
};

} // namespace muster::shim::pmi
