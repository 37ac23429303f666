// Where the curves of neighbouring sizes cross. docs/ising.md defines the estimate.
#include "pipeline/report/page.h"
#include "stages/formats/csv.h"

#include <stdlib.h>

// In standard deviations.
enum { CLEAR = 2 };

// One curve less another, at an x that both have.
typedef struct {
    double x, y, error;
} Gap;

typedef struct {
    const CurveName *name;
    const Mark *marks, *end;
} Stretch;

static int find_gaps(Stretch one, Stretch other, Gap *gaps) {
    int count = 0;
    for (const Mark *a = one.marks, *b = other.marks; a < one.end && b < other.end;) {
        const int order = (a->x > b->x) - (a->x < b->x);
        if (order == 0 && a->kind != MARK_APART && b->kind != MARK_APART) {
            gaps[count++] = (Gap){a->x, b->y - a->y, hypot(a->error, b->error)};
        }
        a += order <= 0;
        b += order >= 0;
    }
    return count;
}

// Noise changes the sign too. Gives the gap before the change that parts the most on one side from the other, or -1.
static int find_change(const Gap *gaps, int count) {
    double total = 0;
    for (int i = 0; i < count; i++) {
        total += gaps[i].y;
    }
    int best = -1;
    double most = 0;
    double before = 0;
    for (int i = 0; i + 1 < count; i++) {
        before += gaps[i].y;
        const double parted = (gaps[i].y > 0 ? 1 : -1) * (2 * before - total);
        if ((gaps[i].y > 0) != (gaps[i + 1].y > 0) && parted > most) {
            best = i;
            most = parted;
        }
    }
    return best;
}

// A straight line by weighted least squares. False if its slope is within the noise.
static bool fit_zero(const Gap *gaps, int count, double *zero, double *error) {
    bool has_errors = true;
    for (int i = 0; i < count; i++) {
        has_errors &= gaps[i].error > 0;
    }
    double weights = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (int i = 0; i < count; i++) {
        const double weight = has_errors ? 1 / (gaps[i].error * gaps[i].error) : 1;
        const double along = gaps[i].x - gaps->x;
        weights += weight;
        x += weight * along;
        y += weight * gaps[i].y;
        xx += weight * along * along;
        xy += weight * along * gaps[i].y;
    }
    const double spread = xx - x * x / weights;
    const double slope = (xy - x * y / weights) / spread;
    const double beyond = -y / weights / slope;
    *zero = gaps->x + x / weights + beyond;
    *error = has_errors ? sqrt(1 / weights + beyond * beyond / spread) / fabs(slope) : (double)NAN;
    return isfinite(*zero) && (!has_errors || fabs(slope) * sqrt(spread) > CLEAR);
}

// How far a parabola through three gaps, less its noise, lies from its chord at the zero. In units of x.
static double bend_of(Gap from, Gap to, Gap beyond, double zero) {
    const double weights[] = {1 / ((from.x - to.x) * (from.x - beyond.x)), 1 / ((to.x - from.x) * (to.x - beyond.x)),
                              1 / ((beyond.x - from.x) * (beyond.x - to.x))};
    const double curvature = weights[0] * from.y + weights[1] * to.y + weights[2] * beyond.y;
    const double noise = hypot(hypot(weights[0] * from.error, weights[1] * to.error), weights[2] * beyond.error);
    return fmax(0, fabs(curvature) - noise) * fabs((zero - from.x) * (zero - to.x) * (to.x - from.x) / (to.y - from.y));
}

static bool is_within_noise(Gap gap) {
    return fabs(gap.y) < CLEAR * gap.error;
}

static bool find_crossing(Stretch one, Stretch other, double *crossing, double *error) {
    Gap *const gaps = pool_require(calloc((size_t)(one.end - one.marks), sizeof *gaps));
    const int count = find_gaps(one, other, gaps);
    int first = find_change(gaps, count);
    int last = first + 1;
    while (first > 0 && is_within_noise(gaps[first]) && gaps[first - 1].error > 0) {
        first--;
    }
    while (last > 0 && last + 1 < count && is_within_noise(gaps[last]) && gaps[last + 1].error > 0) {
        last++;
    }
    const bool found = first >= 0 && fit_zero(gaps + first, last - first + 1, crossing, error);
    if (found) {
        const double before = first > 0 ? bend_of(gaps[first], gaps[last], gaps[first - 1], *crossing) : 0;
        const double after = last + 1 < count ? bend_of(gaps[first], gaps[last], gaps[last + 1], *crossing) : 0;
        *error = hypot(*error, MAX(before, after));
    }
    free(gaps);
    return found;
}

static int compare_stretches(const void *a, const void *b) {
    const CurveName *const one = ((const Stretch *)a)->name;
    const CurveName *const other = ((const Stretch *)b)->name;
    const int order = strcmp(one->family, other->family);
    return order ? order : (one->size > other->size) - (one->size < other->size);
}

static bool has_families(const Figure *figure) {
    bool found = false;
    for (int i = 1; i < figure->curve_count; i++) {
        found |= strcmp(figure->curves[i].family, figure->curves->family) != 0;
    }
    return found;
}

// Gives the number of pairs of curves, whether they cross or not.
static int write_crossings(Sink *sink, const Figure *figure, const Plot *plot, bool names_family) {
    Stretch *const curves = pool_take(figure->pool, (size_t)figure->curve_count * sizeof *curves);
    int count = 0;
    for (int first = 0; first < plot->count; first = plot_curve_end(plot, first)) {
        curves[count++] = (Stretch){&figure->curves[plot->marks[first].curve], plot->marks + first,
                                    plot->marks + plot_curve_end(plot, first)};
    }
    qsort(curves, (size_t)count, sizeof *curves, compare_stretches);
    int pairs = 0;
    for (const Stretch *next = curves + 1; next < curves + count; next++) {
        const CurveName *const name = next[-1].name;
        double crossing = 0;
        double error = 0;
        if (strcmp(name->family, next->name->family) != 0 || name->size == 0 || name->size == next->name->size) {
            continue;
        }
        pairs++;
        if (find_crossing(next[-1], *next, &crossing, &error)) {
            sink_print(sink, error > 0 ? "%s,%.0f,%.0f,%.10g,%.3g" : "%s,%.0f,%.0f,%.10g,", plot->name, name->size,
                       next->name->size, crossing, error);
            (void)(names_family && csv_write_field(sink, name->family, false));
            sink_print(sink, "\n");
        }
    }
    return pairs;
}

const char *crossings_table(const Figure *figure) {
    char *text = NULL;
    size_t bytes = 0;
    Sink sink = {.stream = pool_require(open_memstream(&text, &bytes)), .error = &(Error){0}};
    const bool names_family = has_families(figure);
    sink_print(&sink, CROSSINGS_HEADER "%s\n", names_family ? ",where" : "");
    int pairs = 0;
    for (int i = 0; i < figure->count; i++) {
        const Plot *const plot = &figure->plots[i];
        if (strcmp(plot->name, "binder") == 0 || strcmp(plot->name, SCALED_LENGTH) == 0) {
            pairs += write_crossings(&sink, figure, plot, names_family);
        }
    }
    const bool is_whole = !ferror(sink.stream);
    fclose(sink.stream);
    const char *const table = pool_adopt(figure->pool, pool_require(is_whole ? text : NULL));
    return pairs > 0 ? table : NULL;
}
