#include "shared_store.hpp"

#include <muster/base/error.hpp>

#include <sys/stat.h>
#include <unistd.h>

namespace muster::shim::pmix {
namespace {

/// A client never gives its place back, and a task may run several programs in turn.
constexpr std::uint32_t clients_per_task = 8;
constexpr std::uint32_t spare_clients = 256;
/// One such value would leave too little room for all the others.
constexpr std::size_t max_value_size = std::size_t{16} << 20U;

const char* name_of(Format format) {
    return format == Format::v3 ? "v3" : "v41";
}

/// Those that go into the files, or else the rest. A client of series 3 has no other way to get one.
std::string select(std::string_view entries, Format format, bool for_files) {
    if (format == Format::v3 || entries.size() <= max_value_size)
        return std::string(for_files ? entries : "");
    std::vector<Entry> chosen = read_entries(entries);
    std::erase_if(chosen,
                  [&](const Entry& entry) { return (entry.value.size() <= max_value_size) != for_files; });
    return pack_entries(chosen);
}

} // namespace

std::string needs_files(const ClientHandshake& client, std::string_view trouble) {
    return formatted("has OpenPMIx {}, which reads values only from files: {}; set PMIX_MCA_gds=hash",
                     client.version, trouble);
}

SharedStore::SharedStore(std::filesystem::path directory, std::string nspace, std::uint32_t step_size,
                         const std::vector<Rank>& local_ranks, Sources sources)
    : directory_(std::move(directory)),
      nspace_(std::move(nspace)), sizes_{step_size,
                                         spare_clients + clients_per_task *
                                                             static_cast<std::uint32_t>(local_ranks.size())},
      sources_(std::move(sources)) {
    if (mkdir(directory_.c_str(), S_IRWXU) != 0) throw system_failure("cannot make {}", directory_.string());
    copy_in(Format::v41);
    for (const Rank rank : local_ranks)
        lead(rank, Format::v41);
}

Environment SharedStore::variables_for(Rank rank) const {
    return {{"PMIX_GDS_MODULE", "ds21,hash"},
            {"PMIX_DSTORE_21_BASE_PATH", directory_ / std::to_string(number(rank))},
            {"NS_META_SEG_SIZE", std::to_string(sizes_.index_bytes())},
            {"NS_DATA_SEG_SIZE", std::to_string(sizes_.data_bytes())}};
}

SharedStore::Copy& SharedStore::copy_in(Format format) {
    Copy& copy = copies_[format];
    if (copy.files) return copy;
    const JobKeys keys = sources_.keys(format);
    copy.files.emplace(directory_ / name_of(format), nspace_, sizes_, format, keys);
    // Series 3 would not look at them.
    if (format != Format::v3) copy.other_keys = make_payload(nested_entries(keys));
    return copy;
}

/// Clients of series 3 and 4 take the same path, but read values in different formats. They open the files
/// that hold values only after their handshake, so each rank's path is a link that can still be turned then.
void SharedStore::lead(Rank rank, Format format) {
    const auto [link, is_new] = links_.try_emplace(rank, format);
    if (!is_new && std::exchange(link->second, format) == format) return;
    const std::filesystem::path path = directory_ / std::to_string(number(rank));
    if (!is_new) unlink(path.c_str());
    if (symlink(name_of(format), path.c_str()) != 0) throw system_failure("cannot make {}", path.string());
}

Payload SharedStore::attach(const ClientHandshake& client) {
    const Format format = format_of(client).value();
    Copy& copy = copy_in(format);
    lead(Rank{client.rank}, format);
    copy.has_clients = true;
    return copy.other_keys;
}

void SharedStore::has_changed(Rank rank) {
    for (auto& [format, copy] : copies_) {
        if (!copy.files) continue;
        copy.files->withdraw(rank);
        if (copy.has_clients) copy.unwritten.insert(rank);
    }
}

void SharedStore::update() {
    for (auto& [format, copy] : copies_)
        if (!copy.unwritten.empty()) write(format, std::exchange(copy.unwritten, {}));
}

std::optional<std::string> SharedStore::make_readable(Rank rank, Format format) {
    const StoreFiles& files = *copy_in(format).files;
    if (!files.is_published(rank)) write(format, {rank});
    if (!files.is_published(rank)) return std::nullopt;
    return select(sources_.values(rank).value_or(""), format, false);
}

void SharedStore::write(Format format, const std::set<Rank>& ranks) {
    StoreFiles& files = *copy_in(format).files;
    std::vector<StoreFiles::Values> values;
    for (const Rank rank : ranks)
        if (const auto entries = sources_.values(rank); entries && !files.is_published(rank))
            values.push_back({rank, select(*entries, format, true)});
    files.publish(values);
}

} // namespace muster::shim::pmix
