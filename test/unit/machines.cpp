#include "machines.hpp"

#include "test_config.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

namespace machines {
namespace {

std::string adapter_xml(const Adapter& adapter, unsigned bus) {
    const std::pair<const char*, std::string> fields[] = {
        {"{bus}", muster::formatted("{:02x}", bus)},
        {"{type}", adapter.name.starts_with("hfi1") ? "0208 [8086:24f0]" : "0207 [15b3:101b]"},
        {"{name}", adapter.name},
        {"{host}", muster::formatted("{:04x}", adapter.identity)},
        {"{unit}", muster::formatted("{:04x}", bus)},
        {"{state}", adapter.active ? "4" : "1"},
        {"{lid}", muster::formatted("{:#x}", adapter.identity)},
    };
    std::string text = muster::read_file(ADAPTER_TEMPLATE);
    for (const auto& [field, value] : fields)
        text = replaced(text, field, value);
    return text;
}

} // namespace

std::string xml(const std::vector<Adapter>& adapters, const std::string& processors) {
    std::string text = muster::Topology::synthetic(processors).pack();
    for (unsigned bus = 1; const Adapter& adapter : adapters)
        text.insert(
            text.find(muster::formatted(R"(<object type="NUMANode" os_index="{}")", adapter.numa_node)),
            adapter_xml(adapter, bus++));
    return text;
}

muster::Topology with(const std::vector<Adapter>& adapters, const std::string& processors) {
    return muster::Topology::unpack(xml(adapters, processors));
}

muster::Topology with_gpus(const std::vector<unsigned>& numa_nodes) {
    std::string text = xml({});
    for (unsigned bus = 1; const unsigned node : numa_nodes)
        text.insert(
            text.find(muster::formatted(R"(<object type="NUMANode" os_index="{}")", node)),
            muster::formatted(
                R"(<object type="PCIDev" pci_busid="0000:{:02x}:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00"/>)",
                bus++));
    return muster::Topology::unpack(text);
}

muster::Topology with_latencies(const std::vector<Adapter>& adapters) {
    return muster::Topology::unpack(replaced(xml(adapters, "package:3 [numa] core:2 pu:1"), "</topology>", R"(
<distances2 type="NUMANode" nbobjs="3" kind="5" indexing="os">
<indexes length="6">0 1 2 </indexes><u64values length="27">10 31 21 31 10 21 21 21 10 </u64values>
</distances2></topology>)"));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    if (text.find(from) == std::string::npos) throw muster::Error("the test's text lacks {}", from);
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

Scratch::Scratch() {
    if (mkdtemp(path_.data()) == nullptr || chmod(path_.c_str(), 0755) != 0)
        throw muster::system_failure("cannot make {}", path_);
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
    const std::filesystem::path file = path_ + "/" + name;
    std::filesystem::create_directories(file.parent_path());
    const muster::Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
    muster::write_all(output.get(), bytes);
    return file;
}

} // namespace machines
