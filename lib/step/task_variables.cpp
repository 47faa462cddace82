#include <muster/step/fabric_key.hpp>
#include <muster/step/task_variables.hpp>

#include <fnmatch.h>

#include <algorithm>

namespace muster {
namespace {

/// What a variable describes.
enum class Scope {
    task,       ///< One task's place in its step, and its server. A launcher sets it.
    slurm_step, ///< One step to Slurm. Most of these are options of srun too.
    job,
    cluster, ///< How to reach Slurm.
    loader,
    user,
};

/// The first glob that matches decides. Whatever is not here is the user's, such as PMI_DEBUG or PMIX_MCA_*.
constexpr std::pair<const char*, Scope> scopes[] = {
    {"PMIX_BFROP_BUFFER_TYPE", Scope::task},
    {"PMIX_DSTORE_*", Scope::task},
    {"PMIX_GDS_MODULE", Scope::task},
    {"PMIX_HOSTNAME", Scope::task},
    {"PMIX_NAMESPACE", Scope::task},
    {"PMIX_PTL_MODULE", Scope::task},
    {"PMIX_RANK", Scope::task},
    {"PMIX_SECURITY_MODE", Scope::task},
    {"PMIX_SERVER_*", Scope::task},
    {"PMIX_SYSTEM_TMPDIR", Scope::task},
    {"PMIX_VERSION", Scope::task},
    {"NS_*_SEG_SIZE", Scope::task},

    {"PMI_CONTROL_PORT", Scope::task},
    {"PMI_FD", Scope::task},
    {"PMI_HOSTNAME", Scope::task},
    {"PMI_ID", Scope::task},
    {"PMI_JOBID", Scope::task},
    {"PMI_LOCAL_*", Scope::task},
    {"PMI_PORT", Scope::task},
    {"PMI_RANK", Scope::task},
    {"PMI_SHARED_SECRET", Scope::task},
    {"PMI_SIZE", Scope::task},
    {"PMI_SPAWNED", Scope::task},
    {"PMI_TOTALVIEW", Scope::task},
    {"PMI_UNIVERSE_SIZE", Scope::task},
    {"MPI_LOCALNRANKS", Scope::task},
    {"MPI_LOCALRANKID", Scope::task},

    {"MUSTER_FABRIC_*", Scope::task},
    {"MUSTER_UNIVERSE", Scope::task},
    {"SLURM_MUSTER_*", Scope::task},

    {"SLURM_CLUSTER_NAME", Scope::cluster},
    {"SLURM_CONF*", Scope::cluster},
    {"SLURM_JWT", Scope::cluster},
    {"SLURM_SACK_SOCKET", Scope::cluster},
    {"SLURM_WORKING_CLUSTER", Scope::cluster},

    {"SLURM_JOB_NUM_NODES*", Scope::slurm_step},
    {"SLURM_SPANK__SLURM_SPANK_OPTION_muster_*", Scope::slurm_step},
    {"_SLURM_SPANK_OPTION_muster_*", Scope::slurm_step},
    {"SLURM_ARRAY_*", Scope::job},
    {"SLURM_HET_SIZE", Scope::job},
    {"SLURM_JOB*", Scope::job},
    {"SLURM_SPANK_*", Scope::job},
    {"SLURM_SUBMIT_*", Scope::job},
    {"_SLURM_SPANK_*", Scope::job},
    {"SLURM*", Scope::slurm_step},
    {"SRUN_*", Scope::slurm_step},

    {"LD_*", Scope::loader},
};

bool matches(const std::string& name, const char* glob) {
    return fnmatch(glob, name.c_str(), 0) == 0;
}

bool matches_any(const std::string& name, const std::vector<std::string>& globs) {
    return std::any_of(globs.begin(), globs.end(),
                       [&](const std::string& glob) { return matches(name, glob.c_str()); });
}

Scope scope_of(const std::string& name) {
    static const Environment fabric_key = key_variables({});
    if (fabric_key.contains(name)) return Scope::task;
    for (const auto& [glob, scope] : scopes)
        if (name.starts_with(glob[0]) && matches(name, glob)) return scope;
    return Scope::user;
}

Environment without(Environment environment, std::initializer_list<Scope> unwanted) {
    std::erase_if(environment, [&](const auto& variable) {
        return std::find(unwanted.begin(), unwanted.end(), scope_of(variable.first)) != unwanted.end();
    });
    return environment;
}

/// Also without the adapter's unit, where that was Muster's choice for one task.
Environment without_task(Environment environment) {
    if (const auto chosen = lookup(environment, own_unit_variable))
        for (const char* name : unit_variables)
            if (lookup(environment, name) == chosen) environment.erase(name);
    return without(std::move(environment), {Scope::task});
}

} // namespace

std::vector<std::string> stale_variables(const Environment& of_step) {
    std::vector<std::string> stale;
    for (const auto& [name, value] : of_step)
        if (scope_of(name) == Scope::task) stale.push_back(name);
    // A nested srun would take this as its own distribution, and fail for want of a list of nodes.
    if (lookup(of_step, "SLURM_DISTRIBUTION") == "arbitrary") stale.emplace_back("SLURM_DISTRIBUTION");
    return stale;
}

Environment forwarded_variables(const Environment& of_srun, const Site& site) {
    Environment forwarded = for_spawned_tasks(of_srun);
    std::erase_if(forwarded, [&](const auto& variable) {
        return !matches_any(variable.first, site.forward) || matches_any(variable.first, site.exclude);
    });
    return forwarded;
}

Environment for_spawned_tasks(Environment of_rank) {
    return without(without_task(std::move(of_rank)), {Scope::slurm_step, Scope::job, Scope::cluster});
}

Environment for_spawning_srun(Environment of_srun) {
    return without(without_task(std::move(of_srun)), {Scope::slurm_step});
}

Environment for_probing_srun(Environment of_srun) {
    return without(without_task(std::move(of_srun)), {Scope::slurm_step, Scope::job});
}

Environment for_helper(Environment environment) {
    return without(std::move(environment), {Scope::loader});
}

} // namespace muster
