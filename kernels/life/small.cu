// A small lattice that is tallied often. One block keeps it in shared memory through any number of generations, and
// takes its sums and its hash on the way. That costs about a microsecond a frame, where two launches would cost ten.
#include "kernels/life/launches.cuh"
#include "kernels/outputs/tally.h"

enum { THREADS = 1024, WORDS_EACH = LIFE_SMALL_WORDS / THREADS };

// A word of a row, with the cells to its left and right. A row past a dead edge is NULL.
static __device__ __forceinline__ Row row_around(const uint32_t *row, int width, int word, bool wrap) {
    const int last = cells_words(width) - 1;
    uint32_t three[3] = {0, 0, 0};
    if (row) {
        three[0] = word > 0 ? row[word - 1] : wrap ? row[last] << (-width & 31) : 0;
        three[1] = row[word] | (word == last && wrap && width % 32 ? row[0] << width % 32 : 0);
        three[2] = word < last ? row[word + 1] : wrap ? row[0] : 0;
    }
    return row_load(three + 1);
}

static __device__ __forceinline__ uint32_t step_word(const Life *life, const View *cells, Point at,
                                                     const Circuit circuit) {
    const int width = cells->rect.width;
    const int last = cells->rect.height - 1;
    const bool wrap = life->wrap;
    const Row above =
        row_around(at.y > 0 || wrap ? cells_row(cells, at.y > 0 ? at.y - 1 : last) : NULL, width, at.x, wrap);
    const Row row = row_around(cells_row(cells, at.y), width, at.x, wrap);
    const Row below =
        row_around(at.y < last || wrap ? cells_row(cells, at.y < last ? at.y + 1 : 0) : NULL, width, at.x, wrap);
    return next_one(life, circuit, &above, &row, &below) & word_on_lattice(width, at.x);
}

static __device__ __forceinline__ void add_tally(const TallyJob *job, Tally *tally) {
    const int groups = divide_up(cells_words(job->cells.rect.width), TALLY_GROUP);
    const int count = groups * job->cells.rect.height;
    if (threadIdx.x / WARP * WARP >= (unsigned)count) {
        return;
    }
    Tally sum = {0, 0, {0, 0}};
    for (int group = threadIdx.x; group < count; group += THREADS) {
        tally_group(job, group % groups * TALLY_GROUP, group / groups, &sum);
    }
    warp_add(&tally->population, sum.population);
    if (job->bonds) {
        warp_add(&tally->bonds, sum.bonds);
    }
    if (job->hash) {
        warp_add(&tally->hash[0], sum.hash[0]);
        warp_add(&tally->hash[1], sum.hash[1]);
    }
}

static __global__ void __launch_bounds__(THREADS)
    step_small(const __grid_constant__ Life life, const __grid_constant__ Lattice lattice, uint64_t steps) {
    __shared__ uint32_t buffers[2][LIFE_SMALL_WORDS];
    const int words = cells_words(lattice.cells.rect.width);
    const int count = words * lattice.cells.rect.height;
    TallyJob job = {{buffers[0], lattice.cells.rect, KIND_CELLS, 2}, lattice.bonds, lattice.hash};
    Point places[WORDS_EACH];
    UNROLL
    for (int i = 0; i < WORDS_EACH; i++) {
        const int index = i * THREADS + threadIdx.x;
        places[i].x = index % words;
        places[i].y = index / words;
        if (index < count) {
            buffers[0][index] = ((const uint32_t *)lattice.cells.data)[index];
        }
    }
    __syncthreads();
    Tally *tally = lattice.tallies;
    for (uint64_t step = 1, until_tally = lattice.tally_period; step <= steps; step++) {
        uint32_t *const next = buffers[step % 2];
        UNROLL
        for (int i = 0; i < WORDS_EACH; i++) {
            if (i * THREADS + (int)threadIdx.x < count) {
                next[i * THREADS + threadIdx.x] = WITH_CIRCUIT(life.circuit, step_word, &life, &job.cells, places[i]);
            }
        }
        job.cells.data = next;
        __syncthreads();
        if (--until_tally == 0) {
            add_tally(&job, tally++);
            until_tally = lattice.tally_period;
        }
    }
    for (int index = threadIdx.x; index < count; index += THREADS) {
        ((uint32_t *)lattice.cells.data)[index] = buffers[steps % 2][index];
    }
}

void life_small(Device *device, const Life *life, const Lattice *lattice, uint64_t steps) {
    LAUNCH(step_small, device, 1, THREADS, *life, *lattice, steps);
}
