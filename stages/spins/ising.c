// ising: the Ising model at a temperature.
#include "kernels/spins/ising.h"
#include "stages/lattice.h"

typedef enum { UPDATE_HEAT_BATH, UPDATE_METROPOLIS } Update;

typedef struct {
    LatticeOptions lattice;
    double temperature, coupling, field;
    Update update;
} Options;

static const Option table[] = {
    {OPTION(temperature, NUMBER), RANGE(0, 1e300), .flags = OPTION_REQUIRED | OPTION_ABOVE_LOW,
     .help = "The critical one is 2.269185 times the coupling"},
    {OPTION(coupling, NUMBER), .fallback = "1", RANGE(-1e9, 1e9), .help = "Negative for an antiferromagnet"},
    {OPTION(field, NUMBER), .fallback = "0", RANGE(-1e9, 1e9), .help = "A positive one favours live cells"},
    {OPTION(update, CHOICE), .fallback = "heat-bath", CHOICES("heat-bath", "metropolis"),
     .help = "metropolis decorrelates faster near the critical point, but cannot leave some states"},
    LATTICE_OPTIONS,
    {0},
};

static bool describe(Task *task) {
    const Options *const options = task->options;
    const Size size = task->outputs[0].size;
    if (task->inputs[0].states > 2) {
        return TASK_FAIL(task, NULL, SPINS_HAVE_TWO_STATES);
    }
    if (size.width % 2 || size.height % 2) {
        return TASK_FAIL(task, NULL, "a checkerboard on a torus needs even sides, not %dx%d: write `size: [%d, %d]`",
                         size.width, size.height, size.width + size.width % 2, size.height + size.height % 2);
    }
    return lattice_describe(task, (CellModel){.spins = {true, options->coupling, options->field, options->temperature},
                                              .moving_option = task->runner->moving_option(task),
                                              .lacks_warmup = !task_given(task, &options->lattice.warmup)});
}

static Cost cost(const Task *task) {
    const bool in_one_block = rect_area(rect_of(task->outputs->size)) <= 256 * 256;
    return (Cost){.core_ns = 0.45, .grain = 1 << 18, .gpu_ns = 3e-4, .launch_ns = in_one_block ? 1400 : 7000};
}

static void sweep(const Task *task, Lattice *lattice, uint64_t step, uint64_t steps) {
    const Options *const options = task->options;
    const Ising rule = ising_rule(task->random_key, options->temperature, options->coupling, options->field,
                                  options->update == UPDATE_HEAT_BATH);
    RUN_KERNEL(ising, task->device, &rule, lattice, step, steps);
}

// Its kernels take no hash.
static bool advance(Task *task, Steps steps) {
    return lattice_advance(task, steps, sweep, !((const Lattice *)task->state)->hash);
}

const Stage ising_stage = {
    .name = "ising",
    .summary = "Thermal Monte Carlo of spins on a torus with even sides. A step is one sweep, and live is +1",
    .notes = "E = -coupling * sum(s_i s_j) - field * sum(s_i). [The Ising model](ising.md) defines the update and its "
             "random numbers.",
    .example = "- {type: random, size: [96, 60]}\n"
               "- {type: ising, temperature: 2.269, steps: 200}\n",
    .is_random = true,
    STAGE_OPTIONS(table),
    .state_size = sizeof(Lattice),
    .describe = describe,
    .cost = cost,
    LATTICE_STAGE(advance, lattice_bytes),
};
