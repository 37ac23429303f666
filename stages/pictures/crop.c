// The `crop` stage: cuts a rectangle out of any buffer. A rectangle that is larger than the buffer adds a border.
#include "stages/pictures/crop.h"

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
    const BufferType *const in = &task->inputs[0];
    task->outputs[0] = buffer_resized(*in, options->size);
    const Rect part = rect_move(rect_of(options->size), options->at.x, options->at.y);
    task->outputs[0].meaning.alpha |=
        !in->is_borderless && rect_area(rect_overlap(part, rect_of(in->size))) < rect_area(part);
    return true;
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    const Options *const options = task->options;
    demand->inputs[0] = rect_move(rect, options->at.x, options->at.y);
}

void crop_run(Device *device, const Crop *crop, View out) {
    if (out.kind == KIND_CELLS) {
        for (int plane = 0; plane < cells_planes(crop->in.states); plane++) {
            const Crop of_plane = {cells_plane(crop->in, plane), .at = crop->at};
            RUN_KERNEL(crop_cells, device, &of_plane, cells_plane(out, plane));
        }
    } else if (out.kind == KIND_FIELD) {
        RUN_KERNEL(crop_field, device, crop, out);
    } else {
        RUN_KERNEL(crop_image, device, crop, out);
    }
}

static void compute(const Task *task) {
    crop_run(task->device, &(Crop){task->in[0], ((const Options *)task->options)->at, task->in[0].rect}, task->out[0]);
}

const Stage crop_stage = {
    .name = "crop",
    .summary = "A part of any buffer. Past the edge a fractal goes on, and all else is clear, zero or transparent",
    .example = "- {type: random}\n"
               "- {type: crop, at: [-8, -8], size: [64, 48]}\n",
    .inputs = {{.name = "in", .kinds = KIND_ANY}},
    GIVES(KIND_ANY),
    STAGE_OPTIONS(table),
    .describe = describe,
    .needs = needs,
    .compute = compute,
};
