#include "stages/fractals/explore.h"

#include "stages/fractals/minibrot.h"

#include <float.h>
#include <stdlib.h>

// Here and below, NULL stands for a lack of memory. json_pack passes it on.
static json_t *number_json(const char *format, int digits, const mpfr_t number) {
    const size_t bytes = (size_t)digits + 32;
    char *const text = malloc(bytes);
    json_t *const json = text && mpfr_snprintf(text, bytes, format, digits, number) >= 0 ? json_string(text) : NULL;
    free(text);
    return json;
}

static json_t *exact_json(const char *format, int digits, const Exact *number) {
    return json_pack("[oo]", number_json(format, digits, number->re), number_json(format, digits, number->im));
}

static json_t *wide_json(Wide number, int digits) {
    MPFR_DECL_INIT(exact, DBL_MANT_DIG);
    exact_set_wide(exact, number);
    return number_json("%.*Rg", digits, exact);
}

static bool lacks_memory(const Exploration *exploration) {
    return FAIL(exploration->error, STATUS_UNAVAILABLE, "too little memory for the preview's answer");
}

// Adds what it finds about one view to `result`. Returns false after an error.
typedef bool (*ViewVisitor)(const Exploration *exploration, const ShownStage *shown, const FractalView *view,
                            json_t *result);

// Returns `result` once every view is visited, or frees it. The centre gets more digits than the config writes, so
// that printing it gives the config's digits back.
static json_t *visit_views(const Exploration *exploration, ViewVisitor visit, json_t *result) {
    bool good = result || lacks_memory(exploration);
    for (int i = 0; good && i < exploration->count; i++) {
        const Task *const task = exploration->stages[i].task;
        const size_t written = exploration->text_length(exploration, task, "center");
        FractalView view = {0};
        mpfr_inits2(MAX(task->exact_bits, 72) + 4 * (mpfr_prec_t)written, view.center.re, view.center.im, NULL);
        good = task->stage->view(task, &view) && visit(exploration, &exploration->stages[i], &view, result);
        mpfr_clears(view.center.re, view.center.im, NULL);
    }
    if (!good) {
        json_decref(result);
    }
    return good ? result : NULL;
}

// The picture's top left corner, from the view's centre, and its top and left sides, all in units of the span.
static json_t *axes_json(const ShownStage *shown, const FractalView *view) {
    const Wide span = view->options->span.x;
    Viewport port = view_port(shown->task, view->options, span.exponent);
    port.pitch = (Complex){port.pitch.re / span.mantissa, port.pitch.im / span.mantissa};
    const Complex corner = viewport_offset(&port, shown->rect.x, shown->rect.y);
    port.half = (Complex){0, 0};
    const Complex across = viewport_offset(&port, shown->rect.width, 0);
    const Complex down = viewport_offset(&port, 0, shown->rect.height);
    return json_pack("[[ff][ff][ff]]", corner.re, corner.im, across.re, across.im, down.re, down.im);
}

// Returns NULL for a stage without that option.
static const char *variant_name(const Stage *stage, Variant variant) {
    const Option *option = stage->options;
    while (option->name && strcmp(option->name, "variant") != 0) {
        option++;
    }
    return option->name ? option->choices[variant] : NULL;
}

// `iterations` is null where the option is `auto`, because the preview runs no probe to describe a picture.
static bool add_view(const Exploration *exploration, const ShownStage *shown, const FractalView *view, json_t *views) {
    const Task *const task = shown->task;
    const Extent span = view->options->span;
    const int digits = (int)mpfr_get_str_ndigits(10, mpfr_get_prec(view->center.re)) - 4;
    json_t *const sides = span.single ? json_pack("[o]", wide_json(span.x, DBL_DIG))
                                      : json_pack("[oo]", wide_json(span.x, DBL_DIG), wide_json(span.y, DBL_DIG));
    json_t *const json =
        json_pack("{ss ss so so so so si ss?}", "stage", task->name, "type", task->stage->name, "center",
                  exact_json("%.*Rg", digits, &view->center), "span", sides, "axes", axes_json(shown, view),
                  "iterations", shown->probed ? json_null() : json_integer(view->options->iterations), "power",
                  view->power, "variant", variant_name(task->stage, view->variant));
    return json_array_append_new(views, json) == 0 || lacks_memory(exploration);
}

json_t *explore_views(const Exploration *exploration) {
    return visit_views(exploration, add_view, json_array());
}

// Adds an override for a view that has too few iterations, by the test that `iterations: auto` applies.
static bool add_iterations(const Exploration *exploration, const ShownStage *shown, const FractalView *view,
                           json_t *overrides) {
    const int64_t present = shown->probed ? shown->probed : view->options->iterations;
    int64_t enough = 0;
    if (!shown->task->stage->probe) {
        return true;
    }
    if (!exploration->probe_above(exploration, shown->task, MAX(present, 1), &enough)) {
        return false;
    }
    json_t *const key = json_sprintf("%s.iterations", shown->task->name);
    const bool good = enough <= present || json_object_set_new(overrides, json_string_value(key),
                                                               json_sprintf("%lld", (long long)enough)) == 0;
    json_decref(key);
    return good || lacks_memory(exploration);
}

static json_t *explore_iterations(const Exploration *exploration) {
    return visit_views(exploration, add_iterations, json_object());
}

// Only the first Mandelbrot set is searched. The span that is proposed holds the minibrot at any rotation.
static bool add_minibrot(const Exploration *exploration, const ShownStage *shown, const FractalView *view,
                         json_t *result) {
    if (!view->power || view->is_julia || json_object_size(result) > 0) {
        return true;
    }
    const Size size = shown->task->outputs[0].size;
    const double shorter = MIN(1, (double)size.height / size.width);
    Minibrot found;
    mpfr_inits2(MPFR_PREC_MIN, found.nucleus.re, found.nucleus.im, NULL);
    bool good = minibrot_find(view, wide_multiply(view->options->span.x, wide_of(shorter / 2)), exploration->cancel,
                              &found, exploration->error);
    if (good) {
        const int decimals = 12 - MIN(found.size.exponent, 0) * 10 / 33;
        json_t *const json = json_pack("{so so sI}", "center", exact_json("%.*Rf", decimals, &found.nucleus), "span",
                                       wide_json(wide_multiply(found.size, wide_of(5 / shorter)), 3), "period",
                                       (json_int_t)found.period);
        good = json_object_update(result, json) == 0 || lacks_memory(exploration);
        json_decref(json);
    }
    mpfr_clears(found.nucleus.re, found.nucleus.im, NULL);
    return good;
}

static json_t *explore_minibrot(const Exploration *exploration) {
    json_t *const result = visit_views(exploration, add_minibrot, json_object());
    if (result && json_object_size(result) == 0) {
        json_decref(result);
        error_set(exploration->error, STATUS_USAGE, "the picture shows no Mandelbrot set");
        return NULL;
    }
    return result;
}

Explorer explorer_at(const char *path) {
    return strcmp(path, "/iterations.json") == 0 ? explore_iterations
           : strcmp(path, "/minibrot.json") == 0 ? explore_minibrot
                                                 : NULL;
}

#define BUILTIN(type)                                                                                                  \
    "{size: [280, 210], antialias: 2, stages: [{type: " type ", value: smooth}, {type: colorize}, {type: save, "       \
    "path: map.png}]}"

const char *explore_builtin(const char *name, Error *error) {
    if (strcmp(name, "mandelbrot") != 0 && strcmp(name, "julia") != 0) {
        error_set(error, STATUS_USAGE, "`builtin` is mandelbrot or julia");
        return NULL;
    }
    return strcmp(name, "julia") == 0 ? BUILTIN("julia") : BUILTIN("mandelbrot");
}
