// A source is what a command is given to run: a config's YAML tree, and the overrides that apply to all its jobs.
#pragma once

#include "pipeline/base/digest.h"
#include "pipeline/config/tree.h"
#include "stages/option.h"

#include <time.h>

typedef struct {
    const char *key;
    const char *text;   // The value as typed on the command line. If this is NULL, `value` is used.
    const Value *value; // A value from the config's `sweep`.
    const Value *axis;  // Optional: the sweep's list or range that `value` comes from.
    bool is_restricted; // The override comes from a preview request, and may not name a file.
} Override;

// Where a stored config's record says that an input lies, for a file that no option names, such as a rule file.
typedef struct {
    const char *key, *path;
} Located;

// One frame of one output. A run from a PNG computes only this.
typedef struct {
    const char *output; // The output stage's name, or NULL to run the entire config.
    int frame;
} Excerpt;

// Some of the outputs, in all frames.
typedef struct {
    const char *const *outputs; // The output stages' names.
    int count;                  // Zero selects every output.
    // The caller asks for one output and one frame at a time, beginning with `first_frame`. No monitor ends such a run.
    bool is_on_demand;
    int first_frame;
} Selection;

// Bytes in memory that take the place of an input file.
typedef struct {
    const char *name; // The file's path, as the config writes it.
    const void *data;
    size_t size;
    Digest digest;
} StandIn;

typedef struct Prober Prober;

typedef struct {
    Pool pool;
    const char *path;
    time_t opened; // The command uses this time for every `date`, even if it runs past midnight.
    const Value *root;
    const Value *sweep; // NULL if there is none.
    Override *overrides;
    int override_count;

    // For a config that a run has stored in a PNG or a record. `digests` and `extracts` map an option's key to its
    // input file's digest, and to a small file's content. `found` and `located` say where the other inputs now lie.
    const Value *digests, *extracts;
    Override *found;
    int found_count;
    Located *located;
    int located_count;
    Excerpt excerpt;
    Selection selection;
    const StandIn *stand_ins;
    int stand_in_count;

    Prober *prober;    // Optional: lets the source's plans share the results of their probes.
    bool skips_probes; // The plans will not be run, so options such as `iterations: auto` may stay undecided.
} Source;

// Parses the YAML in `file` into source->root. Messages and relative paths use source->path in place of `file`.
bool source_read_yaml(Source *source, const char *file, Error *error);
// Parses YAML text into source->root. Unless the text `is_file`, messages have no line and no column.
bool source_parse_yaml(Source *source, const char *text, size_t bytes, bool is_file, Error *error);
// Adds the command line's KEY=VALUE words. Read the root first, because its `seed: date` also becomes an override.
bool source_take_overrides(Source *source, const char *const *words, int count, Error *error);
bool source_overrides(const Source *source, const char *key);
// Returns the text that a stored config embeds in place of the file that `value` names, or NULL.
const char *source_extract(const Source *source, const char *key, const Option *option, const Value *value);
// Returns a new Origin for values that come from the config at source->path.
Origin *source_origin(Source *source);
void source_free(Source *source);

// Returns the local date of source->opened as year, month and day, with `separator` between them.
const char *source_date(const Source *source, Pool *pool, const char *separator);
