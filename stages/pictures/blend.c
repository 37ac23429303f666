// The `blend` stage: blends one image over another, with a blend mode, an opacity and an optional mask.
#include "kernels/pictures/blend.h"
#include "stages/pictures/anchor.h"
#include "stages/pictures/crop.h"
#include "stages/registry.h"

enum { FRONT, BACK, MASK };

typedef struct {
    BlendMode mode;
    double opacity, margin;
    Anchor anchor;
} Options;

// `margin` has no fallback in the table, so that a blend with no anchor keeps its key.
static const double USUAL_MARGIN = 0.02;

static const Option table[] = {
    {OPTION(mode, CHOICE), .fallback = "over",
     CHOICES("over", "add", "multiply", "screen", "normal", "overlay", "darken", "lighten", "color-dodge", "color-burn",
             "hard-light", "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity"),
     .help = "The colour where both images cover, from their stored values, as in CSS. `over` is `normal`"},
    {OPTION(opacity, NUMBER), .fallback = "1", RANGE(0, 1), .help = "Multiplies the front's alpha"},
    {OPTION(anchor, CHOICE), ANCHOR_CHOICES,
     .help = "Where the front lies on the back. The front may then have another size, and the mask has the front's"},
    {OPTION(margin, NUMBER), RANGE(-10, 10),
     .help = "With an `anchor`, the gap to the edge, as a share of the back's height. By default 0.02"},
    {0},
};

static bool is_anchored(const Task *task) {
    return task_given(task, &((const Options *)task->options)->anchor);
}

static bool has_mask(const Task *task) {
    return buffer_kind(&task->inputs[MASK]) != KIND_NONE;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    const Size front = task->inputs[FRONT].size;
    const Size back = task->inputs[BACK].size;
    if (!is_anchored(task) && !size_equal(front, back)) {
        return TASK_FAIL(task, NULL, "the `back` is %dx%d but the `front` is %dx%d: %s, or give an `anchor`",
                         back.width, back.height, front.width, front.height, registry_resizer());
    }
    if (!is_anchored(task) && task_given(task, &options->margin)) {
        return TASK_FAIL(task, &options->margin, "`margin` needs an `anchor`");
    }
    if (is_anchored(task)) {
        task->outputs[0] = buffer_following((const BufferType[MAX_INPUTS]){task->inputs[BACK]}, KIND_IMAGE);
        task->outputs[0].is_borderless = false;
    }
    task->outputs[0].meaning.alpha =
        task->inputs[BACK].meaning.alpha &&
        (task->inputs[FRONT].meaning.alpha || options->opacity < 1 || has_mask(task) || is_anchored(task));
    return true;
}

// Returns the front's pixel that lies on the back's top left corner.
static Point front_at(const Task *task) {
    const Options *const options = task->options;
    const Size front = task->inputs[FRONT].size;
    const Pair corner =
        anchor_corner(options->anchor, task_given(task, &options->margin) ? options->margin : USUAL_MARGIN,
                      task->inputs[BACK].size, (Pair){front.width, front.height});
    return (Point){-(int)floor(corner.x + 0.5), -(int)floor(corner.y + 0.5)};
}

// An anchored front is first moved into the scratch, and its mask after it.
static size_t moved_front_bytes(Rect rect) {
    return round_up(rect_area(rect) * sizeof(Pixel), 256);
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    if (is_anchored(task)) {
        const Point at = front_at(task);
        demand->inputs[FRONT] = demand->inputs[MASK] =
            rect_overlap(rect_move(rect, at.x, at.y), rect_of(task->inputs[FRONT].size));
        demand->scratch_bytes =
            moved_front_bytes(rect) + (has_mask(task) ? buffer_bytes(&task->inputs[MASK], rect) : 0);
    }
}

static View moved(const Task *task, int slot, void *memory) {
    const View in = task->in[slot];
    const View out = buffer_view(&task->inputs[slot], memory, task->out[0].rect);
    crop_run(task->device, &(Crop){in, front_at(task), rect_overlap(in.rect, rect_of(task->inputs[slot].size))}, out);
    return out;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    Blend blend = {task->in[FRONT], task->in[BACK], task->in[MASK], options->mode, options->opacity};
    if (is_anchored(task)) {
        blend.front = moved(task, FRONT, task->scratch);
    }
    if (is_anchored(task) && has_mask(task)) {
        blend.mask = moved(task, MASK, (char *)task->scratch + moved_front_bytes(task->out[0].rect));
    }
    RUN_KERNEL(blend, task->device, &blend, task->out[0]);
}

const Stage blend_stage = {
    .name = "blend",
    .featured = "mode opacity",
    .summary = "Lays one image over another, in any of the W3C's blend modes",
    .example = "- {type: mandelbrot, value: smooth}\n"
               "- {type: colorize}\n"
               "- {type: fill, gradient: radial, colors: [white, \"#403060\"]}\n"
               "- {type: blend, front: fill, back: colorize, mode: multiply, opacity: 0.8}\n",
    .inputs = {[FRONT] = {.name = "front", .kinds = KIND_IMAGE, .help = "The upper image"},
               [BACK] = {.name = "back", .kinds = KIND_IMAGE, .has_any_size = true, .help = "The lower image"},
               [MASK] = {.name = "mask",
                         .kinds = KIND_CELLS | KIND_FIELD,
                         .optional = true,
                         .help = "Multiplies the front's alpha. A value is held to 0 to 1, so +infinity is 1"}},
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .describe = describe,
    .needs = needs,
    .compute = compute,
};
