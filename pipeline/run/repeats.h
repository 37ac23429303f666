// Finds the first frame whose lattice has been seen before, by the lattices' 128-bit hashes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t (*hashes)[2]; // By frame.
    uint32_t *table;       // Open addressing: a frame plus one, or zero.
    uint32_t count, capacity;
} Repeats;

// Adds the next frame's hash, and sets *earlier to the frame that had it, or to -1. False if memory runs out.
bool repeats_add(Repeats *repeats, const uint64_t *hash, int *earlier);
void repeats_free(Repeats *repeats);
