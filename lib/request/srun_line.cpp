#include <muster/request/srun_line.hpp>

#include <algorithm>
#include <utility>

namespace muster {
namespace {

// The options of Slurm 22.05 to 26.05. In the lists of long names, each stands between blanks.

/// Short options that need a value, and those that may have one attached.
constexpr std::string_view letters_with_value = "AbBcCdDeFGiJLmMnNopqrStTwWx";
constexpr std::string_view letters_with_optional_value = "IKk";
constexpr std::pair<char, std::string_view> long_names[] = {{'c', "cpus-per-task"},
                                                            {'e', "error"},
                                                            {'E', "preserve-env"},
                                                            {'F', "nodefile"},
                                                            {'i', "input"},
                                                            {'J', "job-name"},
                                                            {'K', "kill-on-bad-exit"},
                                                            {'l', "label"},
                                                            {'m', "distribution"},
                                                            {'n', "ntasks"},
                                                            {'N', "nodes"},
                                                            {'o', "output"},
                                                            {'O', "overcommit"},
                                                            {'r', "relative"},
                                                            {'T', "threads"},
                                                            {'u', "unbuffered"},
                                                            {'v', "verbose"},
                                                            {'w', "nodelist"},
                                                            {'W', "wait"},
                                                            {'x', "exclude"},
                                                            {'X', "disable-status"},
                                                            {'Z', "no-allocate"},
                                                            {'D', "chdir"}};

/// The next word is never their value.
constexpr std::string_view switches =
    " async bcast compress consolidate-segments contiguous debugger-test disable-status display-map exact exclusive"
    " external-launcher help hold immediate interactive kill-on-bad-exit label multi-prog muster nice no-allocate no-kill"
    " oom-kill-step overcommit overlap oversubscribe parsable preserve-env propagate pty quiet quit-on-interrupt reboot"
    " report-bindings resv-ports send-libs spread-job spread-segments stepmgr test-only unbuffered usage use-min-nodes"
    " verbose version wait-for-children whole x11 ";
/// The next word is their value even if it starts with a dash.
constexpr std::string_view free_texts = " comment extra job-name wckey ";
constexpr std::string_view about_layout =
    " cpus-per-task distribution exclude nodefile nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node"
    " ntasks-per-socket ntasks-per-tres ";
/// salloc does not take these, or must not pass them on.
constexpr std::string_view about_step =
    " accel-bind app bcast bcast-exclude bind-to chdir compress cpu-bind cpu-set debugger-test disable-status display-map epilog error"
    " exact export external-launcher het-group host hostfile ignore-signals input jobid kill-on-bad-exit label map-by mpi"
    " msg-timeout multi-prog muster no-allocate open-mode output overlap pack-group preserve-env prolog propagate pty"
    " quit-on-interrupt rank-by rankfile relative report-bindings resv-ports send-libs slurmd-debug task-epilog task-prolog"
    " test-only threads treewidth unbuffered universe wait wait-for-children whole ";

bool lists(std::string_view names, const std::string& name) {
    return names.find(" " + name + " ") != std::string_view::npos;
}

/// srun has already refused an abbreviation that is ambiguous.
std::string full_name(const std::string& written) {
    if (written == "tasks-per-node") return "ntasks-per-node";
    if (written == "cpu_bind") return "cpu-bind";
    for (const char* ending : {" ", ""})
        for (const std::string_view names : {switches, free_texts, about_layout, about_step})
            if (const auto at = names.find(" " + written + ending); at != std::string_view::npos)
                return std::string(names.substr(at + 1, names.find(' ', at + 1) - at - 1));
    return written;
}

const std::string& take(std::span<const std::string>& words) {
    const std::string& word = words.front();
    words = words.subspan(1);
    return word;
}

SrunOption take_long(std::span<const std::string>& words) {
    const std::string& word = take(words);
    const auto sign = word.find('=');
    SrunOption option{full_name(word.substr(0, sign).substr(2)),
                      sign == std::string::npos ? "" : word.substr(sign + 1),
                      {word}};
    if (sign == std::string::npos && !words.empty() && !lists(switches, option.name) &&
        (!words.front().starts_with('-') || words.front() == "-" || lists(free_texts, option.name)))
        option.value = option.words.emplace_back(take(words));
    return option;
}

/// One word may hold several, as -lN2 does.
void take_short(std::vector<SrunOption>& options, std::span<const std::string>& words) {
    for (std::string letters = take(words).substr(1); !letters.empty();) {
        const char letter = letters.front();
        letters.erase(0, 1);
        const auto* known = std::find_if(std::begin(long_names), std::end(long_names),
                                         [&](auto name) { return name.first == letter; });
        SrunOption& option = options.emplace_back(
            SrunOption{known == std::end(long_names) ? std::string{letter} : std::string(known->second),
                       "",
                       {{'-', letter}}});
        const bool needs_value = letters_with_value.find(letter) != std::string_view::npos;
        if (needs_value || letters_with_optional_value.find(letter) != std::string_view::npos)
            option.words.front() += option.value = std::exchange(letters, "");
        if (needs_value && option.value.empty() && !words.empty())
            option.value = option.words.emplace_back(take(words));
    }
}

} // namespace

std::optional<std::string> SrunLine::find(std::string_view name) const {
    const auto last = std::find_if(options.rbegin(), options.rend(),
                                   [&](const SrunOption& option) { return option.name == name; });
    return last == options.rend() ? std::nullopt : std::optional(last->value);
}

std::vector<std::string> SrunLine::words_without(std::span<const std::string_view> names) const {
    std::vector<std::string> words;
    for (const SrunOption& option : options)
        if (std::find(names.begin(), names.end(), option.name) == names.end())
            words.insert(words.end(), option.words.begin(), option.words.end());
    return words;
}

SrunLine parse_srun_line(std::span<const std::string> words) {
    SrunLine line;
    while (!words.empty() && words.front().starts_with('-') && words.front() != "-") {
        if (words.front() == "--") {
            take(words);
            break;
        }
        if (words.front().starts_with("--"))
            line.options.push_back(take_long(words));
        else
            take_short(line.options, words);
    }
    line.command.assign(words.begin(), words.end());
    return line;
}

std::vector<std::string> job_options(const SrunLine& line, std::span<const std::string_view> without) {
    SrunLine of_job = line;
    std::erase_if(of_job.options, [](const SrunOption& option) { return lists(about_step, option.name); });
    return of_job.words_without(without);
}

} // namespace muster
