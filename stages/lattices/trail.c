// trail: cells that fade after they die.
#include "kernels/each/trail.h"
#include "stages/stage.h"

typedef struct {
    double decay;
} Options;

static const Option table[] = {
    {OPTION(decay, NUMBER), .fallback = "0.9", RANGE(0, 1), .help = "What each frame leaves of a dead cell's value"},
    {0},
};

static bool describe(Task *task) {
    task->shape.on_grid = task->inputs[0].on_grid;
    return true;
}

static void compute(const Task *task) {
    const Trail trail = {task->in[0], task->out, ((const Options *)task->options)->decay, task->frame == 0};
    RUN_KERNEL(trail, task->device, &trail, task->out);
}

const Stage trail_stage = {
    .name = "trail",
    .summary = "A field that is 1 where a cell is live, and elsewhere its value in the last frame times `decay`",
    .example = "- {type: random}\n"
               "- {type: life}\n"
               "- {type: trail, decay: 0.8}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .gives = KIND_FIELD,
    STAGE_OPTIONS(table),
    .describe = describe,
    .compute = compute,
    .remembers = true,
};
