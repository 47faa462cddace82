#include "buffer.hpp"

#include "relay/entries.hpp"

#include <cstdlib>

namespace muster::shim::pmix {

Packer::~Packer() {
    std::free(buffer_.base_ptr);
}

Packer& Packer::add(pmix_data_type_t type, const void* values, std::size_t count) {
    check(
        PMIx_Data_pack(nullptr, &buffer_, const_cast<void*>(values), static_cast<std::int32_t>(count), type),
        "pack a value");
    return *this;
}

Packer& Packer::add_list(pmix_data_type_t type, const void* items, std::size_t count) {
    add(PMIX_SIZE, &count);
    return count > 0 ? add(type, items, count) : *this;
}

std::string entries_of(Infos& keys) {
    const std::string packed = Packer().add_list(PMIX_INFO, keys.data(), keys.size()).bytes();
    Reader in(packed);
    return pack_entries(read_infos(in, in.begin_list()));
}

OwnedInfos::~OwnedInfos() {
    for (pmix_info_t& info : *this)
        PMIx_Value_destruct(&info.value);
}

Unpacker::Unpacker(std::string_view bytes) {
    buffer_.base_ptr = buffer_.unpack_ptr = const_cast<char*>(bytes.data());
    buffer_.pack_ptr = buffer_.base_ptr + bytes.size();
    buffer_.bytes_allocated = buffer_.bytes_used = bytes.size();
}

void Unpacker::unpack(pmix_data_type_t type, void* values, std::size_t count) {
    auto unpacked = static_cast<std::int32_t>(count);
    if (count > 0) check(PMIx_Data_unpack(nullptr, &buffer_, values, &unpacked, type), "unpack a value");
}

std::size_t Unpacker::next_count() {
    const auto count = next<std::size_t>(PMIX_SIZE);
    if (count > buffer_.bytes_used) throw Error("a list is longer than its message");
    return count;
}

OwnedInfos Unpacker::next_infos() {
    OwnedInfos infos(next_count());
    unpack(PMIX_INFO, infos.data(), infos.size());
    return infos;
}

} // namespace muster::shim::pmix
