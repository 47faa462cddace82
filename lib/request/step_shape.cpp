#include <muster/base/text.hpp>
#include <muster/request/step_shape.hpp>
#include <muster/request/words.hpp>

#include <algorithm>

namespace muster {
namespace {

class Settings {
public:
    explicit Settings(const SrunSettings& settings) : settings_(settings) {}

    [[nodiscard]] bool has(const std::string& name) const { return settings_.contains(name); }
    [[nodiscard]] bool is_typed(const std::string& name) const {
        return has(name) && settings_.at(name).typed;
    }
    /// Empty if the option has no value.
    [[nodiscard]] std::string text(const std::string& name) const {
        return has(name) ? settings_.at(name).value : "";
    }
    [[nodiscard]] std::string typed_text(const std::string& name) const {
        return is_typed(name) ? text(name) : "";
    }
    [[nodiscard]] std::string as_written(const std::string& name) const {
        return formatted("--{}={}", name, text(name));
    }

private:
    const SrunSettings& settings_;
};

std::uint32_t count_in(std::string_view text, std::string_view option) {
    return citing([&] { return formatted("--{}: ", option); }, [&] { return parse_count(text, "count"); });
}

/// From a size such as "300M" or "2G". 0 for any other text.
std::uint64_t megabytes_in(std::string_view text) {
    const auto unit = text.empty() ? std::string_view::npos : std::string_view("MGTP").find(text.back());
    if (unit == std::string_view::npos) return parse_number<std::uint64_t>(text).value_or(0);
    return parse_number<std::uint64_t>(text.substr(0, text.size() - 1)).value_or(0) << (10 * unit);
}

bool has_word(std::string_view list, std::string_view word) {
    const auto words = split(list, ',');
    return std::find(words.begin(), words.end(), word) != words.end();
}

void read_counts(StepShape& shape, const Settings& settings, const Environment& environment) {
    const auto typed_count = [&](const char* name) {
        return settings.is_typed(name) ? std::optional(count_in(settings.text(name), name)) : std::nullopt;
    };
    shape.ranks = typed_count("ntasks");
    shape.ranks_per_node = typed_count("ntasks-per-node");
    if (const std::string nodes = settings.typed_text("nodes"); !nodes.empty()) {
        shape.min_nodes = count_in(split(nodes, '-').front(), "nodes");
        shape.max_nodes = std::max(shape.min_nodes, count_in(split(nodes, '-').back(), "nodes"));
    }
    shape.slurm_has_cpus_per_task = settings.has("cpus-per-task");
    shape.cpus_per_task_inherited = !settings.is_typed("cpus-per-task");
    shape.cpus_per_task =
        count_in(shape.slurm_has_cpus_per_task ? settings.text("cpus-per-task")
                                               : lookup(environment, "SLURM_CPUS_PER_TASK").value_or("1"),
                 "cpus-per-task");
    shape.threads_per_core = parse_number<std::uint16_t>(settings.text("threads-per-core")).value_or(0);
    shape.megabytes_per_cpu = megabytes_in(settings.text("mem-per-cpu"));
    shape.megabytes_per_gpu = megabytes_in(settings.text("mem-per-gpu"));
}

void read_layout(StepShape& shape, const Settings& settings, const Environment& environment) {
    constexpr std::pair<const char*, const char*> own_layouts[] = {
        {"relative", "write --host=+nINDEX"},
        {"no-allocate", "placement needs an allocation"},
        {"ntasks-per-socket", "write --map-by=ppr:N:package"},
        {"ntasks-per-core", "write --map-by=ppr:N:core"},
    };
    const auto refuse = [&](std::string_view option, std::string_view advice) {
        shape.own_layout =
            formatted("--{} and Muster's placement options contradict each other; {}", option, advice);
    };
    for (const auto& [name, advice] : own_layouts)
        if (settings.is_typed(name)) refuse(name, advice);
    if (settings.typed_text("hint") == "memory_bound")
        refuse("hint=memory_bound", "write --map-by=ppr:1:package");

    const std::string distribution = lower_case(settings.typed_text("distribution"));
    shape.distribution = split(distribution, ',').front();
    shape.pack = has_word(distribution, "pack");
    shape.exclude = settings.text("exclude");
    shape.nodelist = settings.text("nodelist");
    if (shape.distribution == "arbitrary")
        shape.sequence_source = "--distribution=arbitrary";
    else if (environment.contains("SLURM_HOSTFILE") && !settings.is_typed("nodelist") &&
             !settings.has("nodefile"))
        shape.sequence_source = "SLURM_HOSTFILE";
    if (shape.sequence_source.empty()) return;
    shape.sequence = std::exchange(shape.nodelist, "");
    shape.distribution = "";
}

void read_binding(StepShape& shape, const Settings& settings) {
    const std::string cpu_bind = lower_case(settings.typed_text("cpu-bind"));
    shape.unbound = has_word(cpu_bind, "none") || has_word(cpu_bind, "no");
    shape.verbose_binding = has_word(cpu_bind, "verbose") || has_word(cpu_bind, "v");
    for (const std::string_view word : split(cpu_bind, ','))
        if (!word.empty() && !has_word("none,no,quiet,q,verbose,v", word)) shape.cpu_bind = cpu_bind;

    shape.local_memory = has_word(settings.text("mem-bind"), "local");
    if (shape.local_memory && has_word(settings.text("mem-bind"), "verbose"))
        shape.follows_mask = settings.as_written("mem-bind");
    if (settings.text("accel-bind").find_first_of("gn") != std::string::npos)
        shape.follows_mask = settings.as_written("accel-bind");
}

/// The part of --gpu-bind or --tres-bind that is about GPUs, and the option that has it.
std::pair<std::string, std::string> gpu_binding(StepShape& shape, const Settings& settings) {
    if (!settings.has("tres-bind")) return {settings.text("gpu-bind"), settings.as_written("gpu-bind")};
    constexpr std::string_view prefix = "gres/gpu:";
    const std::string text = settings.text("tres-bind");
    if (text.starts_with(prefix) && text.find('+') == std::string::npos)
        return {text.substr(prefix.size()), settings.as_written("tres-bind")};
    if (text.find("closest") != std::string::npos || text.find("single") != std::string::npos)
        shape.follows_mask = settings.as_written("tres-bind");
    return {text, ""};
}

/// From "2", "a100:2" or a list of those.
std::uint32_t gpus_in(std::string_view list) {
    std::uint32_t count = 0;
    for (const std::string_view item : split(list, ','))
        count += parse_number<std::uint32_t>(split(item, ':').back()).value_or(0);
    return count;
}

void read_gpus(StepShape& shape, const Settings& settings) {
    using Kind = GpuRule::Kind;
    if (lower_case(settings.text("gres")) == "none") return;
    const std::string per_task = settings.text("gpus-per-task");
    shape.gpus_per_task = gpus_in(per_task);
    shape.gpus = gpus_in(settings.typed_text("gpus"));
    shape.gpus_per_node = gpus_in(settings.typed_text("gpus-per-node"));
    for (const std::string gres = settings.typed_text("gres"); const std::string_view item : split(gres, ','))
        if (item.starts_with("gpu") || item.substr(item.find_first_of(":/") + 1).starts_with("gpu"))
            shape.gpus_per_node += std::max(gpus_in(item), 1U);
    if (const auto colon = per_task.rfind(':'); colon != std::string::npos)
        shape.gpu_type = per_task.substr(0, colon);
    if (shape.gpus_per_task != 0)
        shape.gpu_rule = {Kind::per_task, shape.gpus_per_task, settings.as_written("gpus-per-task")};
    for (const char* name : {"ntasks-per-gpu", "ntasks-per-tres"}) {
        if (!settings.has(name)) continue;
        shape.tasks_per_gpu = count_in(settings.text(name), name);
        shape.gpu_rule = {Kind::per_gpu, shape.tasks_per_gpu, settings.as_written(name)};
    }
    if (!shape.ranks && shape.gpus != 0 && shape.tasks_per_gpu != 0)
        shape.ranks = shape.gpus * shape.tasks_per_gpu;
    if (!shape.ranks && shape.gpus_per_task != 0 && shape.gpus >= shape.gpus_per_task)
        shape.ranks = shape.gpus / shape.gpus_per_task;

    const auto [text, option] = gpu_binding(shape, settings);
    const std::string_view rule = std::string_view(text).substr(text.starts_with("verbose,") ? 8 : 0);
    if (rule.starts_with("single:"))
        shape.gpu_rule = {Kind::single, count_in(rule.substr(7), "gpu-bind"), option};
    else if (rule == "closest" && shape.gpu_rule.kind == Kind::none)
        shape.gpu_rule = {Kind::closest, 1, option};
    else if (!rule.empty() && rule != "closest")
        shape.gpu_rule = {};
}

} // namespace

StepShape step_shape(const SrunSettings& settings, const Environment& environment) {
    const Settings options(settings);
    StepShape shape{.exact = options.has("exact"),
                    .overcommit = options.has("overcommit"),
                    .overlap = options.has("overlap")};
    read_counts(shape, options, environment);
    read_layout(shape, options, environment);
    read_binding(shape, options);
    read_gpus(shape, options);
    return shape;
}

} // namespace muster
