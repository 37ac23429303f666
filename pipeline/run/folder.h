// The output folder: its default name, what may be written there, and the lock on it.
#pragma once

#include "pipeline/plan/plan.h"

// outputs/, the config's name, and each override. One level deep, and distinct for distinct overrides.
const char *folder_default(Pool *pool, const char *config_path, const char *const *overrides, int override_count);

// Refuses outputs that collide with each other or with an input. Changes nothing on disk.
bool folder_check(Plan *plan, const char *folder);

// Makes the folder and locks it. Gives the lock's descriptor, to close when the run ends, or -1.
int folder_claim(Plan *plan, const char *folder, bool shared);
bool folder_is_needed(const Plan *plan);

// Makes the folders that lead to a file. Sets errno if it cannot.
bool folder_make_parents(const char *path);
