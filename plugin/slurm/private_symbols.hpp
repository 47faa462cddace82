#pragma once

#include <muster/base/error.hpp>

#include <slurm/slurm_version.h>

#include <dlfcn.h>

// Slurm has no public way to read or set srun's options, or to learn a job's cores. This directory alone uses
// what it exports without declaring it; muster(8) has the list. Each symbol is looked up when it is first
// needed, because slurmstepd, sbatch and salloc load the plugin too.
namespace muster::plugin {

constexpr bool slurm_is_at_least(unsigned year, unsigned month, unsigned patch = 0) {
    return SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, patch);
}

/// `fact` is what does not hold of this Slurm.
inline Error unsupported_slurm(std::string_view fact) {
    return Error(
        "this build of Slurm is not one that Muster can work with: {}; see SLURM'S PRIVATE SYMBOLS in muster(8)",
        fact);
}

/// A function or a variable. Throws Error if there is none of that name.
template <class T>
T& private_symbol(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    if (address == nullptr) throw unsupported_slurm(formatted("it has no {}", name));
    return *reinterpret_cast<T*>(address);
}

} // namespace muster::plugin
