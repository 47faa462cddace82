#include <muster/base/text.hpp>
#include <muster/step/task_variables.hpp>

#include "check.hpp"

using namespace muster;

namespace {

std::string names_in(const Environment& environment) {
    std::vector<std::string> names;
    for (const auto& [name, value] : environment)
        names.push_back(name);
    return join(names, " ");
}

} // namespace

TEST_GROUP(TaskVariables) {
    Environment of_task;

    void setup() override {
        for (const char* name : {"FI_PSM2_UUID", "HFI_UNIT", "LD_PRELOAD", "MUSTER_FABRIC_UNIT",
                                 "PMIX_MCA_gds", "PMIX_RANK", "PMI_DEBUG", "PMI_FD", "SLURM_CONF",
                                 "SLURM_JOB_ID", "SLURM_JOB_NUM_NODES", "SLURM_NTASKS", "SRUN_DEBUG"})
            of_task[name] = "1";
    }
};

TEST(TaskVariables, OnlyALaunchersOwnAreStale) {
    CHECK_TEXT_EQUAL("FI_PSM2_UUID MUSTER_FABRIC_UNIT PMIX_RANK PMI_FD", join(stale_variables(of_task), " "));
}

TEST(TaskVariables, TheUsersOwnGoEverywhere) {
    const std::string users = "LD_PRELOAD PMIX_MCA_gds PMI_DEBUG";
    CHECK_TEXT_EQUAL(users, names_in(forwarded_variables(of_task, {.forward = {"*"}})));
    CHECK_TEXT_EQUAL(users, names_in(for_spawned_tasks(of_task)));
    CHECK_TEXT_EQUAL(users + " SLURM_CONF", names_in(for_probing_srun(of_task)));
    CHECK_TEXT_EQUAL(users + " SLURM_CONF SLURM_JOB_ID", names_in(for_spawning_srun(of_task)));
}

TEST(TaskVariables, AHelperLosesOnlyTheLoaders) {
    const Environment of_helper = for_helper(of_task);
    of_task.erase("LD_PRELOAD");
    CHECK(of_task == of_helper);
}
