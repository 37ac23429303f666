// The argument of a SiteProgram's kernel.
#pragma once

#include "kernels/models/program.h"

typedef struct {
    Environment environment; // Must come first, where ptx_compute reads it.
    void *planes[MOST_PLANES], *targets[MOST_TARGETS];
    const Tap *taps[MOST_KERNELS]; // Each convolution's taps, on the device.
    // For each field: zero, or the complement of the earliest step by which the field was found not to be finite.
    uint64_t *failures;
    uint64_t step; // The number of the first step to take, which is the texts' `n`.
    uint64_t first_replica;
    // If `sites` is not zero, a pass of one group visits only these sites, and the first goes to index 0 of a target.
    uint64_t first_site, sites;
    uint32_t steps; // The times to run the passes. The steps' numbers must agree in their upper 32 bits.
    uint32_t group; // For a GPU's launch of one group, and otherwise zero.
} SiteJob;

// Exchanges the planes of the fields whose bits are set with their spares.
static inline void site_job_swap(SiteJob *job, unsigned fields) {
    for (int field = 0; field < MOST_FIELDS; field++) {
        if (fields >> field & 1) {
            void *const spare = job->targets[field];
            job->targets[field] = job->planes[FIRST_FIELD_PLANE + field];
            job->planes[FIRST_FIELD_PLANE + field] = spare;
        }
    }
}
