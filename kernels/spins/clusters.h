// The Swendsen-Wang update of Ising and Potts spins. docs/ising.md defines it and its random numbers.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/lattice.h"
#include "kernels/math/random.h"

// Which sites of a word are bonded to their next neighbour along each axis, and which to the field.
typedef struct __attribute__((aligned(16))) {
    uint32_t along[3], pinned;
} Bonds;

// A word has one label more than it has sites, so that the threads of a warp meet in no bank of shared memory.
enum { WORD_LABELS = 33 };
// Of one replica, so that a label has 32 bits.
#define CLUSTERS_MOST_WORDS 125000000

typedef struct {
    uint64_t key;
    Chance bond, pin;
    uint32_t alike;    // All ones if bonds join equal spins, and zero if opposite ones.
    uint32_t favoured; // All ones if the field pins live spins, and zero if dead ones.
    void *memory;      // For so many replicas at a time.
    int slots;
} Clusters;

PORTABLE size_t clusters_slot_bytes(size_t words) {
    return round_up(words * sizeof(Bonds), 128) + round_up((words + 1) * WORD_LABELS * sizeof(uint32_t), 128);
}

// Takes the updates that follow `step`. A lattice of one replica may have no salts.
DECLARE_KERNEL(clusters, const Clusters *clusters, const Lattice *lattice, uint64_t step, uint64_t steps);
