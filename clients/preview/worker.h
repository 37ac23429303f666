// The preview's one computing thread, which makes all the calls on the runtime. Each request cancels the one before it.
#pragma once

#include "library/gridloom.h"

#include <pthread.h>

// A call of gridloom_preview.
typedef struct {
    const GridloomConfig *config;
    const char *address;
    GridloomSettings query;
    GridloomBytes body;
    GridloomError error;
    bool gpu_has_failed;
    bool is_cancelled, is_done, is_good; // The worker's own.
} Exchange;

typedef struct {
    GridloomRuntime *runtime;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    Exchange *newest, *in_hand;
    bool is_closing;
} Worker;

bool worker_open(Worker *worker, GridloomRuntime *runtime, GridloomError *error);
// Cancels every request, and any that comes later.
void worker_stop(Worker *worker);
// To be called after worker_stop, once every worker_answer has returned.
void worker_close(Worker *worker);

// Has the worker's thread answer the request, and waits for that. The request is also cancelled if the peer closes
// `socket`, which may be -1 for none.
bool worker_answer(Worker *worker, Exchange *exchange, int socket);
