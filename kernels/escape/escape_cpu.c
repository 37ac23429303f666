// Escape time on the CPU. Threads take short spans of a row as they come free, because the cost of a span is not known.
#include "kernels/escape/escape.h"
#include "kernels/vectors.h"

enum {
    VECTORS = 4, // Of orbits at once, to hide the latency of the fused multiply-adds.
    SPAN = 1024,
    STEPS_BETWEEN_POLLS = 1 << 16
};

#define Real Floats
#define Scalar float
#include "kernels/escape/lanes.h"
#undef Real
#undef Scalar
#define Real Doubles
#define Scalar double
#include "kernels/escape/lanes.h"

void ON_UNIT(escape)(Device *device, const Escape *escape, View out, void *scratch) {
    (void)scratch;
    const Rect rect = out.rect;
#pragma omp parallel for collapse(2) schedule(dynamic)                                                                 \
    num_threads(threads_for(device, rect_area(rect) * escape->iterations / 16))
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        for (int x = rect.x; x < rect.x + rect.width; x += SPAN) {
            if (!interrupt_signal()) {
                (escape->single ? escape_span_Floats : escape_span_Doubles)(escape, &out, x,
                                                                            MIN(x + SPAN, rect.x + rect.width), y);
            }
        }
    }
}
