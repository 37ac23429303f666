// Resolves `{pick: [A, B, C]}`, which stands for one of its values, drawn from the seed. A pick may stand anywhere in
// an option's value, so it is resolved in the YAML, before the option is read.
#pragma once

#include "pipeline/config/tree.h"
#include "stages/option.h"

// An option whose value has a pick.
typedef struct {
    const Value *written, *picked; // Both are NULL for any other option.
    // A stored config may keep the pick. Otherwise the pick could lead to a file, and only the picked file is recorded.
    bool can_be_stored;
} Pick;

// `stage_key` is the stage's random key.
bool pick_resolve(Pool *pool, const Option *option, const Value *value, uint64_t stage_key, Pick *pick, Error *error);
