// mandelbrot and julia: the escape time of each pixel.
#include "stages/fractals/fractal.h"

#include "stages/fractals/cost.h"
#include "stages/fractals/iterations.h"

#include <stdlib.h>

typedef FractalOptions Options;
typedef FractalState State;

// clang-format off
#define FRACTAL_OPTIONS(middle) \
    VIEW_OPTIONS(middle, "location"), \
    {OPTION(value, CHOICE), .fallback = "count", \
     CHOICES("count", "smooth", "distance", "angle", "stripe", "triangle", "trap", "period"), \
     .flags = OPTION_DERIVED, .help = "The port that the stage's bare name stands for"}, \
    {OPTION(bailout, NUMBER), RANGE(2, 1e15), \
     .help = "The radius of escape. By default 2 for `count`, else 65536^(1/power), and at least |c|"}, \
    {OPTION(power, INTEGER), .fallback = "2", RANGE(2, 64), .help = "Each step raises z to this"}, \
    {OPTION(variant, CHOICE), .fallback = "none", CHOICES("none", "burning-ship", "tricorn", "mirror"), \
     .help = "Each step first takes the absolute values of z's parts, or z's conjugate, or minus the conjugate"}, \
    {OPTION(precision, CHOICE), .fallback = "auto", CHOICES("auto", "single", "double", "deep", "deep-single"), \
     .help = "auto is deep where double would get more counts wrong, by `span` and `iterations`. single is faster, for wide views. " \
             "deep-single is deep in floats, and many times faster on a GeForce card"}, \
    {OPTION(reuse, BOOLEAN), .fallback = "false", .flags = OPTION_FIXED, \
     .help = "For a zoom about a fixed centre: computes each ring of it once, and samples the frames from those"}, \
    {OPTION(deep_below, NUMBER), RANGE(2e-15, 1e9), \
     .help = "Makes auto faster and less exact: deep only where a pixel is below this share of max(1, |center|), or with a `power` or a `variant` below a fiftieth of it"}, \
    {OPTION(location, INPUT_PATH), .flags = OPTION_FIXED, .format = &LOCATION_FORMAT, \
     .help = "A Kalles Fraktaler .kfr file, whose view, formula and iterations become the defaults. In `span`, the word `location` stands for its width, and `iterations: location` is its number, or 256 if it has none"}, \
    {OPTION(stripes, INTEGER), .fallback = "5", RANGE(1, 1000), .help = "For the port `stripe`: how many there are in a turn"}, \
    {OPTION(trap, CHOICE), .fallback = "point", CHOICES("point", "cross", "circle"), .help = "For the port `trap`: its shape"}, \
    {OPTION(trap_at, COMPLEX), .fallback = "0", RANGE(-1e9, 1e9), .help = "The trap's centre"}, \
    {OPTION(trap_radius, NUMBER), .fallback = "1", RANGE(0, 1e9), .help = "The radius of a trap that is a circle"}, \
    SOURCE_OPTIONS
// clang-format on

static const Option mandelbrot_options[] = {FRACTAL_OPTIONS("-0.5"), {0}};
static const Option julia_options[] = {
    {OPTION(c, COMPLEX), RANGE(-1e9, 1e9), .flags = OPTION_REQUIRED, .help = "The constant that each step adds"},
    FRACTAL_OPTIONS("0"),
    {0},
};

// The smallest pixel that each precision accepts, as a fraction of max(1, |center|).
static const double FINEST_PIXEL[] = {
    [PRECISION_AUTO] = 1e-13, [PRECISION_SINGLE] = FINEST_SINGLE_PIXEL, [PRECISION_DOUBLE] = FINEST_DOUBLE_PIXEL};

// For up to `iterations`, `span` is the narrowest view in which doubles get at most 0.5% more counts wrong than deep
// zoom does. It is a fraction of max(1, |center|). docs/deep.md has the measurements.
static const struct {
    int64_t iterations;
    double span;
} NARROWEST_DOUBLE[] = {{64, 1e-10}, {128, 1e-9}, {256, 1e-7}, {512, 4e-3}, {INT32_MAX, 0.2}};

static const Wide LEAST_SPAN = {0x1.242396e8e3dc4p+0, -332193}; // 1e-100000

// The bits that a reference orbit has beyond those that resolve the span: enough for 2^24 pixels, and for rounding.
enum { SPARE_BITS = 96 };
enum { MOST_SINGLE_SKEW = 16 };

Precision fractal_precision(const Task *task, Extent span) {
    const Options *const options = task->options;
    ViewOptions view = chosen(task)->view;
    view.span = span;
    if (options->precision != PRECISION_AUTO) {
        return options->precision;
    }
    if (task_given(task, &options->deep_below)) {
        const double share = is_square(chosen(task)) ? options->deep_below : options->deep_below / 50;
        return view_pixel_is_below(task, &view, share) ? PRECISION_DEEP : PRECISION_DOUBLE;
    }
    int row = 0;
    while (view.iterations > NARROWEST_DOUBLE[row].iterations) {
        row++;
    }
    const double narrower = wide_real(view_narrower_side(&view)) / view_skew(&view);
    return narrower < NARROWEST_DOUBLE[row].span * view_magnitude(&view) ||
                   view_pixel_is_below(task, &view, FINEST_PIXEL[PRECISION_AUTO])
               ? PRECISION_DEEP
               : PRECISION_DOUBLE;
}
bool fractal_center(const Task *task, Exact *center) {
    const Options *const options = task->options;
    const Location *const location = &((const State *)task->state)->location;
    if (!options->location || task_given(task, &options->view.center)) {
        return view_center(task, &options->view, center);
    }
    mpfr_strtofr(center->re, location->re, NULL, 10, MPFR_RNDN);
    mpfr_strtofr(center->im, location->im, NULL, 10, MPFR_RNDN);
    return true;
}

static bool tell_view(const Task *task, FractalView *view) {
    const Location *const location = &((const State *)task->state)->location;
    const size_t digits = location->re ? MAX(strcspn(location->re, "\n"), strcspn(location->im, "\n")) : 0;
    const mpfr_prec_t bits = mpfr_get_prec(view->center.re) + 4 * (mpfr_prec_t)digits;
    mpfr_set_prec(view->center.re, bits);
    mpfr_set_prec(view->center.im, bits);
    view->options = &chosen(task)->view;
    view->power = (int)chosen(task)->power;
    view->variant = chosen(task)->variant;
    view->is_julia = is_julia(task);
    return fractal_center(task, &view->center);
}

static bool take_location(Task *task) {
    const Options *const options = task->options;
    State *const state = task->state;
    const Location *const location = &state->location;
    if (!state->location_file.data && !(task->runner->read_input(task, &options->location, &state->location_file) &&
                                        location_read(&state->location, &state->location_file, task->error))) {
        return false;
    }
    const Size size = unscaled_size(task);
    const Extent span = {wide_multiply(location->height, wide_of((double)size.width / size.height)), .single = true};
    if (!task->runner->bind_word(task, &options->view.span, span.x)) {
        return false;
    }
    state->chosen = *options;
    task->derived = 0;
    const bool keeps_iterations = task_given(task, &options->view.iterations)
                                      ? options->view.iterations != ITERATIONS_OF_LOCATION
                                      : !location->has_iterations;
#define CHOOSE_IF(keeps_own, member, value)                                                                            \
    task->derived = 2 * task->derived + (keeps_own);                                                                   \
    state->chosen.member = task->derived % 2 ? options->member : (value)
#define CHOOSE(member, value) CHOOSE_IF(task_given(task, &options->member), member, value)
    CHOOSE(view.center, location->center);
    CHOOSE(view.span, span);
    CHOOSE(view.rotate, location->rotate);
    CHOOSE(view.flip, location->flip);
    CHOOSE_IF(keeps_iterations, view.iterations,
              location->has_iterations ? location->iterations : WIDE_VIEW_ITERATIONS);
    CHOOSE(power, location->power);
    CHOOSE(variant, location->variant);
    CHOOSE(view.stretch, location->stretch);
#undef CHOOSE
#undef CHOOSE_IF
    // gridloom 2.0 drew files with a `Ratio` or the mirror variant wrongly, so those results must get new keys.
    task->derived |= (uint64_t)(location->has_ratio || location->variant == VARIANT_MIRROR) << 8;
    return state->chosen.view.iterations <= INT32_MAX ||
           TASK_FAIL(task, &options->location, "the location asks for more than %d iterations: set `iterations`",
                     INT32_MAX);
}

// Returns the least span that any frame may have. It does not depend on which frames are run, so the precision of the
// reference orbit does not either.
static Wide least_span(const Task *task) {
    const Options *const options = task->options;
    return task_given(task, &options->view.span) ? task->runner->least(task, &options->view.span)
                                                 : chosen(task)->view.span.x;
}

// In a Julia set, an orbit that passes zero raises the offsets between pixels to the power, so the reference needs
// `power` times as many bits.
bool fractal_choose_bits(Task *task) {
    const Wide least = least_span(task);
    if (wide_less(least, LEAST_SPAN)) {
        return TASK_FAIL(task, &((const Options *)task->options)->view.span, "`span` is at least 1e-100000");
    }
    const int power = is_julia(task) ? (int)chosen(task)->power : 1;
    task->exact_bits = (int)round_up((size_t)(SPARE_BITS - power * MIN(least.exponent, 0)), 64);
    return true;
}

static Levels levels_of(EscapeValue value) {
    switch (value) {
    case ESCAPE_COUNT:
    case ESCAPE_SMOOTH:
        return COUNT_LEVELS;
    case ESCAPE_DISTANCE:
        return (Levels){.high = 200, .curve = TRANSFER_LOG};
    case ESCAPE_PERIOD:
        return (Levels){.period = 2.6, .curve = TRANSFER_SQRT};
    default:
        return (Levels){.high = 1, .curve = value == ESCAPE_TRAP ? TRANSFER_SQRT : TRANSFER_LINEAR};
    }
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    State *const state = task->state;
    state->chosen = *options;
    if (options->location && !take_location(task)) {
        return false;
    }
    if (!options->location && options->view.span.has_word) {
        return TASK_FAIL(task, &options->view.span, "`span` refers to the `location`, but the stage has none");
    }
    if (state->chosen.view.iterations == ITERATIONS_OF_LOCATION) {
        return TASK_FAIL(task, &options->view.iterations,
                         "`iterations` refers to the `location`, but the stage has none");
    }
    if (state->chosen.view.iterations == ITERATIONS_AUTO) {
        state->chosen.view.iterations = WIDE_VIEW_ITERATIONS;
        iterations_await_probe(task, &options->view.iterations, least_span(task));
    }
    Extent finest = state->chosen.view.span;
    finest.x.exponent -= options->reuse ? RINGS_FINER_DOUBLINGS : 0;
    state->chosen.precision = fractal_precision(task, finest);
    if (precision_is_deep(state->chosen.precision)) {
        if (!fractal_choose_bits(task)) {
            return false;
        }
        state->forms |= 1U << orbits_table_form(&state->chosen);
        state->most_iterations = MAX(state->most_iterations, (uint32_t)state->chosen.view.iterations);
    }
    if (options->precision == PRECISION_AUTO) {
        task->runner->choose(task, &options->precision, state->forms ? PRECISION_DEEP : PRECISION_DOUBLE);
    }
    task->default_port = (int)options->value;
    for (int port = 0; port < ESCAPE_VALUES; port++) {
        task->outputs[port].is_borderless = !options->reuse;
        task->outputs[port].meaning =
            (Meaning){.has_inside = port != ESCAPE_TRAP, .levels = levels_of((EscapeValue)port)};
    }
    return true;
}

static bool check_memory(Task *task) {
    const size_t bytes = orbits_resident_bytes(task);
    if (bytes <= host_free_bytes()) {
        return true;
    }
    TASK_FAIL(task, &((const Options *)task->options)->view.iterations,
              "too little memory: the reference orbit of so many `iterations` takes %.3g GB%s", 1e-9 * (double)bytes,
              view_pixel_is_below(task, &chosen(task)->view, FINEST_PIXEL[PRECISION_DOUBLE])
                  ? ""
                  : "; `precision: double` needs none");
    task->error->status = STATUS_UNAVAILABLE;
    return false;
}

static bool check_reuse(Task *task) {
    const Options *const options = task->options;
    for (const Option *option = task->stage->options; option->name; option++) {
        const void *const member = (const char *)options + option->offset;
        if (member != &options->view.span && member != &options->view.rotate &&
            task->runner->animated_option(task, member)) {
            return TASK_FAIL(task, member, "with `reuse` only `span` and `rotate` may move, and not `%s`",
                             option->name);
        }
    }
    return chosen(task)->view.span.single || TASK_FAIL(task, &options->view.span, "with `reuse`, `span` is one number");
}

static void explain(const Task *task, json_t *notes) {
    explain_implied(notes, "bailout", "%.6g", orbits_bailout(task, task->default_port == 0));
}

static bool check(Task *task) {
    const Options *const options = task->options;
    const Precision precision = chosen(task)->precision;
    if (task_given(task, &options->bailout) && options->bailout < complex_abs(options->c)) {
        return TASK_FAIL(task, &options->bailout, "`bailout` must be at least |c|, which is %.17g",
                         complex_abs(options->c));
    }
    if (!view_check_stretch(task, &chosen(task)->view, &options->view.stretch) ||
        (options->reuse && !check_reuse(task))) {
        return false;
    }
    if (precision == PRECISION_DEEP_SINGLE && view_skew(&chosen(task)->view) > MOST_SINGLE_SKEW) {
        return TASK_FAIL(task, &options->precision,
                         "floats cannot hold a view that is stretched more than %d times: write `precision: auto`",
                         MOST_SINGLE_SKEW);
    }
    return precision_is_deep(precision) ? check_memory(task)
                                        : view_check_pixels(task, &chosen(task)->view, &options->view.span,
                                                            FINEST_PIXEL[precision], "write `precision: auto`");
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    demand->resident_bytes = orbits_resident_bytes(task) + (chosen(task)->reuse ? rings_bytes(task) : 0);
    demand->scratch_bytes = orbits_scratch_bytes(task, chosen(task)->reuse ? rings_largest(task) : rect);
}

static bool upload(Task *task) {
    return orbits_upload(task) && (!chosen(task)->reuse || rings_upload(task));
}

static Sampling sampling_of_frame(const Task *task) {
    const ViewOptions *const view = &chosen(task)->view;
    const Extent pitch = view_pitch(task, view);
    const int exponent = MAX(pitch.x.exponent, pitch.y.exponent);
    Sampling sampling = {view_port(task, view, exponent), exponent,
                         wide_real(wide_multiply(view->span.x, (Wide){1, -exponent})) / unscaled_size(task).width,
                         chosen(task)->precision, .fields = {NULL}};
    for (int port = 0; port < ESCAPE_VALUES; port++) {
        sampling.fields[port] = task->out[port].data;
    }
    return sampling;
}

static void compute(const Task *task) {
    if (chosen(task)->reuse) {
        rings_compute(task);
    } else {
        const Sampling sampling = sampling_of_frame(task);
        orbits_compute(task, &sampling);
    }
}

// With `reuse`, a frame is assumed to cost a sixth of a direct frame.
static Cost cost(const Task *task) {
    const Options *const options = chosen(task);
    const bool is_deep = precision_is_deep(options->precision);
    const bool is_plain = orbits_are_plain(options, task->ports_read);
    const Method deep_method = is_plain && options->precision == PRECISION_DEEP ? METHOD_DEEP_PLAIN : METHOD_DEEP;
    const Method method = is_deep ? deep_method : is_plain ? METHOD_VECTORS : METHOD_MULTIBROT;
    const Viewport sampled = view_sampled(task, &options->view, (SampleGrid){.side = VIEW_SAMPLED_SIDE}, 0);
    const Escape escape = orbits_escape(task, &(Sampling){sampled, .precision = options->precision}, 0);
    const double weight = 1 + 0.5 * count_bits(task->ports_read & (DISTANCE_PORT | SUMMED_PORTS));
    Cost each = escape_cost(&escape, method, options->reuse ? weight / 6 : weight,
                            !is_deep || !(task->ports_read & WHOLE_ORBIT_PORTS),
                            !view_pixel_is_below(task, &options->view, FINEST_PIXEL[PRECISION_DOUBLE]));
    each.doubles_remedy = options->precision == PRECISION_DEEP ? "`precision: deep-single`" : NULL;
    return each;
}

static void release(const Task *task) {
    State *const state = task->state;
    free(state->location_file.data);
    references_release(&state->references);
}

// clang-format off
#define FRACTAL_STAGE \
    .ports = {{"count", KIND_FIELD, .help = "The step at which the orbit escapes"}, \
              {"smooth", KIND_FIELD, .help = "The same with a fraction, so that it has no bands"}, \
              {"distance", KIND_FIELD, .help = "The distance to the set, in pixels at scale 1"}, \
              {"angle", KIND_FIELD, .help = "The argument of the first point past the bailout, from 0 up to 1"}, \
              {"stripe", KIND_FIELD, .help = "The stripe average, from 0 to 1"}, \
              {"triangle", KIND_FIELD, .help = "The triangle inequality average, from 0 to 1"}, \
              {"trap", KIND_FIELD, .help = "The orbit's least distance from the trap, inside too"}, \
              {"period", KIND_FIELD, .help = "Inside, the period of the cycle, or 0 if none is found. +infinity outside"}}, \
    .state_size = sizeof(State), .describe = describe, .check = check, .cost = cost, .release = release, \
    .needs = needs, .upload = upload, .compute = compute, .view = tell_view, .probe = fractal_probe
// clang-format on

const Stage mandelbrot_stage = {
    .name = "mandelbrot",
    .featured = "span iterations",
    .explain = explain,
    .summary = "The escape time of z -> z^2 + z0 from each pixel's point z0; +infinity inside the set",
    .notes = "Pixel (x, y) of a W x H canvas is `center + ((x - W/2) * span_x/W, (y - H/2) * span_y/H)`, so the "
             "imaginary axis points down. The offset is mirrored by `flip`, turned by `rotate`, and then stretched by "
             "`stretch`. The count is "
             "the first n up to `iterations` with |z_n| > `bailout`. A step is `x' = fma(-y, y, fma(x, x, re))`, `y' = "
             "fma(x + x, y, im)`.\n\n"
             "All the ports that are read come from one pass over the orbit, and [Colouring](coloring.md) defines "
             "them. `deep` is defined by its own algorithm; "
             "see [Deep zoom](deep.md). So are `deep-single`, `reuse` and `iterations: auto`.",
    .example = "- {type: mandelbrot, center: -0.7436+0.1318i, span: 0.002, iterations: 2000, value: smooth}\n",
    STAGE_OPTIONS(mandelbrot_options),
    FRACTAL_STAGE,
};

const Stage julia_stage = {
    .name = "julia",
    .featured = "c span iterations",
    .explain = explain,
    .summary = "The escape time of z -> z^2 + c from each pixel's point; +infinity inside the set",
    .notes =
        "The view, the count and the precisions are as for `mandelbrot`. In `deep`, all the digits of `c` count too.",
    .example = "- {type: julia, c: -0.123+0.745i, span: 3.2, rotate: 20}\n",
    STAGE_OPTIONS(julia_options),
    FRACTAL_STAGE,
};
