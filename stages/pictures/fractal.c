// mandelbrot and julia: the escape time of each pixel.
#include "kernels/escape/formula.h"
#include "stages/stage.h"

typedef enum { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } Precision;

typedef struct {
    SourceOptions source;
    Complex c, center;
    Extent span;
    double rotate, bailout;
    bool flip;
    int64_t iterations, power;
    Variant variant;
    EscapeValue value;
    Precision precision;
} Options;

// clang-format off
#define FRACTAL_OPTIONS(middle) \
    {OPTION(center, COMPLEX), .fallback = (middle), RANGE(-1e9, 1e9), .paced_by = "span", \
     .help = "The point in the middle of the view"}, \
    {OPTION(span, EXTENT), .fallback = "4", RANGE(0, 1e9), .flags = OPTION_ABOVE_LOW, \
     .help = "The width of the view, with square pixels, or [width, height]"}, \
    {OPTION(rotate, NUMBER), .fallback = "0", RANGE(-1e9, 1e9), .help = "Turns the view about its centre, in degrees"}, \
    {OPTION(flip, BOOLEAN), .fallback = "false", .help = "Makes the imaginary axis point up"}, \
    {OPTION(iterations, INTEGER), .fallback = "256", RANGE(0, INT32_MAX), \
     .help = "A point that has not escaped by then is inside"}, \
    {OPTION(value, CHOICE), .fallback = "count", CHOICES("count", "smooth", "distance"), \
     .help = "The step at which the orbit escapes, whole or with a fraction; or the distance to the set, in pixels at scale 1"}, \
    {OPTION(bailout, NUMBER), RANGE(2, 1e15), \
     .help = "The radius of escape. By default 2 for count, else 65536^(1/power), and at least |c|"}, \
    {OPTION(power, INTEGER), .fallback = "2", RANGE(2, 64), .help = "Each step raises z to this"}, \
    {OPTION(variant, CHOICE), .fallback = "none", CHOICES("none", "burning-ship", "tricorn"), \
     .help = "Each step first takes the absolute values of z's parts, or z's conjugate"}, \
    {OPTION(precision, CHOICE), .fallback = "auto", CHOICES("auto", "single", "double"), \
     .help = "The arithmetic. auto is double; single is faster, for wide views"}, \
    SOURCE_OPTIONS
// clang-format on

static const Option mandelbrot_options[] = {FRACTAL_OPTIONS("-0.5"), {0}};
static const Option julia_options[] = {
    {OPTION(c, COMPLEX), RANGE(-1e9, 1e9), .flags = OPTION_REQUIRED, .help = "The constant that each step adds"},
    FRACTAL_OPTIONS("0"),
    {0},
};

// The smallest pixel that each precision takes, as a share of max(1, |center|).
static const double FINEST_PIXEL[] = {[PRECISION_AUTO] = 1e-13, [PRECISION_SINGLE] = 1e-6, [PRECISION_DOUBLE] = 2e-15};

static Complex pixel_pitch(const Task *task) {
    const Options *const options = task->options;
    const double across = wide_real(options->span.x) / task->shape.size.width;
    return (Complex){across, options->span.single ? across : wide_real(options->span.y) / task->shape.size.height};
}

static bool describe(Task *task) {
    task->shape.endless = true;
    task->shape.has_inside = true;
    // Not tied to `iterations`, so that raising it adds detail and keeps the colours.
    task->shape.levels = ((const Options *)task->options)->value == ESCAPE_DISTANCE
                             ? (Levels){.high = 200, .curve = CURVE_LOG}
                             : (Levels){.period = 9, .curve = CURVE_SQRT};
    return true;
}

static bool check(Task *task) {
    const Options *const options = task->options;
    if (task_given(task, &options->bailout) && options->bailout < complex_abs(options->c)) {
        return TASK_FAIL(task, &options->bailout, "`bailout` must be at least |c|, which is %.17g",
                         complex_abs(options->c));
    }
    const Complex pitch = pixel_pitch(task);
    const double pixel = MIN(pitch.re, pitch.im);
    const double unit = MAX(1.0, complex_abs(options->center));
    if (pixel < FINEST_PIXEL[options->precision] * unit) {
        return TASK_FAIL(task, &options->span, "a pixel is %.3g wide, and this precision needs at least %.3g: %s",
                         pixel, FINEST_PIXEL[options->precision] * unit,
                         pixel < FINEST_PIXEL[PRECISION_DOUBLE] * unit ? "widen `span`" : "write `precision: double`");
    }
    return true;
}

static bool is_plain(const Options *options) {
    return options->power == 2 && options->variant == VARIANT_NONE && options->value != ESCAPE_DISTANCE;
}

static size_t scratch_bytes(const Task *task, Rect rect) {
    const Options *const options = task->options;
    return escape_scratch_bytes((uint32_t)options->iterations,
                                is_plain(options) ? sizeof(Survivor) : sizeof(FormulaOrbit), rect);
}

static void compute(const Task *task) {
    const Options *const options = task->options;
    const Complex pitch = pixel_pitch(task);
    Escape escape = {
        .center = options->center,
        .half = {task->shape.size.width / 2.0, task->shape.size.height / 2.0},
        .pitch = {pitch.re, options->flip ? -pitch.im : pitch.im},
        .turn = real_turn(options->rotate),
        .julia = task_given(task, &options->c),
        .c = options->c,
        .single = options->precision == PRECISION_SINGLE,
        .iterations = (uint32_t)options->iterations,
        .value = options->value,
        .power = (int)options->power,
        .variant = options->variant,
        .per_log_power = 1 / real_log((double)options->power),
        .unit = wide_real(options->span.x) / (task->unscaled ? task->unscaled : &task->shape)->size.width,
    };
    const double least = options->value == ESCAPE_COUNT ? 2 : MAX(2, wide_real(wide_exp2(16.0 / escape.power)));
    escape_set_bailout(&escape,
                       task_given(task, &options->bailout) ? options->bailout : MAX(least, complex_abs(options->c)));
    if (is_plain(options)) {
        RUN_KERNEL(escape, task->device, &escape, task->out, task->scratch);
    } else if (escape.single) {
        RUN_KERNEL(formula_float, task->device, &(Formula){escape}, task->out, task->scratch);
    } else {
        RUN_KERNEL(formula_double, task->device, &(Formula){escape}, task->out, task->scratch);
    }
}

#define FRACTAL_STAGE                                                                                                  \
    .gives = KIND_FIELD, .describe = describe, .check = check, .scratch_bytes = scratch_bytes, .compute = compute

const Stage mandelbrot_stage = {
    .name = "mandelbrot",
    .summary = "The escape time of z -> z^2 + z0 from each pixel's point z0; +infinity inside the set",
    .example = "- {type: mandelbrot, center: -0.7436+0.1318i, span: 0.002, iterations: 2000, value: smooth}\n",
    STAGE_OPTIONS(mandelbrot_options),
    FRACTAL_STAGE,
};

const Stage julia_stage = {
    .name = "julia",
    .summary = "The escape time of z -> z^2 + c from each pixel's point; +infinity inside the set",
    .example = "- {type: julia, c: -0.123+0.745i, span: 3.2, rotate: 20}\n",
    STAGE_OPTIONS(julia_options),
    FRACTAL_STAGE,
};
