// scatter: counts where the orbits of a user's formula go.
#include "stages/scatter/state.h"

#include <xxhash.h>

enum { PORT_DENSITY, PORT_HITS, FIRST_OUTPUT_PORT };
// The default of `skip` with no `until`, and what an orbit counts as for `quality` with an `until`.
enum { USUAL_STEPS = 20 };
// With more hits than this, the sum of an output could wrap.
static const double MOST_HITS = 0x1p64 / SCATTER_ONE;

typedef ScatterOptions Options;
static const Option table[] = {
    {ORBIT_TEXT(start), .flags = OPTION_REQUIRED,
     .help = "Statements that set the variables, as from `random()`. `orbit` is the orbit's number, from 0"},
    {ORBIT_TEXT(step), .flags = OPTION_REQUIRED, .help = "The statements of one step"},
    {ORBIT_TEXT(until), .help = "The orbit ends once this holds, and that point is not plotted"},
    {OPTION(plot, TEXT), LISTED(plot), .fallback = "z",
     .help = "The point that is plotted after each step. A list plots several, for symmetry"},
    {OPTION(outputs, TEXT), NAMED(outputs), .flags = OPTION_NAMES_PORTS,
     .help =
         "More ports, each the mean over a pixel's hits of a text that is held to 0 to 1, or +infinity with no hit"},
    PARAMS_OPTION(OPTION_OFTEN_REAL),
    {VIEW_OPTION(iterations, INTEGER), .fallback = "1000", RANGE(1, 1e7), .help = "The most steps of an orbit"},
    {OPTION(skip, INTEGER), RANGE(0, 1e7), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "The first steps, which are not plotted. By default 20, or 0 with an `until`"},
    {OPTION(keep, CHOICE), CHOICES("all", "ended", "unended"), .flags = OPTION_DERIVED,
     .help = "The orbits that are plotted, by whether `until` comes to hold. By default ended with an `until`, and "
             "otherwise all"},
    {OPTION(quality, NUMBER), .fallback = "500", RANGE(0, 1e12),
     .flags = OPTION_ABOVE_LOW | OPTION_FIXED | OPTION_DERIVED,
     .help = "Orbits times `iterations`, for each pixel at the scale that runs. With an `until`, an orbit counts as 20 "
             "steps"},
    {OPTION(orbits, INTEGER), RANGE(1, 1e15), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "The number of orbits, in place of `quality`"},
    VIEW_PLACE_OPTIONS("0", NULL),
    {OPTION(precision, CHOICE), .fallback = "single", CHOICES("single", "double"),
     .help = "Of the variables, the arithmetic and the functions"},
    SOURCE_OPTIONS,
    {0},
};
_Static_assert(COUNT(table) + FORMULA_MOST_PLOTS + SCATTER_MOST_OUTPUTS + FORMULA_MOST_PARAMETERS <= MAX_OPTIONS,
               "each name has a row");

// Each text has a name of its own, and so random numbers of its own.
static bool read_number(const Task *task, const char *const *text, const char *name, const Scope *scope,
                        Syntax *syntax) {
    Scope own = *scope;
    if (!compiled_parse(task, text, name, TEXT_VALUE, &own, syntax)) {
        if (!task_given(task, text)) {
            error_append(task->error, "; `plot` is `z` by default, so state the point to plot");
        }
        return false;
    }
    return !syntax_gives_color(syntax) ||
           TASK_FAIL(task, text, "`%s` is a number, not a colour; give each channel an output of its own", name);
}

static bool read_texts(const Task *task, Scope *scope, FormulaTrees *trees) {
    const Options *const options = task->options;
    char name[SYNTAX_LONGEST_NAME + sizeof "outputs."];
    trees->purpose = FORMULA_OF_PLOTS;
    bool good = compiled_parse_orbit(task, &options->texts, "orbit", scope, trees);
    for (int i = 0; good && i < COUNT(options->plot) && options->plot[i]; i++) {
        snprintf(name, sizeof name, i ? "plot.%d" : "plot", i + 1);
        good = read_number(task, &options->plot[i], name, scope, &trees->plots[i]);
    }
    for (trees->fields = 1; good && trees->fields <= COUNT(options->outputs) && options->outputs[trees->fields - 1];
         trees->fields++) {
        const char *const *const text = &options->outputs[trees->fields - 1];
        snprintf(name, sizeof name, "outputs.%s", task_name_of(task, text));
        good = read_number(task, text, name, scope, &trees->outputs[trees->fields]);
    }
    return good;
}

static double pixels_of(const Task *task) {
    return (double)rect_area(rect_of(task->outputs->size));
}

// The steps that an orbit counts as.
static double nominal_steps(const Options *options) {
    return options->texts.until ? USUAL_STEPS : (double)options->view.iterations;
}

static double orbits_of(const Task *task) {
    const Options *const options = task->options;
    return options->orbits ? (double)options->orbits
                           : ceil(options->quality * pixels_of(task) / nominal_steps(options));
}

// Ended orbits give a haze that covers the view, which needs less of a lift than the thin parts of an attractor do.
static void describe_ports(Task *task) {
    const Levels density = scatter_state(task)->keep == KEEP_ENDED
                               ? (Levels){.high = 10, .curve = TRANSFER_LOG, .gain = 1}
                               : (Levels){.high = 20, .curve = TRANSFER_LOG, .gain = 10};
    // The mean of the hits is not known yet. This guess is for a picture that is half empty.
    const double mean = 2 * orbits_of(task) * nominal_steps(task->options) / pixels_of(task);
    for (int port = 0; port < FIRST_OUTPUT_PORT + scatter_channels(task) - 1; port++) {
        task->outputs[port] = buffer_of_kind(KIND_FIELD, task->outputs->size);
        task->outputs[port].meaning =
            port < FIRST_OUTPUT_PORT ? (Meaning){.levels = density} : (Meaning){.has_infinity = true, .levels.high = 1};
    }
    task->outputs[PORT_HITS].meaning.levels.high *= mean;
    task->outputs[PORT_HITS].meaning.levels.gain /= mean;
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    ScatterState *const state = task->state;
    const bool has_until = options->texts.until;
    const CompiledOptions chosen = {options->params, EDGE_ZERO,
                                    options->precision == SCATTER_SINGLE ? GRAPH_ALL_SINGLE : GRAPH_DOUBLE,
                                    parameters_that_are_real(options->params)};
    if (!compiled_describe(task, chosen, read_texts, (Meaning){0})) {
        return false;
    }
    state->skip = task_given(task, &options->skip) ? (uint32_t)options->skip : has_until ? 0 : USUAL_STEPS;
    state->keep = task_given(task, &options->keep) ? options->keep : has_until ? KEEP_ENDED : KEEP_ALL;
    task->units = (uint64_t)MIN(orbits_of(task), 0x1p62);
    // A key has only the first frame's number of orbits, which does not tell that of the others if they differ.
    const bool orbits_vary =
        !options->orbits && !has_until && task->runner->animated_option(task, &options->view.iterations);
    const uint64_t derived[] = {task->derived, state->skip, state->keep, orbits_vary ? real_bits(options->quality) : 0};
    task->derived = XXH3_64bits(derived, sizeof derived);
    describe_ports(task);
    return true;
}

static bool check(Task *task) {
    const Options *const options = task->options;
    const ScatterState *const state = task->state;
    const bool is_single = options->precision == SCATTER_SINGLE;
    if (!options->texts.until && state->keep != KEEP_ALL) {
        return TASK_FAIL(task, &options->keep, "with no `until`, no orbit ends, so `keep` can only be `all`");
    }
    if (state->skip >= options->view.iterations) {
        return TASK_FAIL(task, task_given(task, &options->skip) ? &options->skip : &options->view.iterations,
                         "nothing would be plotted: `iterations` must be above `skip`, which is %u", state->skip);
    }
    if (orbits_of(task) * nominal_steps(options) * state->compiled.formula.plots >= MOST_HITS) {
        return TASK_FAIL(task, options->orbits ? (const void *)&options->orbits : &options->quality,
                         "a picture has at most %.2g points", MOST_HITS);
    }
    return view_check_stretch(task, &options->view, &options->view.stretch) &&
           view_check_pixels(task, &options->view, &options->view.span,
                             is_single ? FINEST_SINGLE_PIXEL : FINEST_DOUBLE_PIXEL,
                             is_single ? "write `precision: double`" : "deeper zoom is for `mandelbrot` and `julia`");
}

// With an `until`, the estimate is that of a Buddhabrot: a few points for each orbit, and some steps to sort it.
static Cost cost(const Task *task) {
    const Options *const options = task->options;
    const Formula *const formula = &scatter_state(task)->compiled.formula;
    const double iterations = (double)options->view.iterations;
    const double orbits = orbits_of(task) / pixels_of(task);
    const double steps = options->texts.until ? 80 + iterations / 100 : iterations;
    const double points = orbits * formula->plots * (options->texts.until ? 4 : iterations);
    const double operations =
        orbits * (steps * (double)formula_step_cost(formula) + (double)formula_pixel_cost(formula, ~0U));
    const bool is_single = options->precision == SCATTER_SINGLE;
    return (Cost){.core_ns = 3 * points + operations * (is_single ? 0.04 : 0.08),
                  .grain = 16,
                  .gpu_ns = 0.012 * points + operations * 4e-5,
                  .gpu_doubles = is_single ? 0 : operations,
                  .compile_seconds = 0.1,
                  .doubles_remedy = is_single ? NULL : "precision: single"};
}

static bool upload(Task *task) {
    ScatterState *const state = task->state;
    if (!histogram_upload(task)) {
        return false;
    }
    if (state->totals.hits == 0 && !state->has_warned) {
        state->has_warned = true;
        plotting_warn_of_empty_view(task);
    }
    return (double)state->totals.hits < MOST_HITS ||
           TASK_FAIL(task, NULL, "a picture has at most %.2g points", MOST_HITS);
}

static void compute(const Task *task) {
    const HitTotals totals = scatter_state(task)->totals;
    const double mean = totals.hits ? (double)totals.hits / (double)totals.pixels : 1;
    for (int port = 0; port < MAX_PORTS; port++) {
        if (task->out[port].data) {
            const SumField field = {histogram_rows(task), MAX(port - PORT_HITS, 0), port == PORT_DENSITY ? mean : 1};
            RUN_KERNEL(sums_field, task->device, &field, task->out[port]);
        }
    }
}

static bool tell_view(const Task *task, FractalView *view) {
    view->options = &scatter_options(task)->view;
    return view_center(task, view->options, &view->center);
}

static void explain(const Task *task, json_t *notes) {
    const ScatterState *const state = task->state;
    explain_implied(notes, "skip", "%u", state->skip);
    explain_implied(notes, "keep", "%s", state->keep == KEEP_ALL ? "all" : "ended");
    explain_implied(notes, "orbits", "%.15g", (double)task->units);
}

const Stage scatter_stage = {
    .name = "scatter",
    .featured = "span quality",
    .texts_are_formulas = true,
    .explain = explain,
    .summary = "Counts where the orbits of a formula go: attractors, Buddhabrots and flames",
    .notes = "[Plotting orbits](scatter.md) has the rules, and a flame with its finish. The view is as for `julia`.",
    .example = "- type: scatter\n"
               "  params: {a: -1.4, b: 1.6, c: 1, d: 0.7}\n"
               "  start: z = random() + random()*i\n"
               "  step: z = sin(a*im(z)) + c*cos(a*re(z)) + (sin(b*re(z)) + d*cos(b*im(z)))*i\n"
               "  span: 7\n"
               "  quality: 100\n"
               "- {type: colorize}\n",
    .combination = COMBINE_ADDITIVE,
    .ports = {{"density", KIND_FIELD,
               .help = "The hits over their mean among the pixels that have any, so its look does not depend on "
                       "`quality`"},
              {"hits", KIND_FIELD, .help = "The number of points that are nearest to the pixel's own"}},
    STAGE_OPTIONS(table),
    .state_size = sizeof(ScatterState),
    .unit = "orbits",
    .describe = describe,
    .check = check,
    .view = tell_view,
    .needs = histogram_needs,
    .cost = cost,
    .release = compiled_release,
    .upload = upload,
    .compute = compute,
    .start = histogram_start,
    .advance = histogram_advance,
    .save = histogram_save,
    .load = histogram_load,
    .end = histogram_end,
};
