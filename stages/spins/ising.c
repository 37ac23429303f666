// ising: the Ising model at a temperature.
#include "kernels/spins/ising.h"
#include "stages/spins/thermal.h"

typedef struct {
    ThermalOptions thermal;
    double field;
    DisorderOptions disorder;
} Options;

static const Option table[] = {
    {COMMON(ThermalOptions, temperature, NUMBER), RANGE(0, 1e300),
     .help = "The critical one is 2.269185 times the coupling, and with layers 4.511523 times"},
    {COMMON(ThermalOptions, coupling, NUMBER), .fallback = "1", RANGE(-1e9, 1e9),
     .help = "Negative for an antiferromagnet"},
    {OPTION(field, NUMBER), .fallback = "0", RANGE(-1e9, 1e9), .help = "A positive one favours live cells"},
    DISORDER_OPTIONS(offsetof(Options, disorder)),
    THERMAL_OPTIONS,
    {0},
};

static void sweep(Device *device, const Dynamics *dynamics, const Lattice *lattice, uint64_t step, uint64_t steps) {
    const Spins *const spins = &dynamics->spins;
    const Ising rule = ising_rule(dynamics->key, spins->temperature, spins->coupling, spins->field,
                                  dynamics->update != UPDATE_METROPOLIS);
    RUN_KERNEL(ising, device, &rule, lattice, step, steps);
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    Spins spins = {.coupling = options->thermal.coupling, .field = options->field};
    return (task->inputs[0].states == 2 || TASK_FAIL(task, NULL, SPINS_HAVE_TWO_STATES ", and `potts` takes more")) &&
           disorder_describe(task, &options->disorder, &spins) && thermal_describe(task, spins, sweep);
}

const Stage ising_stage = {
    .name = "ising",
    .featured = "temperature field steps",
    .summary = "Thermal Monte Carlo of the Ising model, in two dimensions or three. Live is +1",
    .notes = "E = -coupling * sum(s_i s_j) - field * sum(s_i). A step is one sweep or one cluster update. "
             "[Spin models](ising.md) defines them and their random numbers, and "
             "[Disorder and tempering](disorder.md) the options for spin glasses, random fields and dilution.",
    .example = "- {type: random, size: [96, 60]}\n"
               "- {type: ising, temperature: 2.269, steps: 200}\n",
    STAGE_OPTIONS(table),
    .describe = describe,
    .ports = {LATTICE_CELLS_PORT, SUMS_PORT, DISORDER_PORTS},
    THERMAL_STAGE,
};
