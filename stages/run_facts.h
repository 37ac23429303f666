// What a stage, or one of its options, may take from the top level of the config.
#pragma once

#include <stdint.h>

// A result that depends on any of these must have it in its key.
typedef struct {
    int frames; // The config's, even if the run computes fewer.
    uint64_t seed;
    uint64_t random_key; // From the seed and the name of the stage, or of the option.
} RunFacts;
