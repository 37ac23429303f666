// All that decides a job's results: its resolved config and the content of its inputs.
#pragma once

#include "pipeline/plan/plan.h"

#include "pipeline/record/resolved.h"

#include <sys/types.h>

typedef struct {
    dev_t device;
    ino_t node;
} Inode;

typedef struct {
    Plan *plan;
    json_t *config;
    json_t *drawn;        // By key, each option that holds a {random}, as an override that gives the same without it.
    Digest config_digest; // Without `frames`.

    Inode *inodes; // Of all input files, in order.
    int inode_count;
} Provenance;

// Reads every input. It must be closed whether or not this succeeds.
bool provenance_open(Provenance *provenance, Plan *plan);
void provenance_close(Provenance *provenance);

// The same for two jobs if they give the same first `frames` frames, and this one is `frames` long or could follow one
// that is.
Digest provenance_identity(const Provenance *provenance, int frames);

bool provenance_reads(const Provenance *provenance, const char *path);
