// What the tables know of a model that they measure. The model's array has a row of doubles for each replica: the value
// of each observable, and then each one's resolution. That is how far the value would move if every term of its means
// were rounded once more, all in one direction.
#pragma once

#include "stages/task.h"

enum { MOST_OBSERVABLES = 16 };

struct Observables {
    const char *names[MOST_OBSERVABLES], *derived_names[MOST_OBSERVABLES];
    int count, derived_count;
    const char *moving_cause; // What changes the model from frame to frame, or NULL.
    // Computes the derived quantities from the averages of the observables. They are NaN if memory runs out.
    void (*derive)(const Task *model, const double *averages, double *derived);
    const Task *model;
};

// For a table's `advance`: returns the row of the replica with this index in the current frame.
static inline const double *observables_of_replica(const Task *table, int64_t index) {
    return (const double *)table->in[0].data + index * table->inputs->channels;
}
