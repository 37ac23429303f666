// Reads `{formula: TEXT}` into a curve that holds the text's value for every frame.
#include "pipeline/config/config.h"
#include "pipeline/config/phrases.h"
#include "stages/formulas/series.h"

static void free_series(void *series) {
    series_free(series);
}

static bool check_type(const CurveReader *reader, const Curve *curve, const Series *series, const Value *text) {
    const char *const name = reader->option->name;
    if (series->is_color != (curve->yield == YIELDS_COLOR)) {
        return FAIL_AT(text, reader->error,
                       series->is_color ? "`%s` takes a number, and this formula gives a colour"
                                        : "`%s` takes a colour, such as rgb(...), and this formula gives a number",
                       name);
    }
    return !series->uses.frame || !(reader->option->flags & OPTION_FIXED) ||
           FAIL_AT(text, reader->error, "`%s` cannot move: it is one value for all frames", name);
}

// Rounds the numbers of an integer option, checks their range, and sets the least.
static bool settle_numbers(const CurveReader *reader, Curve *curve, double *const *parts, const Value *text) {
    const Option *const option = reader->option;
    const int frames = MIN(curve->formula.frames, reader->run.frames);
    double least = 1;
    for (int frame = 0; frame < curve->formula.frames; frame++) {
        for (int part = 0; part < 2 && parts[part]; part++) {
            const double number = (curve->is_integer ? round(parts[part][frame]) : parts[part][frame]) + 0.0;
            const bool holds = isfinite(number) && option_holds(option, wide_of(number));
            if (!holds && frame < frames) {
                FAIL_AT(text, reader->error, "`%s` must be %s, but this formula gives %.10g", option->name,
                        option_accepts(reader->pool, option), number);
                if (curve->is_animated) {
                    error_append(reader->error, " at frame %d", frame);
                }
                return false;
            }
            parts[part][frame] = holds ? number : parts[part][frame - 1];
            least = frame < frames && number > 0 ? MIN(least, number) : least;
        }
    }
    curve->formula.least = wide_of(least);
    return true;
}

// A loop's last keyframe is one past the last frame, so that frame is computed too. A config with too many frames for
// an animated option is refused later.
static bool compute(const CurveReader *reader, Curve *curve, const Series *series, const Value *text) {
    _Static_assert(sizeof(Pixel) == sizeof(double), "a frame's colour takes the place of a number");
    curve->is_animated = series->uses.frame;
    curve->salt = uses_digest(&series->uses, reader->run) ^ XXH3_64bits(text->text, strlen(text->text));
    const int count = curve->is_animated && reader->run.frames <= MAX_ANIMATED_FRAMES ? reader->run.frames + 1 : 1;
    void *const first = pool_take(reader->pool, (size_t)count * sizeof(double));
    double *const second = curve->width > 1 ? pool_take(reader->pool, (size_t)count * sizeof(double)) : NULL;
    curve->formula = (FormulaValues){count, {first, second}, .colors = first};
    if (!series_compute(series, reader->run, count, first, second)) {
        out_of_memory();
    }
    return series->is_color || settle_numbers(reader, curve, (double *const[]){first, second}, text);
}

bool curve_read_formula(const CurveReader *reader, Curve *curve) {
    const Value *const text = map_value(curve->value, "formula");
    if (curve->value->count > 1 || text->kind != VALUE_SCALAR) {
        return FAIL_AT(curve->value, reader->error,
                       "a formula is {formula: TEXT}, with no other key; put the text in quotes if it has a comma");
    }
    Series series;
    size_t offset = 0;
    bool good = series_read(&series, text->text, &offset, reader->error);
    Cleanup freeing;
    unwind_push(&freeing, free_series, &series);
    if (!good) {
        value_blame_within(text, offset, reader->error);
    }
    curve->has_formula = true;
    good = good && check_type(reader, curve, &series, text) && compute(reader, curve, &series, text);
    unwind_finish(&freeing);
    return good;
}
