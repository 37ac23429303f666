// All that decides a job's results: its resolved config and the content of its inputs.
#pragma once

#include "pipeline/plan/plan.h"
#include "pipeline/record/digest.h"
#include "pipeline/record/resolved.h"

#include <sys/types.h>

#define CAPTION_PREFIX "gridloom."
enum { CAPTION_FORMAT = 1 };

// The file that an option names, or the sequence of files.
typedef struct {
    const char *key, *name;
    const char *path; // With any {frame}.
    Digest *digests;  // Of a sequence, each covers the frames up to its own.
    int count;
} InputFile;

typedef struct {
    dev_t device;
    ino_t node;
} Inode;

typedef struct {
    Plan *plan;
    json_t *config;
    const char *config_text;
    Digest config_digest; // Without `frames`.
    InputFile *inputs;
    int input_count;
    Inode *inodes; // Of all input files, in order.
    int inode_count;
} Provenance;

// Reads every input. It must be closed whether or not this succeeds.
bool provenance_open(Provenance *provenance, Plan *plan);
void provenance_close(Provenance *provenance);

// The same for two jobs if they give the same first `frames` frames, and this one is `frames` long or could follow one
// that is.
Digest provenance_identity(const Provenance *provenance, int frames);
Digest input_digest(const InputFile *input, int frames);
bool provenance_reads(const Provenance *provenance, const char *path);
// What a picture holds so that it can be made again.
const Caption *provenance_captions(const Provenance *provenance, Pool *pool, const Node *output, int frame);
