// A pass over the tiles that are awake, on the GPU. A warp holds a tile and 16 cells around it in registers, three
// rows of three words to a lane. Its first nine lanes each find and wake one neighbour.
#include "kernels/core/launch.cuh"
#include "kernels/plane/region.h"
#include "kernels/plane/tile_pool.h"

enum { WARPS = 4, BLOCKS_EACH = 8, ROWS = REGION_MOST_ROWS, WORDS = REGION_MOST_WORDS };

// Gives whether any cell of the lane's is set.
static __device__ __forceinline__ bool load_region(const TilePool *pool, uint32_t near, int plane_count,
                                                   const int most_planes, RegionPlane *planes) {
    uint32_t any = 0;
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        // From the top of the tiles above.
        const int y = threadIdx.x * ROWS + r + TILE_SIDE - REGION_MARGIN;
        const uint32_t *words[WORDS + 1];
        UNROLL
        for (int x = 0; x <= WORDS; x++) {
            const uint32_t tile = __shfl_sync(ALL_LANES, near, y / TILE_SIDE * 3 + (x + 1) / 2);
            words[x] = pool->cells + tile_leaf(pool, tile, y / LEAF_SIDE % 2 * 2 + (x + 1) % 2) + y % LEAF_SIDE;
        }
        UNROLL
        for (int i = 0; i < most_planes * WORDS; i++) {
            const int p = i / WORDS;
            const int w = i % WORDS;
            any |= planes[p][w][r] =
                p < plane_count ? words_funnel(__ldg(words[w] + p * LEAF_SIDE), __ldg(words[w + 1] + p * LEAF_SIDE), 16)
                                : 0;
        }
    }
    return any;
}

// Gives the neighbours that the lane's changes reach.
static __device__ __forceinline__ uint32_t store_region(const TilePool *pool, uint32_t tile, int plane_count,
                                                        const int most_planes, RegionPlane *planes) {
    uint32_t reach = 0;
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        const int y = threadIdx.x * ROWS + r - REGION_MARGIN;
        uint32_t changes[2] = {0, 0};
        UNROLL
        for (int i = 0; i < most_planes * 2; i++) {
            const int p = i / 2;
            const int w = i % 2;
            if (p < plane_count && y >= 0 && y < TILE_SIDE) {
                const size_t at = tile_leaf(pool, tile, y / LEAF_SIDE * 2 + w) + p * LEAF_SIDE + y % LEAF_SIDE;
                const uint32_t word = words_funnel(planes[p][w][r], planes[p][w + 1][r], 16);
                changes[w] |= word ^ __ldg(pool->cells + at);
                pool->spare[at] = word;
            }
        }
        reach |= tile_reach(changes[0], changes[1], y);
    }
    return reach;
}

template <Circuit circuit, bool ages>
static __global__ void __launch_bounds__(WARPS *WARP, ages || circuit != CIRCUIT_CONWAY ? 1 : BLOCKS_EACH)
    step_awake(const __grid_constant__ TilePass pass) {
    const TilePool *const pool = &pass.pool;
    // Another block may halt the next pass meanwhile, but never this one.
    const uint32_t count = tile_pass_is_halted(pool) ? 0 : pool->counts->awake[pool->pass % 3];
    const int most_planes = ages ? MAX_PLANES : 1;
    const int plane_count = ages ? pool->planes : 1;
    if (blockIdx.x + threadIdx.y + threadIdx.x == 0) {
        pool->counts->awake[(pool->pass + 2) % 3] = 0;
    }
    // Tiles go to the blocks in turn, so that a short list is spread over all multiprocessors.
    for (uint32_t i = threadIdx.y * gridDim.x + blockIdx.x; i < count; i += WARPS * gridDim.x) {
        const uint32_t tile = pool->awake[pool->pass % 2][i];
        const PlanePoint place = tile_neighbor(pool->places[tile], threadIdx.x);
        const uint32_t near = threadIdx.x < TILE_NEIGHBORS ? tile_find(pool, place) : 0;
        RegionPlane planes[most_planes];
        if (__any_sync(ALL_LANES, load_region(pool, near, plane_count, most_planes, planes))) {
            region_step(&pass.rule, pass.step, pass.generations, planes, WORDS, ages, circuit);
        }
        uint32_t reach = store_region(pool, tile, plane_count, most_planes, planes);
        UNROLL
        for (int distance = WARP / 2; distance > 0; distance /= 2) {
            reach |= __shfl_xor_sync(ALL_LANES, reach, distance);
        }
        if (reach >> threadIdx.x & 1) {
            tile_wake_at(pool, near, place, pool->pass + 1);
        }
    }
}

static void launch(Device *device, const TilePass *pass, void (*two_states)(TilePass), void (*more_states)(TilePass)) {
    const unsigned blocks = MIN(pass->pool.capacity, (unsigned)(BLOCKS_EACH * device->multiprocessors));
    LAUNCH((pass->rule.states > 2 ? more_states : two_states), device, blocks, dim3(WARP, WARPS), *pass);
}
#define LAUNCH_FOR(device, pass, circuit) launch(device, pass, step_awake<circuit, false>, step_awake<circuit, true>)

void ON_UNIT(tile_pass)(Device *device, const TilePass *pass) {
    WITH_CIRCUIT(pass->rule.phases[0].circuit, LAUNCH_FOR, device, pass);
}
