// Each parser of ours as a function of a file, for `make fuzz` and for the inputs that it has found.
#pragma once

#include "stages/error.h"

typedef struct {
    const char *name; // Of its folder of inputs in tests/data/fuzz.
    // Reads the file `input` in a scratch folder. Either it succeeds, or it sets the error.
    bool (*read)(Error *error);
} FuzzTarget;

// Ends with an empty one.
extern const FuzzTarget FUZZ_TARGETS[];
