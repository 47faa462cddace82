#include "app_file.hpp"
#include "reconcile.hpp"

#include <muster/base/text.hpp>
#include <muster/request/words.hpp>

#include <algorithm>

namespace muster {
namespace {

using Mapping = Policy::Mapping;
using SharedSpec = std::shared_ptr<const HostSpec>;

/// Enough for the most nodes that a list may have.
constexpr std::size_t max_file_size = std::size_t{64} << 20;

/// Parses each file once: it may be a pipe, and programs that name the same file share its slots.
class HostFiles {
public:
    explicit HostFiles(FileReader read) : read_(std::move(read)) {}

    SharedSpec get(const std::string& path) {
        if (path.empty()) return nullptr;
        SharedSpec& spec = specs_[path];
        if (!spec) spec = std::make_shared<HostSpec>(parse_host_file(read_(path, max_file_size), path));
        return spec;
    }

private:
    FileReader read_;
    std::map<std::string, SharedSpec> specs_;
};

SharedSpec host_list(const std::string& list) {
    return list.empty() ? nullptr : std::make_shared<HostSpec>(parse_host_list(list, "--host"));
}

/// Gives `program` its own hosts and policy from `texts`. Without hosts it keeps those that it has.
void complete(Program& program, const PlacementTexts& texts, HostFiles& files) {
    citing([&] { return program.origin; },
           [&] {
               program.policy = parse_policy(texts.policy);
               if (!texts.host.empty() || !texts.hostfile.empty()) program.hosts = host_list(texts.host);
               if (!texts.hostfile.empty()) program.host_file = files.get(texts.hostfile);
               if (program.policy.mapping != Mapping::seq) return;
               if (!program.policy.file.empty()) {
                   if (program.has_list())
                       throw contradiction("--map-by=seq:file=", program.hosts ? "--host" : "--hostfile");
                   program.host_file = files.get(program.policy.file);
               }
               if (!program.has_list())
                   throw Error("--map-by=seq needs a list to follow; add --host or --hostfile");
           });
}

/// --rankfile=F is --map-by=rankfile:file=F. Returns F, or nothing if neither is given.
std::string adopt_rank_file(PlacementTexts& texts) {
    texts.policy = with_rank_file(texts);
    const Policy policy = parse_policy(texts.policy);
    if (policy.mapping != Mapping::rankfile && texts.rankfile.empty()) return "";
    if (policy.mapping != Mapping::rankfile || (!texts.rankfile.empty() && !policy.file.empty()))
        throw contradiction("--rankfile", "--map-by=" + texts.policy.map_by);
    if (texts.rankfile.empty() && policy.file.empty())
        throw Error("--map-by=rankfile needs a file; write --rankfile=FILE");
    return texts.rankfile + policy.file;
}

void add_app_lines(Request& request, const PlacementTexts& texts, const Program& common,
                   std::vector<AppLine> lines, HostFiles& files) {
    std::uint64_t total = 0;
    bool all_counted = true;
    for (AppLine& line : lines) {
        for (const auto member :
             {&PolicyTexts::map_by, &PolicyTexts::rank_by, &PolicyTexts::bind_to, &PolicyTexts::cpu_set})
            if ((line.texts.policy.*member).empty()) line.texts.policy.*member = texts.policy.*member;
        line.texts.policy.map_by += line.qualifiers;
        Program& program = request.programs.emplace_back(std::move(line.program));
        program.hosts = common.hosts;
        program.host_file = common.host_file;
        complete(program, line.texts, files);
        if ((program.policy.mapping == Mapping::rankfile) != request.rank_file.has_value())
            throw Error(
                "{}a rank file places all programs or none; give it on the command line, and no line a --map-by",
                program.origin);
        total += program.count.value_or(0);
        all_counted = all_counted && program.count;
    }
    if (request.shape.ranks && (!all_counted || total != *request.shape.ranks))
        throw contradiction(formatted("-n {}", *request.shape.ranks),
                            all_counted ? formatted("the {} of --app={}", count_of(total, "rank"), texts.app)
                                        : "--app=" + texts.app);
}

} // namespace

Request make_request(const PlacementTexts& texts, const StepShape& shape,
                     const std::vector<std::string>& argv, const Environment& environment,
                     const FileReader& read) {
    if (!shape.own_layout.empty()) throw Error("{}", shape.own_layout);
    Request request{.shape = shape};
    PlacementTexts adopted = texts;
    if (const std::string path = adopt_rank_file(adopted); !path.empty())
        request.rank_file = parse_rank_file(read(path, max_file_size), path);

    HostFiles files(read);
    Program common{.argv = argv, .count = shape.ranks};
    if (texts.app.empty()) {
        complete(common, adopted, files);
        request.programs.push_back(std::move(common));
    } else {
        if (!argv.empty()) throw contradiction("--app=" + texts.app, "the command " + quote(argv.front()));
        common.hosts = host_list(texts.host);
        common.host_file = files.get(texts.hostfile);
        add_app_lines(request, adopted, common,
                      parse_app_file(read(texts.app, max_file_size), texts.app, environment), files);
    }
    reconcile_with_srun(request);
    return request;
}

Request make_request(const SpawnRequest& spawn, const StepShape& shape, const FileReader& read) {
    Request request{.shape = shape, .running = spawn.running};
    HostFiles files(read);
    for (const SpawnApplication& application : spawn.applications) {
        if (application.argv.empty() || application.count == 0)
            throw Error("a spawned program needs a command and a rank");
        Program program{"", application.argv, application.directory, application.environment,
                        application.count};
        complete(program,
                 {.host = application.host,
                  .hostfile = application.hostfile,
                  .policy = {.map_by = application.map_by, .bind_to = application.bind_to}},
                 files);
        if (program.policy.mapping == Mapping::rankfile)
            throw Error("a spawned program cannot be mapped by a rank file");
        request.programs.push_back(std::move(program));
    }
    if (request.programs.empty()) throw Error("a spawn needs a program");
    return request;
}

bool has_lists(const Request& request) {
    return request.rank_file || std::any_of(request.programs.begin(), request.programs.end(),
                                            [](const Program& program) { return program.has_list(); });
}

bool binds(const Request& request) {
    return std::any_of(request.programs.begin(), request.programs.end(),
                       [](const Program& program) { return program.policy.binds; });
}

} // namespace muster
