#include "job_keys.hpp"

#include "entries.hpp"

#include <pmix.h>

namespace muster::shim::pmix {

std::string nested_entries(const JobKeys& keys) {
    std::string entries;
    if (!keys.own_node.empty()) entries += nest(PMIX_NODE_INFO_ARRAY, keys.own_node);
    for (const std::string& node : keys.other_nodes)
        entries += nest(PMIX_NODE_INFO_ARRAY, node);
    for (const std::string& application : keys.applications)
        entries += nest(PMIX_APP_INFO_ARRAY, application);
    return entries;
}

Payload pack_job_keys(const JobKeys& keys, Format format) {
    Writer out(format);
    write_entries(out, keys.job + nested_entries(keys));
    if (format == Format::v3) {
        // Before 3.2, a client looks for these among the job's own.
        write_entries(out, keys.own_node);
        if (keys.applications.size() == 1) write_entries(out, keys.applications.front());
    }
    for (const JobKeys::OfRank& of_rank : keys.ranks) {
        Writer blob(format);
        write_entries(blob.number(PMIX_PROC_RANK, number(of_rank.rank)), view(of_rank.entries));
        out.text(PMIX_PROC_BLOB).bare_number(PMIX_DATA_TYPE, PMIX_BYTE_OBJECT).bare_bytes(blob.bytes());
    }
    return make_payload(out.take());
}

} // namespace muster::shim::pmix
