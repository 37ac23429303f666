#include "pipeline/config/motion.h"

#include "pipeline/config/names.h"
#include "pipeline/config/numbers.h"
#include "pipeline/config/pace.h"
#include "pipeline/config/scalar.h"

#include <search.h>
#include <stdlib.h>

typedef enum { EASE_LINEAR, EASE_SMOOTH, EASE_GEOMETRIC } Ease;

typedef struct {
    int frame;
    End end;
    const Value *place;
} Key;

// The random numbers of a draw and of a `share` are those of these parts of the value.
enum { PART_DRAW = -1, PART_SHARE = -2 };

typedef struct {
    const Value *value;
    bool of_extent; // An alias may give one value to options whose defaults differ.
    Key *keys;      // In order of frame.
    int count;
    const Value *share;
    const Pace *pace; // NULL until it is needed.
    bool smooth, geometric, drawn, stretches;
} Motion;

const Option SHARE_OPTION = {.name = "share", .type = OPTION_NUMBER, RANGE(-1, 1)};

bool value_is_motion(const Value *value) {
    return value->kind == VALUE_MAP && !map_value(value, "abs") && !map_value(value, "arg");
}

static int compare_motions(const void *a, const void *b) {
    const uintptr_t one = (uintptr_t)((const Motion *)a)->value;
    const uintptr_t other = (uintptr_t)((const Motion *)b)->value;
    return one == other ? ((const Motion *)a)->of_extent - ((const Motion *)b)->of_extent
                        : (one > other) - (one < other);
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

static bool read_flag(const Reading *reading, const Value *map, const char *key, bool *flag) {
    const Value *const value = map_value(map, key);
    return !value || scalar_boolean(value->text, flag) ||
           FAIL_AT(value, reading->error, "`%s` must be true or false", key);
}

static bool read_manner(const Reading *reading, Motion *motion, bool *loop) {
    const Names eases = {.names = {"linear", "smooth", "geometric"}, .count = 3};
    const Value *const stated = map_value(motion->value, "ease");
    const int ease = stated ? names_find(&eases, stated->text) : -1;
    if (stated && ease < 0) {
        return FAIL_AT(stated, reading->error, "`ease` must be linear, smooth or geometric, not `%.80s`", stated->text);
    }
    motion->share = map_value(motion->value, "share");
    if (stated && motion->share) {
        return FAIL_AT(stated, reading->error, "`share` takes the place of `ease`: give one of them");
    }
    motion->smooth = ease == EASE_SMOOTH;
    motion->geometric = ease == EASE_GEOMETRIC || (motion->of_extent && ease != EASE_LINEAR);
    return read_flag(reading, motion->value, "loop", loop) &&
           read_flag(reading, motion->value, "geometric", &motion->geometric) &&
           (ease != EASE_GEOMETRIC || motion->geometric ||
            FAIL_AT(stated, reading->error, "`ease: geometric` contradicts `geometric: false`"));
}

static bool parse(const Reading *reading, Motion *motion) {
    const Value *const value = motion->value;
    const Names known = {.names = {"from", "to", "keys", "ease", "geometric", "share", "loop", "random"}, .count = 8};
    const Value *const from = map_value(value, "from");
    const Value *const to = map_value(value, "to");
    const Value *const keys = map_value(value, "keys");
    const Value *const random = map_value(value, "random");
    bool loop = false;
    if (!names_check_keys(&known, value, "a moving value", reading->error) || !read_manner(reading, motion, &loop)) {
        return false;
    }
    motion->keys = pool_take(reading->timeline->pool, (size_t)(keys ? keys->count + 2 : 2) * sizeof(Key));
    if (random) {
        if (value->count > 1 || random->kind != VALUE_LIST || random->count != 2) {
            return FAIL_AT(value, reading->error, "a random value is {random: [A, B]}, with no other key");
        }
        *motion = (Motion){value, motion->of_extent, motion->keys, 2, .drawn = true};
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
    const Key *const from = &motion->keys[key];
    const Key *const to = &motion->keys[MIN(key + 1, motion->count - 1)];
    return (Stretch){
        motion->value,         from->end, to->end, wide_of(0), from->frame, to->frame, .geometric = motion->geometric,
        .drawn = motion->drawn};
}

static void set_share(Stretch *stretch, Wide share, bool backward) {
    const Stretch forward = *stretch;
    stretch->from = backward ? forward.to : forward.from;
    stretch->to = backward ? forward.from : forward.to;
    stretch->share = share;
    stretch->backward = backward;
}

Wide stretch_signed_share(const Stretch *stretch) {
    if (stretch->first == stretch->last || (stretch->backward && stretch->share.mantissa == 0)) {
        return wide_of(1);
    }
    return (Wide){stretch->backward ? -stretch->share.mantissa : stretch->share.mantissa, stretch->share.exponent};
}

bool motion_is_paced(const Value *value) {
    return !map_value(value, "ease") && !map_value(value, "share") && !map_value(value, "random");
}

// The share is counted from the nearer key, where it keeps its digits however small it is.
static bool keep_pace(const Reading *reading, Motion *motion, Stretch *stretch) {
    if (!motion->pace) {
        int *const frames = pool_take(reading->timeline->pool, (size_t)motion->count * sizeof *frames);
        for (int i = 0; i < motion->count; i++) {
            frames[i] = motion->keys[i].frame;
        }
        motion->pace = pace_measure(reading, frames, motion->count);
    }
    Wide done;
    Wide left;
    if (!motion->pace || !pace_shares(reading, motion->pace, &done, &left)) {
        return false;
    }
    if (done.mantissa != 0 || left.mantissa != 0) {
        const bool backward = wide_less(left, done);
        set_share(stretch, backward ? left : done, backward);
    }
    return true;
}

static Reading reading_of_share(const Reading *reading) {
    Reading part = reading_of_part(reading, PART_SHARE);
    part.pacer = (Stated){0};
    return part;
}

Reading reading_of_entry(const Reading *reading, const Value *parent, int entry) {
    const char *const key = parent->kind == VALUE_MAP ? parent->entries[entry].key->text : NULL;
    uint64_t index = (uint64_t)entry;
    if (key && strcmp(key, "share") == 0) {
        return reading_of_share(reading);
    }
    if (key && (strcmp(key, "keys") == 0 || strcmp(key, "random") == 0)) {
        return *reading;
    }
    if (key && !scalar_whole(key, &index)) {
        index = strcmp(key, "to") == 0 || strcmp(key, "arg") == 0;
    }
    return reading_of_part(reading, (int)index);
}

static bool read_share(const Reading *reading, const Value *value, Stretch *stretch) {
    const Reading part = reading_of_share(reading);
    Wide share;
    if (!number_read_wide(&part, &SHARE_OPTION, value, &share)) {
        return false;
    }
    const bool whole_way = wide_real(share) == 1;
    set_share(stretch, whole_way ? wide_of(0) : (Wide){fabs(share.mantissa), share.exponent},
              whole_way || share.mantissa < 0);
    return true;
}

static bool find_stretch(const Reading *reading, Motion *motion, Stretch *stretch) {
    int key = 0;
    for (int after = motion->drawn ? 1 : motion->count - (motion->share != NULL); after - key > 1;) {
        const int middle = (key + after) / 2;
        *(motion->keys[middle].frame <= reading->frame ? &key : &after) = middle;
    }
    *stretch = stretch_after(motion, key);
    if (motion->drawn) {
        stretch->share = wide_of((double)(reading_of_part(reading, PART_DRAW).key >> 11) * 0x1p-53);
        return true;
    }
    if (motion->share) {
        return read_share(reading, motion->share, stretch);
    }
    if (key == motion->count - 1 || reading->frame <= stretch->first) {
        return true;
    }
    const double t = (double)(reading->frame - stretch->first) / (stretch->last - stretch->first);
    stretch->share = wide_of(motion->smooth ? t * t * (3 - 2 * t) : t);
    return !reading->pacer.value || !motion_is_paced(motion->value) || keep_pace(reading, motion, stretch);
}

static Motion *known_motion(const Reading *reading, const Option *option, const Value *value) {
    const Motion wanted = {.value = value, .of_extent = option->type == OPTION_EXTENT};
    Motion *const *const found = tfind(&wanted, &reading->timeline->motions, compare_motions);
    return found ? *found : NULL;
}

bool motion_stretch(const Reading *reading, const Option *option, const Value *value, Stretch *stretch) {
    return find_stretch(reading, known_motion(reading, option, value), stretch);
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
    Motion *motion = known_motion(reading, option, value);
    if (!motion) {
        Motion *const fresh = pool_take(timeline->pool, sizeof *fresh);
        *fresh = (Motion){.value = value, .of_extent = option->type == OPTION_EXTENT};
        bool good = parse(reading, fresh);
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
