// The files that a job has written, with their digests: what need not be written again, and what may be removed.
#pragma once

#include "pipeline/plan/path.h"
#include "pipeline/record/provenance.h"
#include "pipeline/shard.h"

typedef struct {
    int frame; // The last, of a file that holds several.
    uint64_t step;
    Digest digest;
    json_t *source; // The place of the config file that wrote it, if that is another.
} File;

typedef struct {
    File *files;
    size_t count;
} Files;

// One output's files.
typedef struct {
    Files kept;    // Those that this job gives, in order of frame.
    Files earlier; // Those that were written before under the same path.
    Files written; // Since the last ledger_settle. The thread that writes the output alone may touch it.
    Digest film;   // Of the frames that its one file was made from.
} Shelf;

typedef struct {
    Plan *plan;
    const char *folder;
    Shelf *shelves; // By step.
    int frames;     // As many as the job has: fewer than planned if a lattice has repeated.
    json_t *source; // The place of the job's config file.
    json_t *others; // A record's entries for files under paths that the job does not have.
    json_t *places; // Holds those that files refer to.
} Ledger;

void ledger_open(Ledger *ledger, Plan *plan, const char *folder);
void ledger_close(Ledger *ledger);
void files_add(Files *files, File file);

static inline bool node_writes_files(const Node *node) {
    return node_is_output(node) && !output_is_piped(node_output(node));
}

static inline bool node_is_film(const Node *node) {
    return node->task.one_file && !node_is_table(node);
}

// Within the folder, and with the folder.
Path file_name(const Node *node, const File *file);
Path file_path(const Ledger *ledger, const Node *node, const File *file);

// Whether the job gives a file for this frame.
bool ledger_wants(const Ledger *ledger, const Node *node, int frame);
// The kept file that holds this frame, or NULL.
const File *ledger_find(const Ledger *ledger, const Node *node, int frame);
// The first of the shard's frames whose file is wanted but not kept, or -1.
int ledger_first_missing(const Ledger *ledger, const Node *node, Shard shard);
// Whether a kept file has this name.
bool ledger_holds(const Ledger *ledger, const char *name);

// Keeps what has been written, and puts everything in order.
void ledger_settle(Ledger *ledger);
// Forgets the shard's files that are missing or changed. If `all`, forgets the rest too, except as earlier files.
void ledger_audit(Ledger *ledger, Shard shard, bool all);
// Takes what lies outside the shard from a later state of the same ledger.
void ledger_merge(Ledger *ledger, Ledger *later, Shard shard);
// Removes a file if it is unchanged, and the job neither gives it nor reads it.
void ledger_remove(const Ledger *ledger, const Provenance *provenance, const char *name, Digest digest);
// The same for each earlier file of the job's own config file.
void ledger_remove_earlier(Ledger *ledger, const Provenance *provenance);
