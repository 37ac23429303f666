// How the CPU's threads share a lattice: a replica each, or if there are few and they are large, a band of each.
#pragma once

#include "kernels/core/lattice.h"
#include "kernels/device/device.h"

#include <omp.h>

typedef struct {
    int index, count;
    int team; // No two teams that work at once have the same number.
} Band;

typedef void (*BandWork)(const void *job, const Lattice *replica, Band band);

// Where the band begins among so many rows. It ends where the next begins.
static inline int band_top(Band band, int rows) {
    return (int)((int64_t)rows * band.index / band.count);
}

static inline int band_bottom(Band band, int rows) {
    return (int)((int64_t)rows * (band.index + 1) / band.count);
}

// Waits for the team. Even a team of one pays for a barrier.
static inline void band_meet(Band band) {
    if (band.count > 1) {
#pragma omp barrier
    }
}

// A thread is worth `grain` words.
static inline void bands_run(const Device *device, const Lattice *lattice, size_t grain, int most_teams, BandWork work,
                             const void *job) {
    const size_t words = lattice_words(lattice);
    const int bands = (int)MIN(words / grain, (size_t)device->threads);
    const int teams = MIN(MIN(lattice->replicas, most_teams), device->threads);
    if (teams > 1 && teams >= bands) {
#pragma omp parallel for schedule(guided) num_threads(teams)
        for (int index = 0; index < lattice->replicas; index++) {
            const Lattice replica = lattice_part(lattice, index, 1);
            work(job, &replica, (Band){0, 1, omp_get_thread_num()});
        }
        return;
    }
    for (int index = 0; index < lattice->replicas; index++) {
        const Lattice replica = lattice_part(lattice, index, 1);
        if (bands <= 1) {
            work(job, &replica, (Band){0, 1, 0});
            continue;
        }
#pragma omp parallel num_threads(bands)
        work(job, &replica, (Band){omp_get_thread_num(), omp_get_num_threads(), 0});
    }
}
