// The `colorize` stage: makes an image from a field or from cells, through a palette.
#include "kernels/pictures/colorize_batch.h"
#include "kernels/pictures/hexagons.h"
#include "stages/formats/palettes/palette.h"
#include "stages/pictures/palettes.h"
#include "stages/pictures/ranks.h"

#include <stdlib.h>
#include <xxhash.h>

typedef enum { MIX_SRGB, MIX_OKLAB } Mix;
typedef enum { ENDS_WRAP, ENDS_HOLD } Ends;
typedef enum { CELL_SQUARE, CELL_HEXAGON } CellShape;

typedef struct {
    Colors palette;
    const char *palette_name;
    Numbers stops;
    Mix mix;
    Pair range;
    double period, shift;
    Ends ends;
    Transfer curve;
    Pixel inside, grid;
    CellShape shape;
} Options;

typedef struct {
    Palette palette;   // The colours from a palette file or from the rule. Empty for any other palette.
    uint64_t uploaded; // A digest of the palette and the stops that task->resident now holds.
} State;

static const Option table[] = {
    {OPTION(palette, COLORS), .fallback = "dusk", .choices = PALETTE_NAMES, .format = &PALETTE_FORMAT,
     .part_chosen_by = "palette_name", .help = "The colours"},
    {OPTION(palette_name, TEXT), .help = "The exact name of a gradient in a .ugr file. By default the first gradient"},
    {OPTION(stops, NUMBERS), RANGE(0, 1),
     .help = "A rising place for each colour, with the end colours held beyond. By default they are evenly spaced"},
    {OPTION(mix, CHOICE), .fallback = "srgb", CHOICES("srgb", "oklab"),
     .help = "How neighbouring colours are mixed. oklab changes evenly to the eye"},
    {OPTION(range, PAIR), RANGE(-1e300, 1e300),
     .help = "The values at which the palette begins and ends. By default [0, 1], but a fractal gets a period, "
             "and a density a range of its own"},
    {OPTION(period, NUMBER), RANGE(1e-300, 1e300),
     .help = "The curved value grows by this over one length of the palette. For a fractal, 9 by default"},
    {OPTION(shift, NUMBER), .fallback = "0", RANGE(-1e9, 1e9), .help = "Moves along the palette, whose length is 1"},
    {OPTION(ends, CHOICE), CHOICES("wrap", "hold"), .flags = OPTION_DERIVED,
     .help = "wrap makes the palette a loop, and hold keeps its end colours beyond it. By default wrap for a field "
             "that has a period or a stated shift, and otherwise hold"},
    {OPTION(curve, CHOICE), CHOICES("linear", "sqrt", "log", "equalize"),
     .help = "Applied to values first. log is ln(1 + value), and equalize the share of the frame's finite values that "
             "are lower. By default linear, but with no range or period, sqrt for a fractal and "
             "a logarithm for a density"},
    {OPTION(inside, COLOR), .fallback = "black", .help = "The colour of +infinity"},
    {OPTION(grid, COLOR), .fallback = "transparent",
     .help =
         "Lines of this colour part the cells of a lattice that `scale` or `resize` has made at least 3 pixels wide"},
    {OPTION(shape, CHOICE), .fallback = "square", CHOICES("square", "hexagon"), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "hexagon draws the cells of a hexagonal rule unsheared, about the lattice's middle. A torus fills the "
             "picture; "
             "any other lattice loses its top right and bottom left corners"},
    {0},
};

static Levels levels_of(const Task *task) {
    const Options *const options = task->options;
    Levels levels = task->inputs[0].meaning.levels;
    if (task_given(task, &options->range) || task_given(task, &options->period)) {
        levels = (Levels){options->range.x, options->range.y, options->period, TRANSFER_LINEAR, 0};
    } else if (options->curve == TRANSFER_EQUALIZE) {
        levels = (Levels){.high = 1};
    } else if (levels.period > 0 && task_given(task, &options->curve)) {
        // Convert the default period to the chosen curve, so that the palette's first cycle ends at about the same
        // value.
        static const double periods[] = {[TRANSFER_LINEAR] = 9, [TRANSFER_SQRT] = 1, [TRANSFER_LOG] = 0.4};
        levels.period *= periods[options->curve] / periods[levels.curve];
    }
    levels.gain = levels.gain == 0 || task_given(task, &options->curve) ? 1 : levels.gain;
    levels.curve = task_given(task, &options->curve) ? options->curve : levels.curve;
    return levels;
}

// Returns whether the palette is a loop. A lattice that `scale` has shrunk to a density gets the default for cells.
static bool wraps(const Task *task) {
    const Options *const options = task->options;
    if (task_given(task, &options->ends)) {
        return options->ends == ENDS_WRAP;
    }
    const bool is_field = buffer_kind(task->inputs) == KIND_FIELD && !task->inputs->meaning.stands_for_cells;
    return is_field && (levels_of(task).period > 0 || task_given(task, &options->shift));
}

// Returns the colours that the rule gives its states. Returns NULL if it gives none, or if an option chooses the
// colouring.
static const Pixel *state_colors(const Task *task) {
    const Options *const options = task->options;
    const void *const members[] = {&options->palette, &options->stops, &options->mix,  &options->range,
                                   &options->period,  &options->shift, &options->curve};
    const CellModel *const model = &task->inputs->meaning.cells;
    bool suits = buffer_kind(task->inputs) == KIND_CELLS && task->inputs->states == model->color_count && !wraps(task);
    for (int i = 0; suits && i < COUNT(members); i++) {
        suits = !task_given(task, members[i]);
    }
    return suits ? model->colors : NULL;
}

// Copies the rule's colours to `palette` in the order of cell_level: dead, the dying states from oldest to youngest,
// and live.
static bool take_state_colors(const Task *task, Palette *palette) {
    const int count = task->inputs->states;
    if (!(palette->colors = malloc((size_t)count * sizeof(Pixel)))) {
        return FAIL_FOR_MEMORY(task);
    }
    for (palette->count = 0; palette->count < count; palette->count++) {
        palette->colors[palette->count] = state_colors(task)[(count - palette->count) % count];
    }
    return true;
}

// Returns whether the colours are in State.palette, and not in the options.
static bool has_own_colors(const Task *task) {
    return ((const State *)task->state)->palette.colors;
}

static bool read_palette(const Task *task, Palette *palette) {
    const Options *const options = task->options;
    FileBytes file;
    const bool read = task->runner->read_input(task, &options->palette, &file) &&
                      (palette_read(&file, wraps(task), palette, task->error) ||
                       (task->error->status == STATUS_CONFIG && task_blame(task, &options->palette_name)));
    free(file.data);
    return read;
}

static bool wraps_hexagons(const Task *task) {
    const CellModel *const model = &task->inputs->meaning.cells;
    return ((const Options *)task->options)->shape == CELL_HEXAGON && model->has_edges && model->edges == EDGES_WRAP;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    task->reduction = ((const Options *)task->options)->curve == TRANSFER_EQUALIZE ? &ranks_stage : NULL;
    Palette *const file = &((State *)task->state)->palette;
    if (options->palette_name && !options->palette.path) {
        return TASK_FAIL(task, &options->palette_name, PALETTE_NAME_NEEDS_UGR);
    }
    if (!file->colors &&
        (options->palette.path ? !read_palette(task, file) : state_colors(task) && !take_state_colors(task, file))) {
        return false;
    }
    // Each bit is zero for what format 2 did, so that its results keep their keys.
    const bool ends_differ_from_period = wraps(task) != (levels_of(task).period > 0);
    task->derived =
        (uint64_t)((state_colors(task) != NULL) | ends_differ_from_period << 1 | file->has_alpha_column << 2 |
                   (options->shape == CELL_HEXAGON) << 3 | wraps_hexagons(task) << 4);
    task->whole_inputs = options->shape == CELL_HEXAGON;
    task->outputs[0].meaning.alpha = colors_have_alpha(options->palette.list.colors, options->palette.list.count) ||
                                     colors_have_alpha(file->colors, file->count) ||
                                     ((task->inputs[0].meaning.has_inside || task->inputs[0].meaning.has_infinity) &&
                                      options->inside.alpha != CHANNEL_MAX);
    return true;
}

// Applies the curve to an end of the range. Under `equalize` the range is already stated in fractions of the pixels.
static double curved(Levels levels, double value) {
    return levels.curve == TRANSFER_EQUALIZE ? value : transfer_apply(levels.curve, levels.gain * value);
}

static int color_count(const Task *task) {
    const Colors *const palette = &((const Options *)task->options)->palette;
    return has_own_colors(task)  ? ((const State *)task->state)->palette.count
           : palette->choice < 0 ? palette->list.count
                                 : RAMP_MAX_COLORS;
}

// Returns the named or listed palette. The ramp is empty if the palette is a file.
static Ramp ramp_of(const Task *task) {
    const Colors *const palette = &((const Options *)task->options)->palette;
    return palette->choice < 0 ? palette->list : palette_ramp(palette->choice, wraps(task));
}

// Byte offsets of the tables in task->resident, which begins with the colours of State.palette.
typedef struct {
    size_t stops, cones, end;
} Layout;

static Layout layout_of(const Task *task) {
    const Options *const options = task->options;
    Layout layout = {.stops = (size_t)((const State *)task->state)->palette.count * sizeof(Pixel)};
    layout.cones = layout.stops + (size_t)options->stops.count * sizeof(double);
    layout.end = layout.cones + (options->mix == MIX_OKLAB ? (size_t)color_count(task) * sizeof(Cones) : 0);
    return layout;
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    if (((const Options *)task->options)->shape == CELL_HEXAGON) {
        stage_needs_all(task, rect, demand);
        demand->scratch_bytes = rect_area(rect) * sizeof(double);
    }
    demand->resident_bytes = layout_of(task).end;
}

static bool upload(Task *task) {
    const Options *const options = task->options;
    State *const state = task->state;
    const Layout layout = layout_of(task);
    const uint64_t digest = XXH3_64bits_withSeed(options->palette.list.colors, sizeof options->palette.list.colors,
                                                 XXH3_64bits(options->stops.values, sizeof options->stops.values));
    if (layout.end == 0 || digest == state->uploaded) {
        return true;
    }
    char *const tables = malloc(layout.end);
    if (!tables) {
        return FAIL_FOR_MEMORY(task);
    }
    const Ramp ramp = ramp_of(task);
    const Pixel *const colors = has_own_colors(task) ? state->palette.colors : ramp.colors;
    memcpy(tables, colors, layout.stops);
    memcpy(tables + layout.stops, options->stops.values, layout.cones - layout.stops);
    for (int i = 0; options->mix == MIX_OKLAB && i < color_count(task); i++) {
        ((Cones *)(void *)(tables + layout.cones))[i] = cones_of(colors[i]);
    }
    device_upload(task->device, task->resident, tables, layout.end);
    free(tables);
    state->uploaded = digest;
    return true;
}

static bool check_stops(const Task *task) {
    const Numbers *const stops = &((const Options *)task->options)->stops;
    for (int i = 1; i < stops->count; i++) {
        if (stops->values[i] < stops->values[i - 1]) {
            return TASK_FAIL(task, stops, "`stops` must rise, but %g follows %g", stops->values[i],
                             stops->values[i - 1]);
        }
    }
    return stops->count == 0 || stops->count == color_count(task) ||
           TASK_FAIL(task, stops, "there are %d `stops`, but the palette has %d colours", stops->count,
                     color_count(task));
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
    if (levels.period == 0 && curved(levels, levels.low) == curved(levels, levels.high)) {
        return TASK_FAIL(task, &options->range, "the two ends of `range` must differ");
    }
    return check_stops(task);
}

// Returns the size in cells, or zeros. Of an input that is no enlarged lattice, each pixel at scale 1 becomes a
// hexagon.
static Size lattice_of(const Task *task) {
    const Size known = task->inputs->meaning.lattice;
    return known.width > 0 || ((const Options *)task->options)->shape != CELL_HEXAGON
               ? known
               : (task->unscaled ? task->unscaled : task->inputs)->size;
}

static void compute_hexagons(const Task *task, Colorize colorize) {
    Hexagons hexagons = {colorize.in,          colorize.across, colorize.down, colorize.glide,
                         wraps_hexagons(task), task->out[0],    colorize.grid};
    colorize.in = (View){task->scratch, task->out[0].rect, KIND_FIELD, 0};
    colorize.grid = pixel_transparent();
    RUN_KERNEL(hexagon_levels, task->device, &hexagons, colorize.in);
    RUN_KERNEL(colorize, task->device, &colorize, task->out[0]);
    if (hexagons.line.alpha > 0) {
        RUN_KERNEL(hexagon_lines, task->device, &hexagons, task->out[0]);
    }
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Levels levels = levels_of(task);
    const bool has_period = levels.period > 0;
    const double start = has_period ? 0 : curved(levels, levels.low);
    const Layout layout = layout_of(task);
    const char *const tables = task->resident;
    Colorize colorize = {
        .in = task->in[0],
        .ramp = ramp_of(task),
        .long_ramp = has_own_colors(task) ? task->resident : NULL,
        .stops = options->stops.count ? (const void *)(tables + layout.stops) : NULL,
        .cones = options->mix == MIX_OKLAB ? (const void *)(tables + layout.cones) : NULL,
        .ranks = task->in[REDUCED_INPUT].data,
        .rank_count = task->inputs[REDUCED_INPUT].size.width,
        .inside = options->inside,
        .curve = levels.curve,
        .gain = levels.gain,
        .cyclic = wraps(task),
        .start = start,
        .length = has_period ? levels.period : curved(levels, levels.high) - start,
        .shift = options->shift,
        .across = {lattice_of(task).width, task->inputs[0].size.width},
        .down = {lattice_of(task).height, task->inputs[0].size.height},
        .glide = buffer_glide(task->inputs),
    };
    colorize.ramp.count = color_count(task);
    const double least = GRID_LEAST_PIXELS;
    const bool has_room = colorize.across.source > 0 && colorize.across.target >= least * colorize.across.source &&
                          colorize.down.target >= least * colorize.down.source;
    colorize.grid = has_room ? options->grid : pixel_transparent();
    if (options->shape == CELL_HEXAGON) {
        compute_hexagons(task, colorize);
    } else {
        RUN_KERNEL(colorize, task->device, &colorize, task->out[0]);
    }
}

// The page draws the palette's colours, and offers the built-in palettes and the gradients of a .ugr file.
static void explain_palette(const Task *task, json_t *notes) {
    const Options *const options = task->options;
    const Ramp ramp = ramp_of(task);
    const Pixel *const colors = has_own_colors(task) ? ((const State *)task->state)->palette.colors : ramp.colors;
    json_object_update_new(explain_option(notes, "palette"),
                           json_pack("{so sb so}", "colors", palette_json(colors, color_count(task), RAMP_MAX_COLORS),
                                     "wraps", wraps(task), "swatches", palette_swatches(wraps(task))));
    FileBytes file = {0};
    json_t *const names = json_array();
    if (options->palette.path && task->runner->read_input(task, &options->palette, &file)) {
        ugr_list(&file, names);
    }
    free(file.data);
    json_object_set(explain_option(notes, "palette_name"), "implied", json_array_get(names, 0));
    json_object_set_new(explain_option(notes, "palette_name"), "choices", names);
}

static void explain(const Task *task, json_t *notes) {
    const Levels levels = levels_of(task);
    if (levels.period > 0) {
        explain_implied(notes, "period", "%g", levels.period);
    } else {
        explain_implied(notes, "range", "[%g, %g]", levels.low, levels.high);
    }
    explain_implied(notes, "ends", "%s", wraps(task) ? "wrap" : "hold");
    explain_implied(notes, "curve", "%s", (const char *const[]){"linear", "sqrt", "log", "equalize"}[levels.curve]);
    explain_palette(task, notes);
}

const Stage colorize_stage = {
    .name = "colorize",
    .featured = "palette shift period",
    .explain = explain,
    .summary = "Colours a field or cells through a palette. The defaults suit the stage that is read, never its data",
    .notes = "[Colouring](coloring.md) has the palette files, `ends` and `equalize`. "
             "Cells count as 0 when dead and 1 when "
             "live, and the dying states of Generations lie between. Cells of a History rule, or of a rule file with "
             "`@COLORS`, get the "
             "rule's colours unless an option chooses others.",
    .example = "- {type: mandelbrot, value: smooth}\n"
               "- {type: colorize, palette: ember, curve: log, period: 2.5}\n",
    .inputs = {{.name = "in", .kinds = KIND_FIELD | KIND_CELLS}},
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .check = check,

    .release = release,

    .needs = needs,
    .upload = upload,
    .compute = compute,
};
