// From a rule to its circuit and table.
#include "kernels/life/life.h"

const Rule CONWAY_RULE = {NEIGHBORS_MOORE, 1 << 3, 1 << 2 | 1 << 3, 2};
const Rule MAJORITY_RULE = {NEIGHBORS_VON_NEUMANN, 1 << 3 | 1 << 4, 1 << 2 | 1 << 3 | 1 << 4, 2};

static bool same_counts(Rule a, Rule b) {
    return a.neighborhood == b.neighborhood && a.born == b.born && a.survive == b.survive;
}

void life_run(Device *device, Rule rule, bool wrap, Lattice *lattice, uint64_t steps) {
    Life life = {.wrap = wrap};
    life.circuit = same_counts(rule, CONWAY_RULE)     ? CIRCUIT_CONWAY
                   : same_counts(rule, MAJORITY_RULE) ? CIRCUIT_MAJORITY
                                                      : (Circuit)rule.neighborhood;
    // The Moore circuit counts the cell itself too.
    const unsigned survive = rule.survive << (rule.neighborhood == NEIGHBORS_MOORE);
    for (int n = 0; n < COUNT(life.born); n++) {
        life.born[n] = 0 - (rule.born >> n & 1);
        life.flip[n] = 0 - ((rule.born ^ survive) >> n & 1);
        life.slope[n] = (survive >> n & 1) - (rule.born >> n & 1);
    }
    RUN_KERNEL(life, device, &life, lattice, steps);
}
