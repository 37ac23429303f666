// A pass over the tiles that are awake, on the CPU. A tile and 16 cells around it are one region.
#include "kernels/plane/region.h"
#include "kernels/plane/tile_pool.h"

enum { TILES_FOR_THREADS = 128 };

// Gives whether any cell is set.
PORTABLE bool load_plane(const TilePool *pool, const uint32_t *near, int plane, RegionColumns columns) {
    Words any = {0};
    UNROLL
    for (int y = 0; y < 4; y++) {
        // Of the 4 x 4 leaves, the tile's own are the middle ones.
        const uint32_t *rows[4];
        UNROLL
        for (int x = 0; x < 4; x++) {
            rows[x] = pool->cells +
                      tile_leaf(pool, near[(y + 1) / 2 * 3 + (x + 1) / 2], (y + 1) % 2 * 2 + (x + 1) % 2) +
                      plane * LEAF_SIDE;
        }
        const int end = y == 3 ? REGION_MARGIN : LEAF_SIDE;
        UNROLL
        for (int row = y == 0 ? REGION_MARGIN : 0; row < end; row += WORDS_LANES) {
            UNROLL
            for (int w = 0; w < REGION_MOST_WORDS; w++) {
                const Words words = words_funnel(words_load(rows[w] + row), words_load(rows[w + 1] + row), 16);
                words_store(&columns[w][y * LEAF_SIDE + row - REGION_MARGIN], words);
                any |= words;
            }
        }
    }
    return words_have(any, ~0U);
}

// Gives the neighbours that its changes reach.
PORTABLE uint32_t store_plane(const TilePool *pool, uint32_t tile, int plane, RegionColumns columns) {
    uint32_t reach = 0;
    UNROLL
    for (int band = 0; band < TILE_SIDE; band += TILE_GENERATIONS) {
        Words changes[2] = {{0}, {0}};
        UNROLL
        for (int w = 0; w < 2; w++) {
            const size_t first =
                tile_leaf(pool, tile, band / LEAF_SIDE * 2 + w) + (size_t)(plane * LEAF_SIDE + band % LEAF_SIDE);
            const uint32_t *restrict const before = pool->cells + first;
            uint32_t *restrict const after = pool->spare + first;
            for (int row = 0; row < TILE_GENERATIONS; row += WORDS_LANES) {
                const int at = REGION_MARGIN + band + row;
                const Words words = words_funnel(words_load(&columns[w][at]), words_load(&columns[w + 1][at]), 16);
                words_store(after + row, words);
                changes[w] |= words ^ words_load(before + row);
            }
        }
        reach |= tile_reach_of(words_have(changes[0], 0xffff), words_have(changes[0] | changes[1], ~0U),
                               words_have(changes[1], 0xffff0000), band);
    }
    return reach;
}

static void step_tile(const TilePass *pass, uint32_t tile) {
    const TilePool *const pool = &pass->pool;
    const PlanePoint place = pool->places[tile];
    uint32_t near[TILE_NEIGHBORS];
    for (int i = 0; i < TILE_NEIGHBORS; i++) {
        near[i] = i == TILE_NEIGHBORS / 2 ? tile : tile_find(pool, tile_neighbor(place, i));
    }
    _Alignas(64) RegionColumns columns[MAX_PLANES];
    const int planes = cells_planes(pass->rule.states);
    bool any = load_plane(pool, near, 0, columns[0]);
    for (int p = 1; p < planes; p++) {
        any |= load_plane(pool, near, p, columns[p]);
    }
    if (any) {
        region_step_columns(&pass->rule, pass->step, pass->generations, columns, REGION_MOST_WORDS);
    }
    uint32_t reach = 0;
    for (int p = 0; p < planes; p++) {
        reach |= store_plane(pool, tile, p, columns[p]);
    }
    for (; reach; reach &= reach - 1) {
        tile_wake_at(pool, near[lowest_bit(reach)], tile_neighbor(place, lowest_bit(reach)), pool->pass + 1);
    }
}

void ON_UNIT(tile_pass)(Device *device, const TilePass *pass) {
    const TilePool *const pool = &pass->pool;
    if (tile_pass_is_halted(pool)) {
        return;
    }
    const uint32_t count = pool->counts->awake[pool->pass % 3];
    const uint32_t *const awake = pool->awake[pool->pass % 2];
    pool->counts->awake[(pool->pass + 2) % 3] = 0;
    if (count < TILES_FOR_THREADS || device->threads == 1) {
        for (uint32_t i = 0; i < count; i++) {
            step_tile(pass, awake[i]);
        }
        return;
    }
#pragma omp parallel for schedule(static) num_threads(MIN(device->threads, (int)(2 * count / TILES_FOR_THREADS)))
    for (uint32_t i = 0; i < count; i++) {
        step_tile(pass, awake[i]);
    }
}
