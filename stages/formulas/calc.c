// The `calc` stage: evaluates a user's formula at each pixel of its inputs, in every layer and replica.
// An input with a single slice serves all slices of the others.
#include "stages/formulas/compiled.h"

#include <inttypes.h>

typedef struct {
    SourceOptions source;
    const char *value, *inside;
    EdgeMode edges;
    Complex params[FORMULA_MOST_PARAMETERS];
} Options;

static const Option table[] = {
    {OPTION(value, TEXT), .flags = OPTION_REQUIRED,
     .help = "An expression, after any statements. Its real part gives a field, or its colour an image"},
    {OPTION(inside, TEXT),
     .help = "The text for the pixels at which an input is +infinity. Without it they are +infinity, or transparent"},
    PARAMS_OPTION(0),
    EDGES_OPTION,
    SOURCE_OPTIONS,
    {0},
};

static bool read_texts(const Task *task, Scope *scope, FormulaTrees *trees) {
    const Options *const options = task->options;
    trees->purpose = FORMULA_OF_PICTURES;
    trees->fields = 1;
    scope_add(scope, "x", NODE_X, 0);
    scope_add(scope, "y", NODE_Y, 0);
    scope_add(scope, "pixel", NODE_CENTERED, 0)->gives_way = true;
    const bool good = compiled_add_names(task, scope) &&
                      compiled_parse_field(task, &options->value, "value", scope, trees, 0, false) &&
                      compiled_parse_field(task, &options->inside, "value", scope, trees, 0, true);
    for (int slot = 0; formula_input_name(task, slot); slot++) {
        const InputUse *const use = &scope->uses->inputs[slot];
        const bool counts = buffer_kind(&task->inputs[slot]) == KIND_FIELD && (use->at_pixel || !input_has_edges(use));
        trees->inside_inputs |= (unsigned)counts << slot;
    }
    return good;
}

// Returns the first input that has layers or replicas, or NULL.
static const BufferType *sliced_input(const Task *task) {
    for (int slot = 0; formula_input_name(task, slot); slot++) {
        if (buffer_slices(&task->inputs[slot]) > 1) {
            return &task->inputs[slot];
        }
    }
    return NULL;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    BufferType *const type = task->outputs;
    Meaning meaning = {.levels = type->meaning.levels, .has_infinity = true};
    for (int slot = 0; formula_input_name(task, slot); slot++) {
        meaning.has_inside |= task->inputs[slot].meaning.has_inside && !options->inside;
        meaning.shows_first |= task->inputs[slot].meaning.shows_first;
    }
    if (!compiled_describe(task, (CompiledOptions){options->params, options->edges, GRAPH_DOUBLE, 0}, read_texts,
                           meaning)) {
        return false;
    }
    // If an earlier stage has dropped an input's other slices, the remaining slice must not be used for them all.
    if (sliced_input(task) && !meaning.shows_first && buffer_kind(type) == KIND_FIELD) {
        buffer_offer_slices(type, sliced_input(task));
    } else {
        type->meaning.shows_first |= sliced_input(task) != NULL;
    }
    return true;
}

// If only pictures read the result, the plan has kept just the first slice, and any inputs go together.
static bool check(Task *task) {
    const BufferType *const out = task->outputs;
    for (int slot = 0; task->ports_read && buffer_slices(out) > 1 && formula_input_name(task, slot); slot++) {
        const BufferType *const in = &task->inputs[slot];
        if (buffer_slices(in) > 1 && (in->layers != out->layers || in->batch != out->batch)) {
            return TASK_FAIL(task, NULL,
                             "the inputs of `%s` must have the same replicas and layers, or none: `%s` has %" PRId64
                             " and %d, but `%s` has %" PRId64 " and %d",
                             task->name, formula_input_name(task, (int)(sliced_input(task) - task->inputs)), out->batch,
                             out->layers, formula_input_name(task, slot), in->batch, in->layers);
        }
    }
    return true;
}

static Cost cost(const Task *task) {
    return compiled_cost(task, 0);
}

// A replica draws the same random numbers in every run that has it, whatever the run's first replica is.
static void compute(const Task *task) {
    FormulaJob job = {.slice_rows = buffer_slices(task->outputs) > 1 ? task->out[0].rect.height : 0};
    compiled_bind(task, &job);
    const BufferType *const first = sliced_input(task) ? sliced_input(task) : task->inputs;
    job.environment.random_key =
        random_key_of_slice(job.environment.random_key, first->meaning.first_replica * (uint64_t)first->layers);
    compiled_run(task, &job);
}

const Stage calc_stage = {
    .name = "calc",
    .featured = "value",
    .texts_are_formulas = true,
    .summary = "A formula of fields, cells and images, or of the pixel's place alone",
    .notes =
        "[Formulas](formulas.md) has the language. `x` is (column + 0.5) / width, and `y` likewise. Cells count as "
        "their state. The result is an image if `value` is a colour, and otherwise a field, which `colorize` treats as "
        "it does the first input.",
    .example = "- {type: julia, c: -0.8+0.156i}\n"
               "- {type: calc, inputs: {a: julia.smooth, b: julia.distance}, params: {k: 3}, value: a*sqrt(b) + k*x}\n",
    FORMULA_INPUTS("What the text reads. With none it is a source"),
    GIVES(KIND_FIELD),
    STAGE_OPTIONS(table),
    .state_size = sizeof(Compiled),
    .describe = describe,
    .check = check,
    .cost = cost,
    .release = compiled_release,
    .needs = compiled_needs,
    .upload = compiled_upload,
    .compute = compute,
};
