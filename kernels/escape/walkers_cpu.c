// The threaded loop of every walker. Threads take short spans of a row as they come free.

enum { SPAN = 64, STEPS_BETWEEN_POLLS = 1 << 20 };

#define WALKER_DEFINE(name, Job, Orbit)                                                                                \
    static void name##_span(const Job *restrict job, const View *out, int left, int y) {                               \
        for (int x = left; x < MIN(left + SPAN, out->rect.x + out->rect.width); x++) {                                 \
            Orbit orbit = name##_start(job, x, y);                                                                     \
            while (!interrupt_signal() && !name##_advance(job, &orbit, STEPS_BETWEEN_POLLS, field_at(out, x, y))) {    \
            }                                                                                                          \
        }                                                                                                              \
    }                                                                                                                  \
    void ON_UNIT(name)(Device * device, const Job *job, View out, void *scratch) {                                     \
        (void)scratch;                                                                                                 \
        const Rect rect = out.rect;                                                                                    \
        const int threads = threads_for(device, rect_area(rect) * job->escape.iterations);                             \
        _Pragma("omp parallel for collapse(2) schedule(dynamic) num_threads(threads)") for (int y = rect.y;            \
                                                                                            y < rect.y + rect.height;  \
                                                                                            y++) {                     \
            for (int x = rect.x; x < rect.x + rect.width; x += SPAN) {                                                 \
                name##_span(job, &out, x, y);                                                                          \
            }                                                                                                          \
        }                                                                                                              \
    }

#include "kernels/escape/deep.h"
#include "kernels/escape/formula.h"
