#include "pipeline/run/writer.h"

// Holds a 4K frame, which keeps many threads busy, and takes about 10 ms to pin.
enum { SLOT_BYTES = 24 << 20 };

static bool deliver(Writer *writer, int slot) {
    const RowBlock *const block = &writer->blocks[slot];
    const Node *const node = block->node;
    const OutputFiles *const files = writer->files;
    if (!writer->device->backend->await_fence(writer->device, slot)) {
        return FAIL(&writer->error, STATUS_UNAVAILABLE, "the GPU failed");
    }
    const double start = clock_seconds();
    const bool first = !output_temp_file(files, node)->sink.hasher;
    const bool last = !node->layout.one_file && block->top + block->rows == node_size(node).height;
    const bool written =
        (!first || output_file_begin(files, node, block->frame)) &&
        output_file_write(files, node, writer->staging + (size_t)slot * writer->slot_bytes, block->rows) &&
        (!last || output_file_finish(files, node, block->frame));
    writer->seconds += clock_seconds() - start;
    return written;
}

static void *work(void *argument) {
    Writer *const writer = argument;
    pthread_mutex_lock(&writer->mutex);
    while (!writer->failed && (writer->delivered < writer->sent || !writer->closing)) {
        if (writer->delivered == writer->sent) {
            pthread_cond_wait(&writer->changed, &writer->mutex);
            continue;
        }
        pthread_mutex_unlock(&writer->mutex);
        const bool delivered = deliver(writer, (int)(writer->delivered % writer->slots));
        pthread_mutex_lock(&writer->mutex);
        writer->delivered++;
        writer->failed = !delivered;
        pthread_cond_broadcast(&writer->changed);
    }
    pthread_mutex_unlock(&writer->mutex);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return NULL;
}

bool writer_open(Writer *writer, Plan *plan, Device *device, const OutputFiles *files, size_t budget) {
    *writer = (Writer){.plan = plan,
                       .device = device,
                       .files = files,
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};

    const size_t largest = MIN((size_t)SLOT_BYTES, budget / 4 / WRITER_SLOTS);
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (node->role == ROLE_PICTURE_OUTPUT) {
            const size_t wanted = MAX(node->layout.row_bytes, MIN(largest, node->blocks[0].bytes));
            writer->slot_bytes = MAX(writer->slot_bytes, round_up(wanted, 64));
            const bool one_block =
                plan->frames == 1 && wanted >= node->layout.row_bytes * (size_t)node_size(node).height;
            writer->slots = MIN(writer->slots + (one_block ? 1 : WRITER_SLOTS), (unsigned)WRITER_SLOTS);
        }
    }
    if (writer->slot_bytes == 0) {
        return true;
    }
    writer->staging = device->backend->allocate_staging(device, writer->slots * writer->slot_bytes);
    writer->started = writer->staging && pthread_create(&writer->thread, NULL, work, writer) == 0;
    return writer->started || FAIL(plan->error, STATUS_UNAVAILABLE, "too little host memory to write the outputs");
}

// Until at most so many blocks are on their way. False after a failure.
static bool await_blocks(Writer *writer, unsigned most) {
    pthread_mutex_lock(&writer->mutex);
    while (!writer->failed && writer->sent - writer->delivered > most) {
        pthread_cond_wait(&writer->changed, &writer->mutex);
    }
    const bool good = !writer->failed;
    pthread_mutex_unlock(&writer->mutex);
    return good;
}

bool writer_flush(Writer *writer) {
    return await_blocks(writer, 0);
}

static void announce(Writer *writer, bool closing) {
    pthread_mutex_lock(&writer->mutex);
    writer->sent += !closing;
    writer->closing = closing;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->mutex);
}

bool writer_send(Writer *writer, const Node *node, int frame) {
    Device *const device = writer->device;
    const size_t row_bytes = node->layout.row_bytes;
    const int most_rows = (int)(writer->slot_bytes / row_bytes);
    for (int done = 0; done < node->rect.height && !cancel_signal(device->cancel); done += most_rows) {
        if (!await_blocks(writer, writer->slots - 1)) {
            return false;
        }
        const int slot = (int)(writer->sent % writer->slots);
        const RowBlock block = {node, frame, node->rect.y + done, MIN(most_rows, node->rect.height - done)};
        writer->blocks[slot] = block;
        device_download(device, writer->staging + (size_t)slot * writer->slot_bytes,
                        (const uint8_t *)node->task.out[0].data + (size_t)done * row_bytes,
                        (size_t)block.rows * row_bytes);
        device->backend->set_fence(device, slot);
        // Rows that a failed launch never computed must not reach a file.
        if (device->failure[0]) {
            return false;
        }
        announce(writer, false);
    }
    return true;
}

bool writer_close(Writer *writer) {
    if (writer->started) {
        announce(writer, true);
        pthread_join(writer->thread, NULL);
    }
    if (writer->staging) {
        writer->device->backend->release_staging(writer->device, writer->staging);
    }
    if (writer->failed) {
        *writer->plan->error = writer->error;
    }
    return !writer->failed;
}
