// The `composite` stage: shows a front image where a mask is set, and a shadowed back image through the mask's holes.
#include "kernels/pictures/composite/composite.h"
#include "stages/stage.h"

enum { MASK, SHADOW, FRONT, BACK };

typedef struct {
    double intensity, sharpness;
} Options;

static const Option table[] = {
    {OPTION(intensity, NUMBER), .fallback = "0.8", RANGE(0, 1), .help = "How much light the deepest shadow can take"},
    {OPTION(sharpness, NUMBER), .fallback = "1", RANGE(0, 1e6), .help = "How quickly a shadow deepens"},
    {0},
};

static bool describe(Task *task) {
    task->outputs[0].meaning.alpha = task->inputs[FRONT].meaning.alpha || task->inputs[BACK].meaning.alpha;
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Composite composite = {.mask = task->in[MASK],
                                 .front = task->in[FRONT],
                                 .back = task->in[BACK],
                                 .shadow = task->in[SHADOW],
                                 .intensity = options->intensity,
                                 .sharpness = options->sharpness};
    RUN_KERNEL(composite, task->device, &composite, task->out[0]);
}

const Stage composite_stage = {
    .name = "composite",
    .featured = "intensity",
    .summary =
        "`front` where the mask is set; elsewhere `back`, times 1 - intensity + intensity * exp(-sharpness * shadow)",
    .example = "- {type: julia, c: -0.123+0.745i}\n"
               "- {type: mask, select: outside}\n"
               "- {type: shadow, radius: 12, offset: [8, 8]}\n"
               "- {type: fill, name: paper, color: \"#f4ead5\"}\n"
               "- {type: fill, name: ink, color: \"#d1495b\"}\n"
               "- {type: composite, mask: mask, shadow: shadow, front: paper, back: ink}\n",
    .inputs = {[MASK] = {.name = "mask", .kinds = KIND_CELLS, .help = "Where the front shows"},
               [SHADOW] = {.name = "shadow", .kinds = KIND_FIELD, .optional = true, .help = "Darkens the back"},
               [FRONT] = {.name = "front", .kinds = KIND_IMAGE, .help = "The sheet"},
               [BACK] = {.name = "back", .kinds = KIND_IMAGE, .help = "What shows through its holes"}},
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .describe = describe,
    .compute = compute,
};
