// HashLife: a node's future is computed once and kept with it, so a pattern that repeats itself in space and time
// takes far fewer operations than it has cells or steps. It runs on one thread of the host.
#pragma once

#include "kernels/life/life.h"
#include "kernels/plane/quadtree.h"

// A step that is cut short keeps up to 27 nodes of each level.
enum { HASHLIFE_KEPT = 27 * (PLANE_LEVEL + 3), HASHLIFE_LISTED = 1024 };
#define HASHLIFE_MOST_STEPS (UINT64_C(1) << 60)

typedef enum { HASHLIFE_DONE, HASHLIFE_STOPPED, HASHLIFE_FAULT } HashLifeEnd;

// The rest begins as zeros.
typedef struct {
    Quadtree *tree;
    PlaneRule rule;
    const Cancel *cancel;
    double deadline; // By clock_seconds. Zero for none.
    NodeId held;     // A node of the caller's that is not garbage.

    uint64_t step, steps; // Of the call that the partial results are for.
    size_t partial_count;
    NodeId partials[HASHLIFE_LISTED]; // The first nodes to have got one.
    uint32_t computed;
    bool stopped;
    int kept_count;
    NodeId kept[HASHLIFE_KEPT];
} HashLife;

// Takes the tree from this step through so many more. Unless that is done, the tree's root is as it was. From an odd
// step, a rule that alternates takes just one.
HashLifeEnd hashlife_advance(HashLife *life, Device *device, uint64_t step, uint64_t steps);

// Drops every result and all garbage, which mends a tree that is full.
void hashlife_forget(HashLife *life);

// Sets *middle to that of a node after life->steps, which are at most a quarter of its side.
DECLARE_KERNEL(hashlife, HashLife *life, NodeId node, int level, NodeId *middle);
