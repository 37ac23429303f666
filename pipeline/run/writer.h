// The writer thread, which takes packed rows from the device to their files. It encodes and writes one block of rows
// while the device computes and downloads the next, through a few slots of staging memory.
#pragma once

#include "pipeline/run/output_files.h"

#include <pthread.h>

enum { WRITER_SLOTS = 3 };

typedef struct {
    const Node *node;
    int frame, top, rows;
} RowBlock;

typedef struct {
    const Plan *plan;
    Device *device;
    const OutputFiles *files;
    uint8_t *staging;
    size_t slot_bytes;
    unsigned slots;
    RowBlock blocks[WRITER_SLOTS];

    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t sent, delivered;
    bool started, closing, failed;

    // The thread's own until it ends.
    Error error;
    double seconds;
} Writer;

// Errors go to plan->error. The writer must be closed whether or not this succeeds.
bool writer_open(Writer *writer, Plan *plan, Device *device, const OutputFiles *files, size_t budget);
// Sends the rows that an output has just packed. False once a write has failed; closing tells why.
bool writer_send(Writer *writer, const Node *node, int frame);
// Both wait for what was sent.
bool writer_flush(Writer *writer);
bool writer_close(Writer *writer);
