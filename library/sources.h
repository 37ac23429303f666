// Variations on a config, for a pipeline or a preview: other overrides, one job of a sweep, and added stages.
#pragma once

#include "pipeline/config/config.h"
#include "pipeline/config/sweep.h"

// Opens a source with the tree of `base`, which must outlive it, and with `words` in place of its overrides. Sets *job
// to the overrides of the sweep's first job, or to none. Free the source even after a failure.
bool source_vary(Source *source, const Source *base, const char *const *words, int count, SweepJob *job, Error *error);

typedef struct {
    const char *type, *name, *in;
    const char *path, *format; // Optional.
} AddedStage;

// Appends a stage to the source's tree. Messages about the stage begin with `label`.
void source_add_stage(Source *source, const char *label, AddedStage added);
