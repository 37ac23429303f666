// A separable Gaussian blur: one pass across the rows into scratch memory, and one pass down the columns. It costs 16
// taps per pixel for each unit of radius. Pixels outside the input, and +infinity in a field, are left out of the mean.
//
// Each sum is a chain of fused multiply-adds over its taps in rising order. That order defines the result, which
// therefore depends neither on the rectangle that is computed nor on how a kernel groups the sums. This header has the
// arithmetic of one sample and of one result. In both passes, a `line` is a row or a column, and a `position` is a
// place along the line.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/math/color.h"

// An image is opaque if every pixel of the input is. Its sums of alpha are then the same in every line.
typedef enum { BLUR_OPAQUE, BLUR_TRANSLUCENT, BLUR_FIELD } BlurContent;

// The tables of weights have this many zeros before the first tap and after the last.
enum { BLUR_PADDING = 32 };

// The bits of one input of a pass. Across the rows, `low` is a Pixel or a double. Down the columns, an image has four
// floats, which are the means of the premultiplied colours and of alpha. A field has two doubles, which are the
// weighted sum of the values and the sum of the weights.
typedef struct __attribute__((aligned(16))) {
    uint64_t low, high;
} BlurSample;

// What the results at one position share.
typedef struct {
    double weight; // The sum of the weights of the taps that lie within the input.
    double scale;  // Turns a sum into a mean. Down the columns, it serves only an opaque image.
} BlurTotal;

typedef struct {
    int first, last;
} BlurRange;

// The ranges are inclusive, and in the picture's coordinates.
typedef struct {
    BlurRange lines, inputs, outputs;
    BlurTotal *totals; // One for each of `outputs`.
} BlurPass;

typedef struct {
    View in, out;
    View rows;          // Holds BlurSamples, for the output's columns and all input rows that they need.
    BlurPass passes[2]; // Across, then down.
    // Both are indexed by the offset from the centre. `covers` holds each weight times CHANNEL_MAX.
    double *weights, *covers;
    uint32_t *is_translucent;
    double radius;
    int reach;
    int least; // Equals -reach. It is negated on the host to avoid a compiler fault: see scripts/check-ptx.
} Blur;

PORTABLE int blur_reach(double radius) {
    return (int)(4 * radius + 0.5);
}

PORTABLE int blur_length(BlurRange range) {
    return range.last - range.first + 1;
}

PORTABLE int blur_channels(BlurContent content) {
    return content == BLUR_FIELD ? 2 : content == BLUR_OPAQUE ? 3 : 4;
}

// Whether each tap's weight is first multiplied by the sample's alpha. Otherwise the channels are independent.
PORTABLE bool blur_premultiplies(BlurContent content, bool down) {
    return content == BLUR_TRANSLUCENT && !down;
}

PORTABLE const double *blur_weights(const Blur *blur, BlurContent content, bool down) {
    return content == BLUR_OPAQUE && !down ? blur->covers : blur->weights;
}

// Returns a sample that changes no sum. Only -0 can be added to both zeros without effect.
PORTABLE BlurSample blur_absent(BlurContent content, bool down) {
    const BlurSample sample = {content == BLUR_FIELD ? real_bits(down ? -0.0 : (double)INFINITY) : 0, 0};
    return sample;
}

PORTABLE BlurSample *blur_row_sample(const Blur *blur, int x, int y) {
    return (BlurSample *)blur->rows.data + view_index(&blur->rows, x, y);
}

PORTABLE BlurSample blur_read(const Blur *blur, bool down, int line, int position) {
    if (down) {
        return *blur_row_sample(blur, line, position);
    }
    BlurSample sample = {0, 0};
    memcpy(&sample.low, __builtin_assume_aligned(image_at(&blur->in, position, line), sizeof(Pixel)), sizeof(Pixel));
    return sample;
}

PORTABLE double blur_channel(BlurContent content, bool down, BlurSample sample, int channel) {
    if (content == BLUR_FIELD && down) {
        return real_from_bits(channel ? sample.high : sample.low);
    }
    if (content == BLUR_FIELD) {
        const bool is_inside = real_from_bits(sample.low) == (double)INFINITY;
        return is_inside ? -0.0 : channel ? 1 : real_from_bits(sample.low);
    }
    if (!down) {
        return (int)(sample.low >> 16 * channel & CHANNEL_MAX);
    }
    const uint32_t bits = (uint32_t)((channel < 2 ? sample.low : sample.high) >> 32 * (channel % 2));
    return (double)float_from_bits(bits);
}

PORTABLE uint64_t blur_two_floats(double first, double second) {
    const float low = (float)first;
    const float high = (float)second;
    uint32_t low_word;
    uint32_t high_word;
    memcpy(&low_word, &low, sizeof low);
    memcpy(&high_word, &high, sizeof high);
    return (uint64_t)high_word << 32 | low_word;
}

// The result of the pass across. The mean of an opaque image's alpha is within 1e-11 of CHANNEL_MAX in relative terms,
// so it rounds to CHANNEL_MAX, here and in blur_pixel.
PORTABLE BlurSample blur_row_result(BlurContent content, const double *sums, BlurTotal total) {
    if (content == BLUR_FIELD) {
        const BlurSample both = {real_bits(sums[0]), real_bits(sums[1])};
        return both;
    }
    const double alpha = content == BLUR_OPAQUE ? (double)CHANNEL_MAX : sums[3] * total.scale;
    const BlurSample means = {blur_two_floats(sums[0] * total.scale, sums[1] * total.scale),
                              blur_two_floats(sums[2] * total.scale, alpha)};
    return means;
}

PORTABLE Pixel blur_pixel(BlurContent content, const double *sums, BlurTotal total) {
    if (content == BLUR_OPAQUE) {
        return pixel_round(sums[0] * total.scale, sums[1] * total.scale, sums[2] * total.scale, CHANNEL_MAX);
    }
    const ColorSum sum = {sums[0], sums[1], sums[2], sums[3], total.weight};
    return color_sum_mean(&sum);
}

// Finishes the `sums` of one position, one for each channel, and stores the result.
PORTABLE void blur_write(const Blur *blur, BlurContent content, bool down, int line, int position, const double *sums) {
    const BlurPass *const pass = &blur->passes[down];
    const BlurTotal total = pass->totals[position - pass->outputs.first];
    if (!down) {
        *blur_row_sample(blur, position, line) = blur_row_result(content, sums, total);
    } else if (content == BLUR_FIELD) {
        const bool is_inside = *field_at(&blur->in, line, position) == (double)INFINITY;
        *field_at(&blur->out, line, position) = is_inside ? (double)INFINITY : sums[0] / sums[1];
    } else {
        *image_at(&blur->out, line, position) = blur_pixel(content, sums, total);
    }
}

// `rows` is the rectangle of `out`, grown up and down by the reach as far as the input exists.
size_t blur_scratch_bytes(double radius, Rect rows);
void blur_run(Device *device, View in, View out, Rect rows, double radius, void *scratch);

// Runs both passes, once the tables are filled.
DECLARE_KERNEL(blur_passes, const Blur *blur);
