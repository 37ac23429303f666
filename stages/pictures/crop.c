// crop: a part of a buffer, or the buffer with a border.
#include "kernels/each/crop.h"
#include "stages/stage.h"

typedef struct {
    Point at;
    Size size;
} Options;

static const Option table[] = {
    {OPTION(at, POINT), .fallback = "[0, 0]", .flags = OPTION_PIXELS, .help = "The top left corner of the part"},
    {OPTION(size, SIZE), .flags = OPTION_REQUIRED | OPTION_PIXELS, .help = "Its size"},
    {0},
};

static bool describe(Task *task) {
    const Options *const options = task->options;
    const Shape *const in = &task->inputs[0];
    task->shape = shape_resized(*in, options->size);
    const Rect part = rect_move(rect_of(options->size), options->at.x, options->at.y);
    task->shape.alpha |= !in->endless && rect_area(rect_overlap(part, rect_of(in->size))) < rect_area(part);
    return true;
}

static void needs(const Task *task, Rect rect, Rect *inputs) {
    const Options *const options = task->options;
    inputs[0] = rect_move(rect, options->at.x, options->at.y);
}

static void compute(const Task *task) {
    const Crop crop = {task->in[0], ((const Options *)task->options)->at};
    if (crop.in.kind == KIND_CELLS) {
        crop_planes(task->device, crop.in, crop.at, task->out);
    } else if (crop.in.kind == KIND_FIELD) {
        RUN_KERNEL(crop_field, task->device, &crop, task->out);
    } else {
        RUN_KERNEL(crop_image, task->device, &crop, task->out);
    }
}

const Stage crop_stage = {
    .name = "crop",
    .summary = "A part of any buffer. Past the edge a fractal goes on, and all else is clear, zero or transparent",
    .example = "- {type: random}\n"
               "- {type: crop, at: [-8, -8], size: [64, 48]}\n",
    .inputs = {{.name = "in", .kinds = KIND_ANY}},
    .gives = KIND_ANY,
    STAGE_OPTIONS(table),
    .describe = describe,
    .needs = needs,
    .compute = compute,
};
