// A curve gives an option's numbers or colours as a function of the frame. It is a tree of constants, formulas,
// keyframes and random draws. A curve never changes once it is read, so any thread may evaluate it.
#pragma once

#include "pipeline/config/tree.h"
#include "stages/exact.h"
#include "stages/option.h"
#include "stages/run_facts.h"

typedef enum {
    CURVE_CONSTANT,
    CURVE_LIST,  // Each child gives one number or colour of a list.
    CURVE_POLAR, // The two children are a complex number's length and angle.
    CURVE_KEYS,
    CURVE_DRAW, // One random point between the two children, the same in every frame.
    CURVE_FORMULA
} CurveKind;

typedef enum { YIELDS_NUMBERS, YIELDS_COLOR, YIELDS_COLORS } Yield;

typedef struct Curve Curve;
typedef struct Pace Pace;

typedef struct {
    int frame; // A keyframe's frame. For any other child, its index.
    const Curve *curve;
} Key;

// The values of a formula in its first `frames` frames. Later frames have the last value.
typedef struct {
    int frames;
    const double *parts[2];
    const Pixel *colors;
    Wide least; // The smallest positive number in the run, but at most 1.
} FormulaValues;

struct Curve {
    CurveKind kind;
    Yield yield;
    int width;          // The number of numbers or colours that the curve gives.
    const Value *value; // The YAML that the curve was read from, for error messages and for a constant's exact digits.
    Wide numbers[2];
    Pixel color;
    FormulaValues formula;
    uint64_t salt; // If not zero, a digest of what else the values depend on, such as a formula's text.

    Key *keys; // The children, in order: keyframes, or the parts of a list or a pair.
    int count;
    const Curve *share; // Optional: gives the position between the keyframes, in place of time.
    const Pace *pace;   // Optional: ties that position to another option's curve, in place of time.
    Wide draw;
    bool smooth, geometric, is_integer;
    bool is_animated, draws; // Whether this curve or one within it is animated, and whether one is drawn at random.
    bool has_formula;        // This curve, or one within it, is a formula.
    bool has_word;           // This curve, or one within it, uses the option's `word`, whose number is not yet known.
};

// The two children that a curve interpolates between in one frame, and how far along it is.
typedef struct {
    const Curve *from, *to;
    Wide share;      // The fraction of the way from `from` to `to`: at least 0, and less than 1.
    int first, last; // The frames of the two keyframes. They are equal from the last keyframe on.
    bool backward;   // `from` is the later keyframe.
} Position;

// These evaluate a curve at a frame. They fail only if a geometric interpolation would reach or cross zero.
bool curve_position(const Curve *curve, int frame, Position *position, Error *error);
bool curve_number(const Curve *curve, int frame, int part, Wide *number, Error *error);
bool curve_color(const Curve *curve, int frame, int part, Pixel *color, Error *error);
// Evaluates a complex number at the precision of `exact`.
bool curve_exact(const Curve *curve, int frame, Exact *exact, Error *error);

// Returns the value of the config key `share` that gives this position. It is negative if measured from the end.
Wide position_signed_share(const Position *position);
// Returns the smallest positive number among the curve's constants and the values of its formulas, but at most 1.
Wide curve_least(const Curve *curve);

// curve_read.c
typedef struct {
    Pool *pool;
    const Option *option;
    // The random key is this curve's own. The frames are zero where animated and random values are not allowed.
    RunFacts run;
    const Curve *pacer; // Optional: the curve that paces this one; see pace.h.
    Error *error;
    const Wide *word; // The number that the option's `word` stands for, or NULL until that is known.
} CurveReader;

// Returns NULL after an error.
const Curve *curve_read(const CurveReader *reader, const Value *value);
// Whether `number` lies within the option's range.
bool option_holds(const Option *option, Wide number);

// curve_formula.c: fills a CURVE_FORMULA that has its `value`, `yield` and `width`.
bool curve_read_formula(const CurveReader *reader, Curve *curve);
