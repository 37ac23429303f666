// One of several runs that share the jobs of a sweep, or the frames of a job.
#pragma once

#include <stdbool.h>

// Numbers `index`, `index` + `count` and so on. A count of zero stands for all.
typedef struct {
    int index, count;
} Shard;

static inline bool shard_holds(Shard shard, int number) {
    return shard.count == 0 || number % shard.count == shard.index;
}
