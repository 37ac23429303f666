// potts: the Potts model at a temperature.
#include "kernels/spins/potts.h"
#include "stages/spins/thermal.h"

typedef struct {
    ThermalOptions thermal;
    int64_t states;
} Options;

static const Option table[] = {
    {COMMON(ThermalOptions, temperature, NUMBER), RANGE(0, 1e300),
     .help = "In two dimensions the transition is at coupling / ln(1 + sqrt(states))"},
    {COMMON(ThermalOptions, coupling, NUMBER), .fallback = "1", RANGE(0, 1e9), .help = "What an equal pair gains"},
    {OPTION(states, INTEGER), RANGE(2, MAX_STATES), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "By default those of its `random`, or of an earlier `potts`"},
    THERMAL_OPTIONS,
    {0},
};

static void sweep(Device *device, const Dynamics *dynamics, const Lattice *lattice, uint64_t step, uint64_t steps) {
    const Spins *const spins = &dynamics->spins;
    const Potts rule =
        potts_rule(dynamics->key, spins->temperature, spins->coupling, dynamics->update != UPDATE_METROPOLIS, lattice);
    RUN_KERNEL(potts, device, &rule, lattice, step, steps);
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = task->inputs;
    const bool is_given = task_given(task, &options->states);
    if (!is_given && !in->meaning.cells.has_stated_states) {
        return TASK_FAIL(task, NULL, "`%s` needs `states`, as its cells do not come from a `random` stage", task->name);
    }
    if (is_given && options->states < in->states) {
        return TASK_FAIL(task, &options->states, "the cells have %d states, so `states` cannot be fewer", in->states);
    }
    if (options->states > 2 && in->meaning.cells.unstated_random) {
        return TASK_FAIL(
            task, &options->states,
            "`%s` states no `states`, so it draws only two of these %d: write `states: %d` in the `random` "
            "stage too, or `states: 2` there to start from two",
            in->meaning.cells.unstated_random, (int)options->states, (int)options->states);
    }
    task->outputs->states = is_given ? (int)options->states : in->states;
    return thermal_describe(task, (Spins){.is_potts = true}, sweep);
}

const Stage potts_stage = {
    .name = "potts",
    .featured = "temperature steps",
    .summary = "Thermal Monte Carlo of the Potts model of 2 to 256 states, in two dimensions or three",
    .notes = "E = -coupling * the number of equal pairs of neighbours. A step is one sweep or one cluster update. "
             "With a `warmup` and `update: auto`, the spins start from the stable phase of a first-order transition. "
             "[Spin models](ising.md) defines the updates and that search, and "
             "[Disorder and tempering](disorder.md) defines `temperatures`.",
    .example = "- {type: random, size: [96, 60], states: 5}\n"
               "- {type: potts, temperature: 0.6, steps: 40}\n",
    STAGE_OPTIONS(table),
    .describe = describe,
    .ports = {LATTICE_CELLS_PORT, SUMS_PORT},
    THERMAL_STAGE,
};
