// Parses the command line.
#pragma once

#include "clients/fail.h"

typedef enum {
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_PREVIEW,
    COMMAND_VERIFY,
    COMMAND_SUBMIT,
    COMMAND_REPORT,
    COMMAND_STAGES,
    COMMAND_SCHEMA,
    COMMAND_HELP,
    COMMAND_VERSION
} Command;

typedef enum { TALK_DEFAULT, TALK_QUIET, TALK_VERBOSE } Talk;

// The lists end with NULL.
typedef struct {
    Command command;
    GridloomConfig config;       // Its `file` is the first operand: a config, a folder, or a type of stage.
    const char *const *operands; // The words after the command.
    const char **options;        // For the runtime.
    const char **passed_on;      // The words after --, for sbatch.
    const char *out;
    int tasks, port;
    Talk talk;
    bool markdown;
} Arguments;

extern const char USAGE[];

// Free the arguments even after a failure.
bool arguments_parse(Arguments *arguments, int count, char **words, GridloomError *error);
void arguments_free(Arguments *arguments);
