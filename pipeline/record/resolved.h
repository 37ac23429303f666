// A config as it is stored: JSON that holds the values it states, with its overrides applied. Spelling, order, comments
// and folders are gone, so two configs with the same JSON give the same results from the same inputs.
#pragma once

#include "pipeline/config/config.h"

#include <jansson.h>

json_t *resolved_config(const Config *config, Error *error);
// Any other value, such as a sweep.
json_t *resolved_value(const Value *value, Error *error);
const char *resolved_text(Pool *pool, const json_t *json, size_t flags);
// NULL if it is nested too deep.
const Value *resolved_tree(Pool *pool, const Origin *origin, json_t *json);

// Also for numbers in other JSON. It is as many digits as a double always keeps.
#define JSON_DIGITS JSON_REAL_PRECISION(15)
