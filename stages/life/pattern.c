// pattern: cells from a file of Golly's or LifeWiki's, or from the same text in the config.
#include "stages/formats/patterns/pattern.h"
#include "kernels/pictures/crop.h"
#include "stages/stage.h"

#include <stdlib.h>

typedef enum { FLIP_NONE, FLIP_X, FLIP_Y } Flip;

typedef struct {
    SourceOptions source;
    const char *path, *rle;
    Point at;
    Flip flip;
    int64_t rotate;
} Options;

typedef struct {
    FileBytes file;
    PatternText text;
    Pattern pattern; // Flipped and rotated.
    bool measured;
    void *painted; // From `prepare` until it is uploaded.
} State;

static const Option table[] = {
    {OPTION(path, INPUT_PATH), .flags = OPTION_FIXED, .format = &PATTERN_FORMAT,
     .help = "An RLE, .cells, Life 1.05 or Life 1.06 file, gzipped or not"},
    {OPTION(rle, TEXT), .help = "The pattern itself, in any format that a file may have"},
    {OPTION(flip, CHOICE), .fallback = "none", CHOICES("none", "x", "y"),
     .help = "x swaps left and right, and y top and bottom"},
    {OPTION(rotate, INTEGER), .fallback = "0", RANGE(0, 270), .flags = OPTION_FIXED,
     .help = "Then turns it clockwise by 0, 90, 180 or 270 degrees"},
    {OPTION(at, POINT), .help = "Where its top left corner goes, after the turn. By default it is centred"},
    SOURCE_OPTIONS,
    {0},
};

static void release(const Task *task) {
    const State *const state = task->state;
    free(state->file.data);
    free(state->painted);
}

static Rect oriented(const Options *options, Rect rect) {
    rect.x = options->flip == FLIP_X ? -rect.x - rect.width : rect.x;
    rect.y = options->flip == FLIP_Y ? -rect.y - rect.height : rect.y;
    for (int degrees = 0; degrees < options->rotate; degrees += 90) {
        rect = (Rect){-rect.y - rect.height, rect.x, rect.height, rect.width};
    }
    return rect;
}

static bool measure(Task *task) {
    const Options *const options = task->options;
    State *const state = task->state;
    if (!options->path == !options->rle) {
        return TASK_FAIL(task, NULL, "a pattern needs either `path` or `rle`");
    }
    if (options->rotate % 90) {
        return TASK_FAIL(task, &options->rotate, "a pattern's `rotate` is 0, 90, 180 or 270");
    }
    if (state->measured) {
        return true;
    }
    if (options->rle) {
        state->text = (PatternText){"rle", options->rle, strlen(options->rle), .is_inline = true};
    } else if (!task->runner->read_input(task, &options->path, &state->file)) {
        return false;
    } else if (!pattern_unpack(&state->file, &state->text, task->error)) {
        return task_blame(task, &options->path);
    }
    state->measured = pattern_measure(&state->text, &state->pattern, task->error);
    if (!state->measured && options->rle) {
        task->error->status = STATUS_CONFIG;
        task_blame(task, &options->rle);
    }
    state->pattern.box = oriented(options, state->pattern.box);
    state->pattern.live = oriented(options, state->pattern.live);
    return state->measured;
}

static bool stated_grid(const Pattern *pattern, Grid *grid) {
    const char *const text = rule_grid(pattern->rule.text);
    Error ignored;
    return text && grid_parse(text, grid, &ignored);
}

static bool own_size(Task *task, Size *size) {
    const Pattern *const pattern = &((const State *)task->state)->pattern;
    Grid grid;
    if (!measure(task)) {
        return false;
    }
    *size = stated_grid(pattern, &grid) ? grid.size : *size;
    return true;
}

// Where the box's corner lies on a canvas of this size. Centred as Golly does it, which matters on a bounded grid.
static Point corner_on(const Task *task, Size canvas) {
    const Options *const options = task->options;
    const Pattern *const pattern = &((const State *)task->state)->pattern;
    Grid grid;
    if (task_given(task, &options->at)) {
        return options->at;
    }
    if (pattern->has_position && stated_grid(pattern, &grid)) {
        return (Point){canvas.width / 2 + pattern->position.x, canvas.height / 2 + pattern->position.y};
    }
    return (Point){canvas.width / 2 - pattern->box.width / 2, canvas.height / 2 - pattern->box.height / 2};
}

static View painted_view(const Task *task, void *data) {
    const Pattern *const pattern = &((const State *)task->state)->pattern;
    return (View){data, pattern->live, KIND_CELLS, pattern->states};
}

static Rect placed(const Task *task, Size canvas) {
    const Pattern *const pattern = &((const State *)task->state)->pattern;
    const Point corner = corner_on(task, canvas);
    return rect_move(pattern->live, corner.x - pattern->box.x, corner.y - pattern->box.y);
}

static bool check(Task *task) {
    const Options *const options = task->options;
    const Size canvas = task->outputs[0].size;
    const Rect live = placed(task, canvas);
    if (rect_area(rect_overlap(live, rect_of(canvas))) == rect_area(live)) {
        return true;
    }
    Size needed = {MAX(canvas.width, live.x + live.width), MAX(canvas.height, live.y + live.height)};
    if (!task_given(task, &options->at)) {
        // A centred pattern moves by half of what the canvas grows.
        needed.width = canvas.width + 2 * MAX(0, MAX(-live.x, live.x + live.width - canvas.width));
        needed.height = canvas.height + 2 * MAX(0, MAX(-live.y, live.y + live.height - canvas.height));
    } else if (live.x < 0 || live.y < 0) {
        return TASK_FAIL(task, &options->at, "`at` puts live cells off the top or the left of the canvas");
    }
    return TASK_FAIL(task, NULL, "the pattern does not fit on %dx%d cells: it needs `size: [%d, %d]`", canvas.width,
                     canvas.height, needed.width, needed.height);
}

static bool describe(Task *task) {
    const Pattern *const pattern = &((const State *)task->state)->pattern;
    if (!measure(task)) {
        return false;
    }
    task->outputs[0].on_grid = true;
    task->outputs[0].states = pattern->states;
    task->outputs[0].meaning.cells = (CellModel){.rule = pattern->rule, .drawn = true};
    return true;
}

static size_t resident_bytes(const Task *task) {
    return view_bytes(painted_view(task, NULL));
}

static bool paint_run(void *context, Rect run, int state) {
    const Task *const task = context;
    pattern_paint(painted_view(task, ((const State *)task->state)->painted), oriented(task->options, run), state);
    return true;
}

static bool prepare(Task *task) {
    State *const state = task->state;
    if (resident_bytes(task) > 0) {
        if (!(state->painted = calloc(1, resident_bytes(task)))) {
            return FAIL(task->error, STATUS_UNAVAILABLE, "too little memory for the pattern of `%s`", task->name);
        }
        pattern_scan(&state->text, paint_run, task);
    }
    free(state->file.data);
    state->file.data = NULL;
    return true;
}

static bool upload(Task *task) {
    State *const state = task->state;
    if (state->painted) {
        device_upload(task->device, task->resident, state->painted, resident_bytes(task));
    }
    free(state->painted);
    state->painted = NULL;
    return true;
}

static Cost cost(const Task *task) {
    (void)task;
    return (Cost){.core_ns = 0.05, .grain = 1 << 19, .gpu_ns = 1e-4};
}

static void compute(const Task *task) {
    const View painted = painted_view(task, task->resident);
    const Rect live = placed(task, task->outputs[0].size);
    crop_planes(task->device, painted, (Point){painted.rect.x - live.x, painted.rect.y - live.y}, task->out[0]);
}

const Stage pattern_stage = {
    .name = "pattern",
    .summary = "Cells from a pattern file, with the rule and the bounded grid that it states",
    .notes = "The format is known by content. In rows with no `.`, a space is a dead cell. Leading dead rows and "
             "columns count, except in Life 1.05 and 1.06. A "
             "live cell off the canvas is an error that names the `size` needed. Macrocell files are refused.",
    .example = "- {type: pattern, rle: b2o$2o$bo!}\n",
    GIVES(KIND_CELLS),
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .check = check,
    .prepare = prepare,
    .cost = cost,
    .release = release,
    .picture = &(
        const PictureOps){.own_size = own_size, .resident_bytes = resident_bytes, .upload = upload, .compute = compute},
};
