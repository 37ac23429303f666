// Reads patterns: RLE with any number of states, plain text (.cells), and Life 1.05 and 1.06. A pattern is read twice:
// once to measure it, so that it can be refused before memory is spent, and once to paint it.
#pragma once

#include "stages/formats/file.h"
#include "stages/formats/patterns/rule.h"

// A file's text, and that of a gzipped one once it is unpacked.
#define PATTERN_MAX_BYTES ((size_t)4 << 30)
#define PATTERN_MAX_UNPACKED ((size_t)512 << 20)

typedef struct {
    const char *name; // For messages.
    const char *text;
    size_t bytes;
    bool is_inline; // It is typed in a config, and a zero follows it. RLE need not end in `!` there.
} PatternText;

typedef struct {
    Rect box;  // With the dead rows and columns that count.
    Rect live; // Around the cells that are not dead. Empty if there are none.
    int states;
    RuleText rule; // As stated, with its grid. Empty if there is none.
    bool has_position;
    Point position; // Of the box, from the middle of Golly's universe.
    bool in_rows;   // Its box begins at the origin, and its cells come in the order of reading.
} Pattern;

// Cells of one state, side by side. False to stop.
typedef bool (*RunReader)(void *context, Rect run, int state);

extern const InputFormat PATTERN_FORMAT;

// Replaces the file's bytes by their text, if they are gzipped.
bool pattern_unpack(FileBytes *file, PatternText *text, Error *error);
bool pattern_measure(const PatternText *text, Pattern *pattern, Error *error);
// Gives the runs of cells that are not dead. False if the text is malformed or the reader stops.
bool pattern_scan(const PatternText *text, RunReader reader, void *context);
// Into zeroed cells that hold the rectangle.
void pattern_paint(View cells, Rect rect, int state);
// For inline text that is not plainly RLE: where a header would make it so. Otherwise NULL.
const char *pattern_header_place(const char *text);

// A state as RLE spells it, among two states or among `many`.
typedef struct {
    char text[3];
} StateTag;

static inline StateTag rle_state_tag(int state, bool many) {
    if (!many || state == 0) {
        return (StateTag){{".bo"[many ? 0 : 1 + state]}};
    }
    const char letter = (char)('A' + (state - 1) % 24);
    return state > 24 ? (StateTag){{(char)('p' + (state - 25) / 24), letter}} : (StateTag){{letter}};
}
