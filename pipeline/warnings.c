#include "pipeline/warnings.h"

#include <stdio.h>

void warnings_add(Warnings *warnings, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&warning, STATUS_OK, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&warnings->mutex);
    warnings->texts = pool_grow(&warnings->pool, warnings->texts, warnings->count, sizeof(char *));
    warnings->texts[warnings->count++] = pool_print(&warnings->pool, "%s", warning.message);
    pthread_mutex_unlock(&warnings->mutex);
}

void warnings_print(Warnings *warnings, const char *subject) {
    for (int i = 0; i < warnings->count; i++) {
        fprintf(stderr, "%s%s%s\n", subject ? subject : "", subject ? ": warning: " : "", warnings->texts[i]);
    }
    warnings->count = 0;
}

void warnings_free(Warnings *warnings) {
    pool_free(&warnings->pool);
}
