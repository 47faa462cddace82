// muster-wire-up: the PMIx client that `muster doctor` runs on every node. Each rank gives its own number to
// a collecting fence, and reads the next rank's. It prints "done TAB NODE" if all of that has worked.
#include <muster/base/descriptor.hpp>
#include <muster/base/environment.hpp>
#include <muster/base/error.hpp>

#include <pmix.h>
#include <unistd.h>

using namespace muster;

namespace {

constexpr const char* key = "muster.doctor";

void require(pmix_status_t status, std::string_view call) {
    if (status != PMIX_SUCCESS) throw Error("{} has failed: {}", call, PMIx_Error_string(status));
}

std::uint32_t get_number(pmix_proc_t proc, pmix_rank_t rank, const char* name) {
    proc.rank = rank;
    pmix_value_t* value = nullptr;
    require(PMIx_Get(&proc, name, nullptr, 0, &value), "PMIx_Get");
    const std::uint32_t number = value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return number;
}

void exchange() {
    pmix_proc_t self{};
    require(PMIx_Init(&self, nullptr, 0), "PMIx_Init");
    pmix_value_t own{.type = PMIX_UINT32, .data = {.uint32 = self.rank}};
    require(PMIx_Put(PMIX_GLOBAL, key, &own), "PMIx_Put");
    require(PMIx_Commit(), "PMIx_Commit");

    const bool yes = true;
    pmix_info_t collect{};
    PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
    require(PMIx_Fence(nullptr, 0, &collect, 1), "PMIx_Fence");
    const pmix_rank_t next = (self.rank + 1) % get_number(self, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    if (get_number(self, next, key) != next) throw Error("the value of rank {} has arrived damaged", next);
    require(PMIx_Finalize(nullptr, 0), "PMIx_Finalize");
}

} // namespace

int main() try {
    exchange();
    const std::string node = lookup(parse_environment(environ), "SLURMD_NODENAME").value_or("");
    write_all(STDOUT_FILENO, "done\t" + node + "\n");
    return 0;
} catch (const std::exception& error) {
    say(error.what());
    return 1;
}
