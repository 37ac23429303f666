// A file that is written beside its place and renamed when it is whole, so that an older one stays until then.
#pragma once

#include "pipeline/config/placeholders.h"
#include "pipeline/digest.h"
#include "stages/stage.h"

typedef struct {
    Sink sink; // Its hasher is NULL unless the draft is open.
    Path path, draft_path;
} Draft;

// Errors go to sink.error, which the caller sets, and do not name the file. With no folder, nothing reaches the disk.
bool draft_open(Draft *draft, const char *folder, const char *name);
// Opens it with the first bytes of what an earlier run wrote, whether that was committed or not.
bool draft_reopen(Draft *draft, const char *folder, const char *name, uint64_t bytes, Digest digest);
bool draft_can_reopen(const char *folder, const char *name, uint64_t bytes, Digest digest);
// Of all that has been written.
Digest draft_digest(const Draft *draft);
// Makes what has been written outlast a power cut.
bool draft_sync(Draft *draft);
bool draft_commit(Draft *draft);
// Names the file in the error, and gives false.
bool draft_blame(const Draft *draft);
// Both do nothing to a draft that is not open. One that is left stays on disk, to be reopened.
void draft_discard(Draft *draft);
void draft_leave(Draft *draft);

// A whole file, from a function that writes it.
bool draft_write(const char *folder, const char *name, bool (*write)(Sink *sink, void *context), void *context,
                 Error *error);
