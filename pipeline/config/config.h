// A config with its overrides applied: the top-level settings, and for each stage its type, name, inputs and values.
#pragma once

#include "pipeline/config/option.h"
#include "pipeline/config/picks.h"
#include "pipeline/config/source.h"
#include "stages/stage.h"

enum { CONFIG_VERSION = 3, MAX_STAGES = 1000 };
// The frame limit for a config with animated options, because every frame is checked before the first is computed.
enum { MAX_ANIMATED_FRAMES = 10000000 };

typedef struct StageConfig StageConfig;

// A port of an earlier stage.
typedef struct {
    const StageConfig *stage; // NULL for an optional input that is absent.
    int port;                 // -1 for the stage's default port.
} PortName;

struct StageConfig {
    const Stage *stage;
    const char *name;
    const Value *place;
    const Value *input_names[MAX_INPUTS]; // NULL where the config states none.
    PortName inputs[MAX_INPUTS];
    const Value *values[MAX_OPTIONS]; // By row of the option table. NULL where the config states none.
    const OptionValue *options;       // By row: the typed values, with the defaults filled in.
    Rows animated;
    const Pick *picks; // By row. `values` has what was picked.
    RunFacts run;
};

typedef struct {
    int64_t version;
    Size size; // The canvas. Zero if the source stages are to decide it.
    double scale;
    int64_t frames, antialias;
    uint64_t seed;
} Settings;

typedef struct {
    Pool pool;
    const Source *source;
    const Value *values[MAX_OPTIONS]; // By row of SETTINGS. NULL where the config states none.
    const OptionValue *options;
    Settings settings;
    StageConfig *stages;
    int stage_count;
} Config;

// The option table for the top-level keys, apart from `stages` and `sweep`. Ends with an empty row.
extern const Option SETTINGS[];

// Applies the source's overrides and then a job's `overrides`, and migrates the result to the current format. The
// source must outlive the config. Call config_free even after a failure.
bool config_load(Config *config, const Source *source, const Override *overrides, int override_count, Error *error);
// Reads only the stages, their names and their stated values. A sweep needs this, since only its jobs are complete.
bool config_outline(Config *config, const Source *source, Error *error);
void config_free(Config *config);

// Sets a stage's typed options from its stated values.
bool config_read_options(Config *config, StageConfig *stage, Error *error);
// Returns the first key other than `frames` whose meaning differs between two configs, or NULL. If `stage` is not NULL,
// only that stage and the stages that feed it count. `scale` and `antialias` count only if `scales` is set.
const char *config_difference(Pool *pool, const Config *one, const Config *other, const char *stage, bool scales);

// Returns the config's stage of this name, or NULL.
const StageConfig *config_stage_named(const Config *config, const char *name);
// Adds the names of a table's options, for suggestions.
void config_add_option_names(Names *names, const Option *table);
// Returns the stage type of this name. If there is none, returns NULL and sets an error that has no place yet.
const Stage *config_find_type(const char *name, Error *error);
