#include "clients/cli/terminal.h"

#include <stdio.h>
#include <unistd.h>

static const char CLEAR_LINE[] = "\r\033[K";

Terminal terminal_open(Talk talk) {
    return (Terminal){talk, .is_watched = talk != TALK_QUIET && isatty(STDERR_FILENO)};
}

void terminal_clear_progress(Terminal *terminal) {
    if (terminal->shows_progress) {
        fputs(CLEAR_LINE, stderr);
    }
    terminal->shows_progress = false;
}

static bool is_printed(const Terminal *terminal, GridloomEvent event) {
    switch (event) {
    case GRIDLOOM_EVENT_START:
        return false;
    case GRIDLOOM_EVENT_PROGRESS:
        return terminal->is_watched;
    case GRIDLOOM_EVENT_WARNING:
        return terminal->talk != TALK_QUIET;
    case GRIDLOOM_EVENT_SUMMARY:
        return terminal->is_watched || terminal->talk == TALK_VERBOSE;
    default:
        return true;
    }
}

void terminal_tell(Terminal *terminal, GridloomEvent event, const char *text, double share) {
    if (!is_printed(terminal, event)) {
        return;
    }
    if (event == GRIDLOOM_EVENT_PROGRESS) {
        fprintf(stderr, "%s%5.1f%%  %s", CLEAR_LINE, 100 * share, text);
        terminal->shows_progress = true;
    } else {
        terminal_clear_progress(terminal);
        fprintf(stderr, "%s\n", text);
    }
}
