#include "library.hpp"

#include "pmix_service.hpp"

#include <unistd.h>

#include <cstdlib>

// Exported by every series, for PRRTE. With no name, it returns the loop that the library runs already.
extern "C" event_base* pmix_progress_thread_init(const char* name);

namespace muster::shim::pmix {

void check(pmix_status_t status, std::string_view action) {
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        throw Error("OpenPMIx cannot {}: {}", action, PMIx_Error_string(status));
}

std::string library_series() {
    return formatted("OpenPMIx {}.{}", PMIX_VERSION_MAJOR, PMIX_VERSION_MINOR);
}

GroupDialect group_dialect_of(int client_major) {
    if (client_major == PMIX_VERSION_MAJOR) return GroupDialect::same;
    return client_major == 5 && PMIX_VERSION_MAJOR == 4 ? GroupDialect::five_to_four : GroupDialect::foreign;
}

const pmix_proc_t* packing_of(const pmix_proc_t* client) {
    // OpenPMIx 6 looks a client up on its own thread, which is this one, and would wait for itself. Its own
    // packing is that of every client since 4.1.
    return PMIX_VERSION_MAJOR >= 6 ? nullptr : client;
}

std::string loaded_library() {
    const std::string_view banner = PMIx_Get_version();
    std::string loaded(banner.substr(0, banner.find(" (")));
    if (!loaded.starts_with(library_series() + "."))
        throw Error("the shim was built for {}, but has loaded {}; rebuild Muster", library_series(), loaded);
    return loaded;
}

bool library_has_ds21() {
    return PMIX_VERSION_MAJOR == 4;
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

void configure_library(const std::optional<Environment>& shared_store, bool debug) {
    Environment settings{
        // ClientAcceptor asks the kernel who a client is. munge would cost a round trip and prove less.
        {"PMIX_MCA_psec", "native"},
        {"PMIX_MCA_gds", shared_store ? "ds21,hash" : "hash"},
        // Thousands of nodes must not look up the user, and read files in the user's home, all at once.
        {"PMIX_PARAM_FILE_PASSED", "1"},
        {"HOME", "/proc"},
    };
    // OpenPMIx 6.1 prints an error for each client of series 4, over a byte of padding in its handshake.
    // The shim's standard output is /dev/null.
    if (PMIX_VERSION_MAJOR >= 6 && !debug) settings["PMIX_OUTPUT_STDERR_FD"] = std::to_string(STDOUT_FILENO);
    settings.merge(common_settings({}));
    if (shared_store) settings.insert(shared_store->begin(), shared_store->end());
    for (const auto& [name, value] : settings)
        setenv(name.c_str(), value.c_str(), 1);
}

bool is_group_data(const pmix_info_t& directive) {
    const std::string_view key = directive.key;
#if PMIX_VERSION_MAJOR >= 6
    return key == PMIX_GROUP_INFO || key == PMIX_GROUP_INFO_ARRAY;
#else
    return key == PMIX_GROUP_ENDPT_DATA && directive.value.type == PMIX_BYTE_OBJECT;
#endif
}

event_base* library_loop() {
    return pmix_progress_thread_init(nullptr);
}

} // namespace muster::shim::pmix
