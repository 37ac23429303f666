// An item is one piece of finished work: the bytes that a node has produced, under a key, for a range of units. The
// units are a node's frames, steps or replicas. Only complete work becomes an item.
#pragma once

#include "pipeline/base/digest.h"

#include <jansson.h>

typedef struct {
    uint64_t first, end;
} Range;

typedef struct Chunk Chunk;

typedef enum {
    ITEM_OUTPUT,      // A file that the user sees.
    ITEM_PART,        // A hidden file that is joined with others into an output.
    ITEM_SHARD_PART,  // A part that a shard has made.
    ITEM_RAW_FRAME,   // A hidden file with one frame of a film, before encoding.
    ITEM_SAVED_STATE, // A chunk of a state file or of the cache.
} ItemKind;

typedef struct {
    ItemKind kind;
    bool is_aside; // A forced run has set the item aside, so only runs that are not forced use it.
    Digest key;
    Range range;
    Digest digest;        // Of the bytes.
    Digest frames_digest; // For a film or a segment: of the frames before encoding.
    // For an output: the frame and the step in its name. A file of many frames has its last frame here.
    int frame;
    uint64_t step;
    // For an output, optional and owned by the store: the place of another config file that wrote it, the frames at
    // which a film's segments end irregularly, and the facts that its stage gives for the record.
    json_t *source, *cuts, *facts;
    const Chunk *chunk; // For a saved state.
} Item;

// Starts as zeros.
typedef struct {
    Item *all;
    size_t count, capacity;
} Items;

static inline uint64_t range_length(Range range) {
    return range.end - range.first;
}

static inline bool range_is_empty(Range range) {
    return range.first >= range.end;
}

static inline bool range_contains(Range outer, Range inner) {
    return outer.first <= inner.first && inner.end <= outer.end;
}

void items_append(Items *items, Item item);
void items_free(Items *items);

// The functions below take lists that are in the order of their ranges, which do not overlap.

// The item that holds `unit`, or NULL.
const Item *items_find(const Items *items, uint64_t unit);
// Adds the item unless it overlaps one in the list. Returns whether it was added.
bool items_insert(Items *items, Item item);
// Removes the items that lie within `range`, and appends them to `removed`.
void items_extract(Items *items, Range range, Items *removed);
// The first stretch of `wanted` that no item holds. Empty if there is none.
Range items_first_gap(const Items *items, Range wanted);

typedef bool (*ItemTest)(void *context, const Item *item);
// Decides which of the candidates a run builds on, and adds them to `chosen`: the longest first, if they lie within
// `wanted`, overlap none that is chosen, and pass `is_sound`, which may be NULL. Saved states all begin at unit 0, so
// among those it chooses the furthest. It reorders `candidates`.
void items_choose(Items *chosen, Items *candidates, Range wanted, ItemTest is_sound, void *context);
