// The `light` stage: shades an image as a relief whose height is a field.
#include "kernels/pictures/light.h"
#include "stages/stage.h"

enum { IN, HEIGHT };

typedef struct {
    double angle, elevation, depth, ambient, specular;
    Transfer curve;
} Options;

static const Option table[] = {
    {OPTION(angle, NUMBER), .fallback = "225", RANGE(-1e9, 1e9),
     .help = "Where the lamp stands, in degrees: 0 is right, 90 below and 225 the upper left"},
    {OPTION(elevation, NUMBER), .fallback = "45", RANGE(1, 90), .help = "The lamp's height, in degrees"},
    {OPTION(depth, NUMBER), .fallback = "8", RANGE(-1e12, 1e12), .flags = OPTION_PIXELS,
     .help = "Pixels of height for each unit of the field. Negative carves it in"},
    {OPTION(curve, CHOICE), .fallback = "linear", CHOICES("linear", "sqrt", "log"),
     .help = "Applied to the field first"},
    {OPTION(ambient, NUMBER), .fallback = "0.35", RANGE(0, 1), .help = "The light left on a slope that faces away"},
    {OPTION(specular, NUMBER), .fallback = "0.3", RANGE(0, 10), .help = "The strength of highlights"},
    {0},
};

static void needs(const Task *task, Rect rect, Demand *demand) {
    (void)task;
    demand->inputs[HEIGHT] = rect_grow(rect, 1);
}

static Direction direction(double angle, double elevation) {
    const Complex around = real_turn(angle);
    const Complex up = real_turn(elevation);
    return (Direction){around.re * up.re, around.im * up.re, up.im};
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Light light = {.in = task->in[IN],
                         .height = task->in[HEIGHT],
                         .curve = options->curve,
                         .depth = options->depth,
                         .lamp = direction(options->angle, options->elevation),
                         .halfway = direction(options->angle, (options->elevation + 90) / 2),
                         .ambient = options->ambient,
                         .specular = options->specular};
    RUN_KERNEL(light, task->device, &light, task->out[0]);
}

const Stage light_stage = {
    .name = "light",
    .featured = "angle depth",
    .summary = "Lights an image as if it lay on a surface whose height is a field. Level ground keeps its colours",
    .example = "- {type: mandelbrot, value: distance}\n"
               "- {type: colorize, palette: copper}\n"
               "- {type: light, height: mandelbrot, curve: sqrt, depth: 3}\n",
    .inputs = {[IN] = {.name = "in", .kinds = KIND_IMAGE},
               [HEIGHT] = {.name = "height", .kinds = KIND_FIELD, .help = "The surface"}},
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),

    .needs = needs,
    .compute = compute,
};
