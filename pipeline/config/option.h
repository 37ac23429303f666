// Reads the values of a config as the types that an option table names.
#pragma once

#include "pipeline/config/reading.h"

// A set of rows of an option table.
typedef uint32_t Rows;
#define ALL_ROWS UINT32_MAX

// Fills those members of `options` that are among *rows, from one value for each row of the table, or from the row's
// default where that is NULL. Leaves in *rows those that move.
bool options_read(const Reading *reading, const Option *table, const Value *const *values, Rows *rows, void *options);
// One value, into a member of the option's type.
bool option_read(const Reading *reading, const Option *option, const Value *value, void *member);
// How options_read reads one of those rows.
Reading option_reading(const Reading *reading, const Option *table, const Value *const *values, int row);

// -1 if the table has no option of this name.
int option_row(const Option *table, const char *name);

// Whether a value is its own text, so that an override needs no YAML quoting.
bool option_is_text(const Option *option);
// Whether the value, given to this option, names an input file.
bool option_names_file(const Option *option, const Value *value);
// That file's path from the working directory. Unless the option is fixed or the frame is -1, {frame} is replaced.
const char *option_file(Pool *pool, const Option *option, const Value *value, int frame);
// The same with no folder, as a stored config holds it.
const char *option_file_name(Pool *pool, const Option *option, const Value *value);
// Whether each frame has a file of its own.
bool option_names_sequence(const Option *option, const Value *value);
