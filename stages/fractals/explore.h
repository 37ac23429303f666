// What `gridloom preview` needs for exploring a fractal: where each view lies, where a minibrot is, and how many
// iterations a view wants. The answers are JSON, which the preview passes on unread. docs/preview.md describes them.
#pragma once

#include "stages/stage.h"

// A stage that has a `view` callback, and is part of the picture.
typedef struct {
    const Task *task; // With the options of the frame that is shown.
    Rect rect;        // The part of the stage's output that the picture shows.
    int64_t probed;   // The number that the stage's provisional option has come to, or zero if the config states it.
} ShownStage;

typedef struct Exploration Exploration;
struct Exploration {
    const ShownStage *stages;
    int count;
    // Returns the length of the text of an option, or zero if the option is animated or not stated.
    size_t (*text_length)(const Exploration *exploration, const Task *task, const char *option);
    // Probes the stage for a number of at least `least`. Sets *number to zero if the stage has no use for a probe.
    bool (*probe_above)(const Exploration *exploration, const Task *task, int64_t least, int64_t *number);
    void *context; // For those two functions.
    const Cancel *cancel;
    Error *error;
};

// Returns new JSON, or NULL with the error set.
typedef json_t *(*Explorer)(const Exploration *exploration);

// The Explorer that lists each stage's centre, span, axes and formula.
json_t *explore_views(const Exploration *exploration);
// Returns the Explorer that answers at an address such as `/minibrot.json`, or NULL. These may take long.
Explorer explorer_at(const char *path);

// Returns the YAML of a small picture that the page shows beside the user's, or NULL with the error set.
const char *explore_builtin(const char *name, Error *error);
