// The stage that the runner inserts where a table reads cells that are no lattice.
#include "stages/outputs/sums.h"

BufferType sums_type(const BufferType *cells) {
    BufferType type = buffer_of_kind(KIND_ARRAY, (Size){1, 1});
    type.channels = sizeof(Tally) / sizeof(uint64_t);
    type.on_grid = true;
    type.meaning.cells = cells->meaning.cells;
    type.meaning.sites = (double)rect_area(rect_of(cells->size));
    return type;
}

static bool describe(Task *task) {
    task->outputs[0] = sums_type(&task->inputs[0]);
    return true;
}

static void needs(const Task *task, Rect rect, Rect *inputs) {
    (void)rect;
    inputs[0] = rect_of(task->inputs[0].size);
}

static void compute(const Task *task) {
    const TallyJob job = {task->in[0], .bonds = task->inputs[0].meaning.cells.spins.present};
    RUN_KERNEL(tally, task->device, &job, task->out[0].data);
}

const Stage sums_stage = {
    .name = "(sums)",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .ports = {SUMS_PORT},
    .options = NO_OPTIONS,
    .describe = describe,
    .picture = &(const PictureOps){.needs = needs, .compute = compute},
};
