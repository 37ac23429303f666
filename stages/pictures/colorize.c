// colorize: an image from a field or from cells.
#include "kernels/each/colorize.h"
#include "stages/formats/palettes/palette.h"
#include "stages/pictures/palettes.h"
#include "stages/stage.h"

#include <stdlib.h>

typedef struct {
    Colors palette;
    Pair range;
    double period, shift;
    Curve curve;
    Pixel inside;
} Options;

static const Option table[] = {
    {OPTION(palette, COLORS), .fallback = "dusk", .choices = PALETTE_NAMES, .format = &PALETTE_FORMAT,
     .help = "The colours, evenly spaced"},
    {OPTION(range, PAIR), RANGE(-1e300, 1e300),
     .help = "The values that get the first and the last colour. By default [0, 1], but a fractal gets a period"},
    {OPTION(period, NUMBER), RANGE(1e-300, 1e300),
     .help = "The palette repeats each time that the curved value grows by this. For a fractal, 9 by default"},
    {OPTION(shift, NUMBER), .fallback = "0", RANGE(-1e9, 1e9), .help = "Moves along the palette, whose length is 1"},
    {OPTION(curve, CHOICE), CHOICES("linear", "sqrt", "log"),
     .help = "Applied to values first; log is ln(1 + value). By default linear, but sqrt for a fractal with no range "
             "or period"},
    {OPTION(inside, COLOR), .fallback = "black", .help = "The colour of +infinity"},
    {0},
};

static Levels levels_of(const Task *task) {
    const Options *const options = task->options;
    Levels levels = task->inputs[0].levels;
    if (task_given(task, &options->range) || task_given(task, &options->period)) {
        levels = (Levels){options->range.x, options->range.y, options->period, CURVE_LINEAR};
    } else if (levels.period > 0 && task_given(task, &options->curve)) {
        // Under another curve, the first turn of the palette still ends at about the same value.
        static const double periods[] = {[CURVE_LINEAR] = 9, [CURVE_SQRT] = 1, [CURVE_LOG] = 0.4};
        levels.period *= periods[options->curve] / periods[levels.curve];
    }
    levels.curve = task_given(task, &options->curve) ? options->curve : levels.curve;
    return levels;
}

static bool read_palette(const Task *task, Palette *palette) {
    FileBytes file;
    const bool read = task_read_input(task, &((const Options *)task->options)->palette, &file) &&
                      palette_read(&file, levels_of(task).period > 0, palette, task->error);
    free(file.data);
    return read;
}

// The state is the palette, if that is a file's.
static bool describe(Task *task) {
    const Options *const options = task->options;
    Palette *const file = task->state;
    if (options->palette.path && !file->colors && !read_palette(task, file)) {
        return false;
    }
    task->upload_bytes = (size_t)file->count * sizeof(Pixel);
    task->shape.alpha = colors_have_alpha(options->palette.list.colors, options->palette.list.count) ||
                        colors_have_alpha(file->colors, file->count) ||
                        (task->inputs[0].has_inside && options->inside.alpha != CHANNEL_MAX);
    return true;
}

static bool prepare(Task *task) {
    return task->upload_bytes == 0 || task_upload_copy(task, ((const Palette *)task->state)->colors);
}

static void release(const Task *task) {
    free(((Palette *)task->state)->colors);
}

static bool check(Task *task) {
    const Options *const options = task->options;
    if (task_given(task, &options->range) && task_given(task, &options->period)) {
        return TASK_FAIL(task, &options->period, "give `range` or `period`, not both");
    }
    const Levels levels = levels_of(task);
    if (levels.period == 0 && curve_apply(levels.curve, levels.low) == curve_apply(levels.curve, levels.high)) {
        return TASK_FAIL(task, &options->range, "the two ends of `range` must differ");
    }
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Levels levels = levels_of(task);
    const bool cyclic = levels.period > 0;
    const double start = cyclic ? 0 : curve_apply(levels.curve, levels.low);
    Colorize colorize = {
        .in = task->in[0],
        .ramp = options->palette.choice < 0 ? options->palette.list : palette_ramp(options->palette.choice, cyclic),
        .inside = options->inside,
        .curve = levels.curve,
        .cyclic = cyclic,
        .start = start,
        .length = cyclic ? levels.period : curve_apply(levels.curve, levels.high) - start,
        .shift = options->shift,
    };
    if (options->palette.path) {
        colorize.long_ramp = task->resident;
        colorize.ramp.count = ((const Palette *)task->state)->count;
    }
    RUN_KERNEL(colorize, task->device, &colorize, task->out);
}

const Stage colorize_stage = {
    .name = "colorize",
    .summary = "Colours a field or cells through a palette. The defaults suit the stage that is read, never its data",
    .notes = "A palette file is a Fractint `.map`, with channels up to 255 or else up to 1, or a GIMP `.ggr` gradient. "
             "Cells count as 0 when dead and 1 when "
             "live, and the dying states of Generations lie between.",
    .example = "- {type: mandelbrot, value: smooth}\n"
               "- {type: colorize, palette: ember, curve: log, period: 2.5}\n",
    .inputs = {{.name = "in", .kinds = KIND_FIELD | KIND_CELLS}},
    .gives = KIND_IMAGE,
    STAGE_OPTIONS(table),
    .state_size = sizeof(Palette),
    .describe = describe,
    .check = check,
    .prepare = prepare,
    .release = release,
    .compute = compute,
};
