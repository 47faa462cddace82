// Prints what the namespace says of the rank's fabric: devices, distances and coordinates.
#include "client.h"

static const pmix_value_t* find(const pmix_data_array_t* facts, const char* key) {
    const pmix_info_t* infos = facts->array;
    for (size_t i = 0; i < facts->size; ++i)
        if (strcmp(infos[i].key, key) == 0) return &infos[i].value;
    require(false, key);
    return NULL;
}

static const pmix_data_array_t* get_array(pmix_rank_t rank, const char* key, pmix_data_type_t type) {
    const pmix_value_t* value = get(rank, key, NULL);
    require(value->type == PMIX_DATA_ARRAY && value->data.darray->type == type, key);
    return value->data.darray;
}

static void print_devices(void) {
    const pmix_data_array_t* devices = get_array(PMIX_RANK_WILDCARD, PMIX_FABRIC_DEVICES, PMIX_INFO);
    for (size_t i = 0; i < devices->size; ++i) {
        const pmix_data_array_t* facts = ((const pmix_info_t*)devices->array)[i].value.data.darray;
        printf("%u device %s %s %s\n", me.rank, find(facts, PMIX_FABRIC_DEVICE_NAME)->data.string,
               find(facts, PMIX_DEVICE_ID)->data.string,
               find(facts, PMIX_FABRIC_DEVICE_STATE)->data.linkstate == PMIX_LINK_UP ? "up" : "down");
    }
}

static void print_distances(void) {
    const pmix_data_array_t* array = get_array(me.rank, PMIX_DEVICE_DISTANCES, PMIX_DEVICE_DIST);
    const pmix_device_distance_t* distances = array->array;
    for (size_t i = 0; i < array->size; ++i)
        printf("%u distance %s %u-%u\n", me.rank, distances[i].osname, distances[i].mindist,
               distances[i].maxdist);
}

static void print_coordinates(void) {
    const pmix_data_array_t* array = get_array(me.rank, PMIX_FABRIC_COORDINATES, PMIX_GEOMETRY);
    const pmix_geometry_t* geometries = array->array;
    for (size_t i = 0; i < array->size; ++i)
        for (size_t view = 0; view < geometries[i].ncoords; ++view) {
            const pmix_coord_t* point = &geometries[i].coordinates[view];
            require(point->dims == 3, "a coordinate has three dimensions");
            printf("%u %s %s %u,%u,%u\n", me.rank,
                   point->view == PMIX_COORD_PHYSICAL_VIEW ? "physical" : "logical", geometries[i].osname,
                   point->coord[0], point->coord[1], point->coord[2]);
        }
}

int main(void) {
    start();
    print_devices();
    print_distances();
    print_coordinates();
    finish();
    return 0;
}
