// PMIx's services beyond the fence, each checked by every rank. Rank 0 prints "ok size=N".
//
//   services SCENARIO     the scenarios are listed at the end of this file
//
// Most expect four ranks, two to a node.
#include "client.h"

#include <semaphore.h>
#include <unistd.h>

/// By hand, since OpenPMIx 3 has no PMIx_Info_load. Strings and processes are not copied.
static pmix_info_t info_of(const char* key, const void* value, pmix_data_type_t type) {
    pmix_info_t info = flag(key);
    info.value.type = type;
    if (type == PMIX_STRING || type == PMIX_PROC || type == PMIX_DATA_ARRAY)
        info.value.data.ptr = (void*)value;
    else
        memcpy(&info.value.data, value,
               type == PMIX_SIZE                         ? sizeof(size_t)
               : type == PMIX_INT || type == PMIX_UINT32 ? 4
                                                         : 1);
    return info;
}

static pmix_status_t publish(const char* key, pmix_data_range_t range, pmix_persistence_t persistence) {
    const pmix_info_t infos[] = {info_of(key, &me.rank, PMIX_UINT32),
                                 info_of(PMIX_RANGE, &range, PMIX_DATA_RANGE),
                                 info_of(PMIX_PERSISTENCE, &persistence, PMIX_PERSIST)};
    return PMIx_Publish(infos, 3);
}

/// Waits up to `seconds`, if any.
static pmix_status_t look_up(const char* key, int seconds) {
    pmix_pdata_t data = {.proc = {.rank = 0}};
    snprintf(data.key, sizeof data.key, "%s", key);
    const pmix_info_t infos[] = {info_of(PMIX_WAIT, &(int){0}, PMIX_INT),
                                 info_of(PMIX_TIMEOUT, &seconds, PMIX_INT)};
    const pmix_status_t status = PMIx_Lookup(&data, 1, seconds ? infos : NULL, seconds ? 2 : 0);
    if (status == PMIX_SUCCESS)
        require(data.value.type == PMIX_UINT32 && data.value.data.uint32 == data.proc.rank,
                "a name has its owner's value");
    return status;
}

static void ranges(void) {
    if (me.rank == 0) {
        check(publish("process", PMIX_RANGE_PROC_LOCAL, PMIX_PERSIST_APP), "publish");
        check(publish("node", PMIX_RANGE_LOCAL, PMIX_PERSIST_APP), "publish");
        check(publish("step", PMIX_RANGE_NAMESPACE, PMIX_PERSIST_APP), "publish");
    }
    fence(false);
    require((look_up("process", 0) == PMIX_SUCCESS) == (me.rank == 0),
            "only its owner sees a process's name");
    require((look_up("node", 0) == PMIX_SUCCESS) == (me.rank < 2), "only its node sees a node's name");
    check(look_up("step", 0), "lookup");
    require(publish("step", PMIX_RANGE_NAMESPACE, PMIX_PERSIST_APP) == PMIX_ERR_DUPLICATE_KEY,
            "a name is unique");
    require(me.rank == 0 || PMIx_Unpublish((char*[]){"step", NULL}, NULL, 0) != PMIX_SUCCESS,
            "only the owner withdraws");
    fence(false);
    if (me.rank == 0) check(PMIx_Unpublish((char*[]){"step", NULL}, NULL, 0), "unpublish");
    fence(false);
    require(look_up("step", 0) == PMIX_ERR_NOT_FOUND, "a withdrawn name is gone");
}

static void waiting(void) {
    if (me.rank == 3) {
        usleep(200000);
        check(publish("late", PMIX_RANGE_SESSION, PMIX_PERSIST_APP), "publish");
        check(publish("once", PMIX_RANGE_SESSION, PMIX_PERSIST_FIRST_READ), "publish");
    }
    check(look_up("late", 30), "waiting lookup");
    if (me.rank != 0) return;
    check(look_up("once", 30), "waiting lookup");
    require(look_up("once", 0) == PMIX_ERR_NOT_FOUND, "the first read takes the name");
    require(look_up("never", 1) == PMIX_ERR_TIMEOUT, "a lookup times out");
}

/// Rank 3 leaves early, so there is no closing fence.
static void vanishing(void) {
    if (me.rank == 3) check(publish("brief", PMIX_RANGE_SESSION, PMIX_PERSIST_PROC), "publish");
    if (me.rank == 0) check(look_up("brief", 30), "waiting lookup");
    fence(false);
    while (me.rank == 0 && look_up("brief", 0) == PMIX_SUCCESS)
        usleep(20000);
    finish();
    if (me.rank == 0) printf("ok size=%u\n", job_size);
    exit(0);
}

enum {
    first_event = PMIX_EXTERNAL_ERR_BASE - 1,
    to_node = first_event,
    to_rank = first_event - 1,
    to_step = first_event - 2
};
static int events_seen[3];
static sem_t last_event;
/// A client names itself as the source of an event that has come before its handler.
static bool is_early;

static void on_event(size_t id, pmix_status_t code, const pmix_proc_t* source, pmix_info_t infos[],
                     size_t count, pmix_info_t* results, size_t result_count,
                     pmix_event_notification_cbfunc_fn_t done, void* context) {
    (void)id, (void)results, (void)result_count;
    bool has_text = false;
    for (size_t i = 0; i < count; ++i)
        has_text |= strcmp(infos[i].key, "text") == 0 && strcmp(infos[i].value.data.string, "%s hello") == 0;
    require((source->rank == 0 || is_early) && has_text, "an event keeps its source and its details");
    ++events_seen[first_event - code];
    if (code == to_step) sem_post(&last_event);
    done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, context);
}

static void events(void) {
    sem_init(&last_event, 0, 0);
    pmix_status_t codes[] = {to_node, to_rank, to_step};
    require(PMIx_Register_event_handler(codes, 3, NULL, 0, on_event, NULL, NULL) >= 0,
            "a handler is registered");
    fence(false);
    if (me.rank == 0) {
        const pmix_proc_t target = peer(3);
        const pmix_info_t infos[] = {info_of("text", "%s hello", PMIX_STRING),
                                     info_of(PMIX_EVENT_CUSTOM_RANGE, &target, PMIX_PROC)};
        check(PMIx_Notify_event(to_node, &me, PMIX_RANGE_LOCAL, infos, 1, NULL, NULL), "notify");
        check(PMIx_Notify_event(to_rank, &me, PMIX_RANGE_CUSTOM, infos, 2, NULL, NULL), "notify");
        const pmix_proc_t nobody = peer(99);
        const pmix_info_t astray[] = {infos[0], info_of(PMIX_EVENT_CUSTOM_RANGE, &nobody, PMIX_PROC)};
        check(PMIx_Notify_event(to_rank, &me, PMIX_RANGE_CUSTOM, astray, 2, NULL, NULL), "notify");
        check(PMIx_Notify_event(to_step, &me, PMIX_RANGE_NAMESPACE, infos, 1, NULL, NULL), "notify");
    } else {
        sem_wait(&last_event);
    }
    fence(false);
    require(me.rank == 0 ||
                (events_seen[0] == (me.rank == 1) && events_seen[1] == (me.rank == 3) && events_seen[2] == 1),
            "each event reaches its range, once");
}

/// Rank 0 does not wait for the others, whose shims may not even have started.
static void early_event(void) {
    is_early = true;
    sem_init(&last_event, 0, 0);
    const pmix_info_t text = info_of("text", "%s hello", PMIX_STRING);
    if (me.rank == 0) {
        check(PMIx_Notify_event(to_step, &me, PMIX_RANGE_NAMESPACE, &text, 1, NULL, NULL), "notify");
        fclose(fopen("notified", "w"));
        return;
    }
    require(PMIx_Register_event_handler(&(pmix_status_t){to_step}, 1, NULL, 0, on_event, NULL, NULL) >= 0,
            "a handler is registered");
    sem_wait(&last_event);
}

static void logs(void) {
    const pmix_info_t same = info_of(PMIX_LOG_STDERR, "all ranks say %n this", PMIX_STRING);
    const pmix_info_t own = info_of(PMIX_LOG_STDOUT, "one rank says this\n", PMIX_STRING);
    const pmix_info_t plain = info_of(PMIX_LOG_STDOUT, "each rank says this", PMIX_STRING);
    const pmix_info_t folded = flag(PMIX_LOG_AGG);
    check(PMIx_Log(&same, 1, &folded, 1), "log");
    check(PMIx_Log(&plain, 1, NULL, 0), "log");
    if (me.rank == 3) check(PMIx_Log(&own, 1, NULL, 0), "log");
}

static pmix_value_t* query(char* key, const char* process_set) {
    pmix_info_t qualifier = info_of(PMIX_PSET_NAME, process_set ? process_set : "", PMIX_STRING);
    pmix_query_t question = {(char*[]){key, NULL}, process_set ? &qualifier : NULL, process_set ? 1 : 0};
    pmix_info_t* answers = NULL;
    size_t count = 0;
    return PMIx_Query_info(&question, 1, &answers, &count) == PMIX_SUCCESS && count == 1 ? &answers->value
                                                                                         : NULL;
}

static void queries(void) {
    require(strcmp(query(PMIX_QUERY_NAMESPACES, NULL)->data.string, me.nspace) == 0,
            "the step is the only namespace");
    require(query(PMIX_QUERY_NUM_PSETS, NULL)->data.size == 1, "one application is one process set");
    const char* name = query(PMIX_QUERY_PSET_NAMES, NULL)->data.string;
    require(strcmp(get(PMIX_RANK_WILDCARD, PMIX_PSET_NAME, NULL)->data.string, name) == 0,
            "a rank knows its process set");
    require(query(PMIX_QUERY_PSET_MEMBERSHIP, name)->data.darray->size == job_size, "the set has every rank");
}

static void unsupported(void) {
    pmix_info_t* results = NULL;
    size_t count = 0;
    const pmix_info_t pause = flag(PMIX_JOB_CTRL_PAUSE);
    pmix_info_t nodes = info_of(PMIX_ALLOC_NUM_NODES, &(uint64_t){1}, PMIX_UINT64);
    require(PMIx_Job_control(&me, 1, &pause, 1, &results, &count) == PMIX_ERR_NOT_SUPPORTED,
            "job control is refused");
    require(PMIx_Allocation_request(PMIX_ALLOC_EXTEND, &nodes, 1, &results, &count) == PMIX_ERR_NOT_SUPPORTED,
            "growth is refused");
    require(query(PMIX_QUERY_QUEUE_LIST, NULL) == NULL, "an unknown query is refused");
    pmix_proc_t strangers[] = {me, {"no-such-namespace", 0}};
    require(PMIx_Fence(strangers, 2, NULL, 0) != PMIX_SUCCESS, "a fence with a stranger is refused");
    require(PMIx_Get(&strangers[1], "key", NULL, 0, &(pmix_value_t*){NULL}) != PMIX_SUCCESS,
            "a stranger has no values");
}

static size_t construct(const char* name, const pmix_proc_t* members, size_t member_count) {
    const pmix_info_t wish = flag(PMIX_GROUP_ASSIGN_CONTEXT_ID);
    pmix_info_t* results = NULL;
    size_t count = 0;
    check(PMIx_Group_construct(name, members, member_count, &wish, 1, &results, &count), "construct");
    for (size_t i = 0; i < count; ++i)
        if (strcmp(results[i].key, PMIX_GROUP_CONTEXT_ID) == 0) return results[i].value.data.size;
    require(false, "a group has a context id");
    return 0;
}

static void groups(void) {
    const char* name = me.rank % 2 ? "odd" : "even";
    const pmix_proc_t members[] = {peer(me.rank % 2), peer(me.rank % 2 + 2)};
    const size_t first = construct(name, members, 2);
    check(PMIx_Group_destruct(name, NULL, 0), "destruct");
    pmix_value_t id = {.type = PMIX_SIZE, .data.size = construct(name, members, 2)};
    require(id.data.size != first, "a new group has a new id");
    check(PMIx_Put(PMIX_GLOBAL, "id", &id), "put");
    check(PMIx_Commit(), "commit");
    fence(true);
    for (pmix_rank_t rank = 0; rank < 4; ++rank)
        require((get(rank, "id", NULL)->data.size == id.data.size) == (rank % 2 == me.rank % 2),
                "only members share an id");
    check(PMIx_Group_destruct(name, NULL, 0), "destruct");
}

static const char* own_path;

/// Rank 0 spawns two children. They and it exchange values, which it reads when the children have gone.
static void spawn_tree(void) {
    pmix_proc_t both[] = {me, peer(PMIX_RANK_WILDCARD)};
    pmix_value_t* parent = NULL;
    const pmix_info_t optional = flag(PMIX_OPTIONAL);
    const bool is_child = PMIx_Get(&me, PMIX_PARENT_ID, &optional, 1, &parent) == PMIX_SUCCESS;
    if (is_child) {
        both[0] = *parent->data.proc;
        printf("child node_rank=%u global_rank=%u\n", get(me.rank, PMIX_NODE_RANK, NULL)->data.uint16,
               get(me.rank, PMIX_GLOBAL_RANK, NULL)->data.rank);
    } else if (me.rank == 0) {
        const pmix_app_t app = {(char*)own_path, (char*[]){"services", "spawn-tree", NULL}, .maxprocs = 2};
        const pmix_info_t place = info_of(PMIX_HOST, "n1,n2", PMIX_STRING);
        check(PMIx_Spawn(&place, 1, &app, 1, both[1].nspace), "spawn");
    } else {
        return;
    }
    put_pattern("value", 1000);
    check(PMIx_Connect(both, 2, NULL, 0), "connect");
    fence_over(both, 2, true);
    check(PMIx_Disconnect(both, 2, NULL, 0), "disconnect");
    if (is_child) {
        finish();
        exit(0);
    }
    while (strchr(query(PMIX_QUERY_NAMESPACES, NULL)->data.string, ',') != NULL)
        usleep(20000);
    const pmix_proc_t self = me;
    me = both[1];
    require(get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, NULL)->data.uint32 == 2,
            "the parent knows its children's number");
    check_pattern(1, "value", 1000, NULL);
    // Only this rank has read the children's keys, so they could not agree with it that they share its node.
    require(PMIx_Get(&both[1], PMIX_LOCAL_PEERS, &optional, 1, &(pmix_value_t*){NULL}) != PMIX_SUCCESS,
            "another step has no local peers");
    me = self;
}

static void print_shims_memory(void) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%s/status", getenv("SHIM_PID"));
    FILE* status = fopen(line, "r");
    require(status != NULL, "the shim is seen");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", 8) == 0) printf("%ld\n", strtol(line + 8, NULL, 10));
    fclose(status);
}

/// Spawns, connects and disconnects again and again, and prints its shim's memory in KiB now and then.
static void spawn_many(void) {
    pmix_proc_t both[] = {me, peer(PMIX_RANK_WILDCARD)};
    pmix_value_t* parent = NULL;
    const pmix_info_t optional = flag(PMIX_OPTIONAL);
    const bool is_child = PMIx_Get(&me, PMIX_PARENT_ID, &optional, 1, &parent) == PMIX_SUCCESS;
    if (is_child) both[0] = *parent->data.proc;
    const pmix_app_t app = {(char*)own_path, (char*[]){"services", "spawn-many", NULL}, .maxprocs = 1};
    put_pattern("value", 100000);
    for (int round = 1; round <= (is_child ? 1 : 60); ++round) {
        if (!is_child) check(PMIx_Spawn(NULL, 0, &app, 1, both[1].nspace), "spawn");
        check(PMIx_Connect(both, 2, NULL, 0), "connect");
        fence_over(both, 2, true);
        check(PMIx_Disconnect(both, 2, NULL, 0), "disconnect");
        if (round % 30 == 0) print_shims_memory();
    }
    if (!is_child) return;
    finish();
    exit(0);
}

static const struct {
    const char* name;
    void (*run)(void);
} scenarios[] = {
    {"early-event", early_event}, {"spawn-many", spawn_many}, {"events", events},
    {"spawn-tree", spawn_tree},   {"groups", groups},         {"logs", logs},
    {"queries", queries},         {"ranges", ranges},         {"unsupported", unsupported},
    {"vanishing", vanishing},     {"waiting", waiting},
};

int main(int argc, char** argv) {
    require(argc == 2, "the argument is a scenario");
    own_path = argv[0];
    size_t chosen = 0;
    while (strcmp(scenarios[chosen].name, argv[1]) != 0)
        require(++chosen < sizeof scenarios / sizeof *scenarios, "the scenario is known");
    start();
    scenarios[chosen].run();
    fence(false);
    finish();
    if (me.rank == 0) printf("ok size=%u\n", job_size);
    return 0;
}
