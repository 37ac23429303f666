// Outer-totalistic cellular automata, one bit a cell, several generations for each pass over memory.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/lattice.h"

typedef enum { NEIGHBORS_MOORE, NEIGHBORS_VON_NEUMANN, NEIGHBORS_HEXAGONAL } Neighborhood;

static inline int neighborhood_size(Neighborhood neighborhood) {
    return neighborhood == NEIGHBORS_MOORE ? 8 : neighborhood == NEIGHBORS_HEXAGONAL ? 6 : 4;
}

typedef struct {
    Neighborhood neighborhood;
    unsigned born, survive; // Bit n stands for n live neighbours.
    int states;             // Above 2, a cell that fails to survive ages through the others before it is dead.
} Rule;

// Two rules have circuits of their own. The others look their next state up in a table.
typedef enum { CIRCUIT_MOORE, CIRCUIT_VON_NEUMANN, CIRCUIT_HEXAGONAL, CIRCUIT_CONWAY, CIRCUIT_MAJORITY } Circuit;

typedef struct {
    Circuit circuit;
    bool wrap;
    // With a count of n, a cell's next state is (cell & flip[n]) ^ born[n], which is also cell * slope[n] + born[n].
    uint32_t born[10], flip[10], slope[10];
} Life;

// A rule for cells on a dead background: what it does from an even step, and from an odd one. Both have one circuit.
typedef struct {
    Life phases[2];
    int states;
    bool alternates;
} PlaneRule;

extern const Rule CONWAY_RULE, MAJORITY_RULE;

// With B0 a background of dead cells does not last, so cells are stored as what differs from the background. That is
// live at odd steps, or with the greatest survival count too, at every step.
bool rule_has_live_background(Rule rule, uint64_t step);
// The rule of two states that takes stored cells to stored cells, between these backgrounds.
Rule rule_between(Rule rule, bool live_before, bool live_after);
PlaneRule plane_rule(Rule rule);

enum { LIFE_SMALL_WORDS = 4096 };

// Whether life_run can fill the lattice's tallies itself.
static inline bool life_takes_tallies(const Device *device, View cells) {
    return device->unit == UNIT_CUDA && !device->tuned_only && cells.states == 2 &&
           view_bytes(cells) <= LIFE_SMALL_WORDS * sizeof(uint32_t);
}

void life_run(Device *device, Rule rule, bool wrap, Lattice *lattice, uint64_t steps);

DECLARE_KERNEL(life, const Life *life, Lattice *lattice, uint64_t steps);
