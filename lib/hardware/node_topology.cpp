#include "loading.hpp"
#include "sysfs.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>
#include <muster/base/process.hpp>
#include <muster/hardware/fabric.hpp>
#include <muster/hardware/node_topology.hpp>
#include <muster/hardware/objects.hpp>

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace muster {
namespace {

std::string record_path(const std::string& file) {
    return std::string(record_directory) + (file.empty() ? "/topology.xml" : "/site-topology.xml");
}

/// What discovery depends on. CPUs can be switched off, and a fabric's driver may load after slurmd.
std::string hardware_state() {
    std::string state = "cpus " + read_attribute("/sys/devices/system/cpu/online");
    for (const std::string& device : list_directory(fabric_class_directory))
        state += " " + device;
    return state;
}

std::string file_state(const std::string& file) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) throw system_failure("cannot open {}", file);
    return formatted("file {} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// The last line of a record that is current. Being last, it also shows that the record is whole.
std::string stamp_for(const std::string& file) {
    return formatted("<!-- boot {} {} -->\n", read_attribute("/proc/sys/kernel/random/boot_id"),
                     file.empty() ? hardware_state() : file_state(file));
}

std::optional<std::string> read_record(const std::string& path, const std::string& stamp) {
    const Descriptor record(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    struct stat status {};
    if (!record || fstat(record.get(), &status) != 0) return std::nullopt;
    if (!S_ISREG(status.st_mode) || status.st_uid != 0 || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return std::nullopt;
    std::string text(status.st_size, '\0');
    if (read(record.get(), text.data(), text.size()) != status.st_size || !text.ends_with(stamp))
        return std::nullopt;
    text.resize(text.size() - stamp.size());
    return text;
}

std::optional<NodeTopology> load_record(const std::string& file) {
    const std::string path = record_path(file);
    auto packed = read_record(path, stamp_for(file));
    if (!packed) return std::nullopt;
    const auto topology = load_xml(*packed, {.this_machine = file.empty()});
    if (!topology) return std::nullopt;
    return NodeTopology{*topology, std::move(*packed), path};
}

NodeTopology load_afresh(const std::string& file) {
    if (!file.empty()) {
        std::string packed = read_topology_file(file);
        return {Topology::unpack(packed), std::move(packed), file};
    }
    const Topology topology = Topology::discover();
    return {topology, topology.pack(), "discovery"};
}

/// In a child process. Without privileges it cannot put into the record what users may not read, such as
/// serial numbers.
[[noreturn]] void write_record(const std::string& file, const std::string& stamp, int output) noexcept {
    constexpr uid_t nobody = 65534;
    constexpr unsigned timeout_seconds = 300;
    alarm(timeout_seconds);
    try {
        if (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0)
            throw system_failure("cannot give up root's privileges");
        write_all(output, load_afresh(file).packed + stamp);
        _exit(0);
    } catch (const std::exception& error) {
        say(error.what());
        _exit(1);
    }
}

std::vector<CpuSet> cpus_of_each(const Topology& topology, hwloc_obj_type_t type) {
    std::vector<CpuSet> sets;
    for (hwloc_obj_t object : objects_of(topology, type))
        sets.emplace_back(object->cpuset);
    return sets;
}

} // namespace

std::string topology_file(std::string pattern, const std::string& node) {
    for (std::size_t at = 0; (at = pattern.find("%n", at)) != std::string::npos; at += node.size())
        pattern.replace(at, 2, node);
    return pattern;
}

NodeTopology load_node_topology(const std::string& file) {
    auto recorded = load_record(file);
    return recorded ? std::move(*recorded) : load_afresh(file);
}

void record_node_topology(const std::string& file) {
    const std::string stamp = stamp_for(file);
    const std::string path = record_path(file);
    // Root goes by the stamp alone. An unprivileged process has written the rest, so root does not parse it.
    if (read_record(path, stamp)) return;
    if (mkdir(record_directory, 0755) == 0) chmod(record_directory, 0755);
    std::string draft = path + ".XXXXXX";
    const Descriptor output(mkostemp(draft.data(), O_CLOEXEC));
    if (!output) throw system_failure("cannot write in {}", record_directory);

    const pid_t writer = fork();
    if (writer == 0) write_record(file, stamp, output.get());
    if (writer < 0 || wait_for_process(writer) != 0 || fchmod(output.get(), 0644) != 0 ||
        rename(draft.c_str(), path.c_str()) != 0) {
        unlink(draft.c_str());
        throw Error("cannot write {}; each step will load the topology for itself", path);
    }
}

bool Topology::is_this_machine() const {
    if (hwloc_topology_is_thissystem(get()) != 0) return true;
    if (cpus().size() != sysconf(_SC_NPROCESSORS_ONLN)) return false;
    const Topology real = load_node_topology("").topology;
    const auto levels = {HWLOC_OBJ_PU, HWLOC_OBJ_CORE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE};
    return std::all_of(levels.begin(), levels.end(), [&](hwloc_obj_type_t type) {
        return cpus_of_each(*this, type) == cpus_of_each(real, type);
    });
}

} // namespace muster
