// The device functions that generated PTX can call. ptx_expand drops the unused ones.
#pragma once

#include "kernels/code/environment.h"
#include "kernels/math/elementary.h"

#define FUNCTION_DEFINE(name, cost)                                                                                    \
    extern "C" __device__ Complex call_##name(double a, double b, double c) {                                          \
        return function_##name(a, b, c);                                                                               \
    }
FUNCTION_TABLE(FUNCTION_DEFINE)

// The operations of graph.h that read the Environment. They have one signature, and the driver's compiler removes what
// a function does not use. `index` is the term's, and a to c are its operands.
#define QUERY(name)                                                                                                    \
    extern "C" __device__ Quad call_##name(const Environment *environment, CallSite site, uint32_t index, double a,    \
                                           double b, double c)

QUERY(random) {
    const Complex both = random_fractions(environment->random_key, site, index, false);
    return Quad{{both.re, both.im}};
}

QUERY(random_single) {
    const Complex both = random_fractions(environment->random_key, site, index, true);
    return Quad{{both.re, both.im}};
}

QUERY(flat_noise) {
    return Quad{{noise_at(environment->noise_key, a, b, 0, false)}};
}

QUERY(solid_noise) {
    return Quad{{noise_at(environment->noise_key, a, b, c, true)}};
}

static __device__ __forceinline__ uint64_t read_word(const InputPicture *input, CallSite site, double dx, double dy) {
    return input_at(input, site.slice, site.column + __double2int_rn(dx), site.row + __double2int_rn(dy));
}

QUERY(read) {
    return Quad{{real_from_bits(read_word(&environment->inputs[index], site, a, b))}};
}

QUERY(read_color) {
    InputPicture input = environment->inputs[index];
    input.view.kind = KIND_IMAGE;
    return word_color(read_word(&input, site, a, b));
}

QUERY(sample) {
    const InputPicture *const input = &environment->inputs[index];
    const SamplePlace x = input_locate(input, a, input->size.width);
    const SamplePlace y = input_locate(input, b, input->size.height);
    return Quad{{corners_number(input_corners(input, site.slice, x.first, y.first), x.share, y.share)}};
}

QUERY(sample_color) {
    InputPicture input = environment->inputs[index];
    input.view.kind = KIND_IMAGE;
    const SamplePlace x = input_locate(&input, a, input.size.width);
    const SamplePlace y = input_locate(&input, b, input.size.height);
    return corners_color(input_corners(&input, 0, x.first, y.first), x.share, y.share);
}

extern "C" __device__ Pixel call_pixel(double red, double green, double blue, double alpha) {
    return pixel_of_shares(red, green, blue, alpha);
}
