// The files that a run's outputs have open. Each goes into the ledger once it is whole.
#pragma once

#include "pipeline/folder/draft.h"
#include "pipeline/record/captions.h"
#include "pipeline/record/entries.h"

typedef struct {
    Draft draft;
    XXH3_state_t *film; // Digests a film's frames.
    bool checkpointed;  // A checkpoint counts on the draft.
} Tray;

typedef struct {
    Ledger *ledger;
    const Lock *lock;
    Captions *captions;
    bool dry;     // No file is written. The ledger gets digests of what would be.
    Tray **trays; // By step, for the outputs.
} Outbox;

// Errors go to the draft's sink. A file is begun, written and finished on one thread at a time.
bool outbox_begin(const Outbox *outbox, const Node *node, int frame);
bool outbox_write(const Outbox *outbox, const Node *node, const uint8_t *rows, int count);
bool outbox_finish(const Outbox *outbox, const Node *node, int frame);
// Clears away an unfinished file.
void outbox_drop(const Outbox *outbox, const Node *node);

static inline Draft *outbox_draft(const Outbox *outbox, const Node *node) {
    return &outbox->trays[node->step]->draft;
}
