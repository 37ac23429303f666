// blend: one image on another.
#include "kernels/pictures/blend.h"
#include "stages/stage.h"

enum { FRONT, BACK };

typedef struct {
    BlendMode mode;
    double opacity;
} Options;

static const Option table[] = {
    {OPTION(mode, CHOICE), .fallback = "over", CHOICES("over", "add", "multiply", "screen"),
     .help = "The colour where both images cover, from their stored values"},
    {OPTION(opacity, NUMBER), .fallback = "1", RANGE(0, 1), .help = "Multiplies the front's alpha"},
    {0},
};

static bool describe(Task *task) {
    const Options *const options = task->options;
    task->outputs[0].meaning.alpha =
        task->inputs[BACK].meaning.alpha && (task->inputs[FRONT].meaning.alpha || options->opacity < 1);
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Blend blend = {task->in[FRONT], task->in[BACK], options->mode, options->opacity};
    RUN_KERNEL(blend, task->device, &blend, task->out[0]);
}

const Stage blend_stage = {
    .name = "blend",
    .summary = "Lays one image over another, or adds, multiplies or screens them",
    .example = "- {type: mandelbrot, value: smooth}\n"
               "- {type: colorize}\n"
               "- {type: fill, gradient: radial, colors: [white, \"#403060\"]}\n"
               "- {type: blend, front: fill, back: colorize, mode: multiply, opacity: 0.8}\n",
    .inputs = {[FRONT] = {.name = "front", .kinds = KIND_IMAGE, .help = "The upper image"},
               [BACK] = {.name = "back", .kinds = KIND_IMAGE, .help = "The lower image"}},
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .describe = describe,
    .picture = &(const PictureOps){.compute = compute},
};
