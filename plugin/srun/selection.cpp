#include "selection.hpp"

#include "slurm/srun_calls.hpp"
#include "slurm/srun_options.hpp"

#include <algorithm>

namespace muster::plugin {
namespace {

/// Slurm's "none" is loaded in place of the type that srun's options name.
bool is_forestalled = false;

bool names_pmix(std::string_view type) {
    return type == "pmix" || type.starts_with("pmix_v");
}

std::string mpi_type() {
    return SrunOptions::current().value("mpi").value_or(default_mpi_type());
}

} // namespace

void forestall_pmix_plugin() {
    if (!loads_mpi_plugin_early() || !names_pmix(value_on_command_line("mpi").value_or(mpi_type()))) return;
    load_mpi_plugin("none");
    is_forestalled = true;
}

std::optional<Options> select_muster(const Options& inherited, bool serve_pmix) {
    const Options& own = given_options();
    const std::string type = mpi_type();
    const bool is_typed = SrunOptions::current().is_typed("mpi");
    const bool selected = type == "muster" || (serve_pmix && names_pmix(type));

    Options options = own;
    if (!is_typed || selected) options.insert(inherited.begin(), inherited.end());
    const std::string switched = lookup(options, "muster").value_or("");
    if (!switched.empty() && switched != "off")
        throw Error("--muster: \"{}\" is not a value that it takes; give none, or \"off\"", switched);
    // srun's own options win over an "off" from sbatch or salloc, but --mpi=pmix does not ask for Muster.
    const bool cancelled =
        switched == "off" && (own.contains("muster") || (own.empty() && !(is_typed && type == "muster")));

    const auto other =
        std::find_if(own.begin(), own.end(), [](const auto& o) { return o.first != "muster"; });
    if (cancelled && other != own.end())
        throw Error("--{} needs Muster, but --muster=off is given", other->first);
    if (cancelled || (!selected && options.empty())) {
        if (std::exchange(is_forestalled, false)) load_mpi_plugin(type);
        return std::nullopt;
    }
    if (is_typed && !selected)
        throw Error("--{} needs Muster, but --mpi={} is given; drop one of them", own.begin()->first, type);
    return options;
}

void switch_off_other_mpi_plugins() {
    if (mpi_type() == "muster" && !is_forestalled) return;
    // Not "muster": a site need not have put that selector into its PluginDir.
    if (loads_mpi_plugin_early()) load_mpi_plugin("none");
    SrunOptions::current().set("mpi", "none");
    // The tasks inherit that type, and an srun among them is to get Muster all the same.
    pass_options_to_sruns({{"muster", ""}});
}

void restore_default_mpi_type() {
    const SrunOptions srun = SrunOptions::current();
    // Later releases keep "none" as no value at all.
    default_mpi_type() == "none" && !loads_mpi_plugin_early() ? srun.reset("mpi")
                                                              : srun.set("mpi", default_mpi_type());
}

} // namespace muster::plugin
