// Compiles a graph to bytecode for the CPU's interpreter. An instruction works on slots, which are registers that hold
// a value for each of many pixels (lanes). Dispatching an instruction therefore costs little beside its arithmetic.
#pragma once

#include "kernels/code/graph.h"

// Lanes are computed in whole groups of GROUP_BYTES. The padding in the stride keeps slots out of each other's cache
// sets.
enum { SLOT_BYTES = 1024, GROUP_BYTES = 256, SLOT_STRIDE = SLOT_BYTES + 64 };

typedef struct {
    Operation operation;
    int index;
    int jump; // For OP_LOOP and OP_END: the number of the instruction at the loop's other end.
    double constant;
    int results[MOST_RESULTS], operands[MOST_OPERANDS]; // The numbers of slots.
} Instruction;

typedef struct {
    Instruction *instructions;
    int count;
} Routine;

// A term whose value is wanted in a slot.
typedef struct {
    int term, slot;
} Result;

// What the routines of one graph share. The first `own_slots` slots are the caller's, the next hold the uniform terms,
// and the rest are temporaries.
typedef struct {
    int own_slots, slots;
    Routine setup; // Computes the uniform terms.
} Bytecode;

// The two functions that return a bool return false if memory runs out.
bool bytecode_open(Bytecode *bytecode, const Graph *graph, int own_slots);
// Compiles a routine that reads variable i from variable_slots[i], and computes `results`. A result must not go to the
// slot of a variable that the routine reads, unless the result is that variable. The caller frees
// routine->instructions.
bool bytecode_assemble(Bytecode *bytecode, const Graph *graph, const int *variable_slots, const Result *results,
                       int count, Routine *routine);
void bytecode_close(Bytecode *bytecode);
