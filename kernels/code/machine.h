// The state of the CPU's interpreter (interpreter.h), and the parts of it that do not depend on the precision.
#pragma once

#include "kernels/code/bytecode.h"
#include "kernels/core/vectors.h"
#include "kernels/device/device.h"
#include "kernels/math/random_lanes.h"

enum { MOST_LANES = SLOT_BYTES / sizeof(float) };

typedef struct {
    char *slots;
    size_t bytes; // The bytes of each slot that are in use: a multiple of GROUP_BYTES.
    const Environment *environment;
    const Cancel *cancel; // Ends every loop.
    // A lane has completed now - began[lane] steps.
    uint32_t now, began[MOST_LANES];
    int32_t columns[MOST_LANES], rows[MOST_LANES], slices[MOST_LANES];
    // A stack of the running loops, which all lanes take in step. loops[0] stands for no loop, and stays zero.
    int depth;
    struct {
        uint32_t turn;
        uint64_t stream;
    } loops[GRAPH_DEEPEST_LOOP + 1];
} Machine;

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
