#include "program.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/text.hpp>

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>

namespace muster::shim {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// As many of them as the file has.
template <class T>
std::vector<T> read_items(const Descriptor& file, std::uint64_t offset, std::uint64_t count) {
    constexpr std::uint64_t plenty = 1024;
    std::vector<T> items(std::min(count, plenty));
    const ssize_t size =
        pread(file.get(), items.data(), items.size() * sizeof(T), static_cast<off_t>(offset));
    items.resize(std::max<ssize_t>(size, 0) / sizeof(T));
    return items;
}

} // namespace

std::optional<fs::path> find_program(const std::string& name, const fs::path& directory,
                                     std::string_view search_path) {
    if (name.find('/') == std::string::npos)
        for (const std::string_view place : split(search_path, ':'))
            if (const fs::path path = directory / place / name; is_program(path)) return path;
    return is_program(directory / name) ? std::optional((directory / name).lexically_normal()) : std::nullopt;
}

std::vector<std::string> libraries_of(const fs::path& program) {
    const Descriptor file(open(program.c_str(), O_RDONLY | O_CLOEXEC));
    const auto header = read_items<Elf64_Ehdr>(file, 0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
        header[0].e_ident[EI_CLASS] != ELFCLASS64)
        return {};
    const auto segments = read_items<Elf64_Phdr>(file, header[0].e_phoff, header[0].e_phnum);
    std::vector<Elf64_Dyn> entries;
    for (const Elf64_Phdr& segment : segments)
        if (segment.p_type == PT_DYNAMIC)
            entries = read_items<Elf64_Dyn>(file, segment.p_offset, segment.p_filesz / sizeof(Elf64_Dyn));

    std::uint64_t names = 0;
    for (const Elf64_Dyn& entry : entries)
        for (const Elf64_Phdr& segment : segments)
            if (entry.d_tag == DT_STRTAB && segment.p_type == PT_LOAD &&
                entry.d_un.d_ptr - segment.p_vaddr < segment.p_filesz)
                names = entry.d_un.d_ptr - segment.p_vaddr + segment.p_offset;
    std::vector<std::string> libraries;
    for (const Elf64_Dyn& entry : entries)
        if (entry.d_tag == DT_NEEDED) {
            const auto text = read_items<char>(file, names + entry.d_un.d_val, NAME_MAX);
            libraries.emplace_back(text.begin(), std::find(text.begin(), text.end(), '\0'));
        }
    return libraries;
}

} // namespace muster::shim
