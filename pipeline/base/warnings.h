// What the user should know of but is not an error. Any thread may add one.
#pragma once

#include "pipeline/base/pool.h"

#include <pthread.h>

// Starts as zeros.
typedef struct {
    pthread_mutex_t mutex;
    Pool pool;
    const char **texts;
    int count;
} Warnings;

PRINTF_LIKE(2) void warnings_add(Warnings *warnings, const char *format, ...);
typedef void (*WarningListener)(void *context, const char *text);
// Gives each to the listener, if there is one, after `subject` unless that is NULL, and forgets them.
void warnings_drain(Warnings *warnings, const char *subject, WarningListener listener, void *context);
void warnings_free(Warnings *warnings);
