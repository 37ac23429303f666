#include "pipeline/store/cache.h"

#include "pipeline/store/displaced.h"

#include <search.h>
#include <stdlib.h>

// Every entry counts against the host's budget, even one with no data.
enum { ENTRY_BYTES = sizeof(Cached) + 64 };
// A result that is computed in less time than this is not worth copying on the host.
static const double LEAST_SECONDS = 1e-4;
static const double SECONDS_A_BYTE = 2e-10;

static int compare_entries(const void *a, const void *b) {
    return memcmp(&((const Cached *)a)->key, &((const Cached *)b)->key, sizeof(Digest));
}

// Drops the entries that are filled, unused, and marked by a negative priority.
static void sweep(Cache *cache) {
    for (Cached **link = &cache->entries; *link;) {
        Cached *const entry = *link;
        if (entry->priority >= 0 || entry->users > 0) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        tdelete(entry, &cache->index, compare_entries);
        cache->used[entry->tier] -= entry->size;
        cache->used[TIER_HOST] -= ENTRY_BYTES;
        if (entry->chunk.file) {
            fclose(entry->chunk.file);
        }
        if (entry->tier == TIER_HOST) {
            free(entry->data);
        } else if (entry->data) {
            cache->device->backend->release_pooled(cache->device, entry->data);
        }
        free(entry);
    }
}

void cache_free(Cache *cache) {
    for (Cached *entry = cache->entries; entry; entry = entry->next) {
        entry->priority = -1;
        entry->users = 0;
    }
    sweep(cache);
    map_free(&cache->expected);
    free(cache->jobs_left);
}

// Whether another job can use the node's cached result in place of computing it. That rules out results that depend on
// earlier frames or strips.
static bool is_shareable(const Node *node) {
    return node->gathered_port < 0 && !node->is_unbounded && node_has_ports(node) && !node_accumulates(node) &&
           !node_is_driven(node);
}

static int *jobs_left_for(const Cache *cache, Digest key) {
    uint32_t place = 0;
    return map_find(&cache->expected, (MapKey){key.low64, key.high64}, &place) ? &cache->jobs_left[place] : NULL;
}

void cache_expect(Cache *cache, const Plan *plan) {
    for (int i = 0; i < plan->count; i++) {
        const Digest key = plan->order[i]->key;
        const size_t count = cache->expected.count;
        if (jobs_left_for(cache, key)) {
            ++*jobs_left_for(cache, key);
        } else if (array_make_room(&cache->jobs_left, count, sizeof(int))) {
            cache->jobs_left[count] = 1;
            map_add(&cache->expected, (MapKey){key.low64, key.high64}, (uint32_t)count);
        }
    }
}

void cache_forget(Cache *cache, const Plan *plan) {
    pthread_mutex_lock(&cache->mutex);
    bool any_is_done = false;
    for (int i = 0; i < plan->count; i++) {
        int *const left = jobs_left_for(cache, plan->order[i]->key);
        any_is_done |= left && --*left == 0;
    }
    for (Cached *entry = cache->entries; any_is_done && entry; entry = entry->next) {
        const int *const left = jobs_left_for(cache, entry->node_key);
        entry->priority = left && *left == 0 ? -1 : entry->priority;
    }
    sweep(cache);
    pthread_mutex_unlock(&cache->mutex);
}

// Drops unused entries until the tier holds at most `budget` bytes, if it can.
static void shrink(Cache *cache, MemoryTier tier, size_t budget) {
    size_t count = 0;
    for (const Cached *entry = cache->entries; entry; entry = entry->next) {
        count++;
    }
    Displaced *const candidates = calloc(count + 1, sizeof *candidates);
    count = 0;
    for (Cached *entry = cache->entries; candidates && entry; entry = entry->next) {
        const size_t size = (entry->tier == tier ? entry->size : 0) + (tier == TIER_HOST ? ENTRY_BYTES : 0);
        candidates[count] = (Displaced){entry->users > 0 ? (double)INFINITY : entry->priority, size, entry, false};
        count += size > 0;
    }
    displaced_choose(candidates, count, budget);
    for (size_t i = 0; i < count; i++) {
        Cached *const entry = candidates[i].subject;
        if (!candidates[i].is_kept && entry->users == 0) {
            cache->age[entry->tier] = MAX(cache->age[entry->tier], entry->priority);
            entry->priority = -1;
        }
    }
    free(candidates);
    sweep(cache);
}

// Frees an eighth more than is needed, so that a full cache is not sorted again for each result.
static bool make_space(Cache *cache, MemoryTier tier, size_t size) {
    const size_t budget = cache->budget[tier];
    if (size <= budget && cache->used[tier] + size > budget) {
        shrink(cache, tier, (budget - size) / 8 * 7);
    }
    return cache->used[tier] + size <= budget;
}

// If the stage has as many entries as it may, drops the one that is least worth keeping.
static void make_space_for_stage(Cache *cache, Digest stage) {
    int count = 0;
    Cached *least = NULL;
    for (Cached *entry = cache->entries; entry; entry = entry->next) {
        if (digest_equal(entry->stage, stage) && entry->users == 0) {
            count++;
            least = !least || entry->priority <= least->priority ? entry : least;
        }
    }
    if (least && count >= cache->most_of_stage) {
        cache->age[least->tier] = MAX(cache->age[least->tier], least->priority);
        least->priority = -1;
        sweep(cache);
    }
}

static Cached *add_entry(Cache *cache, const Node *node, Digest key) {
    Digest stage = {0};
    if (cache->most_of_stage > 0) {
        stage = digest_join(digest_of_text(node->task.name), digest_of_text(node->stage->name));
        make_space_for_stage(cache, stage);
    }
    Cached *const entry = make_space(cache, TIER_HOST, ENTRY_BYTES) ? malloc(sizeof *entry) : NULL;
    if (!entry) {
        return NULL;
    }
    const bool on_device = cache->budget[TIER_DEVICE] > 0 && !node_is_simulation(node);
    *entry = (Cached){key, node->key, stage, on_device ? TIER_DEVICE : TIER_HOST, .users = 1, .next = cache->entries};
    if (!tsearch(entry, &cache->index, compare_entries)) {
        free(entry);
        return NULL;
    }
    cache->used[TIER_HOST] += ENTRY_BYTES;
    return cache->entries = entry;
}

Cached *cache_acquire(Cache *cache, const Node *node, Digest part) {
    if (!cache || !is_shareable(node)) {
        return NULL;
    }
    const Cached sought = {.key = digest_join(node->key, part)};
    pthread_mutex_lock(&cache->mutex);
    Cached *const *found = NULL;
    // A job has only one entry unfilled at a time and waits for no other meanwhile, so this cannot deadlock.
    while ((found = tfind(&sought, &cache->index, compare_entries)) != NULL && !(*found)->is_filled) {
        pthread_cond_wait(&cache->changed, &cache->mutex);
    }
    const int *const left = jobs_left_for(cache, node->key);
    Cached *const entry = found ? *found : !left || *left > 1 ? add_entry(cache, node, sought.key) : NULL;
    if (found) {
        entry->users++;
        entry->priority = cache->age[entry->tier] + entry->seconds;
    }
    pthread_mutex_unlock(&cache->mutex);
    return entry;
}

bool cache_is_worth_copying(size_t size, double seconds) {
    return seconds > LEAST_SECONDS + SECONDS_A_BYTE * (double)size;
}

bool cache_allocate(Cache *cache, Cached *entry, Device *device, size_t size, double seconds) {
    const bool copy_is_cheap = entry->tier == TIER_DEVICE && device->unit == UNIT_CUDA;
    if (!copy_is_cheap && !cache_is_worth_copying(size, seconds)) {
        return false;
    }
    pthread_mutex_lock(&cache->mutex);
    cache->device = entry->tier == TIER_DEVICE ? device : cache->device;
    if (make_space(cache, entry->tier, size)) {
        entry->data = entry->tier == TIER_DEVICE ? device->backend->allocate_pooled(device, size) : malloc(size);
    }
    const bool allocated = entry->data;
    entry->size = allocated ? size : 0;
    entry->seconds = allocated ? seconds : 0;
    cache->used[entry->tier] += entry->size;
    pthread_mutex_unlock(&cache->mutex);
    return allocated;
}

void cache_release(Cache *cache, Cached *entry, bool is_good) {
    pthread_mutex_lock(&cache->mutex);
    entry->users--;
    if (!entry->is_filled) {
        entry->is_filled = true;
        entry->priority = is_good ? cache->age[entry->tier] + entry->seconds : -1;
        if (!is_good) {
            sweep(cache);
        }
        pthread_cond_broadcast(&cache->changed);
    }
    pthread_mutex_unlock(&cache->mutex);
}

void cache_add_state(Cache *cache, const Node *node, Chunk chunk, char *data, double seconds) {
    const Cached sought = {.key = digest_add(chunk.key, chunk.step)};
    pthread_mutex_lock(&cache->mutex);
    const bool fits =
        !tfind(&sought, &cache->index, compare_entries) && make_space(cache, TIER_HOST, chunk.size + ENTRY_BYTES);
    Cached *const entry = fits ? add_entry(cache, node, sought.key) : NULL;
    if (entry) {
        entry->data = data;
        entry->size = chunk.size;
        entry->seconds = seconds;
        entry->chunk = chunk;
        entry->chunk.file = fmemopen(data, chunk.size, "rb");
        entry->chunk.name = entry->chunk.path = "the cache";
        cache->used[TIER_HOST] += entry->size;
    }
    pthread_mutex_unlock(&cache->mutex);
    if (entry) {
        cache_release(cache, entry, true);
    } else {
        free(data);
    }
}
