// Ising on the CPU. The words of a colour are taken in runs that ignore the ends of rows, so that narrow lattices fill
// the vectors too: their neighbours are gathered, then all are updated in one vector loop.
#include "kernels/math/random_lanes.h"
#include "kernels/spins/update.h"

#include <omp.h>

enum { RUN = 256, WORDS_FOR_A_THREAD = 2048 };

typedef struct {
    uint32_t pair[RUN], word[RUN], spins[RUN], inner[RUN], outer[RUN], west[RUN], east[RUN], undecided[RUN];
} Run;

static void gather(Run *restrict run, const Turn *turn, int pair, int word, int count) {
    const uint32_t other = turn->color ^ 1;
    for (int i = 0; i < count; pair++, word = 0) {
        const uint32_t *const own = turn_row(turn, pair, turn->color);
        const uint32_t *const row = turn_row(turn, pair, other);
        const uint32_t *const above = turn_row(turn, pair ? pair - 1 : turn->pairs - 1, other);
        const uint32_t *const below = turn_row(turn, pair + 1 < turn->pairs ? pair + 1 : 0, other);
        for (; word < turn->words && i < count; word++, i++) {
            const Column column = column_of(turn, word);
            const Neighbors around =
                neighbors_from(turn, &column, above[word], below[word], row[column.west], row[word], row[column.east]);
            run->pair[i] = (uint32_t)pair;
            run->word[i] = (uint32_t)word;
            run->spins[i] = own[word];
            run->inner[i] = around.inner;
            run->outer[i] = around.outer;
            run->west[i] = around.west;
            run->east[i] = around.east;
        }
    }
}

PORTABLE void decide(Run *restrict run, const Ising *restrict ising, uint32_t (*lanes)[WORDS_LANES], int lane, int i,
                     const bool symmetric) {
    uint32_t random[ISING_DIGITS];
    UNROLL
    for (int digit = 0; digit < ISING_DIGITS; digit++) {
        random[digit] = lanes[digit][lane];
    }
    const Neighbors around = {run->inner[i], run->outer[i], run->west[i], run->east[i]};
    run->spins[i] = ising_decide(ising, random, run->spins[i], around, symmetric, &run->undecided[i]);
}

PORTABLE void update(Run *restrict run, const Ising *restrict ising, const Turn *restrict turn, int count,
                     const bool symmetric) {
    for (int first = 0; first < count; first += WORDS_LANES) {
        Words drawn[ISING_DIGITS];
        UNROLL
        for (uint32_t draw = 0; draw < 2; draw++) {
            random_lanes(ising->key, words_load(run->word + first) | turn_draw(turn, draw),
                         words_load(run->pair + first), (uint32_t)turn->step, (uint32_t)(turn->step >> 32),
                         drawn + 4 * draw);
        }
        uint32_t lanes[ISING_DIGITS][WORDS_LANES];
        memcpy(lanes, drawn, sizeof lanes);
#pragma omp simd
        for (int lane = 0; lane < WORDS_LANES; lane++) {
            decide(run, ising, lanes, lane, first + lane, symmetric);
        }
    }
}

static void take_turn(Run *restrict run, const Ising *restrict ising, const Turn *restrict turn, int64_t first,
                      int count) {
    gather(run, turn, (int)(first / turn->words), (int)(first % turn->words), count);
    if (ising->symmetric) {
        update(run, ising, turn, count, true);
    } else {
        update(run, ising, turn, count, false);
    }
    // Listed first, because a branch for each word would often be mispredicted.
    uint8_t pending[RUN];
    int pending_count = 0;
    for (int i = 0; i < count; i++) {
        const uint32_t on_lattice = low_bits(turn->width - 32 * (int)run->word[i]);
        turn_row(turn, (int)run->pair[i], turn->color)[run->word[i]] = run->spins[i] & on_lattice;
        pending[pending_count] = (uint8_t)i;
        pending_count += (run->undecided[i] &= on_lattice) != 0;
    }
    for (int p = 0; p < pending_count; p++) {
        const int i = pending[p];
        for (uint32_t left = run->undecided[i]; left; left &= left - 1) {
            turn_row(turn, (int)run->pair[i], turn->color)[run->word[i]] ^=
                ising_settle(ising, turn, (int)run->pair[i], (int)run->word[i], lowest_bit(left));
        }
    }
}

static void exchange(const Turn *turn, int top, int bottom) {
    for (int pair = top; pair < bottom; pair++) {
        for (int word = 0; word < turn->words; word++) {
            turn_exchange(turn, pair, word);
        }
    }
}

static void add_tally(const Turn *turn, int top, int bottom, Tally *tally) {
    Tally sum = {0};
    for (int pair = top; pair < bottom; pair++) {
        uint32_t population = 0;
        uint32_t bonds = 0;
        for (int word = 0; word < turn->words; word++) {
            turn_count(turn, pair, word, &population, &bonds);
        }
        sum.population += population;
        sum.bonds += bonds;
    }
#pragma omp atomic
    tally->population += sum.population;
#pragma omp atomic
    tally->bonds += sum.bonds;
}

// Even a team of one pays for its barriers.
static void meet(int threads) {
    if (threads > 1) {
#pragma omp barrier
    }
}

// Each thread keeps one band of rows through all the sweeps.
static void sweep_band(const Ising *ising, const Lattice *lattice, uint64_t step, uint64_t steps, int thread,
                       int threads) {
    Turn turn = turn_of(lattice, step);
    const int top = (int)((int64_t)turn.pairs * thread / threads);
    const int bottom = (int)((int64_t)turn.pairs * (thread + 1) / threads);
    const int64_t end = (int64_t)bottom * turn.words;
    Run run = {0};
    exchange(&turn, top, bottom);
    meet(threads);
    for (uint64_t done = 1; done <= steps; done++, turn.step++) {
        for (turn.color = 0; turn.color < 2; turn.color++) {
            for (int64_t first = (int64_t)top * turn.words; first < end; first += RUN) {
                take_turn(&run, ising, &turn, first, (int)MIN(end - first, (int64_t)RUN));
            }
            meet(threads);
        }
        turn.color = 0;
        if (lattice->tallies && done % lattice->tally_period == 0) {
            add_tally(&turn, top, bottom, &lattice->tallies[done / lattice->tally_period - 1]);
            meet(threads);
        }
    }
    exchange(&turn, top, bottom);
}

static int threads_of(const Device *device, const Lattice *lattice) {
    const size_t wanted = cells_plane_bytes(lattice->cells.rect) / 8 / WORDS_FOR_A_THREAD;
    return (int)MAX(MIN(wanted, (size_t)device->threads), 1);
}

void ON_UNIT(ising)(Device *device, const Ising *ising, const Lattice *lattice, uint64_t step, uint64_t steps) {
#pragma omp parallel num_threads(threads_of(device, lattice))
    sweep_band(ising, lattice, step, steps, omp_get_thread_num(), omp_get_num_threads());
}
