#pragma once

#include <muster/protocol/launch_message.hpp>
#include <muster/step/rank_table.hpp>
#include <muster/step/spawn.hpp>

#include <chrono>
#include <map>
#include <variant>

// Everything that shims say to the coordinator and to each other.
namespace muster {

/// Ranks of one or more steps. A whole step is everyone(), whatever its size.
using ProcessSet = std::map<StepNumber, RankSet>;

inline RankSet everyone() {
    return {Rank{0}, max_ranks};
}

bool contains(const ProcessSet& set, ProcessId process);
/// In ascending order.
std::vector<StepNumber> steps_of(const ProcessSet& set);
/// The nodes that have any of `ranks`, in order. Throws Error if there is no such rank.
std::vector<NodeIndex> nodes_of(const RankMap& map, const RankSet& ranks);

/// Where a node may be reached, likeliest address first.
struct Endpoint {
    std::vector<std::string> hosts;
    std::uint16_t port = 0;
    MUSTER_FIELDS(hosts, port)
};

/// How a request ended, in terms that each client protocol can translate.
enum class Outcome : std::uint8_t { ok, not_found, duplicate, timed_out, failed };

// A step's life

/// The step must end. This is the first kind of message in every release, and needs no Hello.
struct Failure {
    int status = 1;
    std::string cause;
    MUSTER_FIELDS(status, cause)
};

struct Hello {
    Endpoint endpoint;
    std::string library;        ///< Such as "OpenPMIx 4.2". Shims pass on data in its format.
    bool has_omni_path = false; ///< With an active port.
    MUSTER_FIELDS(endpoint, library, has_omni_path)
};

/// For --display-map, by local rank. The tasks are held until the map of all nodes has been printed.
struct Masks {
    std::vector<RankTable::Cell> cells;
    MUSTER_FIELDS(cells)
};

struct MapPrinted {
    MUSTER_FIELDS()
};

/// A rank's connection has broken, and its exit status will follow in a Failure. Until then, other nodes'
/// failures may be mere consequences. Repeated for as long as that takes.
struct RankDisconnected {
    MUSTER_FIELDS()
};

enum class Protocol : std::uint8_t { pmix, pmi };

/// A rank that has been waiting for some time.
struct Wait {
    ProcessSet awaited;
    /// It is in its `ordinal`th collective over `awaited`. 0: it waits for a value.
    std::uint32_t ordinal = 0;
    Protocol protocol = Protocol::pmix;
    auto operator<=>(const Wait&) const = default;
    MUSTER_FIELDS(awaited, ordinal, protocol)
};

/// All of a node's waits, with one waiting rank for each. It replaces the previous list.
struct Waiting {
    std::map<Wait, Rank> waits;
    MUSTER_FIELDS(waits)
};

/// Tasks that have ended alike. That is a failure only if somebody waits for them.
struct RankExit {
    RankSet ranks;
    int wait_status = 0;
    bool initialized = false;
    std::map<ProcessSet, std::uint32_t> collectives; ///< How many they have entered over each set.
    MUSTER_FIELDS(ranks, wait_status, initialized, collectives)
};

struct WhoIsLate {
    MUSTER_FIELDS()
};

/// The answer to WhoIsLate: running tasks that are not initialized.
struct Late {
    RankSet ranks;
    MUSTER_FIELDS(ranks)
};

/// From SIGTERM to SIGKILL.
constexpr std::chrono::milliseconds time_to_terminate{1000};

/// Precedes Terminate if ranks wait for one that has finalized and left. Their calls return an error first.
struct FailCollectives {
    MUSTER_FIELDS()
};

struct Terminate {
    MUSTER_FIELDS()
};

/// Slurm has sent the node's tasks SIGTERM, as it does for scancel and at the time limit.
struct Signalled {
    MUSTER_FIELDS()
};

/// The node's tasks have all ended. The shim stays until it is Dismissed.
struct Leaving {
    MUSTER_FIELDS()
};

struct Dismissed {
    MUSTER_FIELDS()
};

/// From the clean-up process: the node's tasks have all ended, and its shim has not said so.
struct CleanedUp {
    bool cancelled = false; ///< Slurm killed them all, and the shim with them.
    bool had_shim = false;
    MUSTER_FIELDS(cancelled, had_shim)
};

// Finding each other

struct Locate {
    NodeId node;
    MUSTER_FIELDS(node)
};

/// Answered with Located, without an endpoint, if the node has finished. Otherwise the step ends.
struct Unreachable {
    NodeId node;
    std::string where_and_why;
    MUSTER_FIELDS(node, where_and_why)
};

struct Located {
    NodeId node;
    std::optional<Endpoint> endpoint; ///< None if the node has finished.
    MUSTER_FIELDS(node, endpoint)
};

// Services of the coordinator

/// Who can see a name, or gets an event.
enum class Range : std::uint8_t { process, node, step, universe };
/// Until when a name lasts.
enum class Persistence : std::uint8_t { first_read, process, step, universe };

struct Name {
    std::string key;
    std::string value;
    bool is_text = true; ///< Otherwise the value is packed by OpenPMIx.
    ProcessId owner;
    MUSTER_FIELDS(key, value, is_text, owner)
};

struct Publish {
    std::vector<Name> names;
    Range range = Range::universe;
    Persistence persistence = Persistence::step;
    MUSTER_FIELDS(names, range, persistence)
};

struct Lookup {
    ProcessId asker;
    std::vector<std::string> keys;
    Range range = Range::universe;     ///< How far away the owners may be.
    std::uint32_t wait_for = 0;        ///< Hold the answer until so many of the keys are there.
    std::uint32_t timeout_seconds = 0; ///< 0: no limit.
    MUSTER_FIELDS(asker, keys, range, wait_for, timeout_seconds)
};

struct Unpublish {
    ProcessId owner;
    std::vector<std::string> keys; ///< Empty: all of the owner's.
    MUSTER_FIELDS(owner, keys)
};

struct Spawn {
    ProcessId parent;
    std::vector<SpawnApplication> applications;
    bool must_initialize = false;               ///< The parent will wait for every child to connect to it.
    std::map<std::string, std::string> presets; ///< For the children's Plan.
    MUSTER_FIELDS(parent, applications, must_initialize, presets)
};

struct Describe {
    std::vector<StepNumber> steps; ///< Empty: all that are running.
    MUSTER_FIELDS(steps)
};

/// For srun's standard output or error. It is answered when there is room for another.
struct Log {
    std::string text;
    std::string topic; ///< Further messages on it are counted instead of printed. Empty: none are.
    bool to_output = false;
    MUSTER_FIELDS(text, topic, to_output)
};

using Question = std::variant<Publish, Lookup, Unpublish, Spawn, Describe, Log>;

struct ServiceRequest {
    std::uint32_t id = 0;
    Question question;
    MUSTER_FIELDS(id, question)
};

struct Answer {
    std::uint32_t id = 0;
    Outcome outcome = Outcome::ok;
    std::vector<Name> names;            ///< For Lookup.
    std::vector<StepDescription> steps; ///< For Spawn and Describe.
    MUSTER_FIELDS(id, outcome, names, steps)
};

/// Steps that are connected fail together.
struct Connection {
    std::vector<StepNumber> steps;
    bool connected = false;
    MUSTER_FIELDS(steps, connected)
};

/// A client's event, for the other nodes that have any of `audience`.
struct Event {
    std::optional<ProcessSet> audience; ///< None: the whole universe.
    std::string packed;
    MUSTER_FIELDS(audience, packed)
};

/// A line for the user that ends nothing. Of all the step's warnings on one topic, only the first is printed.
struct Warning {
    std::string topic;
    std::string text;
    MUSTER_FIELDS(topic, text)
};

/// A step has joined or ended. Only those shims are told that have asked about other steps.
struct UniverseChanged {
    std::optional<StepNumber> ended;
    MUSTER_FIELDS(ended)
};

using ToCoordinator =
    std::variant<Failure, Hello, RankDisconnected, Waiting, RankExit, Late, Leaving, CleanedUp, Locate,
                 Unreachable, ServiceRequest, Connection, Event, Warning, Signalled, Masks>;
using ToShim = std::variant<Dismissed, Terminate, WhoIsLate, Located, Answer, Event, MapPrinted,
                            UniverseChanged, FailCollectives>;

// Between shims. The data is the frame's payload.

/// One run of a collective: a hash of its kind and members, and how many such runs the epoch has completed.
struct CollectiveId {
    std::array<unsigned char, 16> series{};
    std::uint32_t sequence = 0;
    std::uint32_t epoch = 0;
    MUSTER_FIELDS(series, sequence, epoch)
};

/// Up the tree: all of this subtree have arrived.
struct Gather {
    CollectiveId id;
    MUSTER_FIELDS(id)
};

/// Up the tree: takes back a Gather, since a member has timed out. It is ignored if the run is complete.
struct Withdraw {
    CollectiveId id;
    MUSTER_FIELDS(id)
};

/// Down the tree: everybody has arrived.
struct Release {
    CollectiveId id;
    std::uint64_t context = 0;
    MUSTER_FIELDS(id, context)
};

struct Fetch {
    std::uint32_t id = 0;
    Rank rank{};
    std::string key; ///< Worth waiting for. Empty: any.
    std::uint32_t timeout_seconds = 0;
    bool waits = true; ///< Otherwise it is answered with what is there.
    MUSTER_FIELDS(id, rank, key, timeout_seconds, waits)
};

struct Fetched {
    std::uint32_t id = 0;
    Outcome outcome = Outcome::ok;
    MUSTER_FIELDS(id, outcome)
};

/// The last message on a link from a node that has finished.
struct Goodbye {
    MUSTER_FIELDS()
};

using ToPeer = std::variant<Gather, Withdraw, Release, Fetch, Fetched, Goodbye>;

/// encode() and decode() for the types above, compiled once.
template <class Message>
std::string pack(const Message& message);
template <class Message>
Message unpack(std::string_view bytes);

/// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace muster
