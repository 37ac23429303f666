#include "pipeline/run/repeats.h"

#include <stdlib.h>
#include <string.h>

// The slot that holds this hash, or the empty one where it belongs. The table is never more than half full.
static uint32_t *find(const Repeats *repeats, const uint64_t *hash) {
    const uint64_t mask = 2 * (uint64_t)repeats->capacity - 1;
    uint64_t at = hash[0] & mask;
    while (repeats->table[at] && memcmp(repeats->hashes[repeats->table[at] - 1], hash, sizeof *repeats->hashes) != 0) {
        at = (at + 1) & mask;
    }
    return &repeats->table[at];
}

static bool grow(Repeats *repeats) {
    const uint32_t capacity = repeats->capacity ? 2 * repeats->capacity : 1024;
    void *const hashes = realloc(repeats->hashes, capacity * sizeof *repeats->hashes);
    repeats->hashes = hashes ? hashes : repeats->hashes;
    uint32_t *const table = hashes ? calloc(2 * (size_t)capacity, sizeof *table) : NULL;
    if (!table) {
        return false;
    }
    free(repeats->table);
    repeats->table = table;
    repeats->capacity = capacity;
    for (uint32_t frame = 0; frame < repeats->count; frame++) {
        *find(repeats, repeats->hashes[frame]) = frame + 1;
    }
    return true;
}

bool repeats_add(Repeats *repeats, const uint64_t *hash, int *earlier) {
    if (repeats->count == repeats->capacity && !grow(repeats)) {
        return false;
    }
    uint32_t *const slot = find(repeats, hash);
    *earlier = (int)*slot - 1;
    memcpy(repeats->hashes[repeats->count], hash, sizeof *repeats->hashes);
    *slot = ++repeats->count;
    return true;
}

void repeats_free(Repeats *repeats) {
    free(repeats->hashes);
    free(repeats->table);
}
