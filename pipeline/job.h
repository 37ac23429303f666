// One config with its overrides, checked and planned, and the folder that it will write to.
#pragma once

#include "pipeline/plan/plan.h"

typedef struct {
    Config config;
    Plan plan;
    const char *folder;
} Job;

// `folder` may be NULL, for the default. Writes nothing. The job must be closed whether or not this succeeds.
bool job_open(Job *job, const char *path, const char *const *overrides, int override_count, const char *folder,
              Error *error);
void job_close(Job *job);

// The files that an output writes in a run of so many frames, as a phrase.
const char *job_files(Job *job, const Node *output, int frames);
