#include "pipeline/run/outbox.h"

#include <errno.h>

// Only a film's frames are promised, so a dry run has no use for the file.
static bool is_encoded(const Outbox *outbox, const Node *node) {
    return !outbox->dry || !node_is_film(node);
}

bool outbox_begin(const Outbox *outbox, const Node *node, int frame) {
    Tray *const tray = outbox->trays[node->step];
    Draft *const draft = &tray->draft;
    Pool pool = {0};
    tray->film = node_is_film(node) ? hasher_new() : NULL;
    const bool captioned = node->task.captioned && !outbox->dry;
    draft->sink.captions = captioned ? captions_for(outbox->captions, &pool, node, frame, draft->sink.error) : NULL;
    const bool begun = (!captioned || draft->sink.captions) &&
                       draft_open(draft, outbox->dry ? NULL : outbox->ledger->folder, output_path(node, frame).text) &&
                       (!is_encoded(outbox, node) || node->stage->begin(&node->task, &draft->sink));
    draft->sink.captions = NULL;
    pool_free(&pool);
    return begun || draft_blame(draft);
}

bool outbox_write(const Outbox *outbox, const Node *node, const uint8_t *rows, int count) {
    Tray *const tray = outbox->trays[node->step];
    if (tray->film) {
        XXH3_128bits_update(tray->film, rows, (size_t)count * node->task.row_bytes);
    }
    return !is_encoded(outbox, node) || node->stage->write(&node->task, &tray->draft.sink, rows, count) ||
           draft_blame(&tray->draft);
}

bool outbox_finish(const Outbox *outbox, const Node *node, int frame) {
    Tray *const tray = outbox->trays[node->step];
    Draft *const draft = &tray->draft;
    Shelf *const shelf = &outbox->ledger->shelves[node->step];
    if (is_encoded(outbox, node) && node->stage->finish && !node->stage->finish(&node->task, &draft->sink)) {
        return draft_blame(draft);
    }
    File file = {frame, clock_step(node->clock, frame), draft_digest(draft), NULL};
    const bool to_file = node_writes_files(node);
    if (tray->film) {
        shelf->film = XXH3_128bits_digest(tray->film);
        // Another program has written it.
        if (to_file && !outbox->dry && !digest_file(draft->draft_path.text, UINT64_MAX, &file.digest)) {
            return FAIL(draft->sink.error, STATUS_WRITE, "%s", strerror(errno)) || draft_blame(draft);
        }
    }
    if (to_file && !outbox->dry && path_varies(node_output(node)->path) &&
        !journal_add(outbox->ledger, outbox->lock, node, &file, draft->sink.error)) {
        return false;
    }
    // A table is computed again whenever anything is, but need not be replaced.
    const File *const kept = ledger_find(outbox->ledger, node, frame);
    if (kept && digest_equal(kept->digest, file.digest)) {
        draft_discard(draft);
    } else if (!draft_commit(draft)) {
        return draft_blame(draft);
    }
    if (to_file) {
        files_add(&shelf->written, file);
    }
    return true;
}

void outbox_drop(const Outbox *outbox, const Node *node) {
    Tray *const tray = outbox->trays[node->step];
    if (tray) {
        (tray->checkpointed ? draft_leave : draft_discard)(&tray->draft);
        XXH3_freeState(tray->film);
    }
}
