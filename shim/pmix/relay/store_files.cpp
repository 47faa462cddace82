#include "store_files.hpp"

#include <muster/base/error.hpp>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <map>
#include <numeric>

namespace muster::shim::pmix {
namespace {

namespace fs = std::filesystem;

/// In an item's size: the item holds the offset of the next one. An offset of 0 ends the chain.
constexpr std::size_t link_flag = ~(~std::size_t{0} >> 1U);
constexpr std::size_t wildcard_slot = 0;

std::size_t slot_of(Rank rank) {
    return number(rank) + 1;
}

/// Its size, the sum of the key's characters, the key, and the data.
void add_item(std::string& batch, std::string_view key, std::string_view head, std::string_view data,
              std::size_t flag = 0) {
    const std::array<std::size_t, 2> start{flag |
                                               (2 * sizeof flag + key.size() + 1 + head.size() + data.size()),
                                           std::accumulate(key.begin(), key.end(), std::size_t{0})};
    batch.append(bytes_of(start)).append(key).append(1, '\0').append(head).append(data);
}

/// In full, since touching a hole of a mapped file on a full disk is a SIGBUS.
Descriptor write_file(const fs::path& path, std::string_view start, std::size_t size) {
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file) throw system_failure("cannot make {}", path.string());
    write_all(file.get(), std::string(start).append(size - start.size(), '\0'));
    return file;
}

std::shared_ptr<char> map_file(const Descriptor& file, std::size_t size, int access) {
    void* memory = mmap(nullptr, size, access, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) throw system_failure("cannot map {} bytes", size);
    return {static_cast<char*>(memory), [size](char* mapped) { munmap(mapped, size); }};
}

std::size_t word_at(const char* bytes) {
    std::size_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

/// Each client takes two mutexes for itself, which nobody else ever locks. Zeros are an unlocked mutex.
void write_locks(const fs::path& path, std::uint32_t clients) {
    constexpr std::size_t stride = 64;
    static_assert(sizeof(pthread_mutex_t) <= stride);
    const std::size_t first_mutex = (sizeof(std::int32_t) * clients / stride + 2) * stride;
    const struct {
        std::size_t file_size;
        std::uint32_t clients;
        std::size_t stride;
        std::size_t first_mutex;
    } header{first_mutex + 2 * stride * clients, clients, stride, first_mutex};
    write_file(path, bytes_of(header), header.file_size);
}

void write_namespaces(const fs::path& path, const std::string& nspace) {
    struct {
        std::size_t namespaces = 1;
        std::size_t continues = 0;
        std::array<char, PMIX_MAX_NSLEN + 1> name{};
        std::array<std::size_t, 2> unread{};
        std::size_t index_files = 1;
        std::size_t data_files = 1;
    } content;
    nspace.copy(content.name.data(), PMIX_MAX_NSLEN);
    write_file(path, bytes_of(content), sizeof content);
}

} // namespace

std::size_t StoreFiles::Sizes::index_bytes() const {
    return sizeof(std::size_t) + sizeof(IndexEntry) * (ranks + 1);
}

std::size_t StoreFiles::Sizes::data_bytes() const {
    return (std::size_t{64} << 20U) + std::size_t{4096} * ranks;
}

StoreFiles::StoreFiles(const fs::path& directory, const std::string& nspace, const Sizes& sizes,
                       Format format, const JobKeys& keys)
    : sizes_(sizes), format_(format), plan_keys_(sizes.ranks), values_(sizes.ranks) {
    if (mkdir(directory.c_str(), S_IRWXU) != 0) throw system_failure("cannot make {}", directory.string());
    write_locks(directory / ("smlockseg-" + nspace), sizes.clients);
    write_namespaces(directory / "initial-pmix_shared-segment-0", nspace);
    // Clients map it at its largest size, and read only what the index leads to.
    data_ = write_file(directory / formatted("smdataseg-{}-0", nspace), "", 0);

    // Clients look for a node's and an application's keys under the wildcard rank, and under any of its
    // ranks.
    std::string batch(sizeof(std::size_t), '\0');
    std::vector<Chain> applications;
    applications.reserve(keys.applications.size());
    for (const std::string& entries : keys.applications)
        applications.push_back(add_keys(batch, entries, {}));
    const Chain only_application = applications.size() == 1 ? applications.front() : Chain{};
    const Chain job = add_keys(batch, keys.job + keys.own_node, only_application);
    std::map<std::uint32_t, Chain> own_node;
    std::unordered_map<Payload, Chain> chains;
    for (const JobKeys::OfRank& of_rank : keys.ranks) {
        Chain rest = applications.at(of_rank.application);
        if (of_rank.is_local) {
            if (!own_node.contains(of_rank.application))
                own_node[of_rank.application] = add_keys(batch, keys.own_node, rest);
            rest = own_node[of_rank.application];
        }
        const auto [chain, is_new] = chains.try_emplace(of_rank.entries);
        if (is_new) chain->second = add_keys(batch, view(of_rank.entries), rest);
        plan_keys_.at(number(of_rank.rank)) = values_.at(number(of_rank.rank)) = chain->second;
    }
    if (!append(batch)) throw system_failure("cannot write in {}", directory.string());

    written_ = map_file(data_, sizes.data_bytes(), PROT_READ);
    index_ = map_file(write_file(directory / formatted("smseg-{}-0", nspace), "", sizes.index_bytes()),
                      sizes.index_bytes(), PROT_READ | PROT_WRITE);
    point(wildcard_slot, job);
    for (std::uint32_t rank = 0; rank < sizes.ranks; ++rank)
        withdraw(Rank{rank});
}

std::string StoreFiles::in_own_format(std::string_view entries) const {
    Writer out(format_);
    write_entries(out, entries);
    return out.take();
}

StoreFiles::Chain StoreFiles::add_chain(std::string& batch, const std::vector<Entry>& entries,
                                        const Chain& rest) const {
    const std::string one = Writer(format_).array_of(1).take();
    const Chain chain{data_size_ + batch.size(), entries.size() + rest.count};
    for (const Entry& entry : entries)
        add_item(batch, entry.key, one, entry.value);
    add_item(batch, "", "", bytes_of(rest.offset), link_flag);
    return chain;
}

StoreFiles::Chain StoreFiles::add_keys(std::string& batch, std::string_view entries,
                                       const Chain& rest) const {
    return add_chain(batch, read_entries(in_own_format(entries), format_), rest);
}

std::unordered_map<std::string_view, std::string_view> StoreFiles::written_for(Rank rank) const {
    const std::size_t count_size = Writer(format_).array_of(1).bytes().size();
    std::unordered_map<std::string_view, std::string_view> values;
    for (std::size_t offset = values_[number(rank)].offset; offset != plan_keys_[number(rank)].offset;) {
        const char* item = written_.get() + offset;
        const std::size_t size = word_at(item);
        const std::string_view key = item + 2 * sizeof size;
        const char* data = key.data() + key.size() + 1;
        if ((size & link_flag) == 0) values.emplace(key, std::string_view(data + count_size, item + size));
        offset = (size & link_flag) == 0 ? offset + size : word_at(data);
    }
    return values;
}

/// A reader takes the first item with its key, so what has changed goes in front of what was written before.
/// All is written anew if a key has gone, or if readers would have to pass too many old items.
StoreFiles::Chain StoreFiles::add_values(std::string& batch, Rank rank, std::string_view entries) const {
    const std::string own = in_own_format(entries);
    const std::vector<Entry> all = read_entries(own, format_);
    auto unmatched = written_for(rank);
    std::vector<Entry> changed = all;
    std::erase_if(changed, [&](const Entry& entry) {
        const auto old = unmatched.extract(entry.key);
        return old && old.mapped() == entry.value;
    });
    constexpr std::size_t tolerated_items = 64;
    const Chain& before = values_[number(rank)];
    const Chain& plan = plan_keys_[number(rank)];
    const bool extends = unmatched.empty() && before.count - plan.count <= 2 * all.size() + tolerated_items;
    return add_chain(batch, extends ? changed : all, extends ? before : plan);
}

bool StoreFiles::append(std::string_view batch) {
    const auto end = static_cast<off_t>(data_size_);
    if (pwrite(data_.get(), batch.data(), batch.size(), end) == static_cast<ssize_t>(batch.size())) {
        data_size_ += batch.size();
        return true;
    }
    // The disk is full, and the step's own files need what a part of this has taken.
    [[maybe_unused]] const int ignored = ftruncate(data_.get(), end);
    return false;
}

StoreFiles::IndexEntry& StoreFiles::entry_in(std::size_t slot) const {
    return reinterpret_cast<IndexEntry*>(index_.get() + sizeof(std::size_t))[slot];
}

/// A reader may pair the old offset with the new count. So the count never falls: a reader stops at the end
/// of a chain anyway, but would miss keys if it stopped before.
void StoreFiles::point(std::size_t slot, const Chain& chain) {
    IndexEntry& entry = entry_in(slot);
    entry.slot = slot;
    std::atomic_ref(entry.chain.count) = std::max(entry.chain.count, chain.count);
    std::atomic_ref(entry.chain.offset) = chain.offset;
}

void StoreFiles::publish(std::span<const Values> values) {
    std::string batch;
    std::vector<std::pair<Rank, Chain>> chains;
    const std::size_t room = sizes_.data_bytes() - std::min(data_size_, sizes_.data_bytes());
    for (const auto& [rank, entries] : values) {
        const std::size_t before = batch.size();
        const Chain chain = add_values(batch, rank, entries);
        if (batch.size() <= room)
            chains.emplace_back(rank, chain);
        else
            batch.resize(before);
    }
    if (batch.empty() || !append(batch)) return;
    for (const auto& [rank, chain] : chains)
        point(slot_of(rank), values_[number(rank)] = chain);
}

void StoreFiles::withdraw(Rank rank) {
    point(slot_of(rank), plan_keys_.at(number(rank)));
}

bool StoreFiles::is_published(Rank rank) const {
    return entry_in(slot_of(rank)).chain.offset != plan_keys_.at(number(rank)).offset;
}

} // namespace muster::shim::pmix
