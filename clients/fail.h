// Sets an error of a client's own.
#pragma once

#include "library/gridloom.h"

// Returns false.
__attribute__((format(printf, 3, 4))) bool client_fail(GridloomError *error, int status, const char *format, ...);
// For a write to standard output that has failed with `errno` set, or with `cause` if that is not NULL.
bool client_fail_to_print(GridloomError *error, const char *cause);
