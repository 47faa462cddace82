#include "options.hpp"

#include <muster/request/host_spec.hpp>
#include <muster/request/placement_options.hpp>
#include <muster/request/policy.hpp>
#include <muster/step/placement.hpp>

#include <algorithm>
#include <cstdlib>

namespace muster::plugin {
namespace {

constexpr int value_is_optional = 2;

spank_option make_option(const char* name, const char* argument, const char* help) {
    return {const_cast<char*>(name), const_cast<char*>(argument), const_cast<char*>(help),
            argument != nullptr ? 1 : 0};
}

std::vector<spank_option> user_options() {
    std::vector options{
        make_option("muster", "off", "Launch with Muster, like --mpi=muster; \"off\" cancels that"),
        make_option("universe", "NAME", "Share names and the fabric key with the job's steps of this NAME"),
    };
    options.front().has_arg = value_is_optional;
    for (const PlacementOption& option : placement_options)
        options.push_back(make_option(option.name, option.argument, option.help));
    return options;
}

spank_option plan_option() {
    return make_option("muster-plan", "PLAN", "");
}

/// The variable in which Slurm keeps an option.
std::string variable_of(std::string name) {
    std::replace(name.begin(), name.end(), '-', '_');
    return "_SLURM_SPANK_OPTION_muster_" + name;
}

/// The one from which srun takes a default.
std::string default_variable_of(const std::string& name) {
    return "SLURM_SPANK_" + variable_of(name);
}

OptionListener option_listener = nullptr;

Options& options_so_far() {
    static Options options;
    return options;
}

int note_plan(int /*index*/, const char* plan, int /*remote*/) noexcept {
    options_so_far()[plan_option().name] = plan != nullptr ? plan : "";
    return 0;
}

int note_option(int index, const char* argument, int /*remote*/) noexcept {
    const std::string name = user_options().at(index).name;
    if (std::getenv(default_variable_of(name).c_str()) != nullptr) {
        // Muster's own doing: an earlier component has passed it on, or a listener is waiting.
        unsetenv(default_variable_of(name).c_str());
        if (option_listener != nullptr) option_listener("");
        return 0;
    }
    if (option_listener != nullptr) option_listener(name);
    std::string& value = options_so_far()[name];
    value = (name == "host" && !value.empty() ? value + "," : "") + (argument != nullptr ? argument : "");
    return 0;
}

void register_all(spank_t spank, std::vector<spank_option> options, spank_opt_cb_f callback) {
    for (int index = 0; spank_option & option : options) {
        option.val = index++;
        option.cb = callback;
        // If another plugin has taken the name, Slurm says so and leaves it to that plugin.
        spank_option_register(spank, &option);
    }
}

/// A slip should not wait in the queue to be found. Files are left alone, because the job may write them.
void check_placement(const Options& options) {
    const auto text = [&](const char* name) { return lookup(options, name).value_or(""); };
    if (options.contains("host")) parse_host_list(text("host"), "--host");
    parse_policy({text("map-by"), text("rank-by"), text("bind-to"), text("cpu-set")});
}

} // namespace

void register_options(spank_t spank, OptionListener listener) {
    option_listener = listener;
    register_all(spank, user_options(), note_option);
}

void listen_before_command_line() {
    // SPANK has no hook there, but that is when it calls back for the options in the environment.
    pass_options_to_sruns({{"muster", ""}});
}

const Options& given_options() {
    return options_so_far();
}

void pass_options_to_job(spank_t spank) {
    check_placement(given_options());
    // Slurm has noted only the last value of each, and "(null)" for none.
    for (const auto& [name, value] : given_options())
        spank_job_control_setenv(spank, variable_of(name).c_str(), value.c_str(), 1);
}

Options take_inherited_options() {
    Options inherited;
    for (const spank_option& option : user_options()) {
        const std::string variable = default_variable_of(option.name);
        if (const char* value = std::getenv(variable.c_str())) inherited[option.name] = value;
        unsetenv(variable.c_str());
    }
    return inherited;
}

void pass_options_to_sruns(const Options& options) {
    for (const auto& [name, value] : options)
        setenv(default_variable_of(name).c_str(), value.c_str(), 1);
}

void send_plan(spank_t spank, const std::string& launch_message) {
    // Asked for an option that is not registered, Slurm looks in the environment, and from then on
    // treats what it found as given.
    spank_option option = plan_option();
    const std::string variable = variable_of(option.name);
    setenv(variable.c_str(), launch_message.c_str(), 1);
    char* found = nullptr;
    const auto result = spank_option_getopt(spank, &option, &found);
    unsetenv(variable.c_str());
    if (result != ESPANK_SUCCESS) throw Error("Slurm does not take the plan: {}", spank_strerror(result));
}

void register_remote_options(spank_t spank) {
    register_all(spank, user_options(), nullptr);
    register_all(spank, {plan_option()}, note_plan);
}

std::optional<std::string> received_plan() {
    return lookup(options_so_far(), plan_option().name);
}

} // namespace muster::plugin
