// The store's tiers in memory: pictures and states that one job leaves for others, on the host or on the device. The
// jobs of a sweep share a cache, and so do the calls of a preview or a pipeline. When a tier is full, GreedyDual (Young
// 1994) drops what was quickest to compute and has gone unused for longest. Any thread may use a cache.
#pragma once

#include "kernels/plane/map.h"
#include "pipeline/plan/plan.h"
#include "pipeline/store/state_file.h"

#include <pthread.h>

typedef enum { TIER_HOST, TIER_DEVICE, MEMORY_TIERS } MemoryTier;

typedef struct Cached {
    Digest key; // Of the node's key and the range together.
    Digest node_key;
    Digest stage; // Of the stage's name and type, which stay when its options change.
    MemoryTier tier;
    char *data; // NULL if the result was not worth keeping, so that each job computes it.
    size_t size;
    Chunk chunk; // For a state that a later run may resume from. Otherwise its `file` is NULL.
    double seconds, priority;
    int users;
    bool is_filled; // Until then, one job is computing the result and the others wait.
    struct Cached *next;
} Cached;

// Starts as CACHE_INITIALIZER, with the members of the first paragraph set as needed.
typedef struct {
    size_t budget[MEMORY_TIERS]; // In bytes. With no budget on the device, pictures are kept on the host.
    int threads;                 // If not zero, a job that computes a result for the others may use this many.
    int most_of_stage;           // If not zero, each stage keeps at most this many results.

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    Cached *entries;
    void *index; // A tsearch tree of the entries.
    size_t used[MEMORY_TIERS];
    double age[MEMORY_TIERS]; // The priority of the entry that was dropped last.
    Device *device;           // The one device that holds the entries of its tier.
    Map expected;             // From a node's key to its place in `jobs_left`. Empty unless jobs are announced.
    int *jobs_left;
} Cache;

#define CACHE_INITIALIZER .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER

void cache_free(Cache *cache);

// Optional. Call cache_expect for every job before any job runs, and cache_forget after each. The cache then keeps a
// result only while some job still needs it.
void cache_expect(Cache *cache, const Plan *plan);
void cache_forget(Cache *cache, const Plan *plan);

// Finds the result of `node` that `part` names, and waits while another job computes it. If the entry is not filled,
// the caller must compute the result. The caller releases the entry in any case. NULL if the cache is NULL or has no
// use for the node.
Cached *cache_acquire(Cache *cache, const Node *node, Digest part);
// Whether copying a result on the host costs less than computing it again.
bool cache_is_worth_copying(size_t size, double seconds);
// Gives an entry that is not filled `size` bytes on its tier, for the caller to fill. False if a result that took
// `seconds` is not worth keeping, or does not fit.
bool cache_allocate(Cache *cache, Cached *entry, Device *device, size_t size, double seconds);
// An entry that is not filled becomes filled if `is_good`, and is dropped otherwise.
void cache_release(Cache *cache, Cached *entry, bool is_good);

// Keeps a state for later runs to resume from. Takes over `data`, which is from malloc and has chunk.size bytes.
void cache_add_state(Cache *cache, const Node *node, Chunk chunk, char *data, double seconds);
