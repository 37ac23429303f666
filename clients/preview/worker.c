#include "clients/preview/worker.h"

#include "clients/fail.h"

#include <poll.h>
#include <signal.h>

static void *work(void *argument) {
    Worker *const worker = argument;
    pthread_mutex_lock(&worker->mutex);
    while (worker->in_hand || !worker->is_closing) {
        Exchange *const exchange = worker->in_hand;
        if (!exchange) {
            pthread_cond_wait(&worker->changed, &worker->mutex);
            continue;
        }
        pthread_mutex_unlock(&worker->mutex);
        const bool good = gridloom_preview(worker->runtime, exchange->config, exchange->address, exchange->query,
                                           &exchange->body, &exchange->error);
        pthread_mutex_lock(&worker->mutex);
        exchange->gpu_has_failed = gridloom_gpu_has_failed(worker->runtime);
        exchange->is_good = good;
        exchange->is_done = true;
        worker->in_hand = NULL;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->mutex);
    return NULL;
}

bool worker_open(Worker *worker, GridloomRuntime *runtime, GridloomError *error) {
    *worker = (Worker){runtime, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return pthread_create(&worker->thread, NULL, work, worker) == 0 ||
           client_fail(error, GRIDLOOM_UNAVAILABLE, "cannot start a thread");
}

// The caller of this function and of the next holds the mutex.
static void cancel(const Worker *worker, Exchange *exchange) {
    exchange->is_cancelled = true;
    if (exchange == worker->in_hand) {
        gridloom_cancel(worker->runtime, SIGINT);
    }
}

// Cancels the newest request, and puts `exchange` in its place.
static void replace_newest(Worker *worker, Exchange *exchange) {
    if (worker->newest) {
        cancel(worker, worker->newest);
    }
    worker->newest = exchange;
    pthread_cond_broadcast(&worker->changed);
}

void worker_stop(Worker *worker) {
    pthread_mutex_lock(&worker->mutex);
    worker->is_closing = true;
    replace_newest(worker, NULL);
    pthread_mutex_unlock(&worker->mutex);
}

void worker_close(Worker *worker) {
    pthread_join(worker->thread, NULL);
}

static void await_change(Worker *worker, Exchange *exchange, int socket) {
    enum { PATIENCE_NS = 200000000, SECOND_NS = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + PATIENCE_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % SECOND_NS;
    if (pthread_cond_timedwait(&worker->changed, &worker->mutex, &until) != 0 &&
        poll(&(struct pollfd){socket, POLLRDHUP, 0}, 1, 0) > 0) {
        cancel(worker, exchange);
    }
}

bool worker_answer(Worker *worker, Exchange *exchange, int socket) {
    pthread_mutex_lock(&worker->mutex);
    replace_newest(worker, exchange);
    while (worker->in_hand && !exchange->is_cancelled) {
        await_change(worker, exchange, socket);
    }
    const bool begins = !exchange->is_cancelled && !worker->is_closing;
    if (begins) {
        gridloom_cancel(worker->runtime, 0);
        worker->in_hand = exchange;
        pthread_cond_broadcast(&worker->changed);
    }
    while (begins && !exchange->is_done) {
        await_change(worker, exchange, socket);
    }
    worker->newest = worker->newest == exchange ? NULL : worker->newest;
    pthread_mutex_unlock(&worker->mutex);
    return exchange->is_good ||
           ((!begins || exchange->is_cancelled) &&
            client_fail(&exchange->error, GRIDLOOM_CANCELLED, "a newer request has cancelled this one"));
}
