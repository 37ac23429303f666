// From a rule to its circuit and table.
#include "kernels/life/life.h"

const Rule CONWAY_RULE = {NEIGHBORS_MOORE, 1 << 3, 1 << 2 | 1 << 3, 2};
const Rule MAJORITY_RULE = {NEIGHBORS_VON_NEUMANN, 1 << 3 | 1 << 4, 1 << 2 | 1 << 3 | 1 << 4, 2};

static bool same_counts(Rule a, Rule b) {
    return a.neighborhood == b.neighborhood && a.born == b.born && a.survive == b.survive;
}

static Life life_of(Rule rule, bool wrap) {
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
    return life;
}

void life_run(Device *device, Rule rule, bool wrap, Lattice *lattice, uint64_t steps) {
    const Life life = life_of(rule, wrap);
    RUN_KERNEL(life, device, &life, lattice, steps);
}

bool rule_has_live_background(Rule rule, uint64_t step) {
    return rule.born & 1 && (step % 2 || rule.survive >> neighborhood_size(rule.neighborhood) & 1);
}

Rule rule_between(Rule rule, bool live_before, bool live_after) {
    const int most = neighborhood_size(rule.neighborhood);
    Rule stored = {rule.neighborhood, 0, 0, rule.states};
    for (int n = 0; n <= most; n++) {
        stored.born |= ((live_before ? rule.survive >> (most - n) : rule.born >> n) & 1) << n;
        stored.survive |= ((live_before ? rule.born >> (most - n) : rule.survive >> n) & 1) << n;
    }
    stored.born ^= live_after ? low_bits(most + 1) : 0;
    stored.survive ^= live_after ? low_bits(most + 1) : 0;
    return stored;
}

PlaneRule plane_rule(Rule rule) {
    const bool even = rule_has_live_background(rule, 0);
    const bool odd = rule_has_live_background(rule, 1);
    PlaneRule plane = {{life_of(rule_between(rule, even, odd), false), life_of(rule_between(rule, odd, even), false)},
                       rule.states,
                       even != odd};
    for (int i = 0; plane.alternates && i < COUNT(plane.phases); i++) {
        plane.phases[i].circuit = (Circuit)rule.neighborhood;
    }
    return plane;
}
