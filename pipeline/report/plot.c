// Line plots with error bars, as SVG.
#include "pipeline/report/page.h"

enum { WIDTH = 440, HEIGHT = 300, LEFT = 62, RIGHT = 424, TOP = 12, BOTTOM = 256 };

static void put_ticks(FILE *page, PlotAxis axis, bool upright) {
    double ticks[AXIS_MOST_TICKS];
    const int count = axis_ticks(axis, ticks);
    for (int i = 0; i < count; i++) {
        const double at = axis_place(axis, ticks[i]);
        if (upright) {
            fprintf(page, "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
                    LEFT, at, RIGHT, LEFT - 6, at + 4);
        } else {
            fprintf(page, "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
                    at, TOP, BOTTOM, at, BOTTOM + 17);
        }
        fprintf(page, "%.*g</text>", axis.is_logarithmic ? 5 : 7, ticks[i]);
    }
}

static const char *color_of(Pool *pool, int curve) {
    static const char *const first[] = {"#2a7fd4", "#e8742a", "#2fa36b", "#cf3f5a",
                                        "#8a63d2", "#b89a1e", "#1fa8b8", "#d566b5"};
    return curve < COUNT(first) ? first[curve] : pool_print(pool, "hsl(%d,45%%,50%%)", curve * 137 % 360);
}

// The value has as many digits as its error needs.
static void put_mark(FILE *page, Mark mark, PlotAxis across, PlotAxis up) {
    const double x = axis_place(across, mark.x);
    fprintf(page, "<circle cx=\"%.1f\" cy=\"%.1f\" %s><title>%.12g: ", x, axis_place(up, mark.y),
            mark.kind == MARK_WITHHELD ? "r=\"3\" class=\"ring\"" : "r=\"1.5\"", mark.x);
    if (!(mark.error > 0)) {
        fprintf(page, "%.6g</title></circle>", mark.y);
        return;
    }
    fprintf(page, "%.*g &#177; %.2g</title></circle>", (int)real_clamp(3 + log10(fabs(mark.y) / mark.error), 2, 15),
            mark.y, mark.error);
    fprintf(page, "<path class=\"bar\" d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\"/>", x - 3,
            axis_place(up, mark.y - mark.error), axis_place(up, mark.y + mark.error));
}

// The line breaks where runs disagree.
static void put_curve(FILE *page, const Figure *figure, const Mark *marks, int count, PlotAxis across, PlotAxis up) {
    const char *const color = color_of(figure->pool, marks->curve);
    fprintf(page, "<g class=\"curve\" stroke=\"%s\" fill=\"%s\"><path d=\"", color, color);
    bool goes_on = false;
    for (int i = 0; i < count; i++) {
        const bool is_on_line = marks[i].kind != MARK_APART && (marks[i].x > 0 || !across.is_logarithmic);
        if (is_on_line) {
            fprintf(page, "%c%.1f %.1f", goes_on ? 'L' : 'M', axis_place(across, marks[i].x),
                    axis_place(up, marks[i].y));
        }
        goes_on = is_on_line;
    }
    fputs("\"/>", page);
    for (int i = 0; (!figure->lines_alone || count == 1) && i < count; i++) {
        put_mark(page, marks[i], across, up);
    }
    fputs("</g>", page);
}

static void put_plot(FILE *page, const Figure *figure, const Plot *plot) {
    PlotAxis across;
    PlotAxis up;
    axes_fit(figure, plot, (Rect){LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP}, &across, &up);
    fputs("<figure><figcaption>", page);
    html_text(page, plot->name);
    fprintf(page, "</figcaption><svg viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    put_ticks(page, across, false);
    put_ticks(page, up, true);
    bool has_apart = false;
    for (int first = 0; first < plot->count && plot->marks[first].curve < FIGURE_MOST_CURVES;
         first = plot_curve_end(plot, first)) {
        put_curve(page, figure, &plot->marks[first], plot_curve_end(plot, first) - first, across, up);
    }
    for (int i = 0; i < plot->count; i++) {
        has_apart |= plot->marks[i].kind == MARK_APART;
    }
    fprintf(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (LEFT + RIGHT) / 2, HEIGHT - 6);
    html_text(page, figure->x_name);
    fprintf(page, "</text></svg>%s</figure>\n",
            has_apart ? "<p>Seeds that disagree are drawn apart, with no line.</p>" : "");
}

static bool has_withheld(const Figure *figure) {
    bool found = false;
    for (const Plot *plot = figure->plots; plot < figure->plots + figure->count; plot++) {
        for (int i = 0; i < plot->count; i++) {
            found |= plot->marks[i].kind == MARK_WITHHELD;
        }
    }
    return found;
}

static void put_legend(FILE *page, const Figure *figure) {
    fputs("<p class=legend>", page);
    for (int i = 0; figure->curve_count > 1 && i < MIN(figure->curve_count, (int)FIGURE_MOST_CURVES); i++) {
        fprintf(page, "<span><i style=\"background:%s\"></i>", color_of(figure->pool, i));
        html_text(page, figure->curves[i].label);
        fputs("</span> ", page);
    }
    if (figure->curve_count > FIGURE_MOST_CURVES) {
        fprintf(page, "<span>and %d more that are not drawn</span>", figure->curve_count - FIGURE_MOST_CURVES);
    }
    fputs(has_withheld(figure) ? "<span>&#9675; has no error that can be trusted</span></p>" : "</p>", page);
}

void html_figure(FILE *page, const Figure *figure, const char *heading) {
    if (figure->count == 0) {
        return;
    }
    fputs("<h2>", page);
    html_text(page, heading);
    fputs("</h2>", page);
    put_legend(page, figure);
    fputs("<div class=plots>", page);
    for (int i = 0; i < figure->count; i++) {
        if (figure->plots[i].marks->curve < FIGURE_MOST_CURVES) {
            put_plot(page, figure, &figure->plots[i]);
        }
    }
    fputs("</div>\n", page);
}
