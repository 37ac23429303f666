// The `blur` stage: a Gaussian blur of a field or an image.
#include "kernels/pictures/blur/blur.h"
#include "stages/stage.h"

typedef struct {
    double radius;
} Options;

static const Option table[] = {
    {OPTION(radius, NUMBER), .fallback = "4", RANGE(0, 4000), .flags = OPTION_PIXELS,
     .help = "The standard deviation, in pixels"},
    {0},
};

static int reach_of(const Task *task) {
    return blur_reach(((const Options *)task->options)->radius);
}

static bool describe(Task *task) {
    task->outputs[0].meaning.stands_for_cells = false;
    return true;
}

static Cost cost(const Task *task) {
    const double taps = 2 * (2 * reach_of(task) + 1);
    return (Cost){
        .core_ns = 12 + 0.12 * taps, .grain = 1 << 14, .gpu_ns = 0.02 + 0.0002 * taps, .gpu_doubles = 4 * taps};
}

static Rect rows_of(const Task *task, Rect rect) {
    const Rect rows = {rect.x, rect.y - reach_of(task), rect.width, rect.height + 2 * reach_of(task)};
    return task->outputs[0].is_borderless ? rows : rect_overlap(rows, rect_of(task->outputs[0].size));
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    demand->inputs[0] = rect_grow(rect, reach_of(task));
    demand->scratch_bytes = blur_scratch_bytes(((const Options *)task->options)->radius, rows_of(task, rect));
}

static void compute(const Task *task) {
    blur_run(task->device, task->in[0], task->out[0], rows_of(task, task->out[0].rect),
             ((const Options *)task->options)->radius, task->scratch);
}

const Stage blur_stage = {
    .name = "blur",
    .featured = "radius",
    .summary = "A Gaussian blur. Colours count by their alpha, and the inside of a fractal stays inside",
    .notes =
        "It reaches 4 standard deviations. What lies past the edge of a lattice or a file is left out of the mean.",
    .example = "- {type: mandelbrot}\n"
               "- {type: colorize}\n"
               "- {type: blur, radius: 2.5}\n",
    .inputs = {{.name = "in", .kinds = KIND_FIELD | KIND_IMAGE}},
    GIVES(KIND_ANY),
    STAGE_OPTIONS(table),
    .describe = describe,
    .cost = cost,
    .needs = needs,
    .compute = compute,
};
