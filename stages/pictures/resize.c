// resize, and the two stages that the runner itself inserts where a lattice becomes a picture at another scale.
#include "kernels/each/resize.h"
#include "stages/registry.h"

typedef struct {
    Size size;
} Options;

static const Option table[] = {
    {OPTION(size, SIZE), .flags = OPTION_REQUIRED | OPTION_PIXELS, .help = "The new size"},
    {0},
};

static bool shrinks(const Task *task) {
    return task->shape.size.width < task->inputs[0].size.width || task->shape.size.height < task->inputs[0].size.height;
}

static void become_density(Task *task) {
    task->shape =
        (Shape){.kind = KIND_FIELD, .size = task->shape.size, .endless = task->shape.endless, .levels = {.high = 1}};
}

static bool describe(Task *task) {
    const Shape *const in = &task->inputs[0];
    task->shape = shape_resized(*in, ((const Options *)task->options)->size);
    // Rounding at another scale must not change the kind.
    if (in->kind == KIND_CELLS && (task->unscaled ? task->unscaled->kind == KIND_FIELD : shrinks(task))) {
        become_density(task);
    }
    return true;
}

static int source_edge(int64_t at, int source, int target, int margin) {
    const int64_t edge = divide_down(at * source, target) + margin;
    return (int)MAX(-(1 << 29), MIN(edge, 1 << 29));
}

static void needs(const Task *task, Rect rect, Rect *inputs) {
    const Size from = task->inputs[0].size;
    const Size to = task->shape.size;
    const int left = source_edge(rect.x, from.width, to.width, -1);
    const int top = source_edge(rect.y, from.height, to.height, -1);
    inputs[0] = (Rect){left, top, source_edge(rect.x + rect.width, from.width, to.width, 2) - left,
                       source_edge(rect.y + rect.height, from.height, to.height, 2) - top};
}

static void compute(const Task *task) {
    const Size from = task->inputs[0].size;
    Resize resize = {task->in[0],
                     {from.width, task->shape.size.width},
                     {from.height, task->shape.size.height},
                     task->shape.stands_for_cells,
                     task->inputs[0].on_grid && !shrinks(task)};
    if (resize.in.kind == KIND_IMAGE) {
        RUN_KERNEL(resize_image, task->device, &resize, task->out);
    } else if (resize.in.kind == KIND_FIELD) {
        RUN_KERNEL(resize_field, task->device, &resize, task->out);
    } else if (task->out.kind == KIND_FIELD) {
        RUN_KERNEL(resize_density, task->device, &resize, task->out);
    } else if (shrinks(task) && task->out.states == 2) {
        RUN_KERNEL(resize_mostly_live, task->device, &resize, task->out);
    } else {
        for (int plane = 0; plane < cells_planes(task->out.states); plane++) {
            resize.in = cells_plane(task->in[0], plane);
            RUN_KERNEL(resize_nearest, task->device, &resize, cells_plane(task->out, plane));
        }
    }
}

const Stage resize_stage = {
    .name = "resize",
    .summary = "Any buffer at another size. Shrinking averages areas, and turns cells into a field of density",
    .example = "- {type: random}\n"
               "- {type: life, steps: 30}\n"
               "- {type: resize, size: [24, 16]}\n",
    .inputs = {{.name = "in", .kinds = KIND_ANY, .takes_grid = true}},
    .gives = KIND_ANY,
    STAGE_OPTIONS(table),
    .describe = describe,
    .needs = needs,
    .compute = compute,
};

static bool describe_as_cells(Task *task) {
    task->shape = shape_resized(task->inputs[0], task->shape.size);
    task->shape.on_grid = false;
    task->shape.states = shrinks(task) ? 2 : task->shape.states;
    return true;
}

static bool describe_as_density(Task *task) {
    describe_as_cells(task);
    if (task->shape.kind == KIND_CELLS && shrinks(task)) {
        become_density(task);
        task->shape.stands_for_cells = true;
    }
    return true;
}

const Stage *registry_rescaler(unsigned wanted) {
#define RESCALER                                                                                                       \
    .name = "(scale)", .inputs = {{.name = "in", .kinds = KIND_ANY}}, .gives = KIND_ANY, .options = table + 1,         \
    .needs = needs, .compute = compute
    static const Stage as_cells = {RESCALER, .describe = describe_as_cells};
    static const Stage as_density = {RESCALER, .describe = describe_as_density};
    return wanted & KIND_FIELD ? &as_density : &as_cells;
}
