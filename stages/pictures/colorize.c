// colorize: an image from a field or from cells.
#include "kernels/pictures/colorize.h"
#include "stages/formats/palettes/palette.h"
#include "stages/pictures/palettes.h"
#include "stages/stage.h"

#include <stdlib.h>

typedef struct {
    Colors palette;
    Pair range;
    double period, shift;
    Transfer curve;
    Pixel inside, grid;
} Options;

typedef struct {
    Palette palette; // If it is a file's.
    bool uploaded;
} State;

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
    {OPTION(grid, COLOR), .fallback = "transparent",
     .help =
         "Lines of this colour part the cells of a lattice that `scale` or `resize` has made at least 3 pixels wide"},
    {0},
};

static Levels levels_of(const Task *task) {
    const Options *const options = task->options;
    Levels levels = task->inputs[0].meaning.levels;
    if (task_given(task, &options->range) || task_given(task, &options->period)) {
        levels = (Levels){options->range.x, options->range.y, options->period, TRANSFER_LINEAR};
    } else if (levels.period > 0 && task_given(task, &options->curve)) {
        // Under another curve, the first turn of the palette still ends at about the same value.
        static const double periods[] = {[TRANSFER_LINEAR] = 9, [TRANSFER_SQRT] = 1, [TRANSFER_LOG] = 0.4};
        levels.period *= periods[options->curve] / periods[levels.curve];
    }
    levels.curve = task_given(task, &options->curve) ? options->curve : levels.curve;
    return levels;
}

static bool read_palette(const Task *task, Palette *palette) {
    FileBytes file;
    const bool read = task->runner->read_input(task, &((const Options *)task->options)->palette, &file) &&
                      palette_read(&file, levels_of(task).period > 0, palette, task->error);
    free(file.data);
    return read;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    Palette *const file = &((State *)task->state)->palette;
    if (options->palette.path && !file->colors && !read_palette(task, file)) {
        return false;
    }

    task->outputs[0].meaning.alpha = colors_have_alpha(options->palette.list.colors, options->palette.list.count) ||
                                     colors_have_alpha(file->colors, file->count) ||
                                     (task->inputs[0].meaning.has_inside && options->inside.alpha != CHANNEL_MAX);
    return true;
}

static size_t resident_bytes(const Task *task) {
    return (size_t)((const State *)task->state)->palette.count * sizeof(Pixel);
}

static bool upload(Task *task) {
    State *const state = task->state;
    if (state->palette.colors && !state->uploaded) {
        device_upload(task->device, task->resident, state->palette.colors, resident_bytes(task));
    }
    state->uploaded = true;
    return true;
}

static void release(const Task *task) {
    free(((State *)task->state)->palette.colors);
}

static bool check(Task *task) {
    const Options *const options = task->options;
    if (task_given(task, &options->range) && task_given(task, &options->period)) {
        return TASK_FAIL(task, &options->period, "give `range` or `period`, not both");
    }
    const Levels levels = levels_of(task);
    if (levels.period == 0 && transfer_apply(levels.curve, levels.low) == transfer_apply(levels.curve, levels.high)) {
        return TASK_FAIL(task, &options->range, "the two ends of `range` must differ");
    }
    return true;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Levels levels = levels_of(task);
    const bool cyclic = levels.period > 0;
    const double start = cyclic ? 0 : transfer_apply(levels.curve, levels.low);
    Colorize colorize = {
        .in = task->in[0],
        .ramp = options->palette.choice < 0 ? options->palette.list : palette_ramp(options->palette.choice, cyclic),
        .inside = options->inside,
        .curve = levels.curve,
        .cyclic = cyclic,
        .start = start,
        .length = cyclic ? levels.period : transfer_apply(levels.curve, levels.high) - start,
        .shift = options->shift,
        .grid = options->grid,
        .across = {task->inputs[0].meaning.lattice.width, task->inputs[0].size.width},
        .down = {task->inputs[0].meaning.lattice.height, task->inputs[0].size.height},
    };
    if (options->palette.path) {
        colorize.long_ramp = task->resident;
        colorize.ramp.count = ((const State *)task->state)->palette.count;
    }
    const double least = GRID_LEAST_PIXELS;
    if (options->grid.alpha > 0 && colorize.across.source > 0 &&
        colorize.across.target >= least * colorize.across.source &&
        colorize.down.target >= least * colorize.down.source) {
        RUN_KERNEL(colorize_with_grid, task->device, &colorize, task->out[0]);
    } else {
        RUN_KERNEL(colorize, task->device, &colorize, task->out[0]);
    }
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
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .check = check,

    .release = release,
    .picture = &(const PictureOps){.resident_bytes = resident_bytes, .upload = upload, .compute = compute},
};
