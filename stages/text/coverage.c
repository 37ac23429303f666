#include "stages/text/coverage.h"

#include <stdlib.h>

// The area of a whole pixel. Heights are rounded to this fraction of a pixel.
enum { FULL = 1 << 16, MOST_CHORDS = 4096 };
// A curve becomes chords that stray from it by at most this many pixels.
static const double FLATNESS = 1.0 / 128;

bool coverage_open(Coverage *coverage, Rect rect) {
    *coverage = (Coverage){rect, .changes = calloc(rect_area(rect), sizeof *coverage->changes)};
    return coverage->changes;
}

void coverage_close(Coverage *coverage) {
    free(coverage->changes);
}

// The integral from 0 to t of a value that is held to 0 to 1.
static double ramp_integral(double t) {
    return t <= 0 ? 0 : t >= 1 ? t - 0.5 : t * t / 2;
}

// The share of a column that lies to the right of an edge which runs from x = left to x = right.
static double share_right_of(double left, double right, int column) {
    const double end = column + 1;
    return right - left < 0x1p-12 ? real_clamp(end - (left + right) / 2, 0, 1)
                                  : (ramp_integral(end - left) - ramp_integral(end - right)) / (right - left);
}

// Adds the part of an edge that lies within one row. The sums wrap around, which a font of 32,768 overlapping contours
// would need.
static void add_to_row(const Coverage *coverage, int row, double left, double right, int32_t height) {
    const Rect rect = coverage->rect;
    int32_t *const changes = coverage->changes + (size_t)(row - rect.y) * (size_t)rect.width;
    int32_t before = 0;
    for (int column = (int)real_clamp(floor(left), rect.x, rect.x + rect.width); column < rect.x + rect.width;
         column++) {
        const bool is_past = column >= right;
        const int32_t area = is_past ? height : (int32_t)rint(height * share_right_of(left, right, column));
        changes[column - rect.x] = (int32_t)((uint32_t)changes[column - rect.x] + (uint32_t)(area - before));
        before = area;
        if (is_past) {
            break;
        }
    }
}

void coverage_line(Coverage *coverage, Pair to) {
    const Rect rect = coverage->rect;
    const bool goes_down = coverage->pen.y < to.y;
    Pair top = goes_down ? coverage->pen : to;
    Pair bottom = goes_down ? to : coverage->pen;
    coverage->pen = to;
    top.y = rint(top.y * FULL) / FULL;
    bottom.y = rint(bottom.y * FULL) / FULL;
    if (top.y == bottom.y) {
        return;
    }
    const double slope = (bottom.x - top.x) / (bottom.y - top.y);
    const int end = (int)real_clamp(ceil(bottom.y), rect.y, rect.y + rect.height);
    for (int row = (int)real_clamp(floor(top.y), rect.y, end); row < end; row++) {
        const double upper = MAX(top.y, (double)row);
        const double lower = MIN(bottom.y, row + 1.0);
        const double from = top.x + slope * (upper - top.y);
        const double until = top.x + slope * (lower - top.y);
        const int32_t height = (int32_t)((lower - upper) * FULL);
        add_to_row(coverage, row, MIN(from, until), MAX(from, until), goes_down ? height : -height);
    }
}

static Pair between(Pair from, Pair to, double share) {
    return (Pair){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

void coverage_quadratic(Coverage *coverage, Pair control, Pair to) {
    coverage_cubic(coverage, between(coverage->pen, control, 2.0 / 3), between(to, control, 2.0 / 3), to);
}

static double bend(Pair before, Pair point, Pair after) {
    return fabs(before.x - 2 * point.x + after.x) + fabs(before.y - 2 * point.y + after.y);
}

// The number of chords is Wang's bound, and the points come from de Casteljau's algorithm.
void coverage_cubic(Coverage *coverage, Pair first, Pair second, Pair to) {
    const Pair from = coverage->pen;
    const double most_bend = MAX(bend(from, first, second), bend(first, second, to));
    const int chords = (int)real_clamp(ceil(sqrt(0.75 * most_bend / FLATNESS)), 1, MOST_CHORDS);
    for (int chord = 1; chord < chords; chord++) {
        const double t = (double)chord / chords;
        const Pair middle = between(first, second, t);
        coverage_line(coverage, between(between(between(from, first, t), middle, t),
                                        between(middle, between(second, to, t), t), t));
    }
    coverage_line(coverage, to);
}

void coverage_finish(const Coverage *coverage, uint16_t *levels) {
    const int32_t *change = coverage->changes;
    for (int row = 0; row < coverage->rect.height; row++) {
        int64_t area = 0;
        for (int column = 0; column < coverage->rect.width; column++) {
            area += *change++;
            *levels++ = (uint16_t)MIN(area < 0 ? -area : area, (int64_t)CHANNEL_MAX);
        }
    }
}
