// Runs a chunk of pixels through a formula's start, steps and outputs on the CPU. A lane whose orbit has ended takes
// the next pixel at once, so no lane waits for another. This file is included once for each precision, with Real as the
// vector's type and Scalar as a lane's.
#include "kernels/code/machine.h"
#include "kernels/core/vectors.h"

#define Chunk OF_REAL(Chunk)
#define WIDTH ((int)(SLOT_BYTES / sizeof(Scalar)))
#define VECTOR_LANES ((int)(sizeof(Real) / sizeof(Scalar)))
#define Counts OF_REAL(Counts)

// A count of steps for each lane of a vector.
typedef uint32_t Counts __attribute__((vector_size(sizeof(Real) / sizeof(Scalar) * sizeof(uint32_t))));

PORTABLE Counts OF_REAL(counts_load)(const uint32_t *from) {
    Counts counts;
    memcpy(&counts, from, sizeof counts);
    return counts;
}

PORTABLE OF_REAL(Mask) OF_REAL(counts_widen)(Counts counts) {
    return __builtin_convertvector(counts, OF_REAL(Mask));
}

typedef struct {
    Machine *machine;
    const FormulaCode *code;
    const FormulaJob *job;
    size_t first;   // The index of the chunk's first pixel, counting row by row.
    Scalar *values; // For each variable, CHUNK values: one for each pixel.
    uint32_t steps[CHUNK];
    // The pixels that have not stopped at the start. The first `taken` of them have been given a lane.
    uint16_t waiting[CHUNK];
    int waiting_count, taken;
    uint16_t pixels[WIDTH]; // The pixel of each lane.
    int lanes;              // The number of lanes in use.
    // For each lane, the steps that its orbit had taken when its anchor was saved. Zero if it has no anchor yet.
    uint32_t anchored[WIDTH];
} Chunk;

PORTABLE Scalar *OF_REAL(chunk_slot)(const Chunk *chunk, int slot) {
    return (Scalar *)(void *)(chunk->machine->memory + (size_t)slot * SLOT_STRIDE);
}

PORTABLE void OF_REAL(chunk_use_lanes)(Chunk *chunk, int lanes) {
    chunk->lanes = lanes;
    chunk->machine->bytes = round_up((size_t)lanes * sizeof(Scalar), GROUP_BYTES);
}

// Returns a bit for each of the 64 lanes from `first`, which is set if the lane is in use and its orbit has stopped.
PORTABLE uint64_t OF_REAL(chunk_stopped)(const Chunk *chunk, int first) {
    const OF_REAL(Mask) *const masks =
        (const OF_REAL(Mask) *)(void *)(OF_REAL(chunk_slot)(chunk, chunk->code->stop_slot) + first);
    OF_REAL(Mask) any = {0};
    UNROLL
    for (int i = 0; i < 64 / VECTOR_LANES; i++) {
        any |= masks[i];
    }
    if (!MASK_ANY(any)) {
        return 0;
    }
    uint64_t bits = 0;
    UNROLL
    for (int i = 0; i < 64 / VECTOR_LANES; i++) {
        bits |= (uint64_t)OF_REAL(mask_bits)(masks[i]) << i * VECTOR_LANES;
    }
    return chunk->lanes - first >= 64 ? bits : bits & ((UINT64_C(1) << (chunk->lanes - first)) - 1);
}

// Gives the lanes the places of the chunk's pixels from number `at` on.
static void OF_REAL(chunk_place)(const Chunk *chunk, int at) {
    const FormulaJob *const job = chunk->job;
    Machine *const machine = chunk->machine;
    const Rect rect = job->view.rect;
    for (int lane = 0; lane < chunk->lanes;) {
        const size_t index = chunk->first + (size_t)(at + lane);
        const int x = rect.x + (int)(index % (size_t)rect.width);
        const int row = rect.y + (int)(index / (size_t)rect.width);
        const int slice = formula_slice(job, row);
        const int y = row - slice * job->slice_rows;
        const int count = MIN(chunk->lanes - lane, rect.x + rect.width - x);
        for (int i = 0; i < count; i++) {
            machine->columns[lane + i] = x + i;
            machine->rows[lane + i] = y;
            machine->slices[lane + i] = slice;
        }
        lane += count;
    }
}

static void OF_REAL(chunk_give_points)(const Chunk *chunk) {
    const Machine *const machine = chunk->machine;
    Scalar *const re = OF_REAL(chunk_slot)(chunk, chunk->code->banks[0][VARIABLE_RE]);
    Scalar *const im = OF_REAL(chunk_slot)(chunk, chunk->code->banks[0][VARIABLE_IM]);
    const Viewport view = chunk->job->view;
    for (int lane = 0, lanes = chunk->lanes; lane < lanes; lane++) {
        const Complex point = viewport_point(&view, machine->columns[lane], machine->rows[lane]);
        re[lane] = (Scalar)point.re;
        im[lane] = (Scalar)point.im;
    }
}

static void OF_REAL(chunk_start)(Chunk *chunk, int at) {
    const FormulaCode *const code = chunk->code;
    Scalar *const inside = OF_REAL(chunk_slot)(chunk, code->banks[0][VARIABLE_INSIDE]);
    memset(inside, 0, SLOT_BYTES);
    OF_REAL(chunk_place)(chunk, at);
    OF_REAL(chunk_give_points)(chunk);
    chunk->machine->now = 0;
    memset(chunk->machine->began, 0, WIDTH * sizeof *chunk->machine->began);
    ON_UNIT(OF_REAL(interpret))(chunk->machine, &code->start);
    for (int variable = 0; variable < code->formula->variables; variable++) {
        memcpy(chunk->values + variable * CHUNK + at, OF_REAL(chunk_slot)(chunk, code->banks[0][variable]), SLOT_BYTES);
    }
    for (int first = 0; first < chunk->lanes; first += 64) {
        const uint64_t stopped = OF_REAL(chunk_stopped)(chunk, first);
        for (int lane = first; lane < MIN(first + 64, chunk->lanes); lane++) {
            chunk->steps[at + lane] = 0;
            chunk->waiting[chunk->waiting_count] = (uint16_t)(at + lane);
            chunk->waiting_count += !(stopped >> (lane - first) & 1);
        }
    }
}

PORTABLE void OF_REAL(chunk_take_pixel)(Chunk *chunk, int lane, const int *bank) {
    const int pixel = chunk->pixels[lane] = chunk->waiting[chunk->taken++];
    chunk->machine->began[lane] = chunk->machine->now;
    chunk->anchored[lane] = 0;
    if (chunk->code->formula->graph.reads_place) {
        const Rect rect = chunk->job->view.rect;
        chunk->machine->columns[lane] = rect.x + (int)((chunk->first + (size_t)pixel) % (size_t)rect.width);
        chunk->machine->rows[lane] = rect.y + (int)((chunk->first + (size_t)pixel) / (size_t)rect.width);
    }
    for (int i = 0; i < chunk->code->carried_count; i++) {
        OF_REAL(chunk_slot)
        (chunk, bank[chunk->code->carried[i]])[lane] = chunk->values[chunk->code->carried[i] * CHUNK + pixel];
    }
}

// Saves a lane's results, and gives the lane the next waiting pixel. If none waits, the last lane moves into this one,
// so callers must end lanes from the last to the first.
PORTABLE void OF_REAL(chunk_end_lane)(Chunk *chunk, int lane, const int *bank, bool inside) {
    Machine *const machine = chunk->machine;
    const int pixel = chunk->pixels[lane];
    chunk->steps[pixel] = machine->now - machine->began[lane];
    if (inside) {
        chunk->values[VARIABLE_INSIDE * CHUNK + pixel] = 1;
    }
    for (int i = 0; i < chunk->code->changed_count; i++) {
        chunk->values[chunk->code->carried[i] * CHUNK + pixel] =
            OF_REAL(chunk_slot)(chunk, bank[chunk->code->carried[i]])[lane];
    }
    if (chunk->taken < chunk->waiting_count) {
        OF_REAL(chunk_take_pixel)(chunk, lane, bank);
        return;
    }
    OF_REAL(chunk_use_lanes)(chunk, chunk->lanes - 1);
    chunk->pixels[lane] = chunk->pixels[chunk->lanes];
    machine->began[lane] = machine->began[chunk->lanes];
    machine->columns[lane] = machine->columns[chunk->lanes];
    machine->rows[lane] = machine->rows[chunk->lanes];
    for (int i = 0; i < chunk->code->carried_count; i++) {
        Scalar *const slot = OF_REAL(chunk_slot)(chunk, bank[chunk->code->carried[i]]);
        slot[lane] = slot[chunk->lanes];
    }
    chunk->anchored[lane] = chunk->anchored[chunk->lanes];
    for (int i = 0; i < chunk->code->changed_count; i++) {
        Scalar *const anchor = OF_REAL(chunk_slot)(chunk, chunk->code->first_anchor_slot + i);
        anchor[lane] = anchor[chunk->lanes];
    }
}

// Ends the lanes that have taken all their steps. Returns the fewest steps that any other lane has left.
static uint32_t OF_REAL(chunk_end_oldest)(Chunk *chunk, const int *bank) {
    const Machine *const machine = chunk->machine;
    const uint32_t oldest = machine->now - chunk->job->iterations;
    const int lanes = chunk->lanes;
    uint32_t fewest = chunk->job->iterations - 1;
    // Counting from -1 makes the lanes that end the greatest.
#pragma omp simd reduction(min : fewest)
    for (int lane = 0; lane < lanes; lane++) {
        fewest = MIN(fewest, machine->began[lane] - oldest - 1);
    }
    for (int first = (lanes - 1) & -VECTOR_LANES; first >= 0; first -= VECTOR_LANES) {
        const OF_REAL(Mask) ends = OF_REAL(counts_widen)(OF_REAL(counts_load)(machine->began + first) - oldest) == 0;
        for (uint32_t bits = OF_REAL(mask_bits)(ends) & low_bits(lanes - first); bits;
             bits ^= 1U << highest_bit(bits)) {
            OF_REAL(chunk_end_lane)(chunk, first + highest_bit(bits), bank, chunk->code->formula->has_inside);
        }
    }
    return chunk->job->iterations ? fewest + 1 : 0;
}

// Compares each lane's variables with its anchor, bit for bit, and lets an orbit that repeats skip whole cycles. An
// anchor is replaced once its orbit is half as long again. Returns the fewest steps that an orbit has left after a
// skip, or `fewest` if that is less.
static uint32_t OF_REAL(chunk_watch)(Chunk *chunk, const int *bank, uint32_t fewest) {
    const FormulaCode *const code = chunk->code;
    Machine *const machine = chunk->machine;
    for (int first = 0; first < chunk->lanes; first += VECTOR_LANES) {
        const Counts steps = machine->now - OF_REAL(counts_load)(machine->began + first);
        const Counts anchored = OF_REAL(counts_load)(chunk->anchored + first);
        const Counts expires = (Counts)(steps >= anchored + anchored / 2);
        const OF_REAL(Mask) replaces = OF_REAL(counts_widen)(expires) != 0;
        OF_REAL(Mask) repeats = OF_REAL(counts_widen)(anchored) != 0;
        for (int i = 0; i < code->changed_count; i++) {
            const Real value = *(Real *)(void *)(OF_REAL(chunk_slot)(chunk, bank[code->carried[i]]) + first);
            Real *const anchor = (Real *)(void *)(OF_REAL(chunk_slot)(chunk, code->first_anchor_slot + i) + first);
            repeats &= (OF_REAL(Mask))value == (OF_REAL(Mask)) * anchor;
            *anchor = SELECT(replaces, value, *anchor);
        }
        const Counts renewed = (expires & steps) | (~expires & anchored);
        memcpy(chunk->anchored + first, &renewed, sizeof renewed);
        for (uint32_t bits = OF_REAL(mask_bits)(repeats) & low_bits(chunk->lanes - first); bits; bits &= bits - 1) {
            const int i = lowest_bit(bits);
            const uint32_t left =
                code->formula->reads_end ? (chunk->job->iterations - steps[i]) % (steps[i] - anchored[i]) : 0;
            chunk->anchored[first + i] = chunk->job->iterations - left;
            machine->began[first + i] = machine->now - chunk->anchored[first + i];
            fewest = MIN(fewest, left);
        }
    }
    return fewest;
}

// Returns the number of lanes whose mask in the stop slot is set.
PORTABLE int OF_REAL(chunk_count_stopped)(const Chunk *chunk) {
    int count = 0;
    for (int first = 0; first < chunk->lanes; first += 64) {
        count += __builtin_popcountll(OF_REAL(chunk_stopped)(chunk, first));
    }
    return count;
}

// Takes LEAP steps from bank 0, and tests only the last. Returns false, and leaves the variables as they were, if an
// orbit has stopped by then or could have stopped unnoticed.
static bool OF_REAL(chunk_leap)(const Chunk *chunk) {
    const FormulaCode *const code = chunk->code;
    Machine *const machine = chunk->machine;
    ON_UNIT(OF_REAL(interpret))(machine, &code->stays_stopped);
    if (OF_REAL(chunk_count_stopped)(chunk) < chunk->lanes) {
        return false;
    }
    for (int i = 0; i < code->changed_count; i++) {
        memcpy(OF_REAL(chunk_slot)(chunk, code->first_undo_slot + i),
               OF_REAL(chunk_slot)(chunk, code->banks[0][code->carried[i]]), machine->bytes);
    }
    for (int step = 0; step < LEAP; step++) {
        ON_UNIT(OF_REAL(interpret))
        (machine, step < LEAP - 1 ? &code->untested_steps[step % 2] : &code->steps[step % 2]);
    }
    const bool has_stopped = OF_REAL(chunk_count_stopped)(chunk) > 0;
    for (int i = 0; has_stopped && i < code->changed_count; i++) {
        memcpy(OF_REAL(chunk_slot)(chunk, code->banks[0][code->carried[i]]),
               OF_REAL(chunk_slot)(chunk, code->first_undo_slot + i), machine->bytes);
    }
    return !has_stopped;
}

// Takes one step, and ends the lanes that stop. Returns whether any has.
PORTABLE bool OF_REAL(chunk_step)(Chunk *chunk) {
    const FormulaCode *const code = chunk->code;
    Machine *const machine = chunk->machine;
    bool has_stopped = false;
    ON_UNIT(OF_REAL(interpret))(machine, &code->steps[machine->now % 2]);
    machine->now++;
    for (int first = (chunk->lanes - 1) & -64; first >= 0; first -= 64) {
        for (uint64_t stopped = OF_REAL(chunk_stopped)(chunk, first); stopped; has_stopped = true) {
            const int bit = 63 - __builtin_clzll(stopped);
            stopped ^= UINT64_C(1) << bit;
            OF_REAL(chunk_end_lane)(chunk, first + bit, code->banks[machine->now % 2], false);
        }
    }
    return has_stopped;
}

// A leap is tried only if no orbit has stopped for a leap's length. A leap does not count its steps one by one, so the
// formula must not read their number.
static void OF_REAL(chunk_follow)(Chunk *chunk) {
    const FormulaCode *const code = chunk->code;
    Machine *const machine = chunk->machine;
    const bool leaps = code->formula->stays_stopped && code->can_cycle;
    machine->now = 0;
    OF_REAL(chunk_use_lanes)(chunk, MIN(chunk->waiting_count, WIDTH));
    for (int lane = 0; lane < chunk->lanes; lane++) {
        OF_REAL(chunk_take_pixel)(chunk, lane, code->banks[0]);
    }
    uint32_t last_stop = 0;
    for (uint32_t left = chunk->job->iterations; chunk->lanes > 0;) {
        if (left == 0) {
            left = OF_REAL(chunk_end_oldest)(chunk, code->banks[machine->now % 2]);
            continue;
        }
        if (machine->now % LEAP == 0 && leaps && left >= LEAP && machine->now - last_stop >= LEAP &&
            OF_REAL(chunk_leap)(chunk)) {
            machine->now += LEAP;
            left -= LEAP;
        } else {
            last_stop = OF_REAL(chunk_step)(chunk) ? machine->now : last_stop;
            left--;
        }
        if (machine->now % STEPS_BETWEEN_WATCHES == 0 && code->can_cycle) {
            left = OF_REAL(chunk_watch)(chunk, code->banks[machine->now % 2], left);
        }
        if (machine->now % STEPS_BETWEEN_POLLS == 0 && cancel_signal(machine->cancel)) {
            return;
        }
    }
}

// Stores the lanes' values of a field, from its pixel number `first` on.
static void OF_REAL(chunk_store)(const Chunk *chunk, int field, size_t first) {
    const Scalar *const values = OF_REAL(chunk_slot)(chunk, chunk->code->first_field_slot + 4 * field);
    const size_t channel = SLOT_STRIDE / sizeof(Scalar);
    const size_t lanes = (size_t)chunk->lanes;
    if (formula_channels(chunk->code->formula, field) == 1) {
        double *const numbers = (double *)chunk->job->fields[field] + first;
        for (size_t lane = 0; lane < lanes; lane++) {
            numbers[lane] = (double)values[lane];
        }
        return;
    }
    Pixel *const pixels = (Pixel *)chunk->job->fields[field] + first;
    for (size_t lane = 0; lane < lanes; lane++) {
        pixels[lane] = pixel_of_shares((double)values[lane], (double)values[channel + lane],
                                       (double)values[2 * channel + lane], (double)values[3 * channel + lane]);
    }
}

static void OF_REAL(chunk_finish)(const Chunk *chunk, int at) {
    const FormulaCode *const code = chunk->code;
    const Formula *const formula = code->formula;
    double *const counts = formula->has_orbit ? chunk->job->fields[0] : NULL;
    const size_t first = chunk->first + (size_t)at;
    if (formula->graph.reads_place) {
        OF_REAL(chunk_place)(chunk, at);
    }
    for (int variable = 0; formula->has_orbit && code->finish.count > 0 && variable < formula->variables; variable++) {
        memcpy(OF_REAL(chunk_slot)(chunk, code->banks[0][variable]), chunk->values + variable * CHUNK + at, SLOT_BYTES);
    }
    chunk->machine->now = 0;
    for (int lane = 0; formula->has_orbit && lane < chunk->lanes; lane++) {
        chunk->machine->began[lane] = 0 - chunk->steps[at + lane];
    }
    for (int lane = 0; counts && lane < chunk->lanes; lane++) {
        const bool inside = chunk->values[VARIABLE_INSIDE * CHUNK + at + lane] != 0;
        counts[first + (size_t)lane] = inside ? (double)INFINITY : (int32_t)chunk->steps[at + lane];
    }
    ON_UNIT(OF_REAL(interpret))(chunk->machine, &code->finish);
    for (int field = formula->has_orbit; field < formula->fields; field++) {
        if (chunk->job->fields[field]) {
            OF_REAL(chunk_store)(chunk, field, first);
        }
    }
}

static void OF_REAL(run_chunk)(Machine *machine, const FormulaCode *code, const FormulaJob *job, size_t first,
                               int count) {
    // The arrays are set before they are read, and clearing them would take as long as a short chunk does.
    Chunk chunk;
    chunk.machine = machine;
    chunk.code = code;
    chunk.job = job;
    chunk.first = first;
    chunk.waiting_count = chunk.taken = 0;
    memset(chunk.anchored, 0, sizeof chunk.anchored);
    chunk.values = OF_REAL(chunk_slot)(&chunk, code->bytecode.slots);
    for (int at = 0; code->formula->has_orbit && at < count; at += WIDTH) {
        OF_REAL(chunk_use_lanes)(&chunk, MIN(count - at, WIDTH));
        OF_REAL(chunk_start)(&chunk, at);
    }
    OF_REAL(chunk_follow)(&chunk);
    for (int at = 0; at < count; at += WIDTH) {
        OF_REAL(chunk_use_lanes)(&chunk, MIN(count - at, WIDTH));
        OF_REAL(chunk_finish)(&chunk, at);
    }
}

#undef Chunk
#undef WIDTH
#undef VECTOR_LANES
#undef Counts
