// Ising on the GPU, in place. A large lattice takes a launch for each colour, in which a thread walks down a column of
// words. It puts its undecided spins aside and settles them at the end: settled at once, they would cost the whole warp
// a third Philox call for nearly every word. A small lattice stays in one block's shared memory for all its sweeps.
#include "kernels/core/launch.cuh"
#include "kernels/spins/update.h"

enum { THREADS = 128, MOST_ROWS = 32, SMALL_THREADS = 1024, SMALL_WORDS = 2 * SMALL_THREADS, WARPS_TO_FILL = 48 };

// Of a walk that meets no edge. Eight is faster on sm_90, but CUDA 12 spills registers with it on sm_100.
#if __CUDA_ARCH__ == 900
enum { ROWS_UNROLLED = 8 };
#else
enum { ROWS_UNROLLED = 4 };
#endif

// Threads are numbered along a band of `rows` pairs, and then from band to band.
typedef struct {
    int word, top, bottom;
} Walk;

static __device__ __forceinline__ Walk walk_of(const Turn *turn, int rows) {
    const uint64_t thread = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
    const uint32_t band = thread >> 32 ? thread / turn->words : (uint32_t)thread / (uint32_t)turn->words;
    const Walk walk = {(int)(thread - (uint64_t)band * turn->words), (int)band * rows,
                       MIN((int)(band + 1) * rows, turn->pairs)};
    return walk;
}

static __global__ void __launch_bounds__(THREADS) exchange(const __grid_constant__ Turn turn, int rows) {
    const Walk walk = walk_of(&turn, rows);
    for (int pair = walk.top; pair < walk.bottom; pair++) {
        turn_exchange(&turn, pair, walk.word);
    }
}

static __global__ void __launch_bounds__(THREADS) count(const __grid_constant__ Turn turn, int rows, Tally *tally) {
    const Walk walk = walk_of(&turn, rows);
    uint32_t population = 0;
    uint32_t bonds = 0;
    for (int pair = walk.top; pair < walk.bottom; pair++) {
        turn_count(&turn, pair, walk.word, &population, &bonds);
    }
    warp_add(&tally->population, population);
    warp_add(&tally->bonds, bonds);
}

static __device__ __forceinline__ uint32_t update(const Ising *ising, const Turn *turn, uint32_t pair, uint32_t word,
                                                  uint32_t spins, Neighbors around, const bool symmetric,
                                                  uint32_t *undecided) {
    const RandomWords first = turn_random(ising, turn, pair, word, 0);
    const RandomWords second = turn_random(ising, turn, pair, word, 1);
    const uint32_t random[] = {first.v[0],  first.v[1],  first.v[2],  first.v[3],
                               second.v[0], second.v[1], second.v[2], second.v[3]};
    return ising_decide(ising, random, spins, around, symmetric, undecided);
}

// Gives a bit for each word that has undecided spins, the last word lowest. An `inner` walk meets no edge of the
// lattice.
template <bool symmetric, bool inner>
static __device__ __forceinline__ uint32_t walk_down(const Ising *ising, const Turn *turn, Walk walk,
                                                     uint32_t *put_aside) {
    const Column within = {walk.word - 1, walk.word + 1, 1, 1U << 31, ~0U};
    const Column column = inner ? within : column_of(turn, walk.word);
    const int to_west = column.west - walk.word;
    const int to_east = column.east - walk.word;
    const uint32_t other = turn->color ^ 1;
    const size_t stride = 2 * (size_t)turn->words;
    uint32_t *own = turn_row(turn, walk.top, turn->color) + walk.word;
    const uint32_t *row = turn_row(turn, walk.top, other) + walk.word;
    uint32_t above = turn_row(turn, walk.top ? walk.top - 1 : turn->pairs - 1, other)[walk.word];
    uint32_t middle = *row;
    uint32_t coming = *own;
    uint32_t pending = 0;
#pragma unroll(inner ? ROWS_UNROLLED : 4)
    for (int pair = walk.top; pair < walk.bottom; pair++, own += stride, put_aside += THREADS) {
        // Read a row early, because the compiler cannot move a load above the store before it.
        const uint32_t spins = coming;
        coming = inner || pair + 1 < walk.bottom ? own[stride] : 0;
        const uint32_t west = __ldg(row + to_west);
        const uint32_t east = __ldg(row + to_east);
        row = inner || pair + 1 < turn->pairs ? row + stride : turn_row(turn, 0, other) + walk.word;
        const uint32_t below = __ldg(row);
        const Neighbors around = neighbors_from(turn, &column, above, below, west, middle, east);
        uint32_t undecided = 0;
        *own = update(ising, turn, pair, walk.word, spins, around, symmetric, &undecided) & column.on_lattice;
        *put_aside = undecided &= column.on_lattice;
        pending = 2 * pending + MIN(undecided, 1U);
        above = middle;
        middle = below;
    }
    return pending;
}

// Threads have different numbers of undecided spins, so the warp gathers them in a queue and settles 32 at a time.
static __device__ __forceinline__ void settle_together(const Ising *ising, const Turn *turn, Walk walk,
                                                       uint32_t pending, const uint32_t *put_aside, int2 *queue) {
    const int lane = threadIdx.x % WARP;
    int queued = 0;
    int row = 0;
    for (uint32_t left = 0, givers = 1; givers;) {
        if (!left && pending) {
            row = walk.bottom - walk.top - 1 - lowest_bit(pending);
            left = put_aside[row * THREADS];
            pending &= pending - 1;
        }
        givers = __ballot_sync(ALL_LANES, left);
        if (left) {
            queue[queued + count_bits(givers & ((1U << lane) - 1))] =
                make_int2(walk.top + row, walk.word * 32 + lowest_bit(left));
            left &= left - 1;
        }
        queued += count_bits(givers);
        if (queued >= WARP || !givers) {
            __syncwarp();
            if (lane < queued) {
                const int2 spin = queue[queued - 1 - lane];
                atomicXor(turn_row(turn, spin.x, turn->color) + (spin.y >> 5),
                          ising_settle(ising, turn, spin.x, spin.y >> 5, spin.y & 31));
            }
            queued -= WARP;
            __syncwarp();
        }
    }
}

template <bool symmetric>
static __global__ void __launch_bounds__(THREADS, symmetric ? 6 : 1)
    take_turn(const __grid_constant__ Ising ising, const __grid_constant__ Turn turn, int rows) {
    __shared__ uint32_t put_aside[MOST_ROWS][THREADS];
    __shared__ int2 queues[THREADS / WARP][2 * WARP];
    const Walk walk = walk_of(&turn, rows);
    uint32_t *const own = &put_aside[0][threadIdx.x];
    uint32_t pending = 0;
    if (__all_sync(ALL_LANES, walk.word > 0 && walk.word < turn.words - 1 && walk.bottom < turn.pairs)) {
        pending = walk_down<symmetric, true>(&ising, &turn, walk, own);
    } else if (walk.top < walk.bottom) {
        pending = walk_down<symmetric, false>(&ising, &turn, walk, own);
    }
    settle_together(&ising, &turn, walk, pending, own, queues[threadIdx.x / WARP]);
}

// A thread for each word of a colour.
template <bool symmetric>
static __global__ void __launch_bounds__(SMALL_THREADS, 1)
    sweep_small(const __grid_constant__ Ising ising, const __grid_constant__ Lattice lattice, uint64_t step,
                uint64_t steps) {
    __shared__ uint32_t cells[SMALL_WORDS];
    const Turn outside = turn_of(&lattice, step);
    Turn turn = outside;
    turn.cells = cells;
    const int pair = threadIdx.x / turn.words;
    const int word = threadIdx.x % turn.words;
    const bool within = pair < turn.pairs;
    const uint32_t on_lattice = low_bits(turn.width - 32 * word);
    if (within) {
        turn_row(&turn, pair, 0)[word] = turn_row(&outside, pair, 0)[word];
        turn_row(&turn, pair, 1)[word] = turn_row(&outside, pair, 1)[word];
        turn_exchange(&turn, pair, word);
    }
    __syncthreads();
    Tally *tally = lattice.tallies;
    for (uint64_t until_tally = lattice.tally_period; turn.step < step + steps; turn.step++) {
        UNROLL
        for (turn.color = 0; turn.color < 2; turn.color++) {
            if (within) {
                uint32_t *const spins = turn_row(&turn, pair, turn.color) + word;
                uint32_t left = 0;
                *spins = update(&ising, &turn, pair, word, *spins, neighbors_at(&turn, pair, word), symmetric, &left) &
                         on_lattice;
                for (left &= on_lattice; left; left &= left - 1) {
                    *spins ^= ising_settle(&ising, &turn, pair, word, lowest_bit(left));
                }
            }
            __syncthreads();
        }
        if (tally && --until_tally == 0) {
            uint32_t population = 0;
            uint32_t bonds = 0;
            turn.color = 0;
            if (within) {
                turn_count(&turn, pair, word, &population, &bonds);
            }
            // A warp's sums fit in 16 bits each.
            const uint32_t sums = warp_sum(population | bonds << 16);
            if (threadIdx.x % WARP == 0) {
                atomicAdd((unsigned long long *)&tally->population, sums & 0xffff);
                atomicAdd((unsigned long long *)&tally->bonds, sums >> 16);
            }
            tally++;
            until_tally = lattice.tally_period;
            __syncthreads();
        }
    }
    if (within) {
        turn_exchange(&turn, pair, word);
        turn_row(&outside, pair, 0)[word] = turn_row(&turn, pair, 0)[word];
        turn_row(&outside, pair, 1)[word] = turn_row(&turn, pair, 1)[word];
    }
}

void ON_UNIT(ising)(Device *device, const Ising *ising, const Lattice *lattice, uint64_t step, uint64_t steps) {
    Turn turn = turn_of(lattice, step);
    const size_t words = (size_t)turn.words * turn.pairs;
    if (words <= SMALL_THREADS && !device->tuned_only) {
        LAUNCH((ising->symmetric ? sweep_small<true> : sweep_small<false>), device, 1, (unsigned)round_up(words, WARP),
               *ising, *lattice, step, steps);
        return;
    }
    const int most = (int)MAX(
        1, MIN(device->tuned_only ? (size_t)turn.pairs / 2 : words / (WARPS_TO_FILL * WARP * device->multiprocessors),
               (size_t)MOST_ROWS));
    // Whole turns of the unrolled loop.
    const int rows = most < 8 ? most : most / 8 * 8;
    const unsigned blocks = (unsigned)(((size_t)turn.words * divide_up(turn.pairs, rows) + THREADS - 1) / THREADS);
    LAUNCH(exchange, device, blocks, THREADS, turn, rows);
    for (uint64_t done = 1; done <= steps; done++, turn.step++) {
        for (turn.color = 0; turn.color < 2; turn.color++) {
            LAUNCH((ising->symmetric ? take_turn<true> : take_turn<false>), device, blocks, THREADS, *ising, turn,
                   rows);
        }
        turn.color = 0;
        if (lattice->tallies && done % lattice->tally_period == 0) {
            LAUNCH(count, device, blocks, THREADS, turn, rows, &lattice->tallies[done / lattice->tally_period - 1]);
        }
    }
    LAUNCH(exchange, device, blocks, THREADS, turn, rows);
}
