// Options as typed values. They are parsed once from the config's YAML, and can then be stored in a stage's options
// struct for any frame and scale.
#pragma once

#include "pipeline/base/digest.h"
#include "pipeline/config/curve.h"

// A set of rows of an option table, with one bit for each row.
__extension__ typedef unsigned __int128 Rows;
#define ALL_ROWS (~(Rows)0)

// `rows` must not be empty.
static inline int rows_first(Rows rows) {
    return (uint64_t)rows ? __builtin_ctzll((uint64_t)rows) : 64 + __builtin_ctzll((uint64_t)(rows >> 64));
}

// `factor` multiplies sizes in pixels. `samples` is the supersampling along each side, which is 1 without antialiasing.
typedef struct {
    double factor;
    int samples;
} Scale;

// One option's parsed value. The option's type decides which members are used.
typedef struct {
    bool present;       // The option is stated or has a default.
    const Curve *curve; // For numbers and colours.
    uint64_t word;      // A choice's index, a boolean or a seed.
    const char *text;
    const char *folder; // If `text` names an input file: the folder that it is relative to. Otherwise NULL.
    bool is_sequence;   // The path holds {frame}, so each frame has a file of its own.
} OptionValue;

// The context in which one stage's options are read.
typedef struct {
    Pool *pool;
    RunFacts run; // The frames are zero where animated and random values are not allowed.
    Error *error;
    const Wide *word; // The number that an option's `word` stands for, or NULL until that is known.
} OptionReader;

// Returns a typed value for each row of `table`, from stated[row] or else the default. Returns NULL after an error.
const OptionValue *options_read(const OptionReader *reader, const Option *table, const Value *const *stated);
Rows options_animated(const Option *table, const OptionValue *values);
// Stores the values of `rows`, at this frame and scale, in the struct `options`. Paths are allocated in `pool`.
bool options_store(const Option *table, const OptionValue *values, Rows rows, Scale scale, int frame, Pool *pool,
                   void *options, Error *error);
// Two values have the same digest if they agree in every frame, however they are spelled. A file's name is left out.
Digest option_digest(const Option *option, const OptionValue *value);
// Returns an input file's path from the working directory. {frame} is expanded, unless `frame` is -1.
const char *option_path(Pool *pool, const OptionValue *value, int frame);

int option_count(const Option *table);
// Returns the row of the option with this name, or -1.
int option_row(const Option *table, const char *name);
bool option_is_path(const Option *option);
// Whether the option takes plain text, so that an override needs no YAML quoting.
bool option_is_text(const Option *option);
// Whether `value`, given to this option, names an input file.
bool option_names_file(const Option *option, const Value *value);
// Returns the input file's name without its folder, which is all that a config stored by a run keeps of the path.
const char *option_file_name(Pool *pool, const Option *option, const Value *value);

// Returns the scaled length of a side that has `length` pixels at scale 1.
double scale_side(Scale scale, int length);

static inline double scale_total(Scale scale) {
    return scale.factor * scale.samples;
}
