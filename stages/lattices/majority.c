// majority: the Ising model with no temperature.
#include "kernels/life/life.h"
#include "stages/stage.h"

typedef struct {
    LatticeOptions lattice;
} Options;

static const Option table[] = {LATTICE_OPTIONS, {0}};

static bool describe(Task *task) {
    if (task->inputs[0].states > 2) {
        return TASK_FAIL(task, NULL, SPINS_HAVE_TWO_STATES);
    }
    task->shape.rule = rule_text(MAJORITY_RULE, (Grid){true, task->shape.size});
    task->shape.spins = (Spins){.present = true, .coupling = 1};
    return true;
}

static void advance(const Task *task, Lattice *lattice, uint64_t step, uint64_t steps) {
    (void)step;
    life_run(task->device, MAJORITY_RULE, true, lattice, steps);
}

const Stage majority_stage = {
    .name = "majority",
    .summary = "On a torus, all spins at once take the sign of the sum of themselves and their four neighbours",
    .example = "- {type: random}\n"
               "- {type: majority, steps: 10}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .gives = KIND_CELLS,
    STAGE_OPTIONS(table),
    .describe = describe,
    .advance = advance,
    .needs_spare = true,
};
