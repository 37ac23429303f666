#include "pipeline/run/output_files.h"

#include <errno.h>

// Only a film's frames are promised, so a dry run has no use for the file.
static bool is_encoded(const OutputFiles *files, const Node *node) {
    return !files->dry || !node_is_film(node);
}

bool output_file_begin(const OutputFiles *files, const Node *node, int frame) {
    OpenFile *const open = files->open[node->index];
    TempFile *const temp = &open->temp;
    Pool pool = {0};
    open->film = node_is_film(node) ? hasher_new() : NULL;
    temp->sink.step = node_shown_step(node, frame);
    const bool captioned = node->layout.captioned && !files->dry;
    temp->sink.captions = captioned ? captions_for(files->captions, &pool, node, frame, temp->sink.error) : NULL;
    const bool begun =
        (!captioned || temp->sink.captions) &&
        temp_file_open(temp, files->dry ? NULL : files->manifest->folder, output_path(node, frame).text) &&
        (!is_encoded(files, node) || !node->stage->output->begin ||
         node->stage->output->begin(&node->task, &temp->sink));
    temp->sink.captions = NULL;
    pool_free(&pool);
    return begun || temp_file_blame(temp);
}

bool output_file_write(const OutputFiles *files, const Node *node, const uint8_t *rows, int count) {
    OpenFile *const open = files->open[node->index];
    if (open->film) {
        XXH3_128bits_update(open->film, rows, (size_t)count * node->layout.row_bytes);
    }
    return !is_encoded(files, node) || node->stage->output->write(&node->task, &open->temp.sink, rows, count) ||
           temp_file_blame(&open->temp);
}

bool output_file_finish(const OutputFiles *files, const Node *node, int frame) {
    OpenFile *const open = files->open[node->index];
    TempFile *const temp = &open->temp;
    OutputList *const list = &files->manifest->lists[node->index];
    if (is_encoded(files, node) && node->stage->output->finish &&
        !node->stage->output->finish(&node->task, &temp->sink)) {
        return temp_file_blame(temp);
    }
    File file = {frame, node_shown_step(node, frame), temp_file_digest(temp), NULL};
    const bool to_file = node_writes_files(node);
    if (open->film) {
        list->film = XXH3_128bits_digest(open->film);
        // Another program has written it.
        if (to_file && !files->dry && !digest_file(temp->temp_path.text, UINT64_MAX, &file.digest)) {
            return FAIL(temp->sink.error, STATUS_WRITE, "%s", strerror(errno)) || temp_file_blame(temp);
        }
    }
    if (to_file && !files->dry && path_varies(node_output(node)->path) &&
        !journal_add(files->manifest, files->lock, node, &file, temp->sink.error)) {
        return false;
    }
    if (!temp_file_commit(temp)) {
        return temp_file_blame(temp);
    }
    if (to_file) {
        files_add(&list->written, file);
    }
    return true;
}

bool output_file_reopen(const OutputFiles *files, const Node *node, uint64_t bytes, Digest digest) {
    OpenFile *const open = files->open[node->index];
    open->checkpointed = temp_file_reopen(&open->temp, files->manifest->folder, node_output(node)->path, bytes, digest);
    return open->checkpointed || temp_file_blame(&open->temp);
}

bool output_file_keep(const OutputFiles *files, const Node *node) {
    OpenFile *const open = files->open[node->index];
    const bool synced = temp_file_sync(&open->temp);
    open->checkpointed |= synced;
    return synced || temp_file_blame(&open->temp);
}

void output_file_drop(const OutputFiles *files, const Node *node) {
    OpenFile *const open = files->open[node->index];
    if (open) {
        (open->checkpointed ? temp_file_leave : temp_file_discard)(&open->temp);
        XXH3_freeState(open->film);
    }
}
