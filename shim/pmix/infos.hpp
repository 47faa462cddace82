#pragma once

#include "library.hpp"

#include <muster/step/ids.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace muster::shim::pmix {

/// An array of pmix_info_t to hand to the library, with all that it points to. A value's C++ type decides its
/// PMIx type, which clients check strictly.
class Infos {
public:
    Infos& add(const char* key, bool value);
    Infos& add(const char* key, std::uint16_t value);
    Infos& add(const char* key, std::uint32_t value);
    Infos& add(const char* key, std::uint64_t value);
    Infos& add(const char* key, Rank value);
    Infos& add(const char* key, std::string value);
    Infos& add(const char* key, const char* value) { return add(key, std::string(value)); }
    Infos& add(const char* key, const pmix_proc_t& value);
    Infos& add(const char* key, Infos nested);
    Infos& add_size(const char* key, std::size_t value);

    template <class T>
    Infos& add_array(const char* key, pmix_data_type_t type, std::vector<T> items) {
        std::vector<T>& kept = keep(std::move(items));
        append(key, PMIX_DATA_ARRAY).data.darray = &keep(pmix_data_array_t{type, kept.size(), kept.data()});
        return *this;
    }

    /// For a value of any other type. What it points to can be kept with keep().
    pmix_value_t& append(const char* key, pmix_data_type_t type);

    /// Keeps `object` at one address for as long as this lives.
    template <class T>
    T& keep(T object) {
        return *static_cast<T*>(kept_.emplace_back(std::make_shared<T>(std::move(object))).get());
    }

    [[nodiscard]] pmix_info_t* data() { return items_.empty() ? nullptr : items_.data(); }
    [[nodiscard]] std::size_t size() const { return items_.size(); }

private:
    std::vector<pmix_info_t> items_;
    std::vector<std::shared_ptr<void>> kept_;
};

/// Reads an array of pmix_info_t that the library has passed.
class Directives {
public:
    Directives(const pmix_info_t* infos, std::size_t count) : infos_(infos, infos != nullptr ? count : 0) {}

    [[nodiscard]] const pmix_value_t* find(std::string_view key) const;
    /// A key without a value is true.
    [[nodiscard]] bool flag(std::string_view key) const;
    /// Of any integer type. Clients do not all use the standard's.
    [[nodiscard]] std::optional<std::uint64_t> number(std::string_view key) const;
    [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
    [[nodiscard]] std::uint32_t timeout_seconds() const;

    [[nodiscard]] auto begin() const { return infos_.begin(); }
    [[nodiscard]] auto end() const { return infos_.end(); }

private:
    std::span<const pmix_info_t> infos_;
};

} // namespace muster::shim::pmix
