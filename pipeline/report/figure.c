// The marks of plots, and the pooling of runs that differ only in their seed.
#include "pipeline/report/page.h"

#include <stdlib.h>

// In standard deviations.
static const double DISAGREEMENT_LIMIT = 3.5;

int figure_curve(Figure *figure, CurveName name) {
    figure->numbers = figure->numbers ? figure->numbers : pool_require(json_object());
    if (!json_object_get(figure->numbers, name.label)) {
        json_object_set_new(figure->numbers, name.label, json_integer(figure->curve_count));
        figure->curves = pool_grow(figure->pool, figure->curves, figure->curve_count, sizeof name);
        name.label = pool_print(figure->pool, "%s", name.label);
        figure->curves[figure->curve_count++] = name;
    }
    return (int)json_integer_value(json_object_get(figure->numbers, name.label));
}

void figure_add(Figure *figure, const char *plot, Mark mark) {
    if (!(fabs(mark.x) < 1e150 && fabs(mark.y) < 1e150)) {
        return;
    }
    int index = 0;
    while (index < figure->count && strcmp(figure->plots[index].name, plot) != 0) {
        index++;
    }
    if (index == figure->count) {
        figure->plots = pool_grow(figure->pool, figure->plots, figure->count, sizeof(Plot));
        figure->plots[figure->count++] = (Plot){.name = pool_print(figure->pool, "%s", plot)};
    }
    Plot *const found = &figure->plots[index];
    found->marks = pool_grow(figure->pool, found->marks, found->count, sizeof mark);
    mark.error = mark.error > 0 && mark.error < 1e150 ? mark.error : (double)NAN;
    found->marks[found->count++] = mark;
}

static int compare_marks(const void *a, const void *b) {
    const Mark *const one = a;
    const Mark *const other = b;
    return one->curve != other->curve ? one->curve - other->curve : (one->x > other->x) - (one->x < other->x);
}

// The chi-squared test, by the approximation of Wilson and Hilferty, of the marks that have errors.
static bool disagree(const Mark *marks, int count) {
    double weights = 0;
    double mean = 0;
    double freedom = -1;
    for (const Mark *mark = marks; mark < marks + count; mark++) {
        if (mark->error > 0) {
            weights += 1 / (mark->error * mark->error);
            mean += mark->y / (mark->error * mark->error);
            freedom++;
        }
    }
    double squares = 0;
    for (const Mark *mark = marks; mark < marks + count; mark++) {
        squares += mark->error > 0 ? pow((mark->y - mean / weights) / mark->error, 2) : 0;
    }
    return freedom > 0 &&
           cbrt(squares / freedom) > 1 - 2 / (9 * freedom) + DISAGREEMENT_LIMIT * sqrt(2 / (9 * freedom));
}

// The mean of independent runs. Its error comes from theirs, or from their scatter if their table states none.
static Mark pooled(const Mark *marks, int count) {
    Mark mean = {marks->curve, marks->x, 0, 0, MARK_PLAIN};
    double scatter = 0;
    for (int i = 0; i < count; i++) {
        mean.y += marks[i].y / count;
        mean.error += marks[i].error * marks[i].error;
        mean.kind = MAX(mean.kind, marks[i].kind);
    }
    for (int i = 0; i < count; i++) {
        scatter += (marks[i].y - marks->y) * (marks[i].y - mean.y);
    }
    mean.error = mean.error > 0                            ? sqrt(mean.error) / count
                 : mean.kind == MARK_SAMPLE && scatter > 0 ? sqrt(scatter / count / (count - 1))
                                                           : (double)NAN;
    return mean;
}

static void pool_marks(Plot *plot) {
    qsort(plot->marks, (size_t)plot->count, sizeof(Mark), compare_marks);
    int kept = 0;
    for (int first = 0, end = 0; first < plot->count; first = end) {
        while (end < plot->count && compare_marks(&plot->marks[first], &plot->marks[end]) == 0) {
            end++;
        }
        if (!disagree(&plot->marks[first], end - first)) {
            plot->marks[kept++] = pooled(&plot->marks[first], end - first);
            continue;
        }
        for (int i = first; i < end; i++) {
            plot->marks[kept] = plot->marks[i];
            plot->marks[kept++].kind = MARK_APART;
        }
    }
    plot->count = kept;
}

void figure_close(Figure *figure) {
    for (int i = 0; i < figure->count; i++) {
        pool_marks(&figure->plots[i]);
    }
    json_decref(figure->numbers);
    figure->numbers = NULL;
}

int plot_curve_end(const Plot *plot, int first) {
    int end = first;
    while (end < plot->count && plot->marks[end].curve == plot->marks[first].curve) {
        end++;
    }
    return end;
}
