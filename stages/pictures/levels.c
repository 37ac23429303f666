// The `levels` stage: adjusts an image's black point, white point and gamma.
#include "kernels/pictures/levels.h"
#include "stages/stage.h"

typedef struct {
    double black, white, gamma;
} Options;

static const Option table[] = {
    {OPTION(black, NUMBER), .fallback = "0", RANGE(0, 1), .help = "The stored value that becomes 0"},
    {OPTION(white, NUMBER), .fallback = "1", RANGE(0, 1), .help = "The stored value that becomes 1"},
    {OPTION(gamma, NUMBER), .fallback = "1", RANGE(0.01, 100), .help = "Above 1 lightens what lies between"},
    {0},
};

static bool check(Task *task) {
    const Options *const options = task->options;

    return options->black < options->white || TASK_FAIL(task, &options->white, "`white` must be above `black`");
}

static const View TABLE = {.rect = {0, 0, TONE_TABLE_SIDE, TONE_TABLE_SIDE}, .kind = KIND_IMAGE};

// Whether the rectangle has enough pixels to repay computing the table.
static bool uses_table(Rect rect) {
    return rect_area(rect) > 2 * rect_area(TABLE.rect);
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    (void)task;
    demand->scratch_bytes = uses_table(rect) ? view_bytes(TABLE) : 0;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Tone tone = {task->in[0], options->black, options->white, 1 / options->gamma, task->scratch};
    if (uses_table(task->out[0].rect)) {
        RUN_KERNEL(levels_table, task->device, &tone, (View){.data = task->scratch, .rect = TABLE.rect});
        RUN_KERNEL(levels_lookup, task->device, &tone, task->out[0]);
    } else {
        RUN_KERNEL(levels, task->device, &tone, task->out[0]);
    }
}

const Stage levels_stage = {
    .name = "levels",
    .featured = "black white gamma",
    .summary = "Each colour channel becomes ((value - black) / (white - black))^(1 / gamma), within 0 and 1",
    .example = "- {type: fill, colors: [\"#203040\", \"#e0c0a0\"]}\n"
               "- {type: levels, black: 0.1, white: 0.8, gamma: 1.4}\n",
    .inputs = {{.name = "in", .kinds = KIND_IMAGE}},
    GIVES(KIND_IMAGE),
    STAGE_OPTIONS(table),
    .check = check,
    .needs = needs,
    .compute = compute,
};
