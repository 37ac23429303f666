// slice: picks one layer from each replica of a 3D lattice.
#include "kernels/core/slices.h"
#include "stages/stage.h"

typedef struct {
    int64_t layer;
} Options;

static const Option table[] = {
    {OPTION(layer, INTEGER), .fallback = "0", RANGE(0, MAX_SIDE), .help = "Counted from 0"},
    {0},
};

// The output's cells do not count as spins, because the energy of a single layer is not defined.
static bool describe(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = task->inputs;
    BufferType *const out = task->outputs;
    buffer_keep_slices(out, in);
    out->layers = 1;
    out->components = 0;
    out->states = in->states;
    out->on_grid = in->on_grid;
    out->meaning.cells.spins = (Spins){0};
    return options->layer < in->layers ||
           TASK_FAIL(task, &options->layer, "the lattice has %d layer%s, so `layer` is at most %d", in->layers,
                     in->layers > 1 ? "s" : "", in->layers - 1);
}

static Cost cost(const Task *task) {
    return buffer_kind(task->inputs) == KIND_FIELD ? (Cost){.core_ns = 1, .grain = 1 << 14, .gpu_ns = 0.005}
                                                   : (Cost){.core_ns = 0.1, .grain = 1 << 19, .gpu_ns = 1e-4};
}

static void copy_field(const Task *task) {
    SliceStack stack = {task->in[0], buffer_stride_bytes(task->inputs, task->in[0].rect, DIM_REPLICA),
                        task->out[0].rect};
    stack.in.data = (char *)stack.in.data + (size_t)((const Options *)task->options)->layer *
                                                buffer_stride_bytes(task->inputs, task->in[0].rect, DIM_LAYER);
    RUN_KERNEL(copy_field_slices, task->device, &stack, stack_output(task->out[0], task->outputs->batch));
}

static void compute(const Task *task) {
    if (buffer_kind(task->inputs) == KIND_FIELD) {
        copy_field(task);
        return;
    }
    const Slices slices = {task->in[0], task->out[0], (int)((const Options *)task->options)->layer,
                           task->inputs->layers};
    RUN_KERNEL(copy_slices, task->device, &slices, each_word_of(task->out[0], task->outputs->batch));
}

const Stage slice_stage = {
    .name = "slice",
    .featured = "layer",
    .summary = "One layer of cells or of a field with several, in each replica",
    .example = "- {type: random, size: 24, depth: cube}\n"
               "- {type: ising, temperature: 4, steps: 20}\n"
               "- {type: slice, layer: 12}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS | KIND_FIELD}},
    GIVES(KIND_CELLS | KIND_FIELD),
    STAGE_OPTIONS(table),
    .describe = describe,
    .cost = cost,
    .compute = compute,
};
