#include "kernels/plane/map.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

static MapEntry *entry_for(const Map *map, MapKey key) {
    for (uint64_t at = map_hash(key);; at++) {
        MapEntry *const entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->used || (entry->key.low == key.low && entry->key.high == key.high)) {
            return entry;
        }
    }
}

bool map_find(const Map *map, MapKey key, uint32_t *value) {
    const MapEntry *const entry = map->count ? entry_for(map, key) : NULL;
    *value = entry ? entry->value : 0;
    return entry && entry->used;
}

bool map_add(Map *map, MapKey key, uint32_t value) {
    if (4 * map->count >= 3 * map->capacity) {
        const size_t capacity = MAX(2 * map->capacity, (size_t)FIRST_CAPACITY);
        const Map grown = {calloc(capacity, sizeof(MapEntry)), map->count, capacity};
        if (!grown.entries) {
            return false;
        }
        for (size_t i = 0; i < map->capacity; i++) {
            if (map->entries[i].used) {
                *entry_for(&grown, map->entries[i].key) = map->entries[i];
            }
        }
        free(map->entries);
        *map = grown;
    }
    *entry_for(map, key) = (MapEntry){key, value, true};
    map->count++;
    return true;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}

bool array_make_room(void *pointer_to_array, size_t count, size_t item_bytes) {
    void *array = NULL;
    memcpy(&array, pointer_to_array, sizeof array);
    if (array && (count < FIRST_CAPACITY || count & (count - 1))) {
        return true;
    }
    void *const grown = realloc(array, MAX(2 * count, (size_t)FIRST_CAPACITY) * item_bytes);
    if (grown) {
        memcpy(pointer_to_array, &grown, sizeof grown);
    }
    return grown;
}
