#pragma once

#include "infos.hpp"

namespace muster::shim::pmix {

/// Packs values in the library's own format, or in that of a client's version of it.
class Packer {
public:
    explicit Packer(const pmix_proc_t* client = nullptr) : client_(client) {}
    Packer(const Packer&) = delete;
    Packer& operator=(const Packer&) = delete;
    ~Packer();

    Packer& add(pmix_data_type_t type, const void* values, std::size_t count = 1);
    /// The count, and then the items, if any.
    Packer& add_list(pmix_data_type_t type, const void* items, std::size_t count);
    [[nodiscard]] std::string bytes() const { return {buffer_.base_ptr, buffer_.bytes_used}; }

private:
    const pmix_proc_t* client_;
    pmix_data_buffer_t buffer_{};
};

/// Infos that the library has filled in.
struct OwnedInfos : std::vector<pmix_info_t> {
    explicit OwnedInfos(std::size_t count) : vector(count) {}
    OwnedInfos(OwnedInfos&&) = default;
    OwnedInfos& operator=(OwnedInfos&&) = delete;
    ~OwnedInfos();
    [[nodiscard]] Directives directives() const { return {data(), size()}; }
};

/// The reverse of Packer, over bytes that it does not own. Each call throws Error if they hold something
/// else.
class Unpacker {
public:
    explicit Unpacker(std::string_view bytes, const pmix_proc_t* client = nullptr);

    /// For types that point to nothing.
    template <class T>
    T next(pmix_data_type_t type) {
        T value{};
        unpack(type, &value, 1);
        return value;
    }
    std::string next_text();
    std::vector<pmix_proc_t> next_procs();
    OwnedInfos next_infos();

    [[nodiscard]] std::size_t used() const { return buffer_.unpack_ptr - buffer_.base_ptr; }
    [[nodiscard]] bool empty() const { return used() == buffer_.bytes_used; }

private:
    std::size_t next_count();
    void unpack(pmix_data_type_t type, void* values, std::size_t count);

    const pmix_proc_t* client_;
    pmix_data_buffer_t buffer_{};
};

} // namespace muster::shim::pmix
