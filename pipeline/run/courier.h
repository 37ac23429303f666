// Carries packed rows from the device to their files. A thread of its own encodes and writes one parcel of rows while
// the device computes and downloads the next, through a few slots of staging memory.
#pragma once

#include "pipeline/run/outbox.h"

#include <pthread.h>

enum { COURIER_SLOTS = 3 };

typedef struct {
    const Node *node;
    int frame, top, rows;
} Parcel;

typedef struct {
    const Plan *plan;
    Device *device;
    const Outbox *outbox;
    uint8_t *staging;
    size_t slot_bytes;
    unsigned slots;
    Parcel parcels[COURIER_SLOTS];

    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t sent, delivered;
    bool started, closing, failed;

    // The thread's own until it ends.
    Error error;
    double seconds;
} Courier;

// Errors go to plan->error. The courier must be closed whether or not this succeeds.
bool courier_open(Courier *courier, Plan *plan, Device *device, const Outbox *outbox, size_t budget);
// Sends the rows that an output has just packed. False once a write has failed; closing tells why.
bool courier_send(Courier *courier, const Node *node, int frame);
// Both wait for what was sent.
bool courier_flush(Courier *courier);
bool courier_close(Courier *courier);
