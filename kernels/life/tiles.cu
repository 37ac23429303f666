// Life in shared memory: a block takes a tile and its halo through up to 32 generations, a thread for each word. It
// computes a cell more than twice over, but a launch is short and small lattices are bound by launches, not arithmetic.
#include "kernels/life/launches.cuh"

enum {
    TILE_WORDS = 8, // With one word of halo on each side.
    TILE_ROWS = 128,
    THREADS = TILE_WORDS * TILE_ROWS,
    MARGIN = TILE_WORDS + 1,
    // From here on, the strip kernel has enough rows to fill the GPU.
    STRIPS_FROM_WORDS = 300000,
    STRIPS_FROM_WIDTH = 512
};

typedef uint32_t SharedTile[MARGIN + THREADS + MARGIN];

static __device__ __forceinline__ uint32_t step_tile(const Life *life, SharedTile *tiles, uint32_t live, uint32_t *ages,
                                                     uint32_t mask, int states, int generations,
                                                     const Circuit circuit) {
    for (int generation = 0; generation < generations; generation++) {
        uint32_t *const mine = &tiles[generation % 2][MARGIN + threadIdx.x];
        *mine = live;
        __syncthreads();
        const Row above = row_load(mine - TILE_WORDS);
        const Row row = row_load(mine);
        const Row below = row_load(mine + TILE_WORDS);
        const uint32_t next = next_one(life, circuit, &above, &row, &below) & mask;
        live = states > 2 ? next_ages(states, live, next, ages) : next;
    }
    return live;
}

static __global__ void __launch_bounds__(THREADS)
    step_tiles(const __grid_constant__ Life life, const __grid_constant__ Lattice all, int columns, int generations) {
    __shared__ SharedTile tiles[2];
    const Lattice lattice = lattice_part(&all, blockIdx.y, 1);
    const View *const in = &lattice.cells;
    const int column = threadIdx.x % TILE_WORDS;
    const int row = threadIdx.x / TILE_WORDS;
    const int word = blockIdx.x % columns * (TILE_WORDS - 2) + column - 1;
    const int y = blockIdx.x / columns * (TILE_ROWS - 2 * generations) + row - generations;
    const uint32_t on_lattice = y >= 0 && y < in->rect.height ? word_on_lattice(in->rect.width, word) : 0;
    const uint32_t mask = life.wrap ? ~0U : on_lattice;
    const int plane_count = cells_planes(in->states);
    const size_t plane_words = (size_t)cells_words(in->rect.width) * in->rect.height;
    const uint32_t *const from = cells_row(in, modulo(y, in->rect.height));
    uint32_t planes[MAX_PLANES];
    UNROLL
    for (int p = 0; p < MAX_PLANES; p++) {
        planes[p] = p < plane_count ? row_wrapped(from + p * plane_words, in->rect.width, 32 * word) & mask : 0;
    }
    planes[0] =
        WITH_CIRCUIT(life.circuit, step_tile, &life, tiles, planes[0], planes + 1, mask, in->states, generations);
    if (on_lattice && column > 0 && column < TILE_WORDS - 1 && row >= generations && row < TILE_ROWS - generations) {
        uint32_t *const to = (uint32_t *)lattice.spare + (from - (const uint32_t *)in->data) + word;
        UNROLL
        for (int p = 0; p < MAX_PLANES; p++) {
            if (p < plane_count) {
                to[p * plane_words] = planes[p] & on_lattice;
            }
        }
    }
}

int life_tiles(Device *device, const Life *life, const Lattice *lattice, uint64_t steps) {
    const Rect rect = lattice->cells.rect;
    const int columns = divide_up(cells_words(rect.width), TILE_WORDS - 2);
    // A deep halo is free while some multiprocessors would be idle.
    const bool roomy =
        (int64_t)columns * divide_up(rect.height, TILE_ROWS - 64) * lattice->replicas <= device->multiprocessors;
    const int generations = (int)MIN(steps, roomy ? 32U : 16U);
    for (int first = 0; first < lattice->replicas; first += GRID_MAX_ROWS) {
        const Lattice part = lattice_part(lattice, first, MIN(lattice->replicas - first, (int)GRID_MAX_ROWS));
        LAUNCH(step_tiles, device,
               dim3((unsigned)columns * divide_up(rect.height, TILE_ROWS - 2 * generations), part.replicas), THREADS,
               *life, part, columns, generations);
    }
    return generations;
}

void ON_UNIT(life)(Device *device, const Life *life, Lattice *lattice, uint64_t steps) {
    const View cells = lattice->cells;
    if (lattice->tallies || (lattice->replicas > 1 && life_takes_tallies(device, cells))) {
        life_small(device, life, lattice, steps);
        return;
    }
    const bool large =
        cells.rect.width >= STRIPS_FROM_WIDTH && view_bytes(cells) / sizeof(uint32_t) >= STRIPS_FROM_WORDS;
    const bool strips = cells.states == 2 && (large || (device->tuned_only && cells.rect.width >= 64));
    while (steps > 0) {
        int taken = strips ? 0 : life_tiles(device, life, lattice, steps);
        // One replica of such a size fills the GPU.
        for (int index = 0; strips && index < lattice->replicas; index++) {
            const Lattice replica = lattice_part(lattice, index, 1);
            taken = life_strips(device, life, &replica, steps);
        }
        steps -= taken;
        lattice_swap(lattice);
    }
}
