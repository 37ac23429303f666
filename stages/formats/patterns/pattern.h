// Reads patterns: RLE with any number of states, plain text (.cells), and Life 1.05 and 1.06. A pattern is read twice:
// once to measure it, so that it can be refused before memory is spent, and once to paint it.
#pragma once

#include "stages/formats/patterns/rule.h"

// A file's text, and that of a gzipped one once it is unpacked.
#define PATTERN_MAX_BYTES ((size_t)4 << 30)
#define PATTERN_MAX_UNPACKED ((size_t)512 << 20)

typedef struct {
    const char *name; // For messages.
    const char *text;
    size_t bytes;
    bool is_inline; // It is RLE, and need not end in `!`.
} PatternText;

typedef struct {
    Rect box;  // With the dead rows and columns that count.
    Rect live; // Around the cells that are not dead. Empty if there are none.
    int states;
    RuleText rule; // As stated, with its grid. Empty if there is none.
    bool has_position;
    Point position; // Of the box, from the middle of Golly's universe.
} Pattern;

// Unpacks the file if it is gzipped. The caller frees text->text.
bool pattern_load(const char *path, PatternText *text, Error *error);
bool pattern_measure(const PatternText *text, Pattern *pattern, Error *error);
// Into zeroed cells whose rect is pattern.live.
void pattern_paint(const PatternText *text, View cells);
