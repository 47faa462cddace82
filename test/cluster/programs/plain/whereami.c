// Prints "RANK NODE CPUS", with the CPUs that the kernel lets this task use, and then its arguments.
#include <stdio.h>
#include <stdlib.h>

int main(int count, char** arguments) {
    char line[4096], cpus[4096] = "";
    FILE* status = fopen("/proc/self/status", "r");
    while (status != NULL && fgets(line, sizeof line, status) != NULL)
        sscanf(line, "Cpus_allowed_list: %4095s", cpus);
    printf("%s %s %s", getenv("SLURM_PROCID"), getenv("SLURMD_NODENAME"), cpus);
    for (int i = 1; i < count; ++i)
        printf(" [%s]", arguments[i]);
    printf("\n");
}
