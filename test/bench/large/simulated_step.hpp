#pragma once

#include <muster/base/descriptor.hpp>
#include <muster/protocol/launch_message.hpp>

#include <sys/types.h>

namespace muster::bench {

/// Plays srun's part for a step of any size: starts the real coordinator, and joins it.
class Step {
public:
    Step(const std::string& build_directory, std::uint32_t nodes, std::uint32_t ranks_per_node,
         const std::string& program);

    std::string launch_message;
    pid_t coordinator = 0;

private:
    Descriptor socket_;
};

double cpu_milliseconds(pid_t process);
double peak_megabytes(pid_t process);

} // namespace muster::bench
