// formula: the orbit of each pixel under a user's own steps.
#include "kernels/fractals/passes.h"
#include "stages/formulas/compiled.h"
#include "stages/fractals/iterations.h"
#include "stages/names.h"

typedef enum { FORMULA_SINGLE, FORMULA_DOUBLE, FORMULA_DOUBLE_DOUBLE, FORMULA_AUTO } FormulaPrecision;

// The smallest pixel that double-doubles accept, as a fraction of max(1, |center|).
#define FINEST_DOUBLE_DOUBLE_PIXEL 1e-29

typedef struct {
    SourceOptions source;
    ViewOptions view;
    FormulaPrecision precision;
    EdgeMode edges;
    OrbitTexts texts;
    const char *outputs[MAX_PORTS - 1], *inside[MAX_PORTS - 1];
    Complex params[FORMULA_MOST_PARAMETERS];
} Options;

static const Option table[] = {
    {ORBIT_TEXT(start), .flags = OPTION_REQUIRED, .help = "Statements that set the variables, as from `pixel`"},
    {ORBIT_TEXT(step), .flags = OPTION_REQUIRED, .help = "The statements of one step"},
    {ORBIT_TEXT(until), .help = "The orbit ends once this holds. With none it takes all `iterations`"},
    {OPTION(outputs, TEXT), NAMED(outputs), .flags = OPTION_NAMES_PORTS,
     .help = "More ports, each a text of the variables at the end. A colour gives an image"},
    {OPTION(inside, TEXT), NAMED(inside),
     .help = "For any of `outputs`, its text where `until` never holds, in place of +infinity or transparency"},
    PARAMS_OPTION(0),
    EDGES_OPTION,
    VIEW_OPTIONS("0", NULL),
    {OPTION(precision, CHOICE), .fallback = "auto", CHOICES("single", "double", "double-double", "auto"),
     .help = "single is faster, for wide views. auto is double, and double-double in a frame whose pixels are too "
             "small for that"},
    SOURCE_OPTIONS,
    {0},
};
_Static_assert(COUNT(table) - 4 + 2 * (MAX_PORTS - 1) + FORMULA_MOST_PARAMETERS <= MAX_OPTIONS, "each name has a row");

static bool read_outputs(const Task *task, const Scope *scope, FormulaTrees *trees) {
    const Options *const options = task->options;
    Names names = {0};
    bool good = true;
    for (int i = 0; good && i < COUNT(options->outputs) && options->outputs[i]; i++) {
        names_add(&names, task_name_of(task, &options->outputs[i]));
        good = compiled_parse_field(task, &options->outputs[i], names.names[i], scope, trees, 1 + i, false);
    }
    trees->fields = 1 + names.count;
    for (int i = 0; good && i < COUNT(options->inside) && options->inside[i]; i++) {
        const char *const name = task_name_of(task, &options->inside[i]);
        const int output = names_find(&names, name);
        if (output < 0) {
            error_set(task->error, STATUS_CONFIG, "`inside` has `%s`, but `outputs` does not", name);
            names_suggest(&names, name, task->error);
            return task_blame(task, &options->inside[i]);
        }
        good = (options->texts.until || TASK_FAIL(task, &options->inside[i], "with no `until`, no point is inside")) &&
               compiled_parse_field(task, &options->inside[i], name, scope, trees, 1 + output, true);
    }
    return good;
}

static bool read_texts(const Task *task, Scope *scope, FormulaTrees *trees) {
    const Options *const options = task->options;
    trees->purpose = FORMULA_OF_ORBITS;
    return compiled_parse_orbit(task, &options->texts, "pixel", scope, trees) && read_outputs(task, scope, trees);
}

static GraphPrecision precision_of(const Task *task) {
    const Options *const options = task->options;
    const bool is_deep = options->precision == FORMULA_AUTO
                             ? view_pixel_is_below(task, &options->view, FINEST_DOUBLE_PIXEL)
                             : options->precision == FORMULA_DOUBLE_DOUBLE;
    return is_deep ? GRAPH_DOUBLE_DOUBLE : options->precision == FORMULA_SINGLE ? GRAPH_SINGLE : GRAPH_DOUBLE;
}

static uint32_t iterations_of(const Task *task) {
    const int64_t iterations = ((const Options *)task->options)->view.iterations;
    return iterations == ITERATIONS_AUTO ? WIDE_VIEW_ITERATIONS : (uint32_t)iterations;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    if (options->view.iterations == ITERATIONS_AUTO) {
        // With no `until` nothing escapes, and so no view needs more.
        iterations_await_probe(task, &options->view.iterations,
                               options->texts.until ? task->runner->least(task, &options->view.span) : wide_of(1));
    }
    const Meaning meaning = {
        .has_inside = true, .levels = COUNT_LEVELS, .shows_first = task->outputs->meaning.shows_first};
    const Size size = task->outputs->size;
    const CompiledOptions chosen = {options->params, options->edges, precision_of(task), 0};
    // The texts tell which inputs give the stage its size, and the size may then call for another precision.
    return compiled_describe(task, chosen, read_texts, meaning) &&
           (size_equal(size, task->outputs->size) ||
            compiled_describe(task, (CompiledOptions){options->params, options->edges, precision_of(task), 0},
                              read_texts, meaning));
}

static bool check(Task *task) {
    static const struct {
        double finest;
        const char *advice;
    } limits[] = {
        [GRAPH_SINGLE] = {FINEST_SINGLE_PIXEL, "write `precision: double`"},
        [GRAPH_DOUBLE] = {FINEST_DOUBLE_PIXEL, "write `precision: auto`"},
        [GRAPH_DOUBLE_DOUBLE] = {FINEST_DOUBLE_DOUBLE_PIXEL, "deeper zoom is for `mandelbrot` and `julia` alone"}};
    const Options *const options = task->options;
    const GraphPrecision precision = precision_of(task);
    return view_check_stretch(task, &options->view, &options->view.stretch) &&
           view_check_pixels(task, &options->view, &options->view.span, limits[precision].finest,
                             limits[precision].advice);
}

// In double-doubles the viewport gives only a pixel's offset, and the formula adds the centre.
static void bind_job(const Task *task, Viewport view, uint32_t iterations, FormulaJob *job) {
    *job = (FormulaJob){.view = view, .iterations = iterations};
    compiled_bind(task, job);
    if (((const Compiled *)task->state)->formula.is_double_double) {
        compiled_bind_complex(task, &((const Options *)task->options)->view.center, PARAMETER_CENTER, job);
        job->view.center = (Complex){0, 0};
    }
}

// Counts the steps of a grid of orbits on the CPU device `host`, compiling the formula for it. The inputs read as
// zeros. Returns false if memory runs out.
static bool count_grid(const Task *task, Device *host, SampleGrid grid, uint32_t iterations, double *counts) {
    const Options *const options = task->options;
    FormulaJob job;
    bind_job(task, view_sampled(task, &options->view, grid, 0), iterations, &job);
    job.fields[0] = counts;
    FormulaCode code;
    const bool compiled = formula_compile(&code, &((const Compiled *)task->state)->formula, 1, host);
    if (compiled) {
        RUN_KERNEL(formula, host, &code, &job, NULL);
    }
    formula_code_free(&code);
    return compiled && !host->failure[0];
}

static bool count_for_probe(Task *task, SampleGrid grid, uint32_t iterations, double *counts) {
    return count_grid(task, task->device, grid, iterations, counts) || FAIL_FOR_MEMORY(task);
}

static bool probe_iterations(Task *task, Probe *probe) {
    const Options *const options = task->options;
    return !options->texts.until || iterations_probe(task, probe, &options->view, count_for_probe);
}

// Estimates the mean length of an orbit from a few pixels. An orbit that outlasts the sample is assumed to run to the
// end, unless its step is z^2 + c, under which most such orbits soon repeat.
static double mean_steps(const Task *task) {
    enum { MOST_STEPS = 2048 };
    const uint32_t followed = MIN(iterations_of(task), (uint32_t)MOST_STEPS);
    double counts[VIEW_SAMPLED_SIDE * VIEW_SAMPLED_SIDE] = {0};
    Device host;
    device_open_cpu(&host, 1);
    count_grid(task, &host, (SampleGrid){.side = VIEW_SAMPLED_SIDE}, followed, counts);
    const Formula *const formula = &((const Compiled *)task->state)->formula;
    const uint32_t longest = formula->stays_stopped && formula_can_cycle(formula) ? followed : iterations_of(task);
    double steps = 0;
    for (int i = 0; i < COUNT(counts); i++) {
        steps += counts[i] < followed ? counts[i] : longest;
    }
    return steps / COUNT(counts);
}

static Cost cost(const Task *task) {
    return compiled_cost(task, mean_steps(task));
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    compiled_needs(task, rect, demand);
    demand->scratch_bytes =
        task->on_gpu ? passes_scratch_bytes(iterations_of(task),
                                            formula_orbit_bytes(&((const Compiled *)task->state)->formula), rect)
                     : 0;
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    FormulaJob job;
    bind_job(task, view_port(task, &options->view, 0), iterations_of(task), &job);
    compiled_run(task, &job);
}

static bool tell_view(const Task *task, FractalView *view) {
    view->options = &((const Options *)task->options)->view;
    return view_center(task, view->options, &view->center);
}

const Stage formula_stage = {
    .name = "formula",
    .featured = "span iterations",
    .texts_are_formulas = true,
    .summary = "The orbit of each pixel under a formula of your own, compiled when it runs",
    .notes = "[Formulas](formulas.md) has the language. The view is as for `mandelbrot`.",
    .example = "- type: formula\n"
               "  params: {k: 0.5667, p: -0.5}\n"
               "  start: z = pixel; w = 0\n"
               "  step: t = z; z = z^2 + k + p*w; w = t\n"
               "  until: abs(z) > 256\n"
               "  outputs: {smooth: n + 1 - log(log(abs(z)))/log(2), turn: arg(z)}\n"
               "- {type: colorize, in: formula.smooth}\n",
    FORMULA_INPUTS("Pictures that the texts read, as in `calc`"),
    .ports = {{"count", KIND_FIELD, .help = "The number of steps after which `until` first holds, or +infinity"}},
    STAGE_OPTIONS(table),
    .state_size = sizeof(Compiled),
    .describe = describe,
    .check = check,
    .cost = cost,
    .release = compiled_release,
    .needs = needs,
    .upload = compiled_upload,
    .compute = compute,
    .view = tell_view,
    .probe = probe_iterations,
};
