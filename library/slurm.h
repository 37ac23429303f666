// Asks about Slurm's limits, and about what the user has requested from sbatch.
#pragma once

#include <stdbool.h>

// Returns the most tasks that a job array may have.
int slurm_array_limit(void);
// Whether the user's options for sbatch, which end with NULL, or the environment state a task's cores, or its memory.
bool slurm_states_cores(const char *const *words);
bool slurm_states_memory(const char *const *words);
