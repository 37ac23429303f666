#include "clients/cli/signals.h"

#include <signal.h>
#include <time.h>

static GridloomRuntime *_Atomic cancelled_runtime;
static _Atomic double first_signal_at;

// A second Ctrl-C ends the program at once. Other repeats are ignored, because schedulers repeat their signal and
// `timeout` sends its signal twice in a row.
static void on_signal(int number) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    if (!signals_have_arrived()) {
        first_signal_at = seconds;
    } else if (number == SIGINT && seconds - first_signal_at > 0.2) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    GridloomRuntime *const runtime = cancelled_runtime;
    if (runtime) {
        gridloom_cancel(runtime, number);
    }
}

void signals_catch(GridloomRuntime *runtime) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    cancelled_runtime = runtime;
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) {
        const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        struct sigaction before;
        // nohup asks that its signal stay ignored.
        if (sigaction(stops[i], NULL, &before) == 0 && (stops[i] != SIGHUP || before.sa_handler != SIG_IGN)) {
            sigaction(stops[i], &action, NULL);
        }
    }
    // A closed pipe becomes a failed write, which is reported.
    signal(SIGPIPE, SIG_IGN);
}

void signals_forget_runtime(void) {
    cancelled_runtime = NULL;
}

bool signals_have_arrived(void) {
    return first_signal_at > 0;
}
