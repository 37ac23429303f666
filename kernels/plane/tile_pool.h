// The tiles of a plane, as kernels see them. A tile is four leaves, and a table finds it by its place. A pass takes
// the tiles that are awake through up to 16 generations, and wakes for the next pass each tile that has a change
// within 16 cells of it. One that is not there yet is taken from the free list, so the host has no part in a pass.
#pragma once

#include "kernels/core/atomics.h"
#include "kernels/life/life.h"
#include "kernels/plane/leaf.h"

enum { TILE_SIDE = 2 * LEAF_SIDE, TILE_GENERATIONS = 16, TILE_NEIGHBORS = 9, FIRST_PASS = 1 };
#define TILE_FREE UINT32_MAX

typedef struct {
    uint32_t awake[3];    // By pass, modulo 3.
    uint32_t free, taken; // The length of the free list, and how much of it is gone.
    uint32_t halted;      // If not zero, this pass lacks a tile, so neither it nor a later one runs.
} TileCounts;

// Tile 0 stays empty, and stands for those that are not there. A free or sleeping tile is the same in `spare`.
typedef struct {
    uint32_t capacity;
    int planes;
    uint32_t pass; // The next.
    uint32_t *cells, *spare;
    PlanePoint *places; // In tiles.
    uint32_t *table;    // Open addressing, with twice the capacity.
    uint32_t *stamps;   // The last pass for which each was woken, or TILE_FREE.
    uint32_t *free, *awake[2];
    TileCounts *counts;
} TilePool;

PORTABLE size_t tile_words(int planes) {
    return 4 * (size_t)planes * LEAF_SIDE;
}

// Where one of a tile's leaves begins, in `cells` or in `spare`.
PORTABLE size_t tile_leaf(const TilePool *pool, uint32_t tile, int quarter) {
    return (4 * (size_t)tile + (size_t)quarter) * (size_t)pool->planes * LEAF_SIDE;
}

// Neighbours count from 0 to 8 in the order of reading, with the tile itself as 4.
PORTABLE PlanePoint tile_neighbor(PlanePoint place, int neighbor) {
    const PlanePoint beside = {place.x + neighbor % 3 - 1, place.y + neighbor / 3 - 1};
    return beside;
}

// A bit for each neighbour that cells of a row can reach in one pass: from whether there are any among its first 16,
// at all, and among its last 16.
PORTABLE uint32_t tile_reach_of(bool west, bool any, bool east, int row) {
    const uint32_t across = (uint32_t)west | (uint32_t)any << 1 | (uint32_t)east << 2;
    return (row < TILE_GENERATIONS ? across : 0) | across << 3 |
           (row >= TILE_SIDE - TILE_GENERATIONS ? across << 6 : 0);
}

PORTABLE uint32_t tile_reach(uint32_t left, uint32_t right, int row) {
    return tile_reach_of(left & 0xffff, left | right, right >> 16, row);
}

PORTABLE uint32_t tile_first_slot(const TilePool *pool, PlanePoint place) {
    const uint64_t sum = (uint64_t)place.x * 0x9e3779b97f4a7c15 + (uint64_t)place.y * 0xd6e8feb86659fd93;
    return (uint32_t)(((sum ^ sum >> 32) * 0xbf58476d1ce4e5b9 >> 32) * pool->capacity >> 31);
}

// Moves *slot to the one that holds the tile, or to an empty one. Another thread may have just written the place.
PORTABLE uint32_t tile_search(const TilePool *pool, PlanePoint place, uint32_t *slot) {
    for (;; *slot = *slot + 1 < 2 * pool->capacity ? *slot + 1 : 0) {
        const uint32_t tile = shared_load(&pool->table[*slot]);
        const volatile PlanePoint *const found = &pool->places[tile];
        if (!tile || ((found->x ^ place.x) | (found->y ^ place.y)) == 0) {
            return tile;
        }
    }
}

PORTABLE uint32_t tile_find(const TilePool *pool, PlanePoint place) {
    uint32_t slot = tile_first_slot(pool, place);
    return tile_search(pool, place, &slot);
}

// Gives the tile that has its place in the end. One that loses it to another thread's is idle until the next sweep.
PORTABLE uint32_t tile_enter(const TilePool *pool, uint32_t tile) {
    const PlanePoint place = pool->places[tile];
    for (uint32_t slot = tile_first_slot(pool, place);;) {
        const uint32_t found = tile_search(pool, place, &slot);
        if (found || !shared_publish(&pool->table[slot], tile)) {
            return found ? found : tile;
        }
    }
}

PORTABLE void tile_wake(const TilePool *pool, uint32_t tile, uint32_t pass) {
    if (shared_load(&pool->stamps[tile]) != pass && shared_exchange(&pool->stamps[tile], pass) != pass) {
        pool->awake[pass % 2][shared_increment(&pool->counts->awake[pass % 3])] = tile;
    }
}

// `tile` is what tile_find has given for the place.
PORTABLE void tile_wake_at(const TilePool *pool, uint32_t tile, PlanePoint place, uint32_t pass) {
    if (!tile) {
        const uint32_t taken = shared_increment(&pool->counts->taken);
        if (taken >= pool->counts->free) {
            shared_exchange(&pool->counts->halted, pass);
            return;
        }
        tile = pool->free[taken];
        pool->places[tile] = place;
        tile = tile_enter(pool, tile);
    }
    tile_wake(pool, tile, pass);
}

PORTABLE bool tile_pass_is_halted(const TilePool *pool) {
    return shared_load(&pool->counts->halted) - 1 < pool->pass;
}

typedef struct {
    TilePool pool;
    PlaneRule rule;
    uint64_t step;
    int generations;
} TilePass;

// Steps from `cells` into `spare`.
DECLARE_KERNEL(tile_pass, const TilePass *pass);
