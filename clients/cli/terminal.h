// Prints a runtime's events on standard error.
#pragma once

#include "clients/cli/arguments.h"

typedef struct {
    Talk talk;
    bool is_watched;     // Standard error is a terminal, and --quiet is not given.
    bool shows_progress; // The progress line is on the screen.
} Terminal;

Terminal terminal_open(Talk talk);
void terminal_tell(Terminal *terminal, GridloomEvent event, const char *text, double share);
void terminal_clear_progress(Terminal *terminal);
