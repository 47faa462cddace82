#include "infos.hpp"

#include <algorithm>

namespace muster::shim::pmix {

pmix_value_t& Infos::append(const char* key, pmix_data_type_t type) {
    pmix_info_t& info = items_.emplace_back();
    std::string_view(key).copy(info.key, PMIX_MAX_KEYLEN);
    info.value.type = type;
    return info.value;
}

Infos& Infos::add(const char* key, bool value) {
    append(key, PMIX_BOOL).data.flag = value;
    return *this;
}

Infos& Infos::add(const char* key, std::uint16_t value) {
    append(key, PMIX_UINT16).data.uint16 = value;
    return *this;
}

Infos& Infos::add(const char* key, std::uint32_t value) {
    append(key, PMIX_UINT32).data.uint32 = value;
    return *this;
}

Infos& Infos::add(const char* key, std::uint64_t value) {
    append(key, PMIX_UINT64).data.uint64 = value;
    return *this;
}

Infos& Infos::add(const char* key, Rank value) {
    append(key, PMIX_PROC_RANK).data.rank = number(value);
    return *this;
}

Infos& Infos::add(const char* key, std::string value) {
    append(key, PMIX_STRING).data.string = keep(std::move(value)).data();
    return *this;
}

Infos& Infos::add(const char* key, const pmix_proc_t& value) {
    append(key, PMIX_PROC).data.proc = &keep(value);
    return *this;
}

Infos& Infos::add(const char* key, Infos nested) {
    keep(std::move(nested.kept_));
    return add_array(key, PMIX_INFO, std::move(nested.items_));
}

Infos& Infos::add_size(const char* key, std::size_t value) {
    append(key, PMIX_SIZE).data.size = value;
    return *this;
}

const pmix_value_t* Directives::find(std::string_view key) const {
    const auto found = std::find_if(begin(), end(), [&](const pmix_info_t& info) { return info.key == key; });
    return found == end() ? nullptr : &found->value;
}

bool Directives::flag(std::string_view key) const {
    const pmix_value_t* value = find(key);
    return value != nullptr && (value->type == PMIX_UNDEF || (value->type == PMIX_BOOL && value->data.flag));
}

std::optional<std::uint64_t> Directives::number(std::string_view key) const {
    const pmix_value_t* value = find(key);
    switch (value != nullptr ? value->type : PMIX_UNDEF) {
    case PMIX_UINT8:
    case PMIX_DATA_RANGE:
    case PMIX_PERSIST:
        return value->data.uint8;
    case PMIX_UINT16:
        return value->data.uint16;
    case PMIX_INT:
    case PMIX_INT32:
    case PMIX_STATUS:
    case PMIX_UINT:
    case PMIX_UINT32:
        return value->data.uint32;
    case PMIX_SIZE:
    case PMIX_INT64:
    case PMIX_UINT64:
        return value->data.uint64;
    default:
        return std::nullopt;
    }
}

std::optional<std::string> Directives::text(std::string_view key) const {
    const pmix_value_t* value = find(key);
    if (value == nullptr || value->type != PMIX_STRING || value->data.string == nullptr) return std::nullopt;
    return value->data.string;
}

std::uint32_t Directives::timeout_seconds() const {
    return static_cast<std::uint32_t>(number(PMIX_TIMEOUT).value_or(0));
}

} // namespace muster::shim::pmix
