// The parts of the interpreter that do not depend on the precision. interpreter.h has the rest.
#include "kernels/code/machine.h"
#include "kernels/core/vectors.h"
#include "kernels/math/elementary_floats.h"
#include "kernels/math/random_lanes.h"

#include <stdlib.h>

// Returns `has_lanes`: whether the loop runs.
PORTABLE bool machine_begin_loop(Machine *machine, bool has_lanes) {
    machine->loops[machine->depth + 1].turn = 0;
    machine->loops[machine->depth + 1].stream = machine->loops[machine->depth].stream * STREAM_FACTOR + 1;
    machine->depth += has_lanes;
    return has_lanes;
}

// Returns whether the loop takes another turn.
PORTABLE bool machine_end_turn(Machine *machine, bool has_lanes, uint32_t turns) {
    machine->loops[machine->depth].stream++;
    const bool goes_on = has_lanes && ++machine->loops[machine->depth].turn < turns && !cancel_signal(machine->cancel);
    machine->depth -= !goes_on;
    return goes_on;
}

// Draws the four random words of each lane for an OP_RANDOM. The lanes of a vector share a key, so a vector that spans
// several slices is drawn once for each.
static inline void machine_draw(const Machine *machine, const Instruction *instruction, size_t lanes,
                                uint32_t (*words)[MOST_LANES]) {
    const uint32_t now = machine->now + (uint32_t)instruction->constant;
    for (size_t first = 0; first < lanes; first += WORDS_LANES) {
        const Words slices = words_load((const uint32_t *)machine->slices + first);
        Words drawn[4] = {{0}};
        for (Words left = words_all(~0U); words_any(left);) {
            const uint32_t slice = slices[lowest_bit(mask_bits_Floats((Mask_Floats)left))];
            const Words is_own = (Words)(slices == slice);
            Words own[4];
            random_lanes_of_three(
                random_key_of_turn(machine->environment->random_key, slice, machine->loops[machine->depth].stream),
                words_load((const uint32_t *)machine->columns + first),
                words_load((const uint32_t *)machine->rows + first), now - words_load(machine->began + first),
                (uint32_t)instruction->index, own);
            for (int i = 0; i < 4; i++) {
                drawn[i] |= own[i] & is_own;
            }
            left &= ~is_own;
        }
        for (int i = 0; i < 4; i++) {
            memcpy(words[i] + first, &drawn[i], sizeof(Words));
        }
    }
}

// Fetches each lane's pixel of an input, at an offset. Most often the lanes are one run of a row, which is copied.
static inline void machine_read(const Machine *machine, int index, int dx, int dy, size_t lanes, uint64_t *words) {
    const InputPicture input = machine->environment->inputs[index];
    const int x = machine->columns[0] + dx;
    const int y = machine->rows[0] + dy;
    int32_t differences = 0;
    for (size_t i = 0; i < lanes; i++) {
        differences |= (machine->columns[i] ^ (machine->columns[0] + (int)i)) | (machine->rows[i] ^ machine->rows[0]) |
                       (machine->slices[i] ^ machine->slices[0]);
    }
    if (!differences && input.view.kind != KIND_CELLS && axis_holds(&input.down, y) && axis_holds(&input.across, x) &&
        axis_holds(&input.across, x + (int)lanes - 1)) {
        memcpy(words, (const char *)field_at(&input.view, x, y) + (size_t)machine->slices[0] * input.slice_bytes,
               lanes * sizeof *words);
        return;
    }
    for (size_t i = 0; i < lanes; i++) {
        words[i] = input_at(&input, machine->slices[i], machine->columns[i] + dx, machine->rows[i] + dy);
    }
}

// The SamplePlaces and the Corners of all lanes.
typedef struct {
    int columns[2][MOST_LANES], rows[2][MOST_LANES];
    double across[MOST_LANES], down[MOST_LANES];
    uint64_t words[4][MOST_LANES];
} LaneSamples;

static inline void machine_fetch_corners(const Machine *machine, InputPicture input, size_t lanes,
                                         LaneSamples *samples) {
    for (size_t i = 0; i < lanes; i++) {
        const Corners corners =
            input_corners(&input, machine->slices[i], (SamplePlace){samples->columns[0][i], samples->columns[1][i], 0},
                          (SamplePlace){samples->rows[0][i], samples->rows[1][i], 0});
        for (int corner = 0; corner < 4; corner++) {
            samples->words[corner][i] = corners.words[corner];
        }
    }
}

PORTABLE Corners lane_corners(const LaneSamples *samples, size_t lane) {
    return (Corners){
        {samples->words[0][lane], samples->words[1][lane], samples->words[2][lane], samples->words[3][lane]}};
}

#define INTERPRET_FLOAT_FUNCTION(name, cost)                                                                           \
    case FUNCTION_##name:                                                                                              \
        for (size_t i = 0; i < lanes; i++) {                                                                           \
            const FloatPair both = float_##name(a[i], b[i], c[i]);                                                     \
            first[i] = both.re;                                                                                        \
            second[i] = both.im;                                                                                       \
        }                                                                                                              \
        break;

static float *float_lanes(const Machine *machine, int slot) {
    return (float *)(void *)machine->slots[slot];
}

// The loops vectorize as they are. `omp simd` would make clang warn of each that it leaves scalar.
// NOLINTNEXTLINE(readability-function-size): it is a loop for each function.
static void call_in_floats(Function function, size_t lanes, const float *a, const float *b, const float *c,
                           float *restrict first, float *restrict second) {
    switch (function) { FUNCTION_TABLE(INTERPRET_FLOAT_FUNCTION) }
}

static void interpret_float_call(const Machine *machine, const Instruction *instruction) {
    call_in_floats((Function)instruction->index, machine->bytes / sizeof(float),
                   float_lanes(machine, instruction->operands[0]), float_lanes(machine, instruction->operands[1]),
                   float_lanes(machine, instruction->operands[2]), float_lanes(machine, instruction->results[0]),
                   float_lanes(machine, instruction->results[1]));
}

static void interpret_float_random(const Machine *machine, const Instruction *instruction) {
    const size_t lanes = machine->bytes / sizeof(float);
    uint32_t words[4][MOST_LANES];
    machine_draw(machine, instruction, lanes, words);
    for (int word = 0; word < 4; word++) {
        float *const fractions = float_lanes(machine, instruction->results[word]);
        for (size_t i = 0; i < lanes; i++) {
            fractions[i] = random_float(words[word][i]);
        }
    }
}

#define Real Floats
#define Scalar float
#include "kernels/code/interpreter.h"
#undef Real
#undef Scalar
#define Real Doubles
#define Scalar double
#include "kernels/code/interpreter.h"

bool ON_UNIT(machine_open)(Machine *machine, const Bytecode *bytecode, bool is_single, size_t extra_bytes) {
    const size_t slots = (size_t)bytecode->slots;
    const size_t table = slots * SLOT_STRIDE + round_up(extra_bytes, sizeof(Words));
    machine->memory = aligned_alloc(sizeof(Words), round_up(table + slots * sizeof(char *), sizeof(Words)));
    if (!machine->memory) {
        return false;
    }
    memset(machine->memory, 0, slots * SLOT_STRIDE);
    machine->slots = (char **)(void *)(machine->memory + table);
    for (size_t slot = 0; slot < slots; slot++) {
        machine->slots[slot] = machine->memory + slot * SLOT_STRIDE;
    }
    machine->bytes = SLOT_BYTES;
    (is_single ? ON_UNIT(interpret_Floats) : ON_UNIT(interpret_Doubles))(machine, &bytecode->setup);
    return true;
}
