// random: a soup of cells.
#include "kernels/life/soup.h"
#include "stages/stage.h"

typedef struct {
    SourceOptions source;
    double density;
} Options;

static const Option table[] = {
    {OPTION(density, NUMBER), .fallback = "0.5", RANGE(0, 1), .help = "The chance that a cell is live"},
    SOURCE_OPTIONS,
    {0},
};

static bool describe(Task *task) {
    task->outputs[0].on_grid = true;
    return true;
}

static Cost cost(const Task *task) {
    (void)task;
    return (Cost){.core_ns = 0.3, .grain = 1 << 19, .gpu_ns = 1e-3};
}

static void compute(const Task *task) {
    const double density = ((const Options *)task->options)->density;
    const Soup soup = {
        .key = task->random_key, .threshold = density < 1 ? (uint64_t)(density * 0x1p64) : 0, .full = density == 1};
    RUN_KERNEL(soup, task->device, &soup, task->out[0]);
}

const Stage random_stage = {
    .name = "random",
    .summary = "Random cells, which depend only on the seed, this stage's name and each cell's place",
    .example = "- {type: random, density: 0.3}\n",
    .is_random = true,
    GIVES(KIND_CELLS),
    STAGE_OPTIONS(table),
    .describe = describe,
    .cost = cost,
    .picture = &(const PictureOps){.compute = compute},
};
