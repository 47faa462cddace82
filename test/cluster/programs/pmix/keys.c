// What the server tells a client about its job, its node and its peers.
//
//   keys [--ask] [OWNER:]NAME...
//
// Each rank prints one line: its rank, then the values. OWNER is a rank, "job" for the wildcard rank,
// "app=NUMBER" or "node=HOST"; the default is the rank itself. Without --ask, no read leaves the
// client. A value is MISSING, or
// WRONG_TYPE unless it has the type that the PMIx standard gives it.
#include "client.h"

#include <inttypes.h>

static const struct Key {
    const char* name;
    const char* key;
    pmix_data_type_t type;
} known[] = {
    {"anl_map", PMIX_ANL_MAP, PMIX_STRING},
    {"app_argv", PMIX_APP_ARGV, PMIX_STRING},
    {"app_leader", PMIX_APPLDR, PMIX_PROC_RANK},
    {"app_rank", PMIX_APP_RANK, PMIX_PROC_RANK},
    {"app_size", PMIX_APP_SIZE, PMIX_UINT32},
    {"appnum", PMIX_APPNUM, PMIX_UINT32},
    {"bindto", PMIX_BINDTO, PMIX_STRING},
    {"coordinates", PMIX_FABRIC_COORDINATES, PMIX_DATA_ARRAY},
    {"cpuset", PMIX_CPUSET, PMIX_STRING},
    {"credential", PMIX_CREDENTIAL, PMIX_STRING},
    {"global_rank", PMIX_GLOBAL_RANK, PMIX_PROC_RANK},
    {"hostname", PMIX_HOSTNAME, PMIX_STRING},
    {"job_id", PMIX_JOBID, PMIX_STRING},
    {"job_size", PMIX_JOB_SIZE, PMIX_UINT32},
    {"local_leader", PMIX_LOCALLDR, PMIX_PROC_RANK},
    {"local_peers", PMIX_LOCAL_PEERS, PMIX_STRING},
    {"local_rank", PMIX_LOCAL_RANK, PMIX_UINT16},
    {"local_size", PMIX_LOCAL_SIZE, PMIX_UINT32},
    {"locality", PMIX_LOCALITY_STRING, PMIX_STRING},
    {"mapby", PMIX_MAPBY, PMIX_STRING},
    {"max_procs", PMIX_MAX_PROCS, PMIX_UINT32},
    {"memory", PMIX_AVAIL_PHYS_MEMORY, PMIX_UINT64},
    {"node_id", PMIX_NODEID, PMIX_UINT32},
    {"node_list", PMIX_NODE_LIST, PMIX_STRING},
    {"node_rank", PMIX_NODE_RANK, PMIX_UINT16},
    {"node_size", PMIX_NODE_SIZE, PMIX_UINT32},
    {"nsdir", PMIX_NSDIR, PMIX_STRING},
    {"num_apps", PMIX_JOB_NUM_APPS, PMIX_UINT32},
    {"num_nodes", PMIX_NUM_NODES, PMIX_UINT32},
    {"offset", PMIX_NPROC_OFFSET, PMIX_PROC_RANK},
    {"package_rank", PMIX_PACKAGE_RANK, PMIX_UINT16},
    {"proc_map", PMIX_PROC_MAP, PMIX_STRING},
    {"procdir", PMIX_PROCDIR, PMIX_STRING},
    {"rankby", PMIX_RANKBY, PMIX_STRING},
    {"server_nspace", PMIX_SERVER_NSPACE, PMIX_STRING},
    {"server_rank", PMIX_SERVER_RANK, PMIX_PROC_RANK},
    {"signature", PMIX_TOPOLOGY_SIGNATURE, PMIX_STRING},
    {"tmpdir", PMIX_TMPDIR, PMIX_STRING},
    {"universe_size", PMIX_UNIV_SIZE, PMIX_UINT32},
    {"wdir", PMIX_WDIR, PMIX_STRING},
};

static const struct Key* find_key(const char* name) {
    for (size_t i = 0; i < sizeof known / sizeof *known; ++i)
        if (strcmp(known[i].name, name) == 0) return &known[i];
    require(false, name);
    return NULL;
}

static bool asks;

static pmix_value_t* fetch(const char* owner, const char* key) {
    pmix_info_t directives[3] = {flag(PMIX_OPTIONAL)};
    size_t count = asks ? 0 : 1;
    pmix_proc_t proc = peer(PMIX_RANK_WILDCARD);
    if (!owner) {
        proc = me;
    } else if (strncmp(owner, "node=", 5) == 0) {
        directives[count++] = flag(PMIX_NODE_INFO);
        PMIx_Info_load(&directives[count++], PMIX_HOSTNAME, owner + 5, PMIX_STRING);
    } else if (strncmp(owner, "app=", 4) == 0) {
        const uint32_t number = strtoul(owner + 4, NULL, 10);
        directives[count++] = flag(PMIX_APP_INFO);
        PMIx_Info_load(&directives[count++], PMIX_APPNUM, &number, PMIX_UINT32);
    } else if (strcmp(owner, "job") != 0) {
        proc.rank = strtoul(owner, NULL, 10);
    }
    pmix_value_t* value = NULL;
    return PMIx_Get(&proc, key, count > 0 ? directives : NULL, count, &value) == PMIX_SUCCESS ? value : NULL;
}

static void print_coordinates(const pmix_data_array_t* devices) {
    require(devices->type == PMIX_GEOMETRY && devices->size > 0, "coordinates are an array of geometries");
    const pmix_geometry_t* device = devices->array;
    require(device->ncoords == 1, "a device has one set of coordinates");
    for (size_t i = 0; i < device->coordinates->dims; ++i)
        printf("%c%u", i == 0 ? ' ' : ',', device->coordinates->coord[i]);
}

static void print_value(const pmix_value_t* value) {
    switch (value->type) {
    case PMIX_STRING:
        printf(" %s", value->data.string);
        break;
    case PMIX_UINT16:
        printf(" %u", value->data.uint16);
        break;
    case PMIX_UINT64:
        printf(" %" PRIu64, value->data.uint64);
        break;
    case PMIX_DATA_ARRAY:
        print_coordinates(value->data.darray);
        break;
    default:
        printf(" %u", value->type == PMIX_PROC_RANK ? value->data.rank : value->data.uint32);
    }
}

int main(int argc, char** argv) {
    start();
    printf("%u", me.rank);
    asks = argc > 1 && strcmp(argv[1], "--ask") == 0;
    for (int i = asks ? 2 : 1; i < argc; ++i) {
        char* colon = strchr(argv[i], ':');
        if (colon) *colon = '\0';
        const struct Key* key = find_key(colon ? colon + 1 : argv[i]);
        const pmix_value_t* value = fetch(colon ? argv[i] : NULL, key->key);
        if (!value)
            printf(" MISSING");
        else if (value->type != key->type)
            printf(" WRONG_TYPE(%s)", PMIx_Data_type_string(value->type));
        else
            print_value(value);
    }
    printf("\n");
    finish();
    return 0;
}
