// Values that move over the frames, {from, to} and {keys}, and values that are drawn once, {random}. At any frame such
// a value lies between two plain ones.
#pragma once

#include "pipeline/config/reading.h"

typedef struct {
    const Value *value;
    int index; // For reading_of_part.
} End;

typedef struct {
    const Value *place;
    End from, to;
    Wide share;      // Of the way, from 0 to below 1.
    int first, last; // The frames of the two keys. They are one after the last key.
    bool backward;   // `from` is the later key.
    bool geometric, drawn;
} Stretch;

// One type of value. `read` reads it and `mix` moves it along a stretch, towards another.
typedef struct {
    bool (*read)(const Reading *reading, const Option *option, const Value *value, void *result);
    bool (*mix)(const Reading *reading, const Option *option, const Stretch *stretch, void *from, const void *to);
} Mover;

// What a motion's `share` takes.
extern const Option SHARE_OPTION;

// Whether a mapping is meant as one of these, and not as a complex number.
bool value_is_motion(const Value *value);

// The result is no larger than a Colors. At its first reading, a motion is checked from end to end.
bool motion_read(const Reading *reading, const Option *option, const Value *value, const Mover *mover, void *result);

// Where a motion that has been read before stands at reading->frame.
bool motion_stretch(const Reading *reading, const Option *option, const Value *value, Stretch *stretch);
// Whether such a motion follows the option's pacer, where there is one.
bool motion_is_paced(const Value *value);
// The `share` that would put a motion where the stretch stands.
Wide stretch_signed_share(const Stretch *stretch);
// How the value in one entry of a list, of a polar number or of such a motion is read.
Reading reading_of_entry(const Reading *reading, const Value *parent, int entry);

void timeline_free(Timeline *timeline);
