// Line plots with error bars, as SVG.
#include "pipeline/report/page.h"

#include <stdlib.h>

enum { WIDTH = 440, HEIGHT = 300, LEFT = 62, RIGHT = 424, TOP = 12, BOTTOM = 256 };

int figure_curve(Figure *figure, const char *label) {
    figure->curves = figure->curves ? figure->curves : pool_require(json_object());
    const size_t count = json_object_size(figure->curves);
    if (!json_object_get(figure->curves, label)) {
        json_object_set_new(figure->curves, label, json_integer(count < FIGURE_MOST_CURVES ? (json_int_t)count : -1));
    }
    return (int)json_integer_value(json_object_get(figure->curves, label));
}

void figure_add(Figure *figure, const char *plot, Mark mark) {
    if (mark.curve < 0 || !(fabs(mark.x) < 1e150 && fabs(mark.y) < 1e150)) {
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
    found->marks[found->count++] = mark;
}

static int compare_marks(const void *a, const void *b) {
    const Mark *const one = a;
    const Mark *const other = b;
    return one->curve != other->curve ? one->curve - other->curve : (one->x > other->x) - (one->x < other->x);
}

// The mean of independent runs. Its error comes from theirs, or if any has none, from their scatter.
static Mark pooled(const Mark *marks, int count) {
    Mark mean = {marks->curve, marks->x, 0, 0};
    double scatter = 0;
    for (int i = 0; i < count; i++) {
        mean.y += marks[i].y / count;
        mean.error += marks[i].error * marks[i].error;
    }
    for (int i = 0; i < count; i++) {
        scatter += (marks[i].y - mean.y) * (marks[i].y - mean.y);
    }
    mean.error = isfinite(mean.error) ? sqrt(mean.error) / count : count > 1 ? sqrt(scatter / count / (count - 1)) : 0;
    return mean;
}

static void pool_marks(Plot *plot) {
    qsort(plot->marks, (size_t)plot->count, sizeof(Mark), compare_marks);
    int kept = 0;
    for (int first = 0, end = 0; first < plot->count; first = end) {
        while (end < plot->count && compare_marks(&plot->marks[first], &plot->marks[end]) == 0) {
            end++;
        }
        plot->marks[kept++] = pooled(&plot->marks[first], end - first);
    }
    plot->count = kept;
}

typedef struct {
    double low, high;
    int start, end; // In the drawing.
} Ruler;

static double place_on(Ruler scale, double value) {
    return scale.start + (scale.end - scale.start) * (value - scale.low) / (scale.high - scale.low);
}

static Ruler with_margin(Ruler scale) {
    const double size = MAX(fabs(scale.low), fabs(scale.high));
    const double margin =
        scale.high - scale.low > 1e-9 * size && size > 1e-150 ? 0.03 * (scale.high - scale.low) : MAX(0.1 * size, 0.1);
    return (Ruler){scale.low - margin, scale.high + margin, scale.start, scale.end};
}

// About five, at round numbers.
static void put_ticks(FILE *page, Ruler scale, bool upright) {
    const double rough = (scale.high - scale.low) / 6;
    const double decade = pow(10, floor(log10(rough)));
    const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
    for (int64_t tick = (int64_t)ceil(scale.low / step); (double)tick * step <= scale.high; tick++) {
        const double at = place_on(scale, (double)tick * step);
        if (upright) {
            fprintf(page, "<path class=grid d=\"M%d %.1fH%d\"/><text x=%d y=%.1f text-anchor=end>", LEFT, at, RIGHT,
                    LEFT - 6, at + 4);
        } else {
            fprintf(page, "<path class=grid d=\"M%.1f %dV%d\"/><text x=%.1f y=%d text-anchor=middle>", at, TOP, BOTTOM,
                    at, BOTTOM + 17);
        }
        fprintf(page, "%.7g</text>", (double)tick * step);
    }
}

static const char *color_of(Pool *pool, int curve) {
    static const char *const first[] = {"#2a7fd4", "#e8742a", "#2fa36b", "#cf3f5a",
                                        "#8a63d2", "#b89a1e", "#1fa8b8", "#d566b5"};
    return curve < COUNT(first) ? first[curve] : pool_print(pool, "hsl(%d,45%%,50%%)", curve * 137 % 360);
}

static void put_curve(FILE *page, const Figure *figure, const Mark *marks, int count, Ruler across, Ruler up) {
    fprintf(page, "<g class=curve stroke=\"%s\"><path d=\"", color_of(figure->pool, marks->curve));
    for (int i = 0; i < count; i++) {
        fprintf(page, "%c%.1f %.1f", i ? 'L' : 'M', place_on(across, marks[i].x), place_on(up, marks[i].y));
    }
    fputs("\"/>", page);
    for (int i = 0; (!figure->over_time || count == 1) && i < count; i++) {
        const double x = place_on(across, marks[i].x);
        fprintf(page, "<circle cx=%.1f cy=%.1f r=1.5><title>%.6g: %.6g &#177; %.2g</title></circle>", x,
                place_on(up, marks[i].y), marks[i].x, marks[i].y, marks[i].error);
        if (marks[i].error > 0) {
            fprintf(page, "<path class=bar d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\"/>", x - 3,
                    place_on(up, marks[i].y - marks[i].error), place_on(up, marks[i].y + marks[i].error));
        }
    }
    fputs("</g>", page);
}

static void put_plot(FILE *page, const Figure *figure, Plot *plot) {
    pool_marks(plot);
    Ruler across = {plot->marks->x, plot->marks->x, LEFT, RIGHT};
    Ruler up = {plot->marks->y, plot->marks->y, BOTTOM, TOP};
    for (int i = 0; i < plot->count; i++) {
        const Mark mark = plot->marks[i];
        const double reach = figure->over_time ? 0 : mark.error;
        across = (Ruler){MIN(across.low, mark.x), MAX(across.high, mark.x), LEFT, RIGHT};
        up = (Ruler){MIN(up.low, mark.y - reach), MAX(up.high, mark.y + reach), BOTTOM, TOP};
    }
    across = with_margin(across);
    up = with_margin(up);
    fputs("<figure><figcaption>", page);
    html_text(page, plot->name);
    fprintf(page, "</figcaption><svg viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    put_ticks(page, across, false);
    put_ticks(page, up, true);
    for (int first = 0, end = 0; first < plot->count; first = end) {
        while (end < plot->count && plot->marks[end].curve == plot->marks[first].curve) {
            end++;
        }
        put_curve(page, figure, &plot->marks[first], end - first, across, up);
    }
    fprintf(page, "<text x=%d y=%d text-anchor=middle>", (LEFT + RIGHT) / 2, HEIGHT - 6);
    html_text(page, figure->x_name);
    fputs("</text></svg></figure>\n", page);
}

static void put_legend(FILE *page, const Figure *figure) {
    const size_t curves = json_object_size(figure->curves);
    fputs("<p class=legend>", page);
    void *curve = json_object_iter(figure->curves);
    for (int i = 0; curves > 1 && curve && i < FIGURE_MOST_CURVES;
         i++, curve = json_object_iter_next(figure->curves, curve)) {
        fprintf(page, "<span><i style=\"background:%s\"></i>", color_of(figure->pool, i));
        html_text(page, json_object_iter_key(curve));
        fputs("</span> ", page);
    }
    if (curves > FIGURE_MOST_CURVES) {
        fprintf(page, "<span>and %zu more that are not drawn</span>", curves - FIGURE_MOST_CURVES);
    }
    fputs("</p>", page);
}

void html_figure(FILE *page, Figure *figure, const char *heading) {
    if (figure->count > 0) {
        fputs("<h2>", page);
        html_text(page, heading);
        fputs("</h2>", page);
        put_legend(page, figure);
        fputs("<div class=plots>", page);
        for (int i = 0; i < figure->count; i++) {
            put_plot(page, figure, &figure->plots[i]);
        }
        fputs("</div>\n", page);
    }
    json_decref(figure->curves);
}
