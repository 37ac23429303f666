#include "pipeline/config/pace.h"

#include "pipeline/config/numbers.h"
#include "pipeline/config/scalar.h"

#include <stdlib.h>

// Frames through which the pacer is monotonic, with the distances that it travels between the two keys around them.
typedef struct {
    int first;
    Wide from, to;
    Wide before, after, total;
} Leg;

struct Pace {
    Leg *legs;
    int count;
};

typedef struct {
    int *frames;
    int count;
} Frames;

bool pacer_at(const Reading *reading, int frame, Wide *value) {
    Reading then = reading_of_option(reading, reading->pacer.option);
    then.frame = frame;
    Extent extent;
    const bool read = numbers_read(&then, reading->pacer.option, reading->pacer.value, &extent);
    *value = extent.x;
    return read;
}

static Wide distance(Wide from, Wide to) {
    const Wide way = wide_subtract(to, from);
    return (Wide){fabs(way.mantissa), way.exponent};
}

static void add_frame(Pool *pool, Frames *list, int frame) {
    list->frames = pool_grow(pool, list->frames, list->count, sizeof frame);
    list->frames[list->count++] = frame;
}

// The frames at which a value may turn.
static void add_key_frames(Pool *pool, Frames *list, const Value *value, int frames) {
    const Value *const keys = map_value(value, "keys");
    for (int i = 0; keys && keys->kind == VALUE_MAP && i < keys->count; i++) {
        uint64_t frame = 0;
        if (scalar_whole(keys->entries[i].key->text, &frame) && frame <= INT32_MAX) {
            add_frame(pool, list, (int)frame);
        }
    }
    if (map_value(value, "to") || map_value(value, "loop")) {
        add_frame(pool, list, frames - 1);
        add_frame(pool, list, frames);
    }
    for (int i = 0; i < value->count; i++) {
        add_key_frames(pool, list, value->entries[i].value, frames);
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

// Adds the legs up to the frame `last`, from *at among the sorted frames, which it leaves at `last`.
static bool add_legs(const Reading *reading, Pace *pace, const int **at, int last) {
    Leg *const first = &pace->legs[pace->count];
    Leg *leg = first;
    leg->first = **at;
    bool good = pacer_at(reading, **at, &leg->from);
    for (leg->to = leg->from; good && **at < last; ++*at) {
        Wide next;
        good = pacer_at(reading, (*at)[1], &next);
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

const Pace *pace_measure(const Reading *reading, const int *frames, int count) {
    Pool brief = {0};
    Frames all = {0};
    add_frame(&brief, &all, frames[0]);
    for (int i = 1; i < count; i++) {
        add_frame(&brief, &all, frames[i]);
    }
    add_key_frames(&brief, &all, reading->pacer.value, reading->timeline->frames);
    qsort(all.frames, (size_t)all.count, sizeof(int), compare_frames);
    Pace *const pace = pool_take(reading->timeline->pool, sizeof *pace);
    pace->legs = pool_take(reading->timeline->pool, (size_t)all.count * sizeof(Leg));
    const int *at = all.frames;
    while (*at < frames[0]) {
        at++;
    }
    bool good = true;
    for (int i = 1; good && i < count; i++) {
        good = add_legs(reading, pace, &at, frames[i]);
    }
    pool_free(&brief);
    return good ? pace : NULL;
}

bool pace_shares(const Reading *reading, const Pace *pace, Wide *done, Wide *left) {
    int index = 0;
    for (int after = pace->count; after - index > 1;) {
        const int middle = (index + after) / 2;
        *(pace->legs[middle].first <= reading->frame ? &index : &after) = middle;
    }
    const Leg *const leg = &pace->legs[index];
    Wide now;
    const bool read = pacer_at(reading, reading->frame, &now);
    *done = *left = wide_of(0);
    if (read && leg->total.mantissa != 0) {
        now = wide_clamp(now, leg->from, leg->to);
        *done = wide_divide(wide_add(leg->before, distance(leg->from, now)), leg->total);
        *left = wide_divide(wide_add(leg->after, distance(now, leg->to)), leg->total);
    }
    return read;
}
