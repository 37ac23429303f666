// How the GPU follows orbits, by stream compaction. A warp is as slow as its slowest pixel, and slow pixels are few and
// scattered. So a first pass takes every pixel a short way, and each later pass takes only the survivors of the one
// before, packed into full warps, four times as far. The longest orbit's own latency is then most of the cost. Passes
// also keep every launch short at any iteration count.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/fractals/escape.h"

enum {
    THREADS = 128,
    PATCH_WIDTH = 8, // A warp takes 8 x 4 pixels, which are more alike than 32 in a row.
    TILE_WIDTH = THREADS / WARP * PATCH_WIDTH,
    TILE_HEIGHT = 8,
    LATER_BLOCK = 64,
    PASSES_BETWEEN_WAITS = 16
};

typedef struct {
    Rect band;
    uint32_t from, until;
    // Three counters take turns: one is read, one is filled, and one is cleared for the pass after.
    const void *queue;
    const uint32_t *count;
    void *next;
    uint32_t *next_count, *spare_count;
} Pass;

template <typename Job> struct Passes {
    void (*first)(Job job, Pass pass), (*later)(Job job, Pass pass);
    size_t orbit_bytes;
    uint64_t budget; // Steps, of all orbits together, that take about a fifth of a second on a modest GPU.
};

// The head of a loop over a first pass's pixels, and of one over a later pass's survivors.
#define EACH_PIXEL_OF(pass, column, row)                                                                               \
    const int column =                                                                                                 \
        (pass).band.x + blockIdx.x * TILE_WIDTH + threadIdx.x / WARP * PATCH_WIDTH + threadIdx.x % PATCH_WIDTH;        \
    const int top = (pass).band.y + blockIdx.y * TILE_HEIGHT + threadIdx.x % WARP / PATCH_WIDTH;                       \
    const int bottom = MIN(top + TILE_HEIGHT, (pass).band.y + (pass).band.height);                                     \
    for (int row = top; row < bottom && column < (pass).band.x + (pass).band.width; row += WARP / PATCH_WIDTH)
#define EACH_SURVIVOR_OF(pass, index)                                                                                  \
    if (blockIdx.x == 0 && threadIdx.x == 0) {                                                                         \
        *(pass).spare_count = 0;                                                                                       \
    }                                                                                                                  \
    for (uint32_t index = blockIdx.x * THREADS + threadIdx.x, count = *(pass).count; index < count;                    \
         index += gridDim.x * THREADS)

template <typename Job>
static uint32_t pass_length(const Passes<Job> *passes, uint32_t done, uint32_t iterations, size_t orbits) {
    // Few orbits are bound by latency, as if there were 32768.
    const uint64_t budget = passes->budget / MAX(orbits, (size_t)1 << 15) / LATER_BLOCK * LATER_BLOCK;
    return (uint32_t)MIN(MIN(3ULL * done, MAX(budget, (uint64_t)LATER_BLOCK)), (uint64_t)(iterations - done));
}

template <typename Job>
static void passes_over_band(Device *device, const Passes<Job> *passes, const Job *job, Rect band, void *scratch) {
    const uint32_t iterations = ((const Escape *)job)->iterations;
    uint32_t *const counts = (uint32_t *)scratch;
    size_t orbits = rect_area(band);
    char *const queues[2] = {(char *)scratch + passes->orbit_bytes,
                             (char *)scratch + (1 + orbits) * passes->orbit_bytes};
    Pass pass = {band, 0, MIN(iterations, (uint32_t)ESCAPE_FIRST_PASS), NULL, NULL, queues[0], counts, NULL};
    if (pass.until < iterations) {
        device->backend->set(device, counts, 0, 3 * sizeof *counts);
    }
    const dim3 tiles(divide_up(band.width, TILE_WIDTH), divide_up(band.height, TILE_HEIGHT));
    LAUNCH(passes->first, device, tiles, THREADS, *job, pass);

    for (unsigned turn = 1; pass.until < iterations; turn++) {
        if (turn % PASSES_BETWEEN_WAITS == 0 || (turn > PASSES_BETWEEN_WAITS && turn % 4 == 0)) {
            uint32_t left = 0;
            if (!device_fetch(device, &left, pass.next_count, sizeof left) || left == 0 ||
                cancel_signal(device->cancel)) {
                return;
            }
            orbits = left;
        }
        pass.from = pass.until;
        pass.until += pass_length(passes, pass.from, iterations, orbits);
        pass.queue = pass.next;
        pass.count = pass.next_count;
        pass.next = queues[turn % 2];
        pass.next_count = counts + turn % 3;
        pass.spare_count = counts + (turn + 1) % 3;
        const int blocks = MIN(divide_up((int)orbits, THREADS), 32 * device->multiprocessors);
        LAUNCH(passes->later, device, blocks, THREADS, *job, pass);
    }
}

template <typename Job>
static void passes_run(Device *device, const Passes<Job> passes, const Job *job, void *scratch) {
    const Escape *const escape = (const Escape *)job;
    // With no queue to overflow, bands are only there to keep launches short.
    const int bands_at_once = escape->iterations > ESCAPE_FIRST_PASS ? 1 : 4;
    const int band_rows =
        clamp_int(escape_band_pixels(passes.orbit_bytes) / escape->rect.width, 1, escape->rect.height);
    const int rows = MIN(band_rows * bands_at_once, GRID_MAX_ROWS * TILE_HEIGHT);
    for (int top = 0; top < escape->rect.height && !cancel_signal(device->cancel); top += rows) {
        const Rect band = {escape->rect.x, escape->rect.y + top, escape->rect.width,
                           MIN(rows, escape->rect.height - top)};
        passes_over_band(device, &passes, job, band, scratch);
    }
}
