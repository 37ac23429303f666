// The `trail` stage: a field in which cells fade over the frames after they die. Each layer and replica has its own
// trail.
#include "kernels/life/trail.h"
#include "stages/lattice.h"

typedef struct {
    double decay;
} Options;

static const Option table[] = {
    {OPTION(decay, NUMBER), .fallback = "0.9", RANGE(0, 1), .help = "What each frame leaves of a dead cell's value"},
    {0},
};

static bool describe(Task *task) {
    task->outputs[0].on_grid = task->inputs[0].on_grid;
    task->outputs[0].meaning.glide = task->inputs[0].on_grid ? task->inputs[0].meaning.glide : NULL;
    buffer_offer_slices(task->outputs, task->inputs);
    return true;
}

static Cost cost(const Task *task) {
    (void)task;
    return (Cost){.core_ns = 1.6, .grain = 1 << 14, .gpu_ns = 0.005, .gpu_doubles = 2};
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    (void)rect;
    demand->resident_bytes = lattice_bytes(task);
}

static bool advance(Task *task, Steps steps) {
    const Rect rect = rect_of(task->outputs->size);
    const View field = stack_output(buffer_view(task->outputs, task->resident, rect), buffer_slices(task->outputs));
    const SliceStack cells = {task->in[0], buffer_stride_bytes(task->inputs, task->in[0].rect, DIM_LAYER), rect};
    const Trail trail = {cells, field, ((const Options *)task->options)->decay, steps.from == 0};
    if (buffer_slices(task->outputs) > 1) {
        RUN_KERNEL(trail_slices, task->device, &trail, field);
    } else {
        RUN_KERNEL(trail, task->device, &trail, field);
    }
    return true;
}

const Stage trail_stage = {
    .name = "trail",
    .featured = "decay",
    .summary = "A field that is 1 where a cell is live, and elsewhere its value in the last frame times `decay`",
    .example = "- {type: random}\n"
               "- {type: life}\n"
               "- {type: trail, decay: 0.8}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .ports = {{.name = "out", .kinds = KIND_FIELD, .in_state = true}},
    STAGE_OPTIONS(table),
    .describe = describe,
    .cost = cost,
    .combination = COMBINE_SEQUENTIAL,
    .is_driven = true,
    .needs = needs,
    .advance = advance,
    .save = stage_save_first_port,
    .load = stage_load_first_port,
    .show = stage_show_resident,
};
