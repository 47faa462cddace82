#include "../../planner/probe.hpp"
#include "inventory_report.hpp"
#include "subcommand.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/format.hpp>
#include <muster/step/hostlist.hpp>

#include <unistd.h>

#include <chrono>

namespace muster::cli {
namespace {

using namespace planner;
/// One line on a terminal, which appears after a second and is gone in the end.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (shown_) overwrite("");
    }

    void show(const std::vector<std::string>& awaited, std::size_t total) {
        if (isatty(STDERR_FILENO) == 0 || std::chrono::steady_clock::now() < due_) return;
        shown_ = true;
        const std::string line = formatted("muster: {} of {} nodes have answered; waiting for {}",
                                           total - awaited.size(), total, fold_hostlist(awaited));
        constexpr std::size_t width = 79;
        overwrite(line.size() <= width ? line : line.substr(0, width - 3) + "...");
    }

private:
    static void overwrite(const std::string& line) { dprintf(STDERR_FILENO, "\r\033[K%s", line.c_str()); }

    std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    bool shown_ = false;
};

Inventory take_inventory(const Environment& environment) {
    const Installation installation(Installation::Part::command);
    ProgressLine line;
    Inventory inventory;
    for (ProbeRequest& request : job_requests(environment)) {
        request.progress = [&](const std::vector<std::string>& awaited) {
            line.show(awaited, request.nodes.size());
        };
        survey_nodes(inventory, request, environment, installation);
    }
    return inventory;
}

} // namespace

Subcommand inventory_command() {
    const auto json = std::make_shared<bool>(false);
    const auto run = [json](const Environment& environment) {
        const Inventory inventory = take_inventory(environment);
        write_all(STDOUT_FILENO, *json ? inventory_json(inventory) : inventory_text(inventory));
        for (const std::string& line : failure_lines(inventory))
            say(line);
        return inventory.failures.empty() ? 0 : 1;
    };
    return {.name = "inventory",
            .help = "List the allocation's topologies and fabric devices, identical nodes grouped",
            .arguments = {{"--json", json.get(), "Print JSON, with every attribute of every device"}},
            .run = run};
}

} // namespace muster::cli
