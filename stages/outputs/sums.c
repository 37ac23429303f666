// The stage that the runner inserts where a table reads cells that are no lattice.
#include "stages/outputs/sums.h"

#include "stages/whole.h"

BufferType sums_type(const BufferType *cells) {
    BufferType type = buffer_of_kind(KIND_ARRAY, (Size){1, 1});
    type.channels = (int)((cells->on_plane ? sizeof(PlaneTally) : sizeof(Tally)) / sizeof(uint64_t));
    type.states = cells->states;
    type.on_plane = cells->on_plane;
    type.whole = cells->whole;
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

static bool sum_whole(Task *task) {
    if (!task->inputs->on_plane) {
        return true;
    }
    Quadtree tree;
    PlaneTally *const tally = task->state;
    PlaneSums *const sums = &tally->whole;
    const Size size = task->inputs->size;
    const bool good = whole_read_input(task, &tree, cells_planes(task->inputs->states), SIZE_MAX) &&
                      (quadtree_sums(&tree, false, sums, &(double){0}) || whole_fail(task, &tree));
    tally->canvas.population = quadtree_count_in(&tree, (Box){-tree.origin.x, -tree.origin.y, size.width, size.height});
    sums->box = box_move(sums->box, tree.origin.x, tree.origin.y);
    quadtree_close(&tree);
    return good;
}

static void compute(const Task *task) {
    if (task->inputs->on_plane) {
        device_upload(task->device, task->out[0].data, task->state, sizeof(PlaneTally));
        return;
    }
    const TallyJob job = {task->in[0], .bonds = task->inputs[0].meaning.cells.spins.present};
    RUN_KERNEL(tally, task->device, &job, task->out[0].data);
}

const Stage sums_stage = {
    .name = "(sums)",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    .ports = {SUMS_PORT},
    .options = NO_OPTIONS,
    .state_size = sizeof(PlaneTally),
    .describe = describe,
    .picture = &(const PictureOps){.needs = needs, .upload = sum_whole, .compute = compute},
};
