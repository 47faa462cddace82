#include <muster/base/error.hpp>
#include <muster/protocol/join.hpp>

#include <sys/resource.h>

namespace muster {

void check_descriptor_limit(std::uint64_t nodes) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    // Every node has a link to the coordinator, and a quarter of its descriptors may go to callers that have
    // yet to prove themselves.
    if (const std::uint64_t needed = nodes + nodes / 3 + 64; needed > limit.rlim_max)
        throw Error(
            "{} need {} descriptors on srun's node, but the hard limit there is {}; raise it (ulimit -Hn)",
            nodes > 1 ? formatted("{} nodes", nodes) : "even the smallest steps", needed, limit.rlim_max);
}

} // namespace muster
