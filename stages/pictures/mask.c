// The `mask` stage: makes two-state cells from a field, an image or other cells.
#include "kernels/pictures/mask.h"
#include "stages/plane_cells.h"
#include "stages/stage.h"

typedef enum { SELECT_INSIDE, SELECT_OUTSIDE } Select;

typedef struct {
    Select select;
    double threshold;
    bool keep_rule;
} Options;

static const Option table[] = {
    {OPTION(select, CHOICE), .fallback = "inside", CHOICES("inside", "outside"), .help = "Which part is set"},
    {OPTION(threshold, NUMBER), RANGE(-1e300, 1e300),
     .help = "The least value that is inside. By default a fractal's set alone, and for an image a luma of 0.5"},
    {OPTION(keep_rule, BOOLEAN), .fallback = "true", .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "Whether cells keep their rule, their edges, their step and what lies past the canvas"},
    {0},
};

static bool add_plane_cells(Task *task, Quadtree *tree, int planes) {
    (void)planes;
    return input_add_plane_cells(task, tree, 1);
}

static bool fits_canvas(Task *task) {
    return input_fits_canvas(task);
}

// A mask of spins loses their Hamiltonian, and the rule of `majority` with it.
static bool describe(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    CellModel *const model = &task->outputs[0].meaning.cells;
    const bool keeps = options->keep_rule && buffer_kind(in) == KIND_CELLS;
    if (!keeps || model->spins.present) {
        *model = (CellModel){.step = keeps ? model->step : 0};
    }
    model->unstated_random = NULL;
    task->derived = keeps && (model->rule.text[0] || model->edges != EDGES_WRAP || model->step > 0 || in->plane_cells);
    if (keeps && in->plane_cells && options->select == SELECT_INSIDE) {
        PlaneCells *const own = task->state;
        *own = (PlaneCells){task, in->plane_cells->needs_canvas, .add = add_plane_cells, .fits = fits_canvas};
        task->outputs[0].plane_cells = own;
        task->outputs[0].on_plane = in->on_plane;
    }
    task->outputs[0].on_grid = task->inputs[0].on_grid;
    return true;
}

static bool check(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    const bool given = task_given(task, &options->threshold);
    if (buffer_kind(in) == KIND_FIELD && !in->meaning.has_inside && !given) {
        return TASK_FAIL(task, NULL, "this field does not come from a fractal, so the mask needs a `threshold`");
    }
    if (buffer_kind(in) == KIND_IMAGE && (options->threshold < 0 || options->threshold > 1)) {
        return TASK_FAIL(task, &options->threshold, "`threshold` for an image is a luma from 0 to 1");
    }
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    Mask mask = {.in = task->in[0], .threshold = options->threshold, .outside = options->select == SELECT_OUTSIDE};
    if (!task_given(task, &options->threshold)) {
        mask.threshold = mask.in.kind == KIND_IMAGE ? 0.5 : (double)INFINITY;
    }
    if (mask.in.kind == KIND_FIELD) {
        RUN_KERNEL(mask_field, task->device, &mask, task->out[0]);
    } else if (mask.in.kind == KIND_IMAGE) {
        RUN_KERNEL(mask_image, task->device, &mask, task->out[0]);
    } else {
        RUN_KERNEL(mask_cells, task->device, &mask, task->out[0]);
    }
}

const Stage mask_stage = {
    .name = "mask",
    .featured = "threshold",
    .summary = "Cells that are set inside a fractal, where a field or an image reaches a threshold, or the opposite",
    .example = "- {type: mandelbrot}\n"
               "- {type: mask, select: outside, threshold: 12}\n",
    .inputs = {{.name = "in", .kinds = KIND_ANY}},
    GIVES(KIND_CELLS),
    STAGE_OPTIONS(table),
    .state_size = sizeof(PlaneCells),
    .describe = describe,
    .check = check,
    .compute = compute,
};
