// The CPU's interpreter of bytecode, for the *_cpu.c files that run it.
#pragma once

#include "kernels/code/bytecode.h"
#include "kernels/core/dispatch.h"

enum { MOST_LANES = SLOT_BYTES / sizeof(float) };

typedef struct {
    char *memory; // Slot i is i * SLOT_STRIDE bytes into it.
    // Where each slot's lanes are. The caller may point one of its own slots at any array, which spares a copy.
    char **slots;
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

// Gives the machine its slots, followed by `extra_bytes` for the caller, and computes the uniform terms. The caller has
// set `environment` and `cancel`, and frees `memory`. Returns false if memory runs out.
bool ON_UNIT(machine_open)(Machine *machine, const Bytecode *bytecode, bool is_single, size_t extra_bytes);
// These run a routine on slots of floats, and of doubles.
void ON_UNIT(interpret_Floats)(Machine *machine, const Routine *routine);
void ON_UNIT(interpret_Doubles)(Machine *machine, const Routine *routine);
