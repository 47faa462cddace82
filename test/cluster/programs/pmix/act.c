// A client that does what its arguments say, in order, so that a test can stage any mishap.
//
//   act [RANK:]VERB[=VALUE]...       with a RANK, only that rank does it; the verbs are listed at the end
//
// For example: act init fence 2:raise=9 fence finalize
#include "client.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static long own_rank;
static char term_mark[32];
static size_t value_size;

static long number(const char* text) {
    return strtol(text, NULL, 10);
}

static void touch(const char* path) {
    close(open(path, O_CREAT | O_WRONLY, 0644));
}

static void note_sigterm(int signal) {
    (void)signal;
    touch(term_mark);
}

static void do_init(const char* unused) {
    (void)unused;
    start();
}

static void do_finalize(const char* unused) {
    (void)unused;
    finish();
}

static void do_fence(const char* kind) {
    fence(strcmp(kind, "collect") == 0);
}

static void ignore_completion(pmix_status_t status, void* context) {
    (void)status, (void)context;
}

/// Without a callback, OpenPMIx 6 would wait for the fence.
static void do_enter(const char* unused) {
    (void)unused;
    check(PMIx_Fence_nb(NULL, 0, NULL, 0, ignore_completion, NULL), "enter a fence");
}

static void do_connect(const char* name) {
    pmix_proc_t both[] = {peer(PMIX_RANK_WILDCARD), peer(PMIX_RANK_WILDCARD)};
    snprintf(both[1].nspace, sizeof both[1].nspace, "%s", name);
    check(PMIx_Connect(both, 2, NULL, 0), "connect");
}

static void do_exit(const char* status) {
    _exit((int)number(status));
}

static void do_raise(const char* signal) {
    raise((int)number(signal));
}

static void do_abort(const char* code_and_message) {
    const char* comma = strchr(code_and_message, ',');
    PMIx_Abort((int)number(code_and_message), comma ? comma + 1 : NULL, NULL, 0);
    _exit((int)number(code_and_message));
}

static void do_mark(const char* name) {
    char path[256];
    snprintf(path, sizeof path, "%s.%ld", name, own_rank);
    touch(path);
}

static void do_await(const char* path) {
    while (access(path, F_OK) != 0)
        usleep(50000);
}

static void do_sleep(const char* milliseconds) {
    usleep(number(milliseconds) * 1000);
}

static void do_survive(const char* unused) {
    (void)unused;
    snprintf(term_mark, sizeof term_mark, "term.%ld", own_rank);
    signal(SIGTERM, note_sigterm);
    signal(SIGUSR1, SIG_IGN);
}

static void do_put(const char* size) {
    value_size = number(size);
    put_pattern("value", value_size);
}

static void do_size(const char* size) {
    value_size = number(size);
}

static void do_log(const char* size) {
    char* line = memset(calloc(number(size) + 1, 1), 'x', number(size));
    const pmix_info_t text = {PMIX_LOG_STDERR, .value = {.type = PMIX_STRING, .data.string = line}};
    check(PMIx_Log(&text, 1, NULL, 0), "log");
    free(line);
}

static void do_try(const char* unused) {
    (void)unused;
    printf("%ld %s\n", own_rank, PMIx_Fence(NULL, 0, NULL, 0) == PMIX_SUCCESS ? "passed" : "failed");
    fflush(stdout);
}

static void do_get(const char* rank) {
    check_pattern(number(rank), "value", value_size, NULL);
}

static void do_miss(const char* rank) {
    const pmix_proc_t owner = peer(number(rank));
    pmix_value_t* value = NULL;
    require(PMIx_Get(&owner, "absent", NULL, 0, &value) != PMIX_SUCCESS, "a missing value is an error");
}

static void register_cleanup(const char* key, const char* paths) {
    pmix_info_t infos[] = {{.value = {.type = PMIX_STRING, .data.string = (char*)paths}},
                           {PMIX_CLEANUP_RECURSIVE, .value = {.type = PMIX_BOOL, .data.flag = true}}};
    snprintf(infos[0].key, sizeof infos[0].key, "%s", key);
    pmix_info_t* results = NULL;
    size_t count = 0;
    check(PMIx_Job_control(NULL, 0, infos, 2, &results, &count), "register for clean-up");
}

static void do_litter(const char* name) {
    char path[256];
    snprintf(path, sizeof path, "%s.%ld", name, own_rank);
    register_cleanup(PMIX_REGISTER_CLEANUP, path);
    touch(path);
}

static void do_discard(const char* directories) {
    register_cleanup(PMIX_REGISTER_CLEANUP_DIR, directories);
}

static void do_cd(const char* directory) {
    require(chdir(directory) == 0, "the directory is there");
}

static void do_gorge(const char* megabytes) {
    static char* volatile memory;
    const size_t size = (size_t)number(megabytes) << 20U;
    memory = malloc(size);
    memset(memory, 1, size);
}

static const struct {
    const char* name;
    void (*act)(const char* value);
} verbs[] = {
    {"init", do_init},         //
    {"finalize", do_finalize}, //
    {"fence", do_fence},       // [=collect]
    {"enter", do_enter},       // a fence, without waiting for its end
    {"try", do_try},           // a fence, and prints whether it has passed or failed
    {"connect", do_connect},   // =NAMESPACE
    {"exit", do_exit},         // =STATUS
    {"raise", do_raise},       // =SIGNAL
    {"abort", do_abort},       // =CODE[,MESSAGE]
    {"mark", do_mark},         // =NAME: makes the file NAME.RANK
    {"await", do_await},       // =FILE
    {"sleep", do_sleep},       // =MILLISECONDS
    {"survive", do_survive},   // ignores SIGUSR1, and answers SIGTERM only with the file term.RANK
    {"put", do_put},           // =BYTES
    {"size", do_size},         // =BYTES: what get expects, where the rank itself puts nothing
    {"log", do_log},           // =BYTES
    {"get", do_get},           // =RANK: checks what that rank has put
    {"miss", do_miss},         // =RANK: asks it for a value that it has not put
    {"litter", do_litter},     // =PATH: makes the file PATH.RANK, and registers it for clean-up
    {"discard", do_discard},   // =DIRECTORIES: registers them for clean-up, with all below them
    {"cd", do_cd},             // =DIRECTORY
    {"gorge", do_gorge},       // =MEGABYTES
};

static void perform(char* word) {
    const char* name = strsep(&word, "=");
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; ++i) {
        if (strcmp(name, verbs[i].name) != 0) continue;
        verbs[i].act(word ? word : "");
        return;
    }
    require(false, "the verb is known");
}

int main(int argc, char** argv) {
    const char* rank = getenv("SLURM_PROCID");
    own_rank = rank ? number(rank) : 0;
    for (int i = 1; i < argc; ++i) {
        char* rest = NULL;
        const long actor = strtol(argv[i], &rest, 10);
        if (*rest != ':')
            perform(argv[i]);
        else if (actor == own_rank)
            perform(rest + 1);
    }
    return 0;
}
