// What the user should know of but is not an error. Any thread may add one.
#pragma once

#include "pipeline/pool.h"

#include <pthread.h>

// Starts as zeros.
typedef struct {
    pthread_mutex_t mutex;
    Pool pool;
    const char **texts;
    int count;
} Warnings;

PRINTF_LIKE(2) void warnings_add(Warnings *warnings, const char *format, ...);
// To standard error, each after `subject` unless that is NULL. It forgets them.
void warnings_print(Warnings *warnings, const char *subject);
void warnings_free(Warnings *warnings);
