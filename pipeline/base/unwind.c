#include "pipeline/base/unwind.h"

#include <locale.h>
#include <setjmp.h>

// This thread's innermost cleanup. A guard is a cleanup whose `run` jumps out.
static _Thread_local Cleanup *innermost_cleanup;

void unwind_push(Cleanup *cleanup, void (*run)(void *subject), void *subject) {
    *cleanup = (Cleanup){run, subject, innermost_cleanup};
    innermost_cleanup = cleanup;
}

void unwind_finish(Cleanup *cleanup) {
    innermost_cleanup = cleanup->outer;
    cleanup->run(cleanup->subject);
}

static void unlock(void *mutex) {
    pthread_mutex_unlock(mutex);
}

void unwind_lock(Cleanup *cleanup, pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    unwind_push(cleanup, unlock, mutex);
}

static void jump(void *target) {
    longjmp(*(jmp_buf *)target, 1);
}

static bool run_guarded(bool (*body)(void *context), void *context, Error *error) {
    jmp_buf target;
    Cleanup guard;
    if (setjmp(target) != 0) {
        return FAIL(error, STATUS_UNAVAILABLE, "gridloom: out of memory");
    }
    unwind_push(&guard, jump, &target);
    const bool good = body(context);
    innermost_cleanup = guard.outer;
    return good;
}

// glibc allocates nothing for the C locale, so newlocale cannot fail here.
bool unwind_guard(bool (*body)(void *context), void *context, Error *error) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    const locale_t callers = uselocale(plain);
    const bool good = run_guarded(body, context, error);
    uselocale(callers);
    freelocale(plain);
    return good;
}

bool unwind_is_guarded(void) {
    return innermost_cleanup;
}

void out_of_memory(void) {
    for (;;) {
        unwind_finish(innermost_cleanup);
    }
}
