#pragma once

#include "shim_server.hpp"

namespace muster::coordinator {

/// The coordinator's side of the sruns' sockets. It stops the loop when the last of them has gone.
class SrunServer {
public:
    SrunServer(Loop& loop, Descriptor listener);

    /// Says why the coordinator itself has failed. This may block, since the loop is about to stop.
    void announce(const std::string& message);

private:
    struct Srun {
        Descriptor socket; ///< Until its streams have come.
        std::optional<Watch> streams;
        pid_t pid = 0;
        std::optional<Console> console;
        std::optional<Link> link;
        std::optional<StepNumber> step; ///< While it runs.
        bool has_asked = false;
        bool has_gone = false;
        std::optional<Timer> deadline;
    };
    using Sruns = std::list<Srun>;

    void accept();
    void take_streams(Sruns::iterator srun);
    void receive(Sruns::iterator srun, const Frame& frame);
    std::string admit(Sruns::iterator srun, JoinRequest request);
    void finish(Sruns::iterator srun, int status);
    void dismiss(Sruns::iterator srun);

    Loop& loop_;
    Descriptor listener_;
    Universe universe_;
    std::optional<ShimServer> shims_;
    Sruns sruns_;
    Watch watch_;
};

} // namespace muster::coordinator
