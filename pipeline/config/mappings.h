// Expands a stage's mappings of user-chosen names, such as `params`, and its lists of texts. Each name or item becomes
// an option or an input of its own, which can be animated, drawn at random, swept and overridden like any other.
#pragma once

#include "pipeline/config/tree.h"
#include "stages/stage.h"

// Returns a copy of `stage` with a row or an input for each name in `written`, the stage's YAML. Returns `stage` itself
// if it has no such mapping, and NULL after an error.
const Stage *mappings_expand(Pool *pool, const Stage *stage, const Value *written, Error *error);
// Returns the value that the stage's YAML states for a key such as `span`, `params.k` or `update.2`, or NULL. The
// key must be one of the expanded stage's.
const Value *mappings_value(Pool *pool, const Value *written, const char *key);
