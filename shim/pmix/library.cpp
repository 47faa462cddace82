#include "library.hpp"

#include "buffer.hpp"
#include "pmix_service.hpp"
#include "relay/entries.hpp"
#include "relay/library_socket.hpp"

#include <cstdlib>

// Exported by every series, for PRRTE. With no name, it returns the loop that the library runs already.
extern "C" event_base* pmix_progress_thread_init(const char* name);

namespace muster::shim::pmix {
namespace {

/// The library reads these from this process's environment.
void choose_components() {
    Environment settings{
        // The shim has asked the kernel who a client is. munge would cost a round trip and prove less.
        {"PMIX_MCA_psec", "native"},
        {"PMIX_MCA_gds", "hash"},
        // A debug build would put its type before every item, and tell the clients to do so too.
        {"PMIX_MCA_bfrops_base_default_type", "1"},
        // Thousands of nodes must not look up the user, and read files in the user's home, all at once.
        {"PMIX_PARAM_FILE_PASSED", "1"},
        {"HOME", "/proc"},
    };
    settings.merge(common_settings({}));
    for (const auto& [name, value] : settings)
        setenv(name.c_str(), value.c_str(), 1);
}

void require_known_format() {
    constexpr std::uint64_t large = 0xfedcba9876543210;
    constexpr pmix_status_t negative = -300;
    Infos sample;
    sample.add("key", large).append("status", PMIX_STATUS).data.status = negative;
    Writer expected;
    expected.begin_list(2).bare_text("key").bare_number(PMIX_INFO_DIRECTIVES, 0);
    expected.bare_number(PMIX_DATA_TYPE, PMIX_UINT64).bare_number(PMIX_UINT64, large);
    expected.bare_text("status").bare_number(PMIX_INFO_DIRECTIVES, 0);
    expected.bare_number(PMIX_DATA_TYPE, PMIX_STATUS)
        .bare_number(PMIX_STATUS, static_cast<std::uint64_t>(negative));
    if (Packer().add_list(PMIX_INFO, sample.data(), sample.size()).bytes() != expected.bytes())
        throw Error(
            "{} packs its messages in a format that Muster does not know; remove any setting of bfrops or "
            "psquash from its configuration, or upgrade Muster",
            loaded_library());
}

} // namespace

void check(pmix_status_t status, std::string_view action) {
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        throw Error("OpenPMIx cannot {}: {}", action, PMIx_Error_string(status));
}

std::string loaded_library() {
    const std::string_view banner = PMIx_Get_version();
    std::string loaded(banner.substr(0, banner.find(" (")));
    for (const std::string_view known : {"OpenPMIx 4.2.", "OpenPMIx 5.", "OpenPMIx 6."})
        if (loaded.starts_with(known)) return loaded;
    throw Error("the shim has loaded {}, but knows only OpenPMIx 4.2 to 6; install one of those", loaded);
}

std::string library_series() {
    const std::string loaded = loaded_library();
    return loaded.substr(0, loaded.find('.', loaded.find('.') + 1));
}

Environment common_settings(const Environment& users) {
    Environment settings{
        // Ranks' addresses hardly compress, and loading the component is a tenth of a client's start.
        {"PMIX_MCA_pcompress", "^zlib,zlibng"},
        {"PMIX_MCA_pcompress_base_silence_warning", "1"},
    };
    std::erase_if(settings, [&](const auto& setting) { return users.contains(setting.first); });
    // In MiB. Past 32, servers and clients of OpenPMIx 6 would hang up; they also misread 0 for "no limit".
    settings["PMIX_MCA_ptl_base_max_msg_size"] = "2047";
    return settings;
}

LibrarySocket start_library(const pmix_server_module_t& upcalls, Infos infos, const std::string& directory) {
    choose_components();
    infos.add(PMIX_SERVER_TMPDIR, directory).add(PMIX_SYSTEM_TMPDIR, directory);
    // A later series than the headers' has more upcalls at the end, and copies them all.
    struct {
        pmix_server_module_t known;
        std::array<void*, 32> later{};
    } module{upcalls};
    LibrarySocket socket(
        directory, [&] { check(PMIx_server_init(&module.known, infos.data(), infos.size()), "start"); });
    require_known_format();
    return socket;
}

event_base* library_loop() {
    return pmix_progress_thread_init(nullptr);
}

} // namespace muster::shim::pmix
