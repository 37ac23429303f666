#include "pipeline/config/pace.h"

#include <stdlib.h>

// A stretch of frames in which the pacer is monotonic. `before`, `after` and `total` are distances that the pacer
// travels between the two keyframes of the paced curve that enclose the stretch.
typedef struct {
    int first;
    Wide from, to;
    Wide before, after, total;
} Leg;

struct Pace {
    const Curve *pacer;
    Leg *legs;
    int count;
};

typedef struct {
    int *frames;
    int count;
} Frames;

static Wide distance(Wide from, Wide to) {
    const Wide way = wide_subtract(to, from);
    return (Wide){fabs(way.mantissa), way.exponent};
}

static void add_frame(Pool *pool, Frames *list, int frame) {
    list->frames = pool_grow(pool, list->frames, list->count, sizeof frame);
    list->frames[list->count++] = frame;
}

// Adds the frames at which a formula stops rising or stops falling.
static void add_turning_frames(Pool *pool, Frames *list, const FormulaValues *formula) {
    const double *const values = formula->parts[0];
    for (int frame = 1; frame + 1 < formula->frames; frame++) {
        if ((values[frame - 1] < values[frame]) != (values[frame] < values[frame + 1]) ||
            (values[frame - 1] > values[frame]) != (values[frame] > values[frame + 1])) {
            add_frame(pool, list, frame);
        }
    }
}

// Adds the frames at which a curve can change direction: those of all the keyframes within it, and its formulas' turns.
static void add_key_frames(Pool *pool, Frames *list, const Curve *curve) {
    add_turning_frames(pool, list, &curve->formula);
    for (int i = 0; i < curve->count; i++) {
        if (curve->kind == CURVE_KEYS) {
            add_frame(pool, list, curve->keys[i].frame);
        }
        add_key_frames(pool, list, curve->keys[i].curve);
    }
    if (curve->share) {
        add_key_frames(pool, list, curve->share);
    }
}

static int compare_frames(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void add_up(Leg *legs, int count) {
    Wide before = wide_of(0);
    Wide after = wide_of(0);
    for (int i = 0, j = count - 1; j >= 0; i++, j--) {
        legs[i].before = before;
        legs[j].after = after;
        before = wide_add(before, distance(legs[i].from, legs[i].to));
        after = wide_add(after, distance(legs[j].from, legs[j].to));
    }
    for (int i = 0; i < count; i++) {
        legs[i].total = before;
    }
}

// Adds the legs from frame **at to frame `last`. *at points into the sorted frames, and is left pointing at `last`.
static bool add_legs(Pace *pace, const int **at, int last, Error *error) {
    Leg *const first = &pace->legs[pace->count];
    Leg *leg = first;
    leg->first = **at;
    bool good = curve_number(pace->pacer, **at, 0, &leg->from, error);
    for (leg->to = leg->from; good && **at < last; ++*at) {
        Wide next = {0};
        good = curve_number(pace->pacer, (*at)[1], 0, &next, error);
        if (wide_subtract(next, leg->to).mantissa * wide_subtract(leg->to, leg->from).mantissa < 0) {
            leg[1] = (Leg){.first = **at, .from = leg->to};
            leg++;
        }
        leg->to = next;
    }
    const int count = (int)(leg + 1 - first);
    add_up(first, count);
    pace->count += count;
    return good;
}

const Pace *pace_measure(Pool *pool, const Curve *pacer, const Curve *paced, Error *error) {
    Pool brief = {0};
    Frames all = {0};
    add_frame(&brief, &all, paced->keys[0].frame);
    for (int i = 1; i < paced->count; i++) {
        add_frame(&brief, &all, paced->keys[i].frame);
    }
    add_key_frames(&brief, &all, pacer);
    qsort(all.frames, (size_t)all.count, sizeof(int), compare_frames);
    const int *at = all.frames;
    while (*at < paced->keys[0].frame) {
        at++;
    }
    Pace *const pace = pool_take(pool, sizeof *pace);
    *pace = (Pace){pacer, pool_take(pool, (size_t)all.count * sizeof(Leg)), 0};
    bool good = true;
    for (int i = 1; good && i < paced->count; i++) {
        good = add_legs(pace, &at, paced->keys[i].frame, error);
    }
    pool_free(&brief);
    return good ? pace : NULL;
}

bool pace_shares(const Pace *pace, int frame, Wide *done, Wide *left, Error *error) {
    int index = 0;
    for (int after = pace->count; after - index > 1;) {
        const int middle = (index + after) / 2;
        *(pace->legs[middle].first <= frame ? &index : &after) = middle;
    }
    const Leg *const leg = &pace->legs[index];
    Wide now;
    const bool read = curve_number(pace->pacer, frame, 0, &now, error);
    *done = *left = wide_of(0);
    if (read && leg->total.mantissa != 0) {
        now = wide_clamp(now, leg->from, leg->to);
        *done = wide_divide(wide_add(leg->before, distance(leg->from, now)), leg->total);
        *left = wide_divide(wide_add(leg->after, distance(now, leg->to)), leg->total);
    }
    return read;
}
