// ising: the Ising model at a temperature.
#include "kernels/ising/ising.h"
#include "stages/stage.h"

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
    const Size size = task->shape.size;
    if (task->inputs[0].states > 2) {
        return TASK_FAIL(task, NULL, SPINS_HAVE_TWO_STATES);
    }
    if (size.width % 2 || size.height % 2) {
        return TASK_FAIL(task, NULL, "a checkerboard on a torus needs even sides, not %dx%d: write `size: [%d, %d]`",
                         size.width, size.height, size.width + size.width % 2, size.height + size.height % 2);
    }
    task->shape.spins = (Spins){true, options->coupling, options->field, options->temperature};
    task->shape.moving_option = task_moving_option(task);
    task->shape.lacks_warmup = !task_given(task, &options->lattice.warmup);
    return true;
}

static void advance(const Task *task, Lattice *lattice, uint64_t step, uint64_t steps) {
    const Options *const options = task->options;
    const Ising rule = ising_rule(task->random_key, options->temperature, options->coupling, options->field,
                                  options->update == UPDATE_HEAT_BATH);
    RUN_KERNEL(ising, task->device, &rule, lattice, step, steps);
}

const Stage ising_stage = {
    .name = "ising",
    .summary = "Thermal Monte Carlo of spins on a torus with even sides. A step is one sweep, and live is +1",
    .notes = "E = -coupling * sum(s_i s_j) - field * sum(s_i). [The Ising model](ising.md) defines the update and its "
             "random numbers.",
    .example = "- {type: random, size: [96, 60]}\n"
               "- {type: ising, temperature: 2.269, steps: 200}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .gives = KIND_CELLS,
    STAGE_OPTIONS(table),
    .describe = describe,
    .advance = advance,
    .takes_tallies = true,
};
