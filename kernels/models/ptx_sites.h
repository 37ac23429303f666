// Generates kernels in which a thread computes one site at a time, and fetches all that the site reads. They can run
// any SiteProgram.
#pragma once

#include "kernels/models/job.h"

// A kernel runs one group of one pass at the job's `sites`. Or it is resident: each block then takes a few replicas
// through all passes and all the job's steps, with a barrier in place of each launch.
typedef struct {
    int pass;
    int block_replicas; // Zero unless the kernel is resident.
    int threads;
} SitesForm;

// `functions` is the PTX of models.template.cu. Returns NULL if memory runs out. The caller frees the result.
char *sites_ptx(const char *functions, const SiteProgram *program, const PassFacts *facts, SitesForm form);
