// Where a job's results come from: its resolved config, what it has drawn, and its input files.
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
    json_t *drawn; // By key, each option that holds a {random}, as an override that gives the same without it.

    Inode *inodes; // Of all input files, in order.
    int inode_count;
} Provenance;

// Digests every input, and makes the plan's keys. It must be closed whether or not this succeeds.
bool provenance_open(Provenance *provenance, Plan *plan);
void provenance_close(Provenance *provenance);

bool provenance_reads(const Provenance *provenance, const char *path);
