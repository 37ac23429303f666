// Brings a run.state of format 1 up to the current one.
#pragma once

#include "pipeline/plan/plan.h"

// `plan` and `identity` are those of the config that the folder's record holds. A file that is not that config's, or is
// damaged or of another format, is left as it is. False only if writing fails.
bool state_migrate(const char *folder, const Plan *plan, Digest identity, Error *error);
