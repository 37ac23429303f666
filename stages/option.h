// An Option is one row of a stage's option table. Parsing, checking, overrides and help all come from these rows.
#pragma once

#include "kernels/math/color.h"
#include "kernels/math/wide.h"
#include "stages/formats/file.h"

enum { MAX_OPTIONS = 128, MAX_SIDE = 1 << 24 };

// The comment beside each type gives the C type of the struct member that receives the value.
typedef enum {
    OPTION_INTEGER,    // int64_t. If the option also has `choices`, they are stored as -1, -2 and so on
    OPTION_SEED,       // uint64_t
    OPTION_NUMBER,     // double
    OPTION_BOOLEAN,    // bool
    OPTION_CHOICE,     // An enum, in the order of `choices`
    OPTION_CHOICES,    // const char *: one character for each listed choice, holding its index plus one
    OPTION_NUMBERS,    // Numbers
    OPTION_COMPLEX,    // Complex
    OPTION_PAIR,       // Pair
    OPTION_EXTENT,     // Extent, which is interpolated geometrically by default
    OPTION_POINT,      // Point
    OPTION_SIZE,       // Size
    OPTION_COLOR,      // Pixel
    OPTION_COLORS,     // Colors
    OPTION_TEXT,       // const char *
    OPTION_INPUT_PATH, // const char *, ready to open. {frame} is expanded unless the option is OPTION_FIXED
    OPTION_OUTPUT_PATH // const char *, relative to the output folder
} OptionType;

typedef enum {
    OPTION_REQUIRED = 1,
    OPTION_PIXELS = 2,    // The value is in pixels, and is multiplied by the scale.
    OPTION_ABOVE_LOW = 4, // `low` itself is out of range.
    OPTION_FIXED = 8,     // The option cannot be animated.
    // The option enters the node's key only through its effect: a buffer type, a clock or task->derived. So stating its
    // default explicitly does not change the key.
    OPTION_DERIVED = 16,
    OPTION_NAMES_PORTS = 32, // Each name in the option's mapping is also a port, which gives a field.
    // The option changes what a simulation or a search shows but not its state, so editing it keeps the saved work.
    OPTION_VIEW = 64,
    OPTION_OFTEN_REAL = 128, // A table writes this complex number as a real one where it has no imaginary part.
    OPTION_SERIES = 256      // This list of positive numbers may be written {from, to, count}, for equal ratios.
} OptionFlag;

typedef struct {
    double x, y;
} Pair;

typedef struct {
    int count;
    double values[RAMP_MAX_COLORS];
} Numbers;

// One length or two, with an exponent range far beyond a double's, as a deep zoom needs.
typedef struct {
    Wide x, y;
    bool single;   // Only x was given.
    bool has_word; // The value uses the option's `word`.
} Extent;

// A list of colours. If the option has `choices`, the value may instead be one of those choices, or a palette file.
typedef struct {
    int choice; // The index of the choice, or -1 for a list or a file.
    Ramp list;
    const char *path; // The palette file, or NULL.
} Colors;

typedef struct Option {
    const char *name;
    OptionType type;
    unsigned flags;
    size_t offset;
    const char *help;
    const char *fallback;       // The default, as YAML. If this is NULL, an unstated option stays zero.
    double low, high;           // The range of a number, or of each component of a pair or a list.
    const char *const *choices; // Ends with NULL.
    // Optional: the name of an OPTION_EXTENT in the same table. If both options are animated, this option advances in
    // proportion to the distance that the extent travels, as a zoom's `center` follows its `span`.
    const char *paced_by;
    // Optional: a word that may stand for a number in the value, such as `location`. The stage supplies the number.
    const char *word;
    // The format of the input file that the option may name. A choice that names a file is stored as -1, and a number
    // as not-a-number.
    const InputFormat *format;
    // Optional: the name of a text option that chooses one part of that file, such as one gradient of many.
    const char *part_chosen_by;
    // If not zero, the option is a mapping from up to this many user-chosen names to values, and its member is an
    // array. Each name becomes an option of its own, such as `params.k`.
    int most_names;
    // If not zero, the option is one value or a list of up to this many, and its member is an array. Each item of a
    // list becomes an option of its own, such as `update.2`.
    int most_items;
    size_t element_bytes; // Of that array.
    // Optional: each name of the mapping has these options, as in `kernels.near.radius`. `type` is then unused.
    const struct Option *members;
    // If not zero, the stage's `probe` may decide this integer option. Until the probe has run, a choice such as `auto`
    // enters the node's key as if this number had been stated.
    int provisional;
} Option;

// Begins the row for `member` of the struct `Options`, which each stage's file defines for itself.
#define OPTION(member, kind) .name = #member, .type = OPTION_##kind, .offset = offsetof(Options, member)
#define CHOICES(...)                                                                                                   \
    .choices = (const char *const[]) {                                                                                 \
        __VA_ARGS__, NULL                                                                                              \
    }
#define ELEMENTS_OF(member) .element_bytes = sizeof(*((Options *)NULL)->member)
#define NAMED(member) .most_names = COUNT(((Options *)NULL)->member), ELEMENTS_OF(member)
#define LISTED(member) .most_items = COUNT(((Options *)NULL)->member), ELEMENTS_OF(member)
#define RANGE(least, most) .low = (least), .high = (most)
