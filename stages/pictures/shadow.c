// The `shadow` stage: a field that holds the soft shadow that cells cast under a round lamp.
#include "kernels/pictures/shadow/shadow.h"
#include "stages/stage.h"

typedef struct {
    double radius;
    Point offset;
} Options;

static const Option table[] = {
    {OPTION(radius, NUMBER), .fallback = "64", RANGE(0, SHADOW_MAX_RADIUS), .flags = OPTION_PIXELS | OPTION_ABOVE_LOW,
     .help = "Of the disc, in pixels: larger is softer"},
    {OPTION(offset, POINT), .fallback = "[0, 0]", .flags = OPTION_PIXELS,
     .help = "How far the shadow falls right and down"},
    {0},
};

// Returns the radius, raised so that the disc's area is at least 1. A smaller disc would still cover its centre cell,
// and dividing by its area would give a shadow far above 1.
static double disc_radius(const Options *options) {
    return MAX(options->radius, 1 / sqrt(REAL_PI));
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    const Options *const options = task->options;
    demand->inputs[0] =
        rect_grow(rect_move(rect, -options->offset.x, -options->offset.y), shadow_reach(disc_radius(options)));
    demand->scratch_bytes = shadow_scratch_bytes(disc_radius(task->options), rect);
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    shadow_run(task->device, task->in[0], task->out[0], disc_radius(options), options->offset, task->scratch);
}

const Stage shadow_stage = {
    .name = "shadow",
    .featured = "radius offset",
    .summary = "The set cells within a disc around each pixel, divided by the disc's area",
    .notes = "At (x, y): the number of set cells at (x - offset_x + i, y - offset_y + j) with i^2 + j^2 < radius^2, "
             "divided by pi * radius^2. A fractal is computed past the canvas as far as needed. Past the edge of a "
             "lattice or a file, cells are clear.",
    .example = "- {type: julia, c: -0.123+0.745i}\n"
               "- {type: mask}\n"
               "- {type: shadow, radius: 12, offset: [8, 8]}\n",
    .inputs = {{.name = "in", .kinds = KIND_CELLS}},
    GIVES(KIND_FIELD),
    STAGE_OPTIONS(table),
    .needs = needs,
    .compute = compute,
};
