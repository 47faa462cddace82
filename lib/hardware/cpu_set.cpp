#include <muster/base/error.hpp>
#include <muster/base/text.hpp>
#include <muster/hardware/cpu_set.hpp>

#include <sched.h>

#include <array>
#include <climits>

namespace muster {
namespace {

using KernelMask = std::array<unsigned long, CpuSet::limit / (sizeof(unsigned long) * CHAR_BIT)>;

/// hwloc's bitmap operations fail only for want of memory.
void check(int result) {
    if (result < 0) throw std::bad_alloc();
}

} // namespace

CpuSet::CpuSet() : CpuSet(nullptr) {}

CpuSet::CpuSet(hwloc_const_bitmap_t bits)
    : bits_(bits != nullptr ? hwloc_bitmap_dup(bits) : hwloc_bitmap_alloc()) {
    if (!bits_) throw std::bad_alloc();
}

// hwloc's own parser takes octal, endless ranges and any size.
CpuSet CpuSet::parse(std::string_view list) {
    CpuSet cpus;
    if (list.empty()) return cpus;
    for (const std::string_view entry : split(list, ',')) {
        const auto ends = split(entry, '-');
        const auto first = parse_number<unsigned>(ends.front());
        const auto last = parse_number<unsigned>(ends.back());
        if (ends.size() > 2 || !first || !last || *first > *last || *last >= limit)
            throw Error("\"{}\" is not a CPU or a range of CPUs from 0 to {}; write a list such as 0-3,8",
                        entry, limit - 1);
        check(hwloc_bitmap_set_range(cpus.bits_.get(), *first, static_cast<int>(*last)));
    }
    return cpus;
}

std::string CpuSet::text() const {
    std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, get()), '\0');
    hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, get());
    return list;
}

bool CpuSet::includes(const CpuSet& other) const {
    return hwloc_bitmap_isincluded(other.get(), get()) != 0;
}

bool CpuSet::intersects(const CpuSet& other) const {
    return hwloc_bitmap_intersects(get(), other.get()) != 0;
}

std::vector<unsigned> CpuSet::expand() const {
    std::vector<unsigned> cpus;
    for (int cpu = hwloc_bitmap_first(get()); cpu >= 0; cpu = hwloc_bitmap_next(get(), cpu))
        cpus.push_back(cpu);
    return cpus;
}

void CpuSet::add(unsigned cpu) {
    check(hwloc_bitmap_set(bits_.get(), cpu));
}

CpuSet& CpuSet::operator|=(const CpuSet& other) {
    check(hwloc_bitmap_or(bits_.get(), get(), other.get()));
    return *this;
}

CpuSet& CpuSet::operator&=(const CpuSet& other) {
    check(hwloc_bitmap_and(bits_.get(), get(), other.get()));
    return *this;
}

CpuSet& CpuSet::operator-=(const CpuSet& other) {
    check(hwloc_bitmap_andnot(bits_.get(), get(), other.get()));
    return *this;
}

std::strong_ordering CpuSet::operator<=>(const CpuSet& other) const {
    return hwloc_bitmap_compare(get(), other.get()) <=> 0;
}

CpuSet affinity_of(pid_t process) {
    KernelMask mask{};
    if (sched_getaffinity(process, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data())) != 0)
        throw system_failure("cannot read the CPU mask of process {}", process);
    CpuSet cpus;
    constexpr unsigned word_bits = sizeof mask[0] * CHAR_BIT;
    for (unsigned word = 0; word < mask.size(); ++word)
        for (unsigned long rest = mask[word]; rest != 0; rest &= rest - 1)
            cpus.add(word * word_bits + __builtin_ctzl(rest));
    return cpus;
}

void set_affinity(pid_t process, const CpuSet& cpus) {
    KernelMask mask{};
    hwloc_bitmap_to_ulongs(cpus.get(), mask.size(), mask.data());
    if (sched_setaffinity(process, sizeof mask, reinterpret_cast<const cpu_set_t*>(mask.data())) != 0)
        throw system_failure("cannot bind to CPUs {}", cpus.text());
}

} // namespace muster
