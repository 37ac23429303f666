// random: a source of random cells, which Life's users call a soup.
#include "kernels/life/soup.h"
#include "stages/slices.h"

typedef struct {
    SourceOptions source;
    double density;
    int64_t states;
    SliceOptions slices;
    int symmetry;
} Options;

typedef enum { SIDE_ANY, SIDE_ODD, SIDE_EVEN } Parity;

// One row for each choice of the option `symmetry`. `orientations` is a bit mask, as in Soup.symmetry.
static const struct {
    unsigned orientations;
    Parity width, height;
} SYMMETRIES[] = {{0x01, SIDE_ANY, SIDE_ANY},   {0x09, SIDE_ODD, SIDE_ODD},   {0x09, SIDE_EVEN, SIDE_ODD},
                  {0x09, SIDE_EVEN, SIDE_EVEN}, {0x69, SIDE_ODD, SIDE_ODD},   {0x69, SIDE_EVEN, SIDE_EVEN},
                  {0x05, SIDE_ANY, SIDE_ODD},   {0x05, SIDE_ANY, SIDE_EVEN},  {0x11, SIDE_ANY, SIDE_ANY},
                  {0x0f, SIDE_ODD, SIDE_ODD},   {0x0f, SIDE_EVEN, SIDE_ODD},  {0x0f, SIDE_EVEN, SIDE_EVEN},
                  {0x99, SIDE_ODD, SIDE_ODD},   {0x99, SIDE_EVEN, SIDE_EVEN}, {0xff, SIDE_ODD, SIDE_ODD},
                  {0xff, SIDE_EVEN, SIDE_EVEN}};
static const char *const SYMMETRY_NAMES[] = {"C1",    "C2_1",  "C2_2", "C2_4",  "C4_1",  "C4_4",
                                             "D2_+1", "D2_+2", "D2_x", "D4_+1", "D4_+2", "D4_+4",
                                             "D4_x1", "D4_x4", "D8_1", "D8_4",  NULL};

static const Option table[] = {
    {OPTION(density, NUMBER), .fallback = "0.5", RANGE(0, 1), .help = "The chance that a cell of two states is live"},
    {OPTION(states, INTEGER), .fallback = "2", RANGE(2, MAX_STATES), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "More than two are drawn evenly"},
    SLICE_OPTIONS(offsetof(Options, slices),
                  "Independent lattices, which advance together. A `census` draws them as it needs them"),
    {OPTION(symmetry, CHOICE), .fallback = "C1", .choices = SYMMETRY_NAMES, .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "About the middle, by [Catagolue's name](census.md#symmetries)"},
    SOURCE_OPTIONS,
    {0},
};

static void draw(const Task *task, Device *device, View slices, uint64_t first, int64_t count) {
    const Options *const options = task->options;
    const BufferType *const type = task->outputs;
    const Soup soup = {slices,
                       count * type->layers,
                       type->size,
                       SYMMETRIES[options->symmetry].orientations,
                       type->layers,
                       (uint64_t)options->slices.first_replica + first,
                       task->run.random_key,
                       chance_of(options->density)};
    RUN_KERNEL(soup, device, &soup, soup_range(&soup));
}

static bool has_parity(int side, Parity parity) {
    return parity == SIDE_ANY || side % 2 == (parity == SIDE_ODD);
}

static bool check_symmetry(const Task *task) {
    static const char *const words[] = {"any", "an odd", "an even"};
    const Options *const options = task->options;
    const Size size = task->outputs->size;
    const Parity width = SYMMETRIES[options->symmetry].width;
    const Parity height = SYMMETRIES[options->symmetry].height;
    if (SYMMETRIES[options->symmetry].orientations > 0x0f && size.width != size.height) {
        return TASK_FAIL(task, &options->symmetry, "%s needs a square size, not %dx%d",
                         SYMMETRY_NAMES[options->symmetry], size.width, size.height);
    }
    return (has_parity(size.width, width) && has_parity(size.height, height)) ||
           TASK_FAIL(task, &options->symmetry, "%s needs %s width and %s height, not %dx%d",
                     SYMMETRY_NAMES[options->symmetry], words[width], words[height], size.width, size.height);
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    BufferType *const cells = task->outputs;
    cells->on_grid = true;
    cells->states = (int)options->states;
    cells->meaning.cells.has_stated_states = true;
    cells->meaning.cells.unstated_random = task_given(task, &options->states) ? NULL : task->name;
    // A reader may draw replicas later, when an animated option has another frame's value. So `replicas` is offered
    // only if no option is animated.
    *(Replicas *)task->state = (Replicas){task, draw, SYMMETRY_NAMES[options->symmetry], options->density};
    cells->replicas = task->runner->animated_option(task, NULL) ? NULL : task->state;
    task->derived = (uint64_t)options->symmetry;
    if (!slices_describe(task, &options->slices, cells)) {
        return false;
    }
    if (options->states > 2 && task_given(task, &options->density)) {
        return TASK_FAIL(task, &options->density,
                         "`density` is for two states; for an ordered start, write `states: 2` here and the larger "
                         "number in `potts`");
    }
    return check_symmetry(task);
}

static bool check(Task *task) {
    return !task->ports_read || slices_check_rows(task, task->outputs);
}

static Cost cost(const Task *task) {
    return task->outputs->states > 2 ? (Cost){.core_ns = 20, .grain = 1 << 19, .gpu_ns = 0.01}
                                     : (Cost){.core_ns = 0.3, .grain = 1 << 19, .gpu_ns = 1e-3};
}

static void compute(const Task *task) {
    draw(task, task->device, task->out[0], 0, task->outputs->batch);
}

const Stage random_stage = {
    .name = "random",
    .featured = "density",
    .summary = "Random cells, which depend only on the seed, this stage's name and each cell's place",
    .notes = "Pictures show the first layer of the first replica; a `.npy` or a table is refused after a stage that "
             "has dropped the others. `life` and `majority` take replicas, and `ising` and "
             "`potts` layers too.",
    .example = "- {type: random, density: 0.3}\n",
    .is_random = true,
    GIVES(KIND_CELLS),
    STAGE_OPTIONS(table),
    .state_size = sizeof(Replicas),
    .describe = describe,
    .check = check,
    .cost = cost,
    .compute = compute,
};
