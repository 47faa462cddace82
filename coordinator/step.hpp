#pragma once

#include "console.hpp"
#include "fabric_check.hpp"
#include "map_display.hpp"

#include <muster/net/link.hpp>
#include <muster/protocol/join.hpp>

namespace muster::coordinator {

/// The srun of a step.
struct Launcher {
    pid_t pid = 0;
    Descriptor process;
    Console* console = nullptr; ///< It outlives the step.
    std::uint16_t port = 0;     ///< Where its shims are to call.
};

/// One step of the universe: where its shims are, and how it ends.
class Step {
public:
    /// Reports a fault that the step has found. The universe decides which steps it ends.
    using Fault = std::function<void(const Failure&)>;

    Step(Loop& loop, Launcher launcher, JoinRequest request, StepDescription description, Fault fault);

    [[nodiscard]] const StepDescription& description() const { return description_; }
    [[nodiscard]] const JoinRequest& request() const { return request_; }
    [[nodiscard]] Launcher& launcher() { return launcher_; }
    [[nodiscard]] FabricCheck& fabric_check() { return fabric_check_; }
    [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }

    // The shims. A link that is given to arrived() must stay until lost() is called for it.
    void arrived(NodeIndex index, Link& link, Endpoint endpoint);
    void leaving(NodeIndex index);
    void lost(NodeIndex index, const Link::Ending& ending);
    void cleaned_up(NodeIndex index, const CleanedUp& news);
    void note_masks(NodeIndex index, Masks masks);
    void send(NodeIndex index, const ToShim& message);
    /// Like send(), with a packed message, which is kept for a shim that has not called yet.
    void deliver(NodeIndex index, const Payload& message);
    void broadcast(const ToShim& message);
    /// The node keeps what it has been told of other steps, so it must hear when that changes.
    void add_follower(NodeIndex index) { followers_.insert(index); }
    void tell_followers(const UniverseChanged& news);

    [[nodiscard]] bool has_arrived(NodeIndex index) const;
    [[nodiscard]] bool is_running(NodeIndex index) const;
    /// Calls `found` once it is known: with nothing if the node has finished.
    void locate(NodeIndex index, std::function<void(const std::optional<Endpoint>&)> found);
    /// Keeps a node, and so srun, from finishing until the matching release().
    void hold(NodeIndex index);
    void release(NodeIndex index);

    /// Others wait for this step's ranks. Nodes that have not arrived get `timeout=` to do so.
    void is_awaited();

    /// Slurm has sent SIGTERM. The ranks may be writing a checkpoint, and KillWait is the time they have for
    /// it.
    void signalled();
    /// Says whether `failure` may be Slurm's doing. It is then raised only if the step outlives KillWait.
    bool puts_off(const Failure& failure);

    /// Stops the step's tasks. srun will exit with `status`, if one is given.
    void end(std::optional<int> status);
    [[nodiscard]] bool is_ending() const { return ending_; }
    /// A child's exit status, which counts if the step's own is 0.
    void inherit_status(int status);
    /// srun is about to exit with `slurm_status`. Faults that were waiting for their cause are reported now.
    void srun_is_done(int slurm_status);
    /// Whether every shim has seen its tasks end, as opposed to Slurm killing the step.
    [[nodiscard]] bool has_ended_in_order() const;
    [[nodiscard]] std::optional<int> exit_status() const;

private:
    enum class State { absent, running, finished, lost };
    struct Node {
        State state = State::absent;
        Link* link = nullptr;
        Endpoint endpoint;
        std::uint32_t holds = 0;
        std::vector<Payload> unsent;
        std::vector<std::function<void(const std::optional<Endpoint>&)>> seekers;
    };

    void answer_seekers(Node& node);
    [[nodiscard]] std::string hosts_in(State state) const;
    void report_lost_shims();
    void report_absent_nodes();
    void kill_wait_is_over();
    void signal_through_slurm();

    Launcher launcher_;
    JoinRequest request_;
    StepDescription description_;
    Fault fault_;
    std::vector<std::string> hosts_;
    std::vector<Node> nodes_;
    std::set<NodeIndex> followers_;
    FabricCheck fabric_check_;
    std::optional<MapDisplay> map_;                          ///< Until it is printed.
    std::shared_ptr<bool> alive_ = std::make_shared<bool>(); ///< For the console's callbacks.

    std::string unexplained_; ///< The first node on which everything was killed.
    std::uint32_t broken_links_ = 0;
    bool ending_ = false;
    bool in_kill_wait_ = false;
    std::optional<Failure> put_off_;
    std::optional<int> slurm_status_;
    std::optional<int> own_status_;
    int inherited_status_ = 0;

    Timer absence_;
    Timer lost_shim_report_;
    Timer kill_wait_;
    Timer force_early_;
    Timer force_;
};

} // namespace muster::coordinator
