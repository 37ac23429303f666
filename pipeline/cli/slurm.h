// What `submit` needs to know of Slurm: its limit on an array, and which of the user's options it must not contradict.
#pragma once

#include "pipeline/cli/arguments.h"

// The most tasks that an array can have.
int slurm_array_limit(void);
// Whether the options for sbatch, or its environment variables, state each of these.
bool slurm_states_cores(const Arguments *arguments);
bool slurm_states_memory(const Arguments *arguments);
