// What a command says while a runtime works for it.
#pragma once

#include "pipeline/cli/arguments.h"
#include "pipeline/cli/progress.h"

typedef struct {
    const Arguments *arguments;
    ProgressLine line;
} Terminal;

// As the command line asks. The terminal must outlast the runtime.
RuntimeOptions terminal_open(Terminal *terminal, const Arguments *arguments);
// Prints nothing under --quiet.
void print_warnings(const Arguments *arguments, Warnings *warnings, const char *subject);
void print_unread(const Arguments *arguments, const Plan *plan);
