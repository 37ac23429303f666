// The form in which a buffer is saved as a NumPy array.
#pragma once

#include "stages/buffer.h"

// The axes are replicas, components, layers, rows, columns and an image's channels. The first three are left out where
// they have a length of one.
typedef struct {
    const char *dtype; // NumPy's name for the type of an element, such as "<f8".
    int axes;
    int64_t shape[6];
} NpyForm;

NpyForm npy_form(const BufferType *type);
