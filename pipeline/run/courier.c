#include "pipeline/run/courier.h"

// Holds a 4K frame, which keeps many threads busy, and takes about 10 ms to pin.
enum { SLOT_BYTES = 24 << 20 };

static bool deliver(Courier *courier, int slot) {
    const Parcel *const parcel = &courier->parcels[slot];
    const Node *const node = parcel->node;
    const Outbox *const outbox = courier->outbox;
    if (!courier->device->backend->await_fence(courier->device, slot)) {
        return FAIL(&courier->error, STATUS_UNAVAILABLE, "the GPU failed");
    }
    const double start = clock_seconds();
    const bool first = !outbox_draft(outbox, node)->sink.hasher;
    const bool last = !node->task.one_file && parcel->top + parcel->rows == node->task.shape.size.height;
    const bool written =
        (!first || outbox_begin(outbox, node, parcel->frame)) &&
        outbox_write(outbox, node, courier->staging + (size_t)slot * courier->slot_bytes, parcel->rows) &&
        (!last || outbox_finish(outbox, node, parcel->frame));
    courier->seconds += clock_seconds() - start;
    return written;
}

static void *work(void *argument) {
    Courier *const courier = argument;
    pthread_mutex_lock(&courier->mutex);
    while (!courier->failed && (courier->delivered < courier->sent || !courier->closing)) {
        if (courier->delivered == courier->sent) {
            pthread_cond_wait(&courier->changed, &courier->mutex);
            continue;
        }
        pthread_mutex_unlock(&courier->mutex);
        const bool delivered = deliver(courier, (int)(courier->delivered % courier->slots));
        pthread_mutex_lock(&courier->mutex);
        courier->delivered++;
        courier->failed = !delivered;
        pthread_cond_broadcast(&courier->changed);
    }
    pthread_mutex_unlock(&courier->mutex);
    return NULL;
}

bool courier_open(Courier *courier, Plan *plan, Device *device, const Outbox *outbox, size_t budget) {
    *courier = (Courier){.plan = plan,
                         .device = device,
                         .outbox = outbox,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};

    const size_t largest = MIN((size_t)SLOT_BYTES, budget / 4 / COURIER_SLOTS);
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (node_is_output(node) && !node_is_table(node)) {
            const size_t wanted = MAX(node->task.row_bytes, MIN(largest, node->blocks[BLOCK_OUTPUT].bytes));
            courier->slot_bytes = MAX(courier->slot_bytes, round_up(wanted, 64));
            const bool one_parcel =
                plan->frames == 1 && wanted >= node->task.row_bytes * (size_t)node->task.shape.size.height;
            courier->slots = MIN(courier->slots + (one_parcel ? 1 : COURIER_SLOTS), (unsigned)COURIER_SLOTS);
        }
    }
    if (courier->slot_bytes == 0) {
        return true;
    }
    courier->staging = device->backend->allocate_staging(device, courier->slots * courier->slot_bytes);
    courier->started = courier->staging && pthread_create(&courier->thread, NULL, work, courier) == 0;
    return courier->started || FAIL(plan->error, STATUS_UNAVAILABLE, "too little host memory to write the outputs");
}

// Until at most so many parcels are on their way. False after a failure.
static bool await_parcels(Courier *courier, unsigned most) {
    pthread_mutex_lock(&courier->mutex);
    while (!courier->failed && courier->sent - courier->delivered > most) {
        pthread_cond_wait(&courier->changed, &courier->mutex);
    }
    const bool good = !courier->failed;
    pthread_mutex_unlock(&courier->mutex);
    return good;
}

bool courier_flush(Courier *courier) {
    return await_parcels(courier, 0);
}

static void announce(Courier *courier, bool closing) {
    pthread_mutex_lock(&courier->mutex);
    courier->sent += !closing;
    courier->closing = closing;
    pthread_cond_broadcast(&courier->changed);
    pthread_mutex_unlock(&courier->mutex);
}

bool courier_send(Courier *courier, const Node *node, int frame) {
    Device *const device = courier->device;
    const size_t row_bytes = node->task.row_bytes;
    const int most_rows = (int)(courier->slot_bytes / row_bytes);
    for (int done = 0; done < node->rect.height && !interrupt_signal(); done += most_rows) {
        if (!await_parcels(courier, courier->slots - 1)) {
            return false;
        }
        const int slot = (int)(courier->sent % courier->slots);
        const Parcel parcel = {node, frame, node->rect.y + done, MIN(most_rows, node->rect.height - done)};
        courier->parcels[slot] = parcel;
        device_download(device, courier->staging + (size_t)slot * courier->slot_bytes,
                        (const uint8_t *)node->task.out.data + (size_t)done * row_bytes,
                        (size_t)parcel.rows * row_bytes);
        device->backend->set_fence(device, slot);
        // Rows that a failed launch never computed must not reach a file.
        if (device->failure[0]) {
            return false;
        }
        announce(courier, false);
    }
    return true;
}

bool courier_close(Courier *courier) {
    if (courier->started) {
        announce(courier, true);
        pthread_join(courier->thread, NULL);
    }
    if (courier->staging) {
        courier->device->backend->release_staging(courier->device, courier->staging);
    }
    if (courier->failed) {
        *courier->plan->error = courier->error;
    }
    return !courier->failed;
}
