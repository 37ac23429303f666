// Who may write to an output folder: any number of shards of one config, each once. The locks are on bytes of one
// file, and belong to its open description, so they die with their process.
#pragma once

#include "pipeline/record/ledger.h"

typedef struct {
    int file;
    bool held;
} Lock;

// Makes the folder if there is none. `work` stands for the config.
bool lock_take(Lock *lock, const char *folder, Shard shard, Digest work, Error *error);
void lock_release(Lock *lock);
// Between these, no other shard reads or writes the folder's records.
void lock_records(const Lock *lock);
void unlock_records(const Lock *lock);
bool lock_has_company(const Lock *lock);
