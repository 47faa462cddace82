// What each request of PMI-1 and PMI-2 means. The table at the end has both protocols' names for them.
#include "arguments.hpp"
#include "pmi_server.hpp"
#include "process_mapping.hpp"
#include "spawn_request.hpp"

#include <muster/base/error.hpp>
#include <muster/base/text.hpp>

#include <algorithm>

namespace muster::shim::pmi {
namespace {

struct Call {
    Server& server;
    Node& node;
    Client& client;
    const Message& request;
    Reply reply;

    [[nodiscard]] ProcessId caller() const { return {node.step().number, client.rank()}; }
    [[nodiscard]] std::string key() const { return require(request, "key", max_key); }
    /// Where the protocols differ only in the name of a field.
    [[nodiscard]] std::string either(const char* in_pmi1, const char* in_pmi2) const {
        return request.protocol == Protocol::pmi1 ? in_pmi1 : in_pmi2;
    }
    /// The name of a step's key-value space, which PMI-2 calls its job id.
    [[nodiscard]] std::string name_of(StepNumber step) const {
        return namespace_of(node.context().plan, step);
    }
    /// A request that names no step means the caller's. Nothing if the name is not one of this universe.
    [[nodiscard]] std::optional<StepNumber> named_step() const {
        const std::string name = find(request, either("kvsname", "jobid")).value_or("");
        return name.empty() ? node.step().number : step_of(node.context().plan, name);
    }
    [[nodiscard]] std::string application() const {
        return std::to_string(application_of(node.step().layout, client.rank()));
    }
};

// A program's life

/// Both protocols begin with this line of PMI-1.
void init(const Call& call) {
    const std::string version = require(call.request, "pmi_version");
    if (version != "1" && version != "2") throw Error("there is no PMI version {}", quote(version));
    call.client.connect();
    // 1.2 adds barriers among some of the ranks, without which MPICH's sessions need all ranks to take part.
    call.reply({{"pmi_version", version}, {"pmi_subversion", version == "1" ? "2" : "0"}});
}

void full_init(const Call& call) {
    const StepDescription& step = call.node.step();
    Fields fields{{"pmi-version", "2"},
                  {"pmi-subversion", "0"},
                  {"rank", std::to_string(number(call.client.rank()))},
                  {"size", std::to_string(step.layout.ranks.size())},
                  {"appnum", call.application()},
                  {"debugged", "FALSE"},
                  {"pmiverbose", "FALSE"}};
    if (step.parent) fields.push_back({"spawner-jobid", call.name_of(step.parent->step)});
    call.reply(std::move(fields));
}

void finalize(const Call& call) {
    call.reply();
    call.client.finalize();
}

/// It gets no answer. Slurm's client gives no code, and each client has its own name for the text.
void abort(const Call& call) {
    std::string text;
    for (const char* name : {"message", "error_msg", "msg"})
        text += find(call.request, name).value_or("");
    const int code = parse_number<int>(find(call.request, "exitcode").value_or("")).value_or(1);
    call.node.rank_states().aborted(call.client.rank(), code,
                                    text == "abort" ? "" : text); // MPICH's word for none
}

// The step

void get_limits(const Call& call) {
    call.reply({{"kvsname_max", std::to_string(max_space_name)},
                {"keylen_max", std::to_string(max_key)},
                {"vallen_max", std::to_string(max_value)}});
}

void get_application(const Call& call) {
    call.reply({{"appnum", call.application()}});
}

void get_universe_size(const Call& call) {
    call.reply({{"size", std::to_string(call.node.step().slots)}});
}

void get_name(const Call& call) {
    call.reply({{call.either("kvsname", "jobid"), call.name_of(call.node.step().number)}});
}

std::optional<std::string> job_attribute(const Call& call, const std::string& key) {
    if (key == "universeSize") return std::to_string(call.node.step().slots);
    if (key != "PMI_process_mapping") return std::nullopt;
    const auto [mapping, is_new] = call.server.mappings.try_emplace(call.request.protocol);
    if (is_new) mapping->second = process_mapping(call.node.step().layout.ranks, call.request.protocol);
    return mapping->second;
}

void get_job_attribute(const Call& call) {
    call.reply.give(job_attribute(call, call.key()));
}

// Values

void put(const Call& call) {
    const std::string key = call.key();
    std::string value = require(call.request, "value");
    if (call.named_step() != call.node.step().number) return call.reply.refuse("not_your_kvsname");
    call.server.values.put(call.client.rank(), key, std::move(value));
    call.reply();
}

void get(const Call& call) {
    const std::string key = call.key();
    const auto step = call.named_step();
    if (!step) return call.reply.give(std::nullopt);
    if (step == call.node.step().number) {
        const auto value = call.server.values.get(call.client.rank(), key);
        return call.reply.give(value ? value : job_attribute(call, key));
    }
    // Any running node of that step would do, and the parent is the likeliest to wait for its children.
    const auto& parent = call.node.step().parent;
    call.server.values.fetch(parent && parent->step == step ? *parent : ProcessId{*step, Rank{0}}, key,
                             [reply = call.reply](const auto& value) { reply.give(value); });
}

void barrier(const Call& call) {
    const auto text = find(call.request, "group");
    Group group = text ? parse_group(*text) : Group{};
    if (group.kind == Group::Kind::step) group.ranks = everyone();
    if (group.kind == Group::Kind::node) group.ranks = RankSet(call.server.local_ranks);
    const Fields answer = text ? Fields{{"tag", group.tag}} : Fields{};
    call.server.values.enter_barrier(call.client.rank(), group.ranks, group.tag,
                                     [reply = call.reply, answer](bool succeeded) {
                                         if (!succeeded) return reply.refuse("a_member_has_left");
                                         reply(answer);
                                     });
}

/// Slurm's PMIX_Ring: each rank learns the values of its two neighbours.
void ring(const Call& call) {
    const std::uint32_t size = call.node.step().layout.ranks.size();
    const Rank rank = call.client.rank();
    // No client can put a key that is so long.
    const auto key = [=](std::uint32_t offset) {
        return formatted("ring {:{}}", (number(rank) + offset) % size, max_key);
    };
    Values& values = call.server.values;
    values.put(rank, key(0), require(call.request, "ring-left"));
    values.enter_barrier(rank, everyone(), "ring", [=, &values, reply = call.reply](bool succeeded) {
        if (!succeeded) return reply.refuse("a_member_has_left");
        reply({{"ring-count", std::to_string(number(rank))},
               {"ring-left", values.get(rank, key(size - 1)).value()},
               {"ring-right", values.get(rank, key(1)).value()}});
    });
}

void put_node_attribute(const Call& call) {
    call.server.node_attributes.put(call.key(), require(call.request, "value"));
    call.reply();
}

void get_node_attribute(const Call& call) {
    call.server.node_attributes.get(call.key(), find(call.request, "wait") == "TRUE", call.reply);
}

// Names

std::string service_of(const Call& call) {
    return require(call.request, call.either("service", "name"));
}

void ask(const Call& call, Question question, const char* refusal) {
    call.node.coordinator().ask(std::move(question), [reply = call.reply, refusal](const Answer& answer) {
        answer.outcome == Outcome::ok ? reply() : reply.refuse(refusal);
    });
}

void publish(const Call& call) {
    const Name name{.key = service_of(call), .value = require(call.request, "port"), .owner = call.caller()};
    ask(call, Publish{.names = {name}}, "name_is_taken");
}

void unpublish(const Call& call) {
    ask(call, Unpublish{call.caller(), {service_of(call)}}, "name_not_found");
}

void look_up(const Call& call) {
    const auto answered = [reply = call.reply, protocol = call.request.protocol](const Answer& answer) {
        if (answer.names.empty()) return reply.refuse("name_not_found");
        const Name& name = answer.names.front();
        if (!name.is_text || name.value.size() >= max_value) return reply.refuse("not_a_port");
        if (protocol == Protocol::pmi1) return reply({{"port", name.value}});
        // MPICH 5 reads the port, and the older clients the value.
        reply({{"found", "TRUE"}, {"port", name.value}, {"value", name.value}});
    };
    call.node.coordinator().ask(Lookup{call.caller(), {service_of(call)}}, answered);
}

// Other steps

void spawn_step(const Call& call) {
    SpawnArguments arguments = parse_spawn(call.request);
    const bool awaits_children = arguments.presets.contains("PARENT_ROOT_PORT_NAME"); // MPI_Comm_spawn
    spawn(call.node,
          {.parent = call.caller(),
           .applications = std::move(arguments.applications),
           .must_initialize = awaits_children,
           .presets = std::move(arguments.presets)},
          [reply = call.reply, &plan = call.node.context().plan](const StepDescription* child) {
              if (child == nullptr) return reply.refuse("spawn_failed");
              reply({{"jobid", namespace_of(plan, child->number)}});
          });
}

template <bool connecting>
void change_connection(const Call& call) {
    const auto step = call.named_step();
    if (!step) return call.reply.refuse("no_such_job");
    const std::vector<StepNumber> steps{std::min(*step, call.node.step().number),
                                        std::max(*step, call.node.step().number)};
    call.node.steps().learn(steps, [&node = call.node, reply = call.reply, steps](bool known) {
        if (!known) return reply.refuse("no_such_job");
        node.coordinator().send(Connection{steps, connecting});
        reply({{"kvscopy", "FALSE"}});
    });
}

struct Command {
    std::string_view pmi1;
    std::string_view pmi1_answer;
    std::string_view pmi2; ///< Its answer has "-response" at the end.
    void (*run)(const Call&);
    bool needs_init = true;
};

constexpr Command commands[] = {
    {"get", "get_result", "kvs-get", get},
    {"put", "put_result", "kvs-put", put},
    {"barrier_in", "barrier_out", "kvs-fence", barrier},
    {"init", "response_to_init", "", init, false},
    {"", "", "fullinit", full_init},
    // A forked child that exits runs MPICH's exit handler too, and so finalizes before its parent does.
    {"finalize", "finalize_ack", "finalize", finalize, false},
    {"abort", "", "abort", abort, false},
    {"get_maxes", "maxes", "", get_limits},
    {"get_appnum", "appnum", "", get_application},
    {"get_universe_size", "universe_size", "", get_universe_size},
    {"get_my_kvsname", "my_kvsname", "job-getid", get_name},
    {"", "", "info-getjobattr", get_job_attribute},
    {"", "", "info-putnodeattr", put_node_attribute},
    {"", "", "info-getnodeattr", get_node_attribute},
    {"", "", "ring", ring},
    {"publish_name", "publish_result", "name-publish", publish},
    {"unpublish_name", "unpublish_result", "name-unpublish", unpublish},
    {"lookup_name", "lookup_result", "name-lookup", look_up},
    {"spawn", "spawn_result", "spawn", spawn_step},
    {"", "", "job-connect", change_connection<true>},
    {"", "", "job-disconnect", change_connection<false>},
};

} // namespace

void run_command(Server& server, Client& client, const Message& request) {
    const bool is_pmi1 = request.protocol == Protocol::pmi1;
    const auto* command = std::find_if(std::begin(commands), std::end(commands), [&](const Command& known) {
        return request.command == (is_pmi1 ? known.pmi1 : known.pmi2);
    });
    if (command == std::end(commands) || request.command.empty())
        throw Error("PMI-{} has no command {}", is_pmi1 ? 1 : 2, quote(request.command));
    if (command->needs_init && !client.is_connected()) throw Error("{} comes before init", request.command);
    std::string answer = is_pmi1 ? std::string(command->pmi1_answer) : request.command + "-response";
    command->run({server, server.node, client, request, Reply(client, request, std::move(answer))});
}

} // namespace muster::shim::pmi
