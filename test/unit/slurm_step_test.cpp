#include "machines.hpp"
#include "planning.hpp"

#include <muster/base/text.hpp>
#include <muster/placement/slurm_step.hpp>

using namespace muster;

namespace {

struct OptionCase {
    const char* options;
    const char* expected; ///< The values of the options that are named here, or a part of the error.
    const char* contents = "";
};

} // namespace

TEST_GROUP(SlurmStep) {
    Planner planner;
    SlurmTraits slurm{.binds_tasks = true, .confines_devices = true};
    bool has_job = true;

    void setup() override {
        for (AllocatedNode& node : planner.allocation.nodes)
            node.cores_per_package = 4;
    }

    /// a and b, each with GPUs 0 and 1 near its first package and 2 and 3 near its second.
    void use_gpus(const std::vector<std::uint32_t>& held) {
        planner.allocation.nodes.resize(2);
        const Topology topology = machines::with_gpus({0, 0, 1, 1});
        for (AllocatedNode& node : planner.allocation.nodes) {
            planner.set_hardware(node.name, topology);
            node.gpus = held;
        }
    }

    /// Each of `wanted`'s names as NAME=VALUE, or NAME- if srun has no value for it in the end.
    std::string outcome(const OptionCase& wanted) {
        SrunSettings settings = planner.settings(wanted.options, wanted.contents);
        const Request request = Planner::request(settings);
        const SlurmStep step = has_job
                                   ? plan_step(request, settings, planner.allocation, planner.source(), slurm)
                                   : plan_job(request, settings, planner.allocation, slurm);
        for (const OptionChange& change : step.changes) {
            settings.erase(change.name);
            if (change.value) settings[change.name].value = *change.value;
        }
        if (step.needs_job) settings["first"] = {};
        std::vector<std::string> words;
        for (const std::string_view word : split(wanted.expected, ' ')) {
            const std::string name(word.substr(0, std::min(word.find('='), word.size() - 1)));
            words.push_back(name + (settings.contains(name) ? "=" + settings[name].value : "-"));
        }
        return join(words, " ");
    }

    void check(std::initializer_list<OptionCase> cases) {
        for (const OptionCase& one : cases)
            STRCMP_EQUAL_TEXT(one.expected, outcome(one).c_str(), one.options);
    }

    void check_refused(const OptionCase& one) {
        CHECK_ERROR(one.expected, outcome(one));
    }
};

TEST(SlurmStep, UsesSlurmsOwnDistributionsWhereTheyFit) {
    check({{"--host=a:3,c:2", "distribution=block,NoPack ntasks=5 nodes=2 nodelist=a,c cpu-bind-"},
           {"--map-by=node -n 9", "distribution=cyclic cpu-bind=none"},
           {"--host=a:4,b:4,c:1", "distribution=plane=4"},
           {"--map-by=package:SPAN", "distribution=plane=2"},
           {"--host=b,a", "distribution=arbitrary nodelist=b,a"},
           {"--host=a,b:2", "distribution=arbitrary nodelist=a,b,b"},
           {"--host=a:2,b --exact", "distribution=arbitrary nodelist=a,a,b"},
           {"--host=a:2,b:2 --exact", "distribution=block,NoPack ntasks-per-node=2"}});
    slurm.reorders_blocks = true;
    check({{"--host=a:2,b:2", "distribution=plane=2"}, {"--map-by=ppr:2:node", "distribution=block,NoPack"}});
    planner.set_nodes("n[1-10000]");
    check_refused({"--host=n[2-10000,1]:16", "too slow for more than 100000"});
}

TEST(SlurmStep, NamesNodesOnlyIfTheUserDidOrTheyDiffer) {
    planner.allocation.is_busy = [](NodeIndex /*node*/) { return true; };
    check({{"-N1 -n4 --map-by=slot", "nodes=1 nodelist-"},
           {"-N1 -x a --map-by=slot", "exclude=a nodelist-"},
           {"--host=+e:2 --exact", "nodes=2 nodelist- exact-"},
           {"--host=+n1", "nodelist=b"},
           {"-w c --map-by=slot", "nodelist=c"}});
    planner.allocation.nodes[3] = {.name = "d", .cpus = 4, .cores = 2, .kind = 1};
    check({{"-N1 -n4 --map-by=slot", "nodelist=a"},
           {"-N1 -n2 --map-by=slot", "nodelist-"},
           {"-N1 -n4 --map-by=slot --exact", "nodelist-"},
           {"-N1 --map-by=ppr:1:package", "nodelist=a"}});
}

TEST(SlurmStep, EmptyNodesThatMustBeNamedAreNotBusy) {
    planner.allocation.is_busy = [](NodeIndex node) { return number(node) == 1; };
    check({{"--host=+e:1 -x a", "nodelist=c"},
           {"--app={}", "nodelist=a,c,c", "-n 1 --host +e:1 one\n-n 2 --host +e:1 two\n"}});
}

TEST(SlurmStep, APartOfTheJobHasTheCoresThatItsBindingNeeds) {
    check({{"-n2 --exact --bind-to=core", "cpus-per-task=2 distribution=block:block,NoPack exact="},
           {"-n2 --exact --map-by=package:PE=2", "cpus-per-task=4 distribution=block:cyclic,NoPack"},
           {"-n2 -c3 --bind-to=core --tres-per-task=cpu=3,gres/nic=1",
            "cpus-per-task=4 tres-per-task=gres/nic=1,cpu=4 overcommit-"},
           {"-n2 --exact --cpu-set=0-1 --bind-to=core", "exact="},
           {"-n2 --exact --cpu-set=4-5 --bind-to=core", "exact-"},
           {"--exact --rankfile={}", "exact-", "rank 0=a slot=1:0\n"},
           {"-N1 -n16 --exact --map-by=hwthread", "cpus-per-task-"}});
}

TEST(SlurmStep, CpusPerTaskTakeWholeNodesOnlyIfSlurmWouldPickOthers) {
    check({{"-n1 -c2 --mem-per-cpu=300M --bind-to=core", "overcommit- mem-per-cpu=300M"},
           {"-n1 -c2 --mem-per-cpu=1G --bind-to=package", "overcommit= mem-per-cpu- mem=2048M"},
           {"-n2 -c6 --bind-to=core", "overcommit="},
           {"-n2 -c2 --cpu-set=3-5", "overcommit="},
           {"-c2 --host=a:2", "overcommit-"}});
}

TEST(SlurmStep, GpusFollowTheMasks) {
    use_gpus({0, 1, 2, 3});
    check({{"-N1 -n2 --map-by=package --gpu-bind=closest", "cpu-bind=mask_cpu:0xff,0xff00 gpu-bind=closest"},
           {"-N2 -n4 --map-by=package --gpus-per-task=1",
            "gpu-bind=mask_gpu:0x1,0x4 gpus=8 gpus-per-task- cpu-bind=none"},
           {"-N1 -n2 --map-by=package --gpus-per-task=1 --mem-per-gpu=1G --gres=gpu:2,nic:1",
            "mem=2048M gres=nic:1"},
           {"--map-by=package --gpus-per-task=2", "ntasks=4 gpu-bind=per_task:2 gpus-per-task=2 gpus-"},
           {"-N1 --map-by=hwthread --ntasks-per-gpu=2",
            "gpu-bind=mask_gpu:0x1,0x1,0x2,0x2,0x4,0x4,0x8,0x8 ntasks-per-gpu-"},
           {"-N1 -n3 --map-by=core --gpu-bind=verbose,single:1", "gpu-bind=verbose,mask_gpu:0x1,0x2,0x1"},
           {"-N1 -n2 --map-by=package --tres-bind=gres/gpu:single:1", "gpu-bind=mask_gpu:0x1,0x4 tres-bind-"},
           {"-N1 --map-by=package --gpus=2 --ntasks-per-gpu=2", "ntasks=4 gpu-bind=mask_gpu:0x1,0x1,0x4,0x4"},
           {"-N1 --map-by=package --gres=gpu:2 --ntasks-per-gpu=1", "ntasks=2 gpu-bind=mask_gpu:0x1,0x4"},
           {"-N1 --map-by=package --gpus=2 --gpus-per-task=1", "ntasks=2"},
           {"-n2 --map-by=package --gpus=1 --gpu-bind=single:2", "gpu-bind=mask_gpu:0x1,0x1"},
           {"-n2 --map-by=package --gpus=2 --gpu-bind=closest", "gpu-bind=mask_gpu:0x1,0x4"},
           {"-N1 -n2 --map-by=package --gpu-bind=map_gpu:3", "gpu-bind=map_gpu:3 cpu-bind=none"},
           {"--rankfile={} --gpu-bind=closest", "gpu-bind=mask_gpu:0xc cpu-bind=none",
            "rank 0=a slot=4\nrank 1=b slot=5\n"}});
}

TEST(SlurmStep, GpuListsCountAsSlurmDoes) {
    use_gpus({1, 3});
    const char* options = "-N1 -n2 --map-by=package --gpu-bind=single:1";
    check({{options, "gpu-bind=mask_gpu:0x1,0x2"}});
    slurm.mixes_gpu_indexes = true;
    check({{options, "gpu-bind=mask_gpu:0x9,0x2"}});
    slurm.confines_devices = false;
    check({{options, "gpu-bind=mask_gpu:0x2,0x8"}});
}

TEST(SlurmStep, AnOptionThatCannotFollowTheMasksIsRefusedByName) {
    use_gpus({0, 1, 2, 3});
    const char* crossed = "rank 0=a slot=0\nrank 1=b slot=4\n";
    check_refused({"--rankfile={} --gpus-per-task=1", "--gpus-per-task=1 cannot follow", crossed});
    check_refused({"--rankfile={} --accel-bind=g", "--accel-bind=g cannot follow", crossed});
    check_refused({"-n2 --exact --bind-to=core --gpu-bind=closest", "--gpu-bind=closest cannot follow"});
    check_refused({"--host=a:5 --bind-to=core --gpus-per-task=1", "cannot be met for 5 ranks with 4 GPUs"});
    planner.allocation.nodes[0].gpu_types = {"a100", "t4"};
    check_refused({"-n2 --map-by=package --gpus-per-task=a100:1", "GPUs of another type on a"});
    slurm.binds_tasks = false;
    check_refused({"-n2 --map-by=package --accel-bind=g", "task/affinity"});
}

TEST(SlurmStep, GetsItsJobFirstOnlyIfThePlanDependsOnTheNodes) {
    has_job = planner.allocation.granted = false;
    check({{"-n4 --bind-to=core --exact", "first- ntasks-per-core=1 cpu-bind=none exact-"},
           {"-N2 -n4 --map-by=node", "first- distribution=cyclic ntasks-per-node=2"},
           {"--host=b:2,a", "first- nodelist=b,b,a"},
           {"-n4 -c3 --bind-to=core", "first= exclusive-"},
           {"--host=b:2,a --bind-to=core", "first= exclusive- nodelist=a,b ntasks-per-node=2"},
           {"--host=b:*", "first= exclusive= nodelist=b"},
           {"-n3 --map-by=slot:PE=4", "first= exclusive= ntasks=3 cpus-per-task=4 threads-per-core=1"},
           {"-n5 --map-by=ppr:2:node", "first= nodes=3"}});
}
