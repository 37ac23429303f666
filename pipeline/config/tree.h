// YAML parsed into a tree of values, each with its line and column. Aliases and `<<` are resolved, and keys are unique.
#pragma once

#include "pipeline/base/pool.h"
#include "stages/names.h"

enum { TREE_MAX_BYTES = 64 << 20, TREE_MAX_DEPTH = 32, TREE_MAX_VALUES = 1000000 };

// Where values come from: a config file, an override or a default.
typedef struct {
    const char *name;   // For messages.
    const char *folder; // The folder that input paths are relative to: empty, or ending in a slash.
    bool is_file;       // If false, messages leave out the line and the column.
    bool is_stored;     // The config came from a PNG or a record. It is untrusted, so input paths lose their folders.
    bool is_restricted; // The values came from a preview request, and may not name a file at all.
    const char *text;   // The file's content, if `is_file`.
    size_t bytes;
} Origin;

typedef enum { VALUE_SCALAR, VALUE_LIST, VALUE_MAP } ValueKind;

typedef struct Value Value;

typedef struct {
    const Value *key; // NULL in a list.
    const Value *value;
} Entry;

struct Value {
    ValueKind kind;
    const char *text; // Empty unless the value is a scalar.
    bool quoted;
    bool is_block; // Written by indentation. A block scalar's text begins on the line after its | or >.
    Entry *entries;
    int count;
    int weight; // The number of values within this one when aliases are expanded. Long text counts as several.
    int height;
    const Origin *origin;
    int line, column;
    size_t start, end; // In characters from the start of the text. A block runs on to the token after it.
};

const Value *tree_parse(Pool *pool, const Origin *origin, const char *text, size_t bytes, Error *error);
// Makes a scalar from `text` without parsing it.
const Value *tree_scalar(Pool *pool, const Origin *origin, const char *text);
// Returns a shallow copy whose entries can be changed, with capacity for one more entry.
Value *tree_copy(Pool *pool, const Value *value);
// Makes an empty list or mapping for up to `capacity` entries, with the origin, line and column of `place`.
Value *tree_empty(Pool *pool, const Value *place, ValueKind kind, int capacity);
// Appends an entry to `parent`, which must have the capacity for it. `key` is NULL in a list.
void tree_add(Pool *pool, Value *parent, const char *key, const Value *value);
// Whether any mapping within the value has this key.
bool tree_has_key(const Value *value, const char *key);
// Formats a value on one line and without quotes, for a folder's name or a label.
const char *tree_text(Pool *pool, const Value *value);

// Formats a value as YAML that parses back to an equal tree. The outer `block_levels` levels use block style.
const char *tree_yaml(Pool *pool, const Value *value, int block_levels);

// Returns the value under `key`, or NULL if the mapping has no such key.
const Value *map_value(const Value *map, const char *key);

// Fails at the first key of `map` that is not among `names`. `owner` names the mapping in the message.
bool map_check_keys(const Value *map, const Names *names, const char *owner, Error *error);

// Puts the value's file, line and column, or its override, before the error's message.
void value_blame(const Value *value, Error *error);
// Like value_blame, but points at the byte at `offset` in a scalar's text.
void value_blame_within(const Value *value, size_t offset, Error *error);
#define FAIL_AT(value, error, ...) (error_set(error, STATUS_CONFIG, __VA_ARGS__), value_blame(value, error), failed())
