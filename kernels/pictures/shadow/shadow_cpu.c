// The shadow's running sum on the CPU. A thread computes one row at a time, with a SIMD vector of words in each step.
#include "kernels/pictures/shadow/slide.h"

static void sum_row(const Shadow *shadow, const View *out, int row) {
    const uint32_t *const window = shadow->window + (size_t)row * (size_t)shadow->stride;
    double *const values = field_at(out, shadow->left, out->rect.y + row);
    const int width = out->rect.x + out->rect.width - shadow->left;
    uint32_t before = 0;
    for (int word = 0; word < shadow->words; word += WORDS_LANES) {
        Words counts[32];
        if (slide_fits_a_byte(shadow)) {
            slide_counts(shadow, window + word, counts, 8);
        } else {
            slide_counts(shadow, window + word, counts, SHADOW_PLANES);
        }
        for (int lane = 0; lane < MIN((int)WORDS_LANES, shadow->words - word); lane++) {
            const int column = 32 * (word + lane - shadow->lead_words);
            for (int i = 0; column >= 0 && i < MIN(32, width - column); i++) {
                values[column + i] = (int32_t)(before + counts[i][lane]) / shadow->area;
            }
            before += counts[31][lane];
        }
    }
}

void ON_UNIT(shadow_sum)(Device *device, const Shadow *shadow, View out) {
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads_for(device, rect_area(out.rect)))
    for (int row = 0; row < out.rect.height; row++) {
        if (!cancel_signal(device->cancel)) {
            sum_row(shadow, &out, row);
        }
    }
}
