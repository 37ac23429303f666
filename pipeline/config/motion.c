#include "pipeline/config/motion.h"

#include "pipeline/config/names.h"
#include "pipeline/config/numbers.h"
#include "pipeline/config/scalar.h"

#include <search.h>
#include <stdlib.h>

typedef enum { EASE_LINEAR, EASE_SMOOTH, EASE_GEOMETRIC } Ease;

typedef struct {
    int frame;
    End end;
    const Value *place;
} Key;

typedef struct {
    const Value *value;
    Key *keys; // In order of frame.
    int count;
    Ease ease;
    bool drawn, stretches;
} Motion;

bool value_is_motion(const Value *value) {
    return value->kind == VALUE_MAP && !map_value(value, "abs") && !map_value(value, "arg");
}

static int compare_motions(const void *a, const void *b) {
    const uintptr_t one = (uintptr_t)((const Motion *)a)->value;
    const uintptr_t other = (uintptr_t)((const Motion *)b)->value;
    return (one > other) - (one < other);
}

static int compare_keys(const void *a, const void *b) {
    const Key *const one = a;
    const Key *const other = b;
    return one->frame != other->frame ? one->frame - other->frame : one->end.index - other->end.index;
}

static bool read_keys(const Reading *reading, Motion *motion, const Value *keys, bool loop) {
    if (keys->kind != VALUE_MAP || keys->count == 0) {
        return FAIL_AT(keys, reading->error, "`keys` maps frames to values, such as {0: 1, 60: 2.5}");
    }
    for (; motion->count < keys->count; motion->count++) {
        const Entry entry = keys->entries[motion->count];
        uint64_t frame = 0;
        if (!scalar_whole(entry.key->text, &frame) || frame > INT32_MAX) {
            return FAIL_AT(entry.key, reading->error, "a key is a frame's number, counted from 0, not `%.80s`%s",
                           entry.key->text, strchr(entry.key->text, ':') ? "; put a space after the colon" : "");
        }
        motion->keys[motion->count] = (Key){(int)frame, {entry.value, (int)frame}, entry.key};
    }
    qsort(motion->keys, (size_t)motion->count, sizeof(Key), compare_keys);
    for (int i = 1; i < motion->count; i++) {
        if (motion->keys[i].frame == motion->keys[i - 1].frame) {
            return FAIL_AT(motion->keys[i].place, reading->error, "frame %d has two keys", motion->keys[i].frame);
        }
    }
    motion->stretches = loop;
    if (loop && motion->keys[motion->count - 1].frame < reading->timeline->frames) {
        motion->keys[motion->count++] = (Key){reading->timeline->frames, motion->keys[0].end, keys};
    }
    return true;
}

static bool read_manner(const Reading *reading, const Option *option, Motion *motion, bool *loop) {
    const Names eases = {.names = {"linear", "smooth", "geometric"}, .count = 3};
    const Value *const ease = map_value(motion->value, "ease");
    const Value *const looping = map_value(motion->value, "loop");
    if (ease && names_find(&eases, ease->text) < 0) {
        return FAIL_AT(ease, reading->error, "`ease` must be linear, smooth or geometric, not `%.80s`", ease->text);
    }
    motion->ease = ease                            ? (Ease)names_find(&eases, ease->text)
                   : option->type == OPTION_EXTENT ? EASE_GEOMETRIC
                                                   : EASE_LINEAR;
    return !looping || scalar_boolean(looping->text, loop) ||
           FAIL_AT(looping, reading->error, "`loop` must be true or false");
}

static bool parse(const Reading *reading, const Option *option, Motion *motion) {
    const Value *const value = motion->value;
    const Names known = {.names = {"from", "to", "keys", "ease", "loop", "random"}, .count = 6};
    const Value *const from = map_value(value, "from");
    const Value *const to = map_value(value, "to");
    const Value *const keys = map_value(value, "keys");
    const Value *const random = map_value(value, "random");
    bool loop = false;
    if (!names_check_keys(&known, value, "a moving value", reading->error) ||
        !read_manner(reading, option, motion, &loop)) {
        return false;
    }
    motion->keys = pool_take(reading->timeline->pool, (size_t)(keys ? keys->count + 2 : 2) * sizeof(Key));
    if (random) {
        if (value->count > 1 || random->kind != VALUE_LIST || random->count != 2) {
            return FAIL_AT(value, reading->error, "a random value is {random: [A, B]}, with no other key");
        }
        *motion = (Motion){value, motion->keys, 2, EASE_LINEAR, .drawn = true};
        motion->keys[0] = (Key){0, {random->entries[0].value, 0}, value};
        motion->keys[1] = (Key){1, {random->entries[1].value, 1}, value};
        return true;
    }
    if (keys ? from || to : !from || !to) {
        return FAIL_AT(value, reading->error, "a moving value has either `from` and `to`, or `keys`");
    }
    if (keys) {
        return read_keys(reading, motion, keys, loop);
    }
    motion->keys[motion->count++] = (Key){0, {from, 0}, from};
    motion->keys[motion->count++] = (Key){MAX(1, reading->timeline->frames - !loop), {to, 1}, to};
    motion->stretches = true;
    return true;
}

static Stretch stretch_after(const Motion *motion, int key) {
    return (Stretch){motion->value, motion->keys[key].end,          motion->keys[MIN(key + 1, motion->count - 1)].end,
                     wide_of(0),    motion->ease == EASE_GEOMETRIC, motion->drawn};
}

// If the pacer changes between the two frames, replaces the share by the share of that change. It is counted from the
// nearer end, where it keeps its digits however small it is.
static bool keep_pace(const Reading *reading, int first, int last, Stretch *stretch) {
    const int frames[] = {first, last, reading->frame};
    Extent extents[COUNT(frames)];
    for (int i = 0; i < COUNT(frames); i++) {
        Reading then = reading_of_option(reading, reading->pacer.option);
        then.frame = frames[i];
        if (!numbers_read(&then, reading->pacer.option, reading->pacer.value, &extents[i])) {
            return false;
        }
    }
    const Wide change = wide_subtract(extents[1].x, extents[0].x);
    if (change.mantissa != 0) {
        const Wide done = wide_divide(wide_subtract(extents[2].x, extents[0].x), change);
        const Wide left = wide_divide(wide_subtract(extents[1].x, extents[2].x), change);
        const Stretch forward = *stretch;
        const bool back = wide_less(left, done);
        stretch->from = back ? forward.to : forward.from;
        stretch->to = back ? forward.from : forward.to;
        stretch->share = wide_clamp(back ? left : done, wide_of(0), wide_of(1));
    }
    return true;
}

static bool find_stretch(const Reading *reading, const Motion *motion, Stretch *stretch) {
    int key = 0;
    for (int after = motion->drawn ? 1 : motion->count; after - key > 1;) {
        const int middle = (key + after) / 2;
        *(motion->keys[middle].frame <= reading->frame ? &key : &after) = middle;
    }
    *stretch = stretch_after(motion, key);
    if (motion->drawn) {
        stretch->share = wide_of((double)(reading_of_part(reading, -1).key >> 11) * 0x1p-53);
        return true;
    }
    const int first = motion->keys[key].frame;
    if (key == motion->count - 1 || reading->frame <= first) {
        return true;
    }
    const int last = motion->keys[key + 1].frame;
    const double t = (double)(reading->frame - first) / (last - first);
    stretch->share = wide_of(motion->ease == EASE_SMOOTH ? t * t * (3 - 2 * t) : t);
    return !reading->pacer.value || map_value(motion->value, "ease") || keep_pace(reading, first, last, stretch);
}

static const Motion *known_motion(const Reading *reading, const Value *value) {
    const Motion *const *const found = tfind(&(Motion){.value = value}, &reading->timeline->motions, compare_motions);
    return found ? *found : NULL;
}

bool motion_stretch(const Reading *reading, const Value *value, Stretch *stretch) {
    return find_stretch(reading, known_motion(reading, value), stretch);
}

static bool read_stretch(const Reading *reading, const Option *option, const Stretch *stretch, const Mover *mover,
                         void *result) {
    const Reading from = reading_of_part(reading, stretch->from.index);
    const Reading to = reading_of_part(reading, stretch->to.index);
    Colors other;
    return mover->read(&from, option, stretch->from.value, result) &&
           mover->read(&to, option, stretch->to.value, &other) && mover->mix(reading, option, stretch, result, &other);
}

bool motion_read(const Reading *reading, const Option *option, const Value *value, const Mover *mover, void *result) {
    Timeline *const timeline = reading->timeline;
    if (!timeline || (option->flags & OPTION_FIXED && !map_value(value, "random"))) {
        return FAIL_AT(value, reading->error, "`%s` cannot move: it is one value for all frames", option->name);
    }
    const Motion *motion = known_motion(reading, value);
    if (!motion) {
        Motion *const fresh = pool_take(timeline->pool, sizeof *fresh);
        fresh->value = value;
        bool good = parse(reading, option, fresh);
        for (int key = 0; good && key < MAX(1, fresh->count - 1); key++) {
            const Stretch stretch = stretch_after(fresh, key);
            good = read_stretch(reading, option, &stretch, mover, result);
        }
        if (!good) {
            return false;
        }
        tsearch(motion = fresh, &timeline->motions, compare_motions);
    }
    timeline->moved |= !motion->drawn;
    timeline->stretches |= motion->stretches;
    Stretch stretch;
    return find_stretch(reading, motion, &stretch) && read_stretch(reading, option, &stretch, mover, result);
}

void timeline_free(Timeline *timeline) {
    tdestroy(timeline->motions, pool_keep);
    timeline->motions = NULL;
}
