// A small file, read whole.
#pragma once

#include "stages/error.h"

#include <stddef.h>

// Gives its bytes and then a zero, which the caller frees even after a failure. It stops once it is past `limit`.
bool text_file_read(const char *path, size_t limit, char **text, size_t *bytes, Error *error);
