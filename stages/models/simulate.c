// simulate: a lattice model that the user writes down.
#include "stages/formulas/compiled.h"
#include "stages/models/state.h"
#include "stages/registry.h"

#include <inttypes.h>

typedef KernelOptions Kernel;
static const Option kernel_table[] = {
    {COMMON(Kernel, radius, NUMBER), RANGE(0, SYNTAX_FARTHEST_OFFSET),
     .flags = OPTION_REQUIRED | OPTION_ABOVE_LOW | OPTION_FIXED, .help = "Only sites that are nearer than this count"},
    {COMMON(Kernel, weight, TEXT), .flags = OPTION_REQUIRED,
     .help = "A text of `dx`, `dy`, `dz`, the parameters and `r`, which is the distance over `radius`"},
    {COMMON(Kernel, normalize, BOOLEAN), .fallback = "true", .help = "Whether the weights are scaled to sum to 1"},
    {0},
};

typedef ModelOptions Options;
static const Option table[] = {
    {OPTION(fields, TEXT), NAMED(fields), .flags = OPTION_NAMES_PORTS,
     .help = "Each field's name, and the text of its start. Each is a port, and the first is the stage's bare name"},
    {OPTION(update, TEXT), LISTED(update), .flags = OPTION_REQUIRED,
     .help = "The statements of a step. A list of such texts is passes, which run in order"},
    PARAMS_OPTION(OPTION_OFTEN_REAL),
    {OPTION(kernels, TEXT), NAMED(kernels), .members = kernel_table, .help = "The kernels for `convolve`"},
    {OPTION(observe, TEXT), NAMED(observe), .flags = OPTION_VIEW,
     .help = "What tables read: expressions of `mean(TEXT)`s over a replica's sites. By default each field's mean"},
    {OPTION(derived, TEXT), NAMED(derived), .flags = OPTION_VIEW,
     .help = "For `statistics`: expressions of the long-run averages of `observe`"},
    {OPTION(edges, CHOICE), .fallback = "wrap", EDGE_CHOICES,
     .help = "What lies past an edge. mirror lets nothing flow out, and clamp repeats the edge's site"},
    {OPTION(order, CHOICE), .fallback = "synchronous", CHOICES("synchronous", "sublattices"),
     .help = "sublattices updates groups of sites in turn, as Monte Carlo needs"},
    {OPTION(precision, CHOICE), .fallback = "single", CHOICES("single", "double"),
     .help = "Of the fields, the arithmetic and the functions"},
    CLOCK_OPTIONS(offsetof(Options, clock), "The number of the step that it starts from"),
    SLICE_OPTIONS(offsetof(Options, slices), "Independent lattices, which advance together"),
    SOURCE_OPTIONS,
    {0},
};
_Static_assert(COUNT(table) + MOST_FIELDS + MOST_PASSES + FORMULA_MOST_PARAMETERS + 3 * MOST_KERNELS +
                       2 * MOST_OBSERVABLES <=
                   MAX_OPTIONS,
               "each name has a row");
_Static_assert((int)MOST_FIELDS < MAX_PORTS, "each field has a port");

// Takes the layers or the replicas of an input, which has `own` of them. `stated` is the option for that number.
static bool take_count(const Task *task, int slot, int64_t own, const int64_t *stated, const char *what,
                       int64_t *count) {
    const bool agrees = own == 1 || own == *count || (*count == 1 && !task_given(task, stated));
    if (!agrees) {
        return TASK_FAIL(task, stated, "the input `%s` has %" PRId64 " %s, but the lattice has %" PRId64,
                         formula_input_name(task, slot), own, what, *count);
    }
    *count = MAX(*count, own);
    return true;
}

static bool take_input(const Task *task, int slot, BufferType *type) {
    const Options *const options = task->options;
    const BufferType *const input = &task->inputs[slot];
    int64_t layers = type->layers;
    if (!size_equal(input->size, type->size)) {
        return TASK_FAIL(task, &options->source.size, "the input `%s` is %dx%d, but the lattice is %dx%d: %s",
                         formula_input_name(task, slot), input->size.width, input->size.height, type->size.width,
                         type->size.height, registry_resizer());
    }
    const bool good = task_has_all_slices_of(task, input) &&
                      take_count(task, slot, input->layers, &options->slices.depth, "layers", &layers) &&
                      take_count(task, slot, input->batch, &options->slices.replicas, "replicas", &type->batch);
    type->layers = (int)layers;
    if (!task_given(task, &options->slices.first_replica) && type->meaning.first_replica == 0) {
        type->meaning.first_replica = input->meaning.first_replica;
    }
    return good;
}

// Sets *type to the type that every field has.
static bool describe_lattice(Task *task, Model *model, BufferType *type) {
    const Options *const options = task->options;
    const bool takes_size = formula_input_name(task, 0) && !task_given(task, &options->source.size);
    *type = buffer_of_kind(KIND_FIELD, takes_size ? task->inputs->size : task->outputs->size);
    type->element = model_is_single(task) ? ELEMENT_F32 : ELEMENT_F64;
    type->on_grid = true;
    bool good = slices_describe(task, &options->slices, type);
    for (model->inputs = 0; good && formula_input_name(task, model->inputs); model->inputs++) {
        good = take_input(task, model->inputs, type);
    }
    good = good && slices_check_rows(task, type);
    model->grid =
        (SiteGrid){{type->size.width, type->size.height, type->layers}, good ? (int)type->batch : 1, options->edges};
    return good;
}

static void derive(const Task *task, const double *averages, double *derived) {
    Model *const model = task->state;
    SiteJob job = {.planes = {(void *)averages}, .steps = 1};
    model_bind(task, model, 0, &job.environment);
    for (int i = 0; i < model->observables.derived_count; i++) {
        derived[i] = (double)NAN;
        job.targets[i] = &derived[i];
    }
    sites_run_on_host(&model->codes[PROGRAM_DERIVED], &job);
}

static BufferType describe_array(const Task *task, Model *model, const BufferType *field) {
    const char *const animated = task->runner->animated_option(task, NULL);
    model->observables.moving_cause = animated            ? animated
                                      : model->uses.time  ? "time"
                                      : model->uses.frame ? "frame"
                                                          : NULL;
    model->observables.derive = derive;
    model->observables.model = task;
    BufferType array = buffer_of_kind(KIND_ARRAY, (Size){1, 1});
    array.channels = model->table_width;
    array.batch = field->batch;
    array.on_grid = true;
    array.meaning.first_replica = field->meaning.first_replica;
    array.meaning.observables = &model->observables;
    return array;
}

// The steps depend on the clock only if a text reads the frame.
static uint64_t digest_of(const Task *task, const Model *model) {
    const Clock clock = model->uses.frame ? task->schedule.clock : (Clock){0};
    const uint64_t facts[] = {uses_digest(&model->uses, task->run), task->step_offset, clock.warmup, clock.steps};
    uint64_t digest = XXH3_64bits(facts, sizeof facts);
    for (int slot = 0; slot < model->inputs; slot++) {
        digest = XXH3_64bits_withSeed(formula_input_name(task, slot), strlen(formula_input_name(task, slot)), digest);
    }
    return digest;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    Model *const model = task->state;
    BufferType field;
    if (!describe_lattice(task, model, &field) || !model_compile(task, model)) {
        return false;
    }
    for (int port = 0; port < model->fields; port++) {
        task->outputs[port] = field;
    }
    task->outputs[model->fields] = describe_array(task, model, &field);
    task->step_offset = (uint64_t)options->clock.step;
    task->schedule = (Schedule){.clock = clock_of_options(task, &options->clock)};
    task->derived = digest_of(task, model);
    return true;
}

// Weights that move may be in error in any frame.
static bool check(Task *task) {
    Model *const model = task->state;
    bool good = true;
    for (int kernel = 0; good && kernel < model->names.kernel_count; kernel++) {
        good = !model->convolutions[kernel].moves || model_weigh(task, model, kernel, task->frame);
    }
    return good;
}

static Cost cost(const Task *task) {
    const Model *const model = task->state;
    const double bytes = model_is_single(task) ? 1 : 2;
    const bool is_synchronous = ((const Options *)task->options)->order == ORDER_SYNCHRONOUS;
    return (Cost){.core_ns = (0.3 + 0.03 * model->cost) * bytes,
                  .grain = 1 << 14,
                  .gpu_ns = (5e-4 + 3e-5 * model->cost) * bytes,
                  .gpu_doubles = model_is_single(task) ? 0 : model->cost,
                  .launch_ns = is_synchronous ? 1000 : 3000,
                  .compile_seconds = 0.3,
                  .doubles_remedy = "`precision: single`"};
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    (void)rect;
    demand->resident_bytes = simulation_bytes(task);
}

static void release(const Task *task) {
    model_free(task->state);
}

const Stage simulate_stage = {
    .name = "simulate",
    .featured = "steps",
    .texts_are_formulas = true,
    .summary = "A lattice model of your own, such as reaction-diffusion, Lenia or the XY model, compiled when it runs",
    .notes = "[simulate](simulate.md) defines the texts, and [the tutorial](tutorial-models.md) has examples.",
    .example = "- type: simulate\n"
               "  params: {feed: 0.035, kill: 0.06}\n"
               "  fields: {u: 1, v: \"if(abs(pixel) < 0.2, 0.5*random(), 0)\"}\n"
               "  update: |\n"
               "    w = u*v^2\n"
               "    u = u + 0.16*laplacian(u) - w + feed*(1 - u)\n"
               "    v = v + 0.08*laplacian(v) + w - (feed + kill)*v\n"
               "  steps: 20\n"
               "- {type: colorize, in: simulate.v, range: [0, 0.4]}\n",
    .combination = COMBINE_SEQUENTIAL,
    .inputs = {{.name = "inputs",
                .kinds = KIND_CELLS | KIND_FIELD,
                .most_names = MAX_INPUTS,
                .has_any_size = true,
                .help = "What the texts read, as it is in frame 0"}},
    .ports = {SUMS_PORT},
    STAGE_OPTIONS(table),
    .state_size = sizeof(Simulation),
    .describe = describe,
    .check = check,
    .cost = cost,
    .needs = needs,
    .release = release,
    .start = model_start,
    .advance = model_advance,
    .save = model_save,
    .load = model_load,
    .show = model_show,
};
