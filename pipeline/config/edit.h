// Changes one value of a YAML document: in its tree, or in its text, which keeps the comments and the layout.
#pragma once

#include "pipeline/config/tree.h"

enum { EDIT_MOST_DEPTH = 6 };

typedef struct {
    // The keys from the root to the value, ending with NULL. A list's key is the item's index, from 0. Only the last
    // key may be new: for a list, that is its length.
    const char *path[EDIT_MOST_DEPTH + 1];
    const Value *value; // NULL removes the entry.
} Edit;

// Returns an edited copy of the tree.
const Value *edit_tree(Pool *pool, const Value *root, const Edit *edit);
// Returns the edited text, or NULL if no local change gives the edited tree, as when the value has an anchor.
const char *edit_text(Pool *pool, const char *text, const Edit *edit);
