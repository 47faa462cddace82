// Prints what the kernel has given this task, on one line:
//
//   0 node=n1 cpus=0,8 memory=bind:0 gpus=01 visible=0,1 limit=600 files=1024 width=2
//
// That is the rank; its mask and memory policy; the GPUs that it may open, and CUDA_VISIBLE_DEVICES; the
// step's memory limit in MiB under cgroup v2; its limit of descriptors; and SLURM_CPUS_PER_TASK. A dash is
// nothing.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { size = 4096 };

static const char* variable(const char* name) {
    return getenv(name) != NULL ? getenv(name) : "-";
}

// Scans the first line of the file that matches `format`, which has one %s.
static const char* scanned(const char* path, const char* format, char* word) {
    FILE* file = fopen(path, "r");
    char line[size];
    int found = 0;
    while (file != NULL && !found && fgets(line, size, file) != NULL)
        found = sscanf(line, format, word) == 1;
    if (file != NULL) fclose(file);
    return found ? word : "-";
}

static const char* open_gpus(char* list) {
    size_t count = 0;
    for (const char* gpu = "01234567"; *gpu != '\0'; ++gpu) {
        char path[] = "/dev/nvidia?";
        path[sizeof path - 2] = *gpu;
        const int fd = open(path, O_RDONLY);
        if (fd >= 0 && close(fd) == 0) list[count++] = *gpu;
    }
    list[count] = '\0';
    return count != 0 ? list : "-";
}

// The least limit of the task's cgroup and those above it.
static const char* memory_limit(char* text) {
    char group[size];
    char path[2 * size];
    long long least = -1;
    if (scanned("/proc/self/cgroup", "0::%4000s", group) != group) return "-";
    for (char* end = strchr(group, '\0'); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        const long long limit = strtoll(scanned(path, "%40s", text), NULL, 10);
        if (limit > 0 && (least < 0 || limit < least)) least = limit;
    }
    snprintf(text, size, "%lld", least >> 20);
    return least < 0 ? "-" : text;
}

int main(void) {
    char words[4][size];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    printf("%s node=%s cpus=%s memory=%s gpus=%s visible=%s limit=%s files=%lu width=%s\n",
           variable("SLURM_PROCID"), variable("SLURMD_NODENAME"),
           scanned("/proc/self/status", "Cpus_allowed_list: %4000s", words[0]),
           scanned("/proc/self/numa_maps", "%*s %4000s", words[1]), open_gpus(words[2]),
           variable("CUDA_VISIBLE_DEVICES"), memory_limit(words[3]), (unsigned long)files.rlim_cur,
           variable("SLURM_CPUS_PER_TASK"));
    return 0;
}
