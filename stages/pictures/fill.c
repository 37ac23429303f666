// The `fill` stage: an image of one colour, or of a linear or radial gradient.
#include "kernels/pictures/fill.h"
#include "stages/stage.h"

typedef enum { GRADIENT_LINEAR, GRADIENT_RADIAL } Gradient;

typedef struct {
    SourceOptions source;
    Pixel color;
    Colors colors;
    Gradient gradient;
    double angle, radius;
    Pair center;
} Options;

static const Option table[] = {
    {OPTION(color, COLOR), .fallback = "black", .help = "One colour for every pixel"},
    {OPTION(colors, COLORS), .help = "The evenly spaced colours of a gradient, in place of `color`"},
    {OPTION(gradient, CHOICE), .fallback = "linear", CHOICES("linear", "radial"), .help = "The gradient's form"},
    {OPTION(angle, NUMBER), .fallback = "90", RANGE(-1e9, 1e9),
     .help = "A linear gradient's direction, in degrees: 0 runs right and 90 down. Its ends touch the corners"},
    {OPTION(center, PAIR), .fallback = "[0.5, 0.5]", RANGE(-100, 100),
     .help = "The gradient's middle, as shares of the width and height"},
    {OPTION(radius, NUMBER), .fallback = "1", RANGE(1e-6, 100),
     .help = "Where a radial gradient ends, as a share of half the diagonal"},
    SOURCE_OPTIONS,
    {0},
};

static Ramp ramp_of(const Task *task) {
    const Options *const options = task->options;
    return task_given(task, &options->colors) ? options->colors.list : (Ramp){1, {options->color}};
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    if (task_given(task, &options->color) && task_given(task, &options->colors)) {
        return TASK_FAIL(task, &options->color, "give `color` or `colors`, not both");
    }
    const Ramp ramp = ramp_of(task);
    task->outputs[0].meaning.alpha = colors_have_alpha(ramp.colors, ramp.count);
    task->outputs[0].is_borderless = true;
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const double width = task->outputs[0].size.width;
    const double height = task->outputs[0].size.height;
    Fill fill = {.ramp = ramp_of(task),
                 .radial = options->gradient == GRADIENT_RADIAL,
                 .origin_x = options->center.x * width,
                 .origin_y = options->center.y * height};
    if (fill.radial) {
        fill.slope_x = fill.slope_y = 2 / (options->radius * sqrt(width * width + height * height));
    } else {
        const Complex way = real_turn(options->angle);
        const double length = fabs(way.re) * width + fabs(way.im) * height;
        fill.slope_x = way.re / length;
        fill.slope_y = way.im / length;
    }
    RUN_KERNEL(fill, task->device, &fill, task->out[0]);
}

const Stage fill_stage = {
    .name = "fill",
    .featured = "color",
    .summary = "An image of one colour, or a linear or radial gradient",
    .example = "- {type: fill, gradient: radial, colors: [\"#ffd166\", \"#ef476f\", \"#26143c\"]}\n",
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .describe = describe,
    .compute = compute,
};
