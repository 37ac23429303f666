#include "clients/fail.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool client_fail(GridloomError *error, int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool client_fail_to_print(GridloomError *error, const char *cause) {
    return client_fail(error, GRIDLOOM_WRITE, "cannot write to standard output: %s", cause ? cause : strerror(errno));
}
