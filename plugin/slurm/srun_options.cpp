#include "srun_options.hpp"

#include "private_symbols.hpp"

#include <muster/base/text.hpp>

#include <slurm/slurm.h>

#include <getopt.h>
#include <link.h>

#include <algorithm>

namespace muster::plugin {
namespace {

std::span<char*> process_arguments;

// glibc hands main's arguments to every library's constructors. SPANK has no way to see them.
__attribute__((constructor)) void note_arguments(int count, char** arguments) {
    process_arguments = {arguments, arguments + count};
}

/// One of srun's structures, whose members are not known.
std::span<void*> words_of(const char* name) {
    auto* start = &private_symbol<void*>(name);
    Dl_info info{};
    void* entry = nullptr;
    if (dladdr1(start, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr)
        throw unsupported_slurm(formatted("{} has no size", name));
    return {start, static_cast<const ElfW(Sym)*>(entry)->st_size / sizeof(void*)};
}

struct Srun {
    std::span<void*> common = words_of("opt");
    std::span<void*> srun_part = words_of("sropt");
    void*& copies = private_symbol<void*>("opt_list");

    template <class Function>
    using Call = Function&;
    Call<char*(void*, const char*)> get = private_symbol<char*(void*, const char*)>("slurm_option_get");
    Call<bool(void*, const char*)> isset = private_symbol<bool(void*, const char*)>("slurm_option_isset");
    Call<bool(void*, int)> set_by_cli = private_symbol<bool(void*, int)>("slurm_option_set_by_cli");
    Call<bool(void*, const char*)> reset = private_symbol<bool(void*, const char*)>("slurm_option_reset");
    Call<int(void*, int, const char*, bool, bool)> process =
        private_symbol<int(void*, int, const char*, bool, bool)>("slurm_process_option");
    Call<void(void*)> free = private_symbol<void(void*)>("slurm_xfree");
    Call<char*(const char*)> duplicate = private_symbol<char*(const char*)>("slurm_xstrdup");

    /// srun's own for getopt_long, with every plugin's options.
    char* short_options = duplicate("+");
    const option* table =
        private_symbol<option*(void*, char**)>("slurm_option_table_create")(common.data(), &short_options);
};

const Srun& srun() {
    static const Srun symbols;
    return symbols;
}

const option* find_option(const std::string& name) {
    for (const option* entry = srun().table; entry->name != nullptr; ++entry)
        if (entry->name == name) return entry;
    return nullptr;
}

std::optional<std::size_t> position_of(std::span<void*> words, const void* value) {
    const auto found = std::find(words.begin(), words.end(), value);
    return found == words.end() ? std::nullopt : std::optional(found - words.begin());
}

/// The int that lies one word before a command's vector.
int& count_before(void** vector) {
    return *reinterpret_cast<int*>(vector - 1);
}

struct CommandLine {
    std::map<int, std::string> values; ///< By the options' codes.
    std::size_t end = 0;
};

const CommandLine& command_line() {
    static const CommandLine line = [] {
        // srun may be in the middle of its own pass.
        const auto saved = std::tuple(optind, opterr, optarg);
        std::tie(optind, opterr) = std::pair(0, 0);
        CommandLine read;
        for (int code = 0;
             (code = getopt_long(static_cast<int>(process_arguments.size()), process_arguments.data(),
                                 srun().short_options, srun().table, nullptr)) != -1;)
            read.values[code] = optarg != nullptr ? optarg : "";
        read.end = optind;
        std::tie(optind, opterr, optarg) = saved;
        return read;
    }();
    return line;
}

} // namespace

SrunOptions SrunOptions::current() {
    return {srun().common.data(), srun().srun_part.data()};
}

std::vector<SrunOptions> SrunOptions::components() {
    if (srun().copies == nullptr) return {current()};
    const auto link = position_of(srun().common, srun().srun_part.data());
    if (!link) throw unsupported_slurm("opt does not point to sropt");
    std::vector<SrunOptions> all;
    // The list's type has changed its name.
    const auto as_list = []<class Result, class List>(Result (* /*function*/)(List), void* list) {
        return static_cast<List>(list);
    };
    auto* iterator = slurm_list_iterator_create(as_list(slurm_list_iterator_create, srun().copies));
    while (auto* copy = static_cast<void**>(slurm_list_next(iterator)))
        all.push_back({copy, static_cast<void**>(copy[*link])});
    slurm_list_iterator_destroy(iterator);
    return all;
}

std::optional<std::string> SrunOptions::value(const std::string& name) const {
    char* text = srun().get(common_, name.c_str());
    if (text == nullptr) return std::nullopt;
    std::string copy = text;
    srun().free(&text);
    return copy;
}

bool SrunOptions::is_given(const std::string& name) const {
    return srun().isset(common_, name.c_str());
}

bool SrunOptions::is_typed(const std::string& name) const {
    const option* entry = find_option(name);
    return entry != nullptr && srun().set_by_cli(common_, entry->val);
}

std::uint32_t SrunOptions::group() const {
    return parse_number<std::uint32_t>(value("het-group").value_or("")).value_or(0);
}

SrunSettings SrunOptions::settings() const {
    SrunSettings all;
    const auto add = [&](const std::string& name, bool typed) {
        if (auto text = value(name)) all.try_emplace(name, SrunSetting{std::move(*text), typed});
    };
    for (const option* entry = srun().table; entry->name != nullptr; ++entry)
        if (is_given(entry->name)) add(entry->name, srun().set_by_cli(common_, entry->val));

    // From SLURM_HOSTFILE, --exclusive and --hint; and --tres-per-task mirrors two options both ways.
    add("nodelist", false);
    if (value("exact") == "set") add("exact", false);
    if (parse_number<std::uint16_t>(value("threads-per-core").value_or(""))) add("threads-per-core", false);
    add("tres-per-task", false);
    add("gpus-per-task", is_typed("tres-per-task"));
    if (value("tres-per-task").value_or("").find("cpu") != std::string::npos)
        add("cpus-per-task", is_typed("tres-per-task"));
    // With fewer tasks than nodes, srun lowers -N as if the user had.
    if (all.contains("nodes") && value("nodes") == value("ntasks") && !value_on_command_line("nodes"))
        all["nodes"].typed = false;
    return all;
}

void SrunOptions::set(const std::string& name, const std::string& value) const {
    const option* entry = find_option(name);
    if (entry == nullptr) throw unsupported_slurm(formatted("srun has no --{}", name));
    // Some setters compare the new value with the old.
    reset(name);
    if (name == "cpu-bind") return parse_cpu_bind(value);
    if (srun().process(common_, entry->val, value.empty() ? nullptr : value.c_str(), false, false) !=
        SLURM_SUCCESS)
        throw Error("srun does not take --{}={:.200}", name, value);
}

/// The setter only stores the text, which srun has parsed by now. The word that it changes is the text's, and
/// the type that srun launches with comes next.
void SrunOptions::parse_cpu_bind(const std::string& value) const {
    const std::span<void*> words(srun_part_, srun().srun_part.size());
    const std::vector<void*> before(words.begin(), words.end());
    srun().process(common_, find_option("cpu-bind")->val, value.c_str(), false, false);
    const auto changed = std::mismatch(words.begin(), words.end() - 1, before.begin()).first;
    if (changed == words.end() - 1) throw unsupported_slurm("--cpu-bind is not kept in sropt");
    auto* type = reinterpret_cast<cpu_bind_type_t*>(&changed[1]);
    *type = {};
    if (private_symbol<int(const char*, void**, cpu_bind_type_t*)>("slurm_verify_cpu_bind")(
            value.c_str(), &*changed, type) != SLURM_SUCCESS)
        throw Error("srun does not take --cpu-bind={:.200}", value);
}

void SrunOptions::reset(const std::string& name) const {
    srun().reset(common_, name.c_str());
}

void SrunOptions::apply(const std::vector<OptionChange>& changes) const {
    for (const OptionChange& change : changes)
        change.value ? set(change.name, *change.value) : reset(change.name);
}

SrunOptions::CommandPlace SrunOptions::find_command(std::span<char*> known) {
    for (const SrunOptions& component : components())
        for (const bool in_srun_part : {true, false}) {
            const std::span words = in_srun_part ? std::span(component.srun_part_, srun().srun_part.size())
                                                 : std::span(component.common_, srun().common.size());
            const std::size_t word = position_of(words, known.data()).value_or(0);
            if (word != 0 && count_before(&words[word]) == std::ssize(known)) return {in_srun_part, word};
        }
    throw unsupported_slurm("the command is not where srun has always kept it");
}

std::vector<std::string> SrunOptions::command(CommandPlace place) const {
    void** vector = (place.in_srun_part ? srun_part_ : common_) + place.word;
    char** words = static_cast<char**>(*vector);
    return {words, words + count_before(vector)};
}

void SrunOptions::set_command(CommandPlace place, const std::vector<std::string>& command) const {
    // From Slurm's allocator, since srun may free it.
    auto* words = reinterpret_cast<char**>(
        srun().duplicate(std::string((command.size() + 1) * sizeof(char*), '-').c_str()));
    *std::transform(command.begin(), command.end(), words,
                    [](const std::string& word) { return srun().duplicate(word.c_str()); }) = nullptr;
    void** vector = (place.in_srun_part ? srun_part_ : common_) + place.word;
    *vector = words;
    count_before(vector) = static_cast<int>(command.size());
}

std::optional<std::string> value_on_command_line(const std::string& name) {
    const option* entry = find_option(name);
    if (entry == nullptr || !command_line().values.contains(entry->val)) return std::nullopt;
    return command_line().values.at(entry->val);
}

std::span<char*> words_after_options() {
    return process_arguments.subspan(std::min(command_line().end, process_arguments.size()));
}

} // namespace muster::plugin
