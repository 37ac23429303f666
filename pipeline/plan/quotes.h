// A stage may quote any option of the config, as a caption does. The stage's key then depends on that option too.
#pragma once

#include "pipeline/plan/plan.h"

// These two implement the Runner calls of the same names.
bool quotes_get(const Task *task, const char *key, Quote *quote);
bool quotes_lattice_clock(const Task *task, Clock *clock);

// Joins the values of the options that the node quotes to `key`.
Digest quotes_add_to_key(Digest key, const Node *node);
