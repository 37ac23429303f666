// Escape time on the GPU: four floating-point operations an iteration.
//
// A warp is as slow as its slowest pixel, and slow pixels are few and scattered. So a first pass takes every pixel a
// short way, and each later pass takes only the survivors of the one before, packed into full warps, four times as far.
// The longest orbit's own latency is then most of the cost. Passes also keep every launch short at any iteration count.
#include "kernels/escape/escape.h"
#include "kernels/launch.cuh"

enum {
    THREADS = 128,
    PATCH_WIDTH = 8, // A warp takes 8 x 4 pixels, which are more alike than 32 in a row.
    TILE_WIDTH = THREADS / WARP * PATCH_WIDTH,
    TILE_HEIGHT = 8,
    LATER_BLOCK = 64,
    LONGEST_PASS = 1 << 22,
    PASSES_BETWEEN_WAITS = 16
};

typedef struct {
    View out;
    Rect band;
    uint32_t from, until;
    // Three counters take turns: one is read, one is filled, and one is cleared for the pass after.
    const Survivor *queue;
    const uint32_t *count;
    Survivor *next;
    uint32_t *next_count, *spare_count;
} Pass;

#define Real float
#include "kernels/escape/passes.cuh"
#undef Real
#define Real double
#include "kernels/escape/passes.cuh"
#undef Real

// A launch may take about a fifth of a second on a modest GPU.
static uint32_t pass_length(const Escape *escape, uint32_t done, size_t orbits) {
    const uint64_t budget = (escape->single ? 1ULL << 37 : 1ULL << 33) / orbits / LATER_BLOCK * LATER_BLOCK;
    const uint64_t length = MIN(MIN(3ULL * done, budget), (uint64_t)LONGEST_PASS);
    return (uint32_t)MIN(length, (uint64_t)(escape->iterations - done));
}

static void escape_band(Device *device, const Escape *escape, View out, Rect band, void *scratch) {
    uint32_t *const counts = (uint32_t *)scratch;
    size_t orbits = rect_area(band);
    Survivor *const queues[2] = {(Survivor *)scratch + 1, (Survivor *)scratch + 1 + orbits};
    Pass pass = {out,       band,   0,   MIN(escape->iterations, (uint32_t)ESCAPE_FIRST_PASS), NULL, NULL,
                 queues[0], counts, NULL};
    if (pass.until < escape->iterations) {
        device->backend->set(device, counts, 0, 3 * sizeof *counts);
    }
    const dim3 tiles(divide_up(band.width, TILE_WIDTH), divide_up(band.height, TILE_HEIGHT));
    LAUNCH((escape->single ? first_pass_float : first_pass_double), device, tiles, THREADS, *escape, pass);

    for (unsigned turn = 1; pass.until < escape->iterations; turn++) {
        if (turn % PASSES_BETWEEN_WAITS == 0) {
            uint32_t left = 0;
            device_download(device, &left, pass.next_count, sizeof left);
            if (!device->backend->wait(device) || left == 0 || interrupt_signal()) {
                return;
            }
            orbits = left;
        }
        pass.from = pass.until;
        pass.until += pass_length(escape, pass.from, orbits);
        pass.queue = pass.next;
        pass.count = pass.next_count;
        pass.next = queues[turn % 2];
        pass.next_count = counts + turn % 3;
        pass.spare_count = counts + (turn + 1) % 3;
        const int blocks = MIN(divide_up((int)orbits, THREADS), 32 * device->multiprocessors);
        LAUNCH((escape->single ? later_pass_float : later_pass_double), device, blocks, THREADS, *escape, pass);
    }
}

void ON_UNIT(escape)(Device *device, const Escape *escape, View out, void *scratch) {
    // With no queue to overflow, bands are only there to keep launches short.
    const int bands_at_once = escape->iterations > ESCAPE_FIRST_PASS ? 1 : 4;
    const int rows = MIN(escape_band_rows(out.rect) * bands_at_once, GRID_MAX_ROWS * TILE_HEIGHT);
    for (int top = 0; top < out.rect.height && !interrupt_signal(); top += rows) {
        const Rect band = {out.rect.x, out.rect.y + top, out.rect.width, MIN(rows, out.rect.height - top)};
        escape_band(device, escape, out, band, scratch);
    }
}
