// The command line.
#pragma once

#include "pipeline/run/run.h"

typedef enum { COMMAND_RUN, COMMAND_CHECK, COMMAND_STAGES, COMMAND_HELP, COMMAND_VERSION } Command;
typedef enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU } BackendChoice;
typedef enum { TALK_DEFAULT, TALK_QUIET, TALK_VERBOSE } Talk;

typedef struct {
    Command command;
    const char *subject; // The config, or the type of stage.
    const char *const *overrides;
    int override_count;
    const char *out;
    BackendChoice backend;
    int device, threads;
    size_t memory;
    Shard shard;
    bool timings;
    Talk talk;
} Arguments;

extern const char USAGE[];

bool arguments_parse(Arguments *arguments, int count, char **words, Error *error);
