#pragma once

#include <hwloc.h>
#include <sys/types.h>

#include <compare>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

/// A finite set of hardware threads, by the kernel's numbers (hwloc's OS indexes).
class CpuSet {
public:
    /// Every CPU number is below this.
    static constexpr unsigned limit = 1U << 16;

    CpuSet();
    /// Copies `bits`. Null, which is the cpuset of an I/O object, is the empty set.
    explicit CpuSet(hwloc_const_bitmap_t bits);
    CpuSet(const CpuSet& other) : CpuSet(other.get()) {}
    CpuSet& operator=(const CpuSet& other) { return *this = CpuSet(other); }
    CpuSet(CpuSet&&) noexcept = default;
    CpuSet& operator=(CpuSet&&) noexcept = default;
    ~CpuSet() = default;

    /// From a list such as "0-1,4"; "" is the empty set. Throws Error, naming the entry at fault.
    static CpuSet parse(std::string_view list);
    /// The list that parse() reads.
    [[nodiscard]] std::string text() const;

    [[nodiscard]] bool empty() const { return hwloc_bitmap_iszero(get()) != 0; }
    [[nodiscard]] unsigned size() const { return static_cast<unsigned>(hwloc_bitmap_weight(get())); }
    [[nodiscard]] bool contains(unsigned cpu) const { return hwloc_bitmap_isset(get(), cpu) != 0; }
    [[nodiscard]] bool includes(const CpuSet& other) const;
    [[nodiscard]] bool intersects(const CpuSet& other) const;
    /// In ascending order.
    [[nodiscard]] std::vector<unsigned> expand() const;
    [[nodiscard]] hwloc_const_bitmap_t get() const { return bits_.get(); }

    void add(unsigned cpu);
    CpuSet& operator|=(const CpuSet& other);
    CpuSet& operator&=(const CpuSet& other);
    CpuSet& operator-=(const CpuSet& other);
    friend CpuSet operator|(CpuSet left, const CpuSet& right) { return std::move(left |= right); }
    friend CpuSet operator&(CpuSet left, const CpuSet& right) { return std::move(left &= right); }
    friend CpuSet operator-(CpuSet left, const CpuSet& right) { return std::move(left -= right); }

    bool operator==(const CpuSet& other) const { return hwloc_bitmap_isequal(get(), other.get()) != 0; }
    std::strong_ordering operator<=>(const CpuSet& other) const;

private:
    struct Free {
        void operator()(hwloc_bitmap_t bits) const { hwloc_bitmap_free(bits); }
    };
    std::unique_ptr<hwloc_bitmap_s, Free> bits_;
};

// These ask the kernel, so they work whichever topology is loaded. Process 0 is the calling thread.
// They throw Error.
CpuSet affinity_of(pid_t process);
void set_affinity(pid_t process, const CpuSet& cpus);

} // namespace muster
