#include "files.hpp"

#include "../../planner/slurm_queries.hpp"

#include <muster/base/error.hpp>
#include <muster/base/installation.hpp>
#include <muster/base/process.hpp>
#include <muster/base/text.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace muster::cli::doctor {
namespace {

using namespace planner;
namespace fs = std::filesystem;
using Part = Installation::Part;

constexpr std::array helpers = {"muster-coordinator", "muster-place", "muster-record-topology", "muster-shim",
                                "muster-wire-up"};
constexpr const char* rebuild = "build Muster for this Slurm, install it, and restart slurmd";
constexpr const char* reinstall = "install Muster again, where every user can read and run it";

fs::path installed(Part part, std::string_view name) {
    return Installation(Part::command).path(part, name);
}

/// The first line that a program prints. Throws Error with that line if the program fails.
std::string answer_of(std::vector<std::string> argv, Environment environment) {
    const Descriptor output = memory_file("");
    const int status = wait_for_process(start_process({.argv = argv,
                                                       .environment = std::move(environment),
                                                       .descriptors = {-1, output.get(), output.get()}}));
    lseek(output.get(), 0, SEEK_SET);
    std::string line = read_all(output.get());
    line.resize(std::min(line.size(), line.find('\n')));
    if (status != 0) throw Error("{} {}: {}", argv[0], describe_ending(status), line);
    return line;
}

/// Such as "22.05.8". Unlike srun, sinfo answers even if a plugin is broken.
std::string slurm_release() {
    const std::string answer = answer_of({"sinfo", "--version"}, parse_environment(environ));
    const std::string release = answer.substr(answer.rfind(' ') + 1);
    return release.substr(0, release.find('-'));
}

/// `mode` is R_OK or X_OK. Root may use any file, so for root the question is whether everybody may.
void require_access(const fs::path& file, int mode) {
    if (access(file.c_str(), mode) != 0) throw system_failure("cannot use {}", file.string());
    if (geteuid() != 0) return;
    fs::perms needed = mode == R_OK ? fs::perms::others_read : fs::perms::others_exec;
    for (fs::path path = fs::canonical(file); path.has_relative_path(); path = path.parent_path())
        if ((fs::status(path).permissions() & std::exchange(needed, fs::perms::others_exec)) ==
            fs::perms::none)
            throw Error("{} is closed to users", path.string());
}

/// The Slurm release that a plugin was built for. Throws Error if it cannot be loaded.
std::string release_of(const fs::path& plugin) {
    require_access(plugin, R_OK);
    void* library = dlopen(plugin.c_str(), RTLD_LAZY);
    const auto* number =
        library != nullptr ? static_cast<const std::uint32_t*>(dlsym(library, "plugin_version")) : nullptr;
    if (number == nullptr) throw Error("cannot load {}", dlerror());
    return formatted("{}.{:02}.{}", *number >> 16U, (*number >> 8U) & 0xffU, *number & 0xffU);
}

std::string series_of(const std::string& release) {
    return release.substr(0, release.rfind('.'));
}

std::optional<fs::path> find_in_plugin_directories(const std::string& name) {
    const std::string directories = plugin_directories();
    std::error_code ignored;
    for (const std::string_view directory : split(directories, ':'))
        if (const fs::path path = fs::path(directory) / name; fs::exists(path, ignored)) return path;
    return std::nullopt;
}

std::string examine_plugin(const std::string& name, const std::string& slurm) {
    const fs::path plugin = find_in_plugin_directories(name).value_or(name);
    const fs::path own = installed(Part::plugin, "muster.so");
    const std::string load_own = formatted("name {} in plugstack.conf", own.string());
    std::error_code ignored;
    if (!fs::exists(plugin, ignored) && plugin != own) throw Fault{"there is no " + name, load_own};
    const std::string release = release_of(plugin);
    if (series_of(release) != series_of(slurm))
        throw Fault{formatted("{} is for Slurm {}, but this is {}", plugin.string(), release, slurm),
                    rebuild};
    // The plugin finds the helpers from its own place.
    if (!fs::equivalent(plugin, own, ignored))
        throw Fault{formatted("{} is a copy, or belongs to another installation", plugin.string()),
                    load_own + ", or run the doctor of that installation"};
    return formatted("Muster {}, built for Slurm {}", version(), release);
}

std::string examine_selector(const std::string& slurm) {
    const auto selector = find_in_plugin_directories("mpi_muster.so");
    if (!selector)
        throw Fault{
            "--mpi=muster is unknown, because mpi_muster.so is not in " + plugin_directories(),
            formatted(
                "install Muster on the controller too, set PluginDir={}:{} in slurm.conf, and restart slurmctld and slurmd",
                plugin_directories(), installed(Part::plugin, "mpi_muster.so").parent_path().string())};
    // Slurm wants the very release of an MPI plugin, but only the series of a SPANK plugin.
    if (const std::string release = release_of(*selector); release != slurm)
        throw Fault{formatted("{} is for Slurm {}, but this is {}", selector->string(), release, slurm),
                    rebuild};
    return *selector;
}

} // namespace

void check_plugins(Findings& findings, const std::string& plugin) {
    check(findings, "slurm", "put Slurm's commands on the PATH", slurm_release);
    if (is_fault(findings.back())) return;
    const std::string slurm = findings.back().text;
    if (!plugin.empty()) check(findings, "plugin", reinstall, [&] { return examine_plugin(plugin, slurm); });
    check(findings, "selector", reinstall, [&] { return examine_selector(slurm); });
}

void check_helpers(Findings& findings) {
    const fs::path shim = installed(Part::helper, "muster-shim");
    check(findings, "helpers", reinstall, [&] {
        for (const char* helper : helpers)
            require_access(installed(Part::helper, helper), X_OK);
        return shim.parent_path().string();
    });
    if (is_fault(findings.back())) return;
    // With no environment, as in a step: the shim must find its libraries without LD_LIBRARY_PATH.
    check(findings, "shim", "install the libraries that Muster was built with, or build it again", [&] {
        std::string answer = answer_of({shim, "--self-test"}, {});
        if (!answer.starts_with(formatted("Muster {} ", version())))
            throw Fault{formatted("it is {}, but this command is Muster {}", answer, version()), reinstall};
        return answer;
    });
}

} // namespace muster::cli::doctor
