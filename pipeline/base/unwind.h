// Turns a failed small allocation into an ordinary error. Checking each of those allocations would double the code, so
// out_of_memory() instead runs this thread's pending cleanups and jumps back to the innermost unwind_guard(), which
// returns the error. A few small blocks may leak; files, locks, threads and devices are released by the cleanups.
#pragma once

#include "stages/error.h"

#include <pthread.h>

// Lives on the stack of the function that pushes it.
typedef struct Cleanup {
    void (*run)(void *subject);
    void *subject;
    struct Cleanup *outer;
} Cleanup;

// Returns body(context), or false with STATUS_UNAVAILABLE if memory runs out within. Every thread that may reach
// out_of_memory() starts with a guard. The body runs in the C locale, whatever locale the library's caller has set.
bool unwind_guard(bool (*body)(void *context), void *context, Error *error);
// Whether this thread is within a guard.
bool unwind_is_guarded(void);
_Noreturn void out_of_memory(void);

// Has run(subject) called if memory runs out before the cleanup is popped. Cleanups are popped in reverse order.
void unwind_push(Cleanup *cleanup, void (*run)(void *subject), void *subject);
// Locks the mutex, and pushes a cleanup that unlocks it.
void unwind_lock(Cleanup *cleanup, pthread_mutex_t *mutex);
// Pops the cleanup and runs it.
void unwind_finish(Cleanup *cleanup);
