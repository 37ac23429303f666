// majority: a deterministic majority vote of each spin and its four neighbours, run as a cellular automaton.
#include "kernels/life/automaton.h"
#include "stages/lattice.h"

typedef struct {
    LatticeOptions lattice;
} Options;

typedef struct {
    Lattice lattice;
    Automaton automaton;
} State;

static const Option table[] = {LATTICE_OPTIONS, {0}};

static bool describe(Task *task) {
    if (task->inputs[0].states > 2) {
        return TASK_FAIL(task, NULL, SPINS_HAVE_TWO_STATES);
    }
    automaton_open(&((State *)task->state)->automaton, &MAJORITY_RULE, true);
    return lattice_refuse_layers(task) &&
           lattice_describe(task, (CellModel){.rule = rule_on_grid(rule_text(&MAJORITY_RULE),
                                                                   (Grid){GRID_TORUS, .size = task->inputs[0].size}),
                                              .spins = {.present = true, .coupling = 1}});
}

static void step(const Task *task, Lattice *lattice, uint64_t first, uint64_t steps) {
    (void)first;
    automaton_run(&((State *)task->state)->automaton, task->device, lattice, steps, 0);
}

static bool advance(Task *task, Steps steps) {
    const State *const state = task->state;
    return lattice_advance(task, steps, step,
                           life_takes_tallies(task->device, &state->automaton.life, state->lattice.cells));
}

static Cost cost(const Task *task) {
    (void)task;
    return lattice_life_cost(&MAJORITY_RULE);
}

const Stage majority_stage = {
    .name = "majority",
    .featured = "steps",
    .summary = "On a torus, all spins at once take the sign of the sum of themselves and their four neighbours",
    .example = "- {type: random}\n"
               "- {type: majority, steps: 10}\n",
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .cost = cost,
    .needs = lattice_needs_spare,
    .advance = advance,
    LATTICE_STAGE,
};
