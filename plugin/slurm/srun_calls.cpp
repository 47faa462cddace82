#include "srun_calls.hpp"

#include "private_symbols.hpp"
#include "srun_options.hpp"

#include <muster/base/descriptor.hpp>

#include <slurm/slurm.h>

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <memory>

namespace muster::plugin {

bool loads_mpi_plugin_early() {
    return !slurm_is_at_least(23, 11);
}

void load_mpi_plugin(const std::string& type) {
    private_symbol<int()>("mpi_fini")();
    char* name = private_symbol<char*(const char*)>("slurm_xstrdup")(type.c_str());
    // Its result differs between releases. They all set this variable when they succeed.
    unsetenv("SLURM_MPI_TYPE");
    private_symbol<void(char**)>("mpi_g_client_init")(&name);
    private_symbol<void(char**)>("slurm_xfree")(&name);
    if (std::getenv("SLURM_MPI_TYPE") == nullptr)
        throw Error("--mpi={} is not a type that Slurm has; --mpi=list shows them", type);
}

NewJob allocate_job() {
    using Reply = resource_allocation_response_msg_t;
    void* options = SrunOptions::current().get();
    const std::unique_ptr<Reply, void (*)(Reply*)> reply(
        slurm_is_at_least(23, 11) ? private_symbol<Reply*(void*)>("allocate_nodes")(options)
                                  : private_symbol<Reply*(bool, void*)>("allocate_nodes")(true, options),
        slurm_free_resource_allocation_response_msg);
    if (!reply) std::exit(1); // srun has said why.
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
    NewJob job{reply->step_id.job_id};
#else
    NewJob job{reply->job_id};
#endif
    const std::string nodes = std::to_string(reply->node_cnt);
    std::string cpus;
    for (std::uint32_t group = 0; group < reply->num_cpu_groups; ++group)
        cpus += formatted(
            "{}{}{}", group == 0 ? "" : ",", reply->cpus_per_node[group],
            reply->cpu_count_reps[group] == 1 ? "" : formatted("(x{})", reply->cpu_count_reps[group]));
    const std::pair<const char*, const char*> variables[] = {{"SLURM_JOB_NUM_NODES", nodes.c_str()},
                                                             {"SLURM_JOB_CPUS_PER_NODE", cpus.c_str()},
                                                             {"SLURM_JOB_ACCOUNT", reply->account},
                                                             {"SLURM_JOB_QOS", reply->qos},
                                                             {"SLURM_JOB_RESERVATION", reply->resv_name}};
    for (const auto& [name, value] : variables)
        if (value != nullptr) job.variables[name] = value;
    return job;
}

void stop_watching_job() {
    private_symbol<int()>("cleanup_allocation")();
}

bool wait_unless_interrupted(int fd) {
    // While it reads its options, srun either blocks these, or takes them in a thread that writes to a
    // descriptor.
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
        sigaddset(&signals, signal);
    const Descriptor blocked(signalfd(-1, &signals, SFD_CLOEXEC));
    const auto* taken = static_cast<const int*>(dlsym(RTLD_DEFAULT, "srun_sig_eventfd"));
    std::array<pollfd, 3> watched{
        {{fd, POLLIN, 0}, {blocked.get(), POLLIN, 0}, {taken != nullptr ? *taken : -1, POLLIN, 0}}};
    if (TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) < 0)
        throw system_failure("cannot wait for muster-place");
    return watched[1].revents == 0 && watched[2].revents == 0;
}

} // namespace muster::plugin
