#pragma once

#include "infos.hpp"

namespace muster::shim::pmix {

/// Packs values with the library's own functions.
class Packer {
public:
    Packer() = default;
    Packer(const Packer&) = delete;
    Packer& operator=(const Packer&) = delete;
    ~Packer();

    Packer& add(pmix_data_type_t type, const void* values, std::size_t count = 1);
    /// The count, and then the items, if any.
    Packer& add_list(pmix_data_type_t type, const void* items, std::size_t count);
    [[nodiscard]] std::string bytes() const { return {buffer_.base_ptr, buffer_.bytes_used}; }

private:
    pmix_data_buffer_t buffer_{};
};

/// The keys as entries; see relay/entries.hpp.
std::string entries_of(Infos& keys);

/// Infos that the library has filled in.
struct OwnedInfos : std::vector<pmix_info_t> {
    explicit OwnedInfos(std::size_t count) : vector(count) {}
    OwnedInfos(OwnedInfos&&) = default;
    OwnedInfos& operator=(OwnedInfos&&) = delete;
    ~OwnedInfos();
};

/// The reverse of Packer, over bytes that it does not own. Each call throws Error if they hold something
/// else.
class Unpacker {
public:
    explicit Unpacker(std::string_view bytes);

    /// For types that point to nothing.
    template <class T>
    T next(pmix_data_type_t type) {
        T value{};
        unpack(type, &value, 1);
        return value;
    }
    OwnedInfos next_infos();

private:
    std::size_t next_count();
    void unpack(pmix_data_type_t type, void* values, std::size_t count);

    pmix_data_buffer_t buffer_{};
};

} // namespace muster::shim::pmix
