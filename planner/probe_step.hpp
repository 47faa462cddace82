#pragma once

#include "probe.hpp"

#include <muster/base/descriptor.hpp>

#include <chrono>

namespace muster::planner {

/// By which such steps are told from the user's.
inline constexpr std::string_view probe_step_name = "muster-probe";

/// The srun that runs a task, such as the probe, once on each node.
class ProbeStep {
public:
    /// `task` ends srun's command line: --mpi, --export, and the program. Throws Error.
    ProbeStep(const ProbeRequest& request, const Environment& environment,
              const std::vector<std::string>& task);
    ProbeStep(const ProbeStep&) = delete;
    ProbeStep& operator=(const ProbeStep&) = delete;
    /// Lets the probes end, and waits for srun; it is ended if it lingers.
    ~ProbeStep();

    /// To the standard input of every probe.
    void send(const std::string& text);
    /// What the probes have written, which is empty if that is nothing within `limit`. None when srun has
    /// ended.
    std::optional<std::string> receive(std::chrono::milliseconds limit);
    /// What srun has said on its standard error, as one line.
    [[nodiscard]] std::string complaints() const;
    /// For a step with nodes that do not answer.
    void cancel() const;

private:
    Descriptor socket_;
    Descriptor errors_ = memory_file("");
    pid_t srun_ = 0;
};

} // namespace muster::planner
