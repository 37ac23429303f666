// Who may write to an output folder: any number of shards of one config, each once. The locks are on bytes of one
// file, and belong to its open description, so they die with their process.
#pragma once

#include "pipeline/base/digest.h"
#include "pipeline/base/shard.h"
#include "stages/error.h"

typedef struct {
    int file;
    bool held, sharded;
    DigestText work; // Of the config and the number of shards.
} Lock;

// Makes the folder if there is none. `work` stands for the config.
bool lock_take(Lock *lock, const char *folder, Shard shard, Digest work, Error *error);
void lock_release(Lock *lock);
// Between these, no other shard reads or writes the folder's records.
void lock_records(const Lock *lock);
void unlock_records(const Lock *lock);
bool lock_has_company(const Lock *lock);

// Shards leave each other a message in the locked file. Taking a lock makes NFS read that file afresh, while it may
// answer for any other from its cache. Both need lock_records.
bool lock_leave_message(const Lock *lock, const char *text, size_t size, Error *error);
// NULL if there is none. The caller frees it.
char *lock_read_message(const Lock *lock);
