#include "shared_store.hpp"

#include "pmix/keys/keys.hpp"
#include "tasks/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace muster::shim::pmix {
namespace {

/// The store pays for its files once ranks share them, or once a lone rank has this many peers to read of,
/// each of which would cost it a round trip.
constexpr std::size_t min_ranks_for_lone_rank = 16;
/// One rank's values must fit in one segment. The size is odd, so that it identifies a segment below.
constexpr std::size_t segment_size = (std::size_t{64} << 20) + 3 * std::size_t{65536};

bool is_mpi_or_pmix(const std::string& library) {
    return library.starts_with("libmpi") || library.starts_with("libpmix");
}

} // namespace

bool suits_shared_store(const NodeContext& context, const Directories& directories,
                        const std::vector<Task>& tasks) {
    const StepDescription& step = context.plan.step;
    const bool pays = tasks.size() > 1 || step.layout.ranks.size() >= min_ranks_for_lone_rank;
    if (!pays || !library_has_ds21() || !has_maps(step) || directories.free_bytes < 4 * segment_size)
        return false;
    // The library serves a namespace from one store, that of whichever client connected last, and a client
    // that cannot map ds21 takes hash. So all clients must be alike: one program, with no script or container
    // launcher before it that could run different ones.
    const std::vector<Application>& applications = step.layout.applications;
    if (applications.size() > 1) return false;
    const std::vector<std::string>& argv = applications.front().argv;
    const auto program =
        find_program(argv.empty() ? "" : argv.front(), ".", lookup(context.environment, "PATH").value_or(""));
    const std::vector<std::string> libraries = program ? libraries_of(*program) : std::vector<std::string>();
    return std::any_of(libraries.begin(), libraries.end(), is_mpi_or_pmix);
}

Environment shared_store_variables() {
    return {{"NS_DATA_SEG_SIZE", std::to_string(segment_size)},
            {"NS_META_SEG_SIZE", std::to_string(segment_size)}};
}

// OpenPMIx 4 allocates each new segment in full and then clears it, which takes longer than all else in the
// shim's start. These replace libc's functions, and leave it a sparse file, which reads as zeros anyway.
#pragma GCC visibility push(default)
int interposed_fallocate(int fd, off_t offset, off_t size) __asm__("posix_fallocate");
void* interposed_memset(void* memory, int value, std::size_t size) __asm__("memset");
void* libc_memset(void* memory, int value, std::size_t size, std::size_t room) __asm__("__memset_chk");
#pragma GCC visibility pop

int interposed_fallocate(int fd, off_t offset, off_t size) {
    if (static_cast<std::size_t>(size) != segment_size) return posix_fallocate64(fd, offset, size);
    return ftruncate(fd, offset + size) == 0 ? 0 : errno;
}

// The sanitizers call it before they are ready.
__attribute__((no_sanitize("address", "thread", "undefined"))) void*
interposed_memset(void* memory, int value, std::size_t size) {
    const bool is_segment =
        size == segment_size && value == 0 && reinterpret_cast<std::uintptr_t>(memory) % 4096 == 0;
    return is_segment ? memory : libc_memset(memory, value, size, size);
}

} // namespace muster::shim::pmix
