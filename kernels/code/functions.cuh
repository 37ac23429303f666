// The device functions that generated PTX can call. Their arguments are scalars and their results 64-bit words, as
// ptx_calls.h needs.
#pragma once

#include "kernels/code/environment.h"
#include "kernels/math/elementary_floats.h"

#define FUNCTION_DEFINE(name, cost)                                                                                    \
    extern "C" __device__ Complex call_##name(double a, double b, double c) {                                          \
        return function_##name(a, b, c);                                                                               \
    }
FUNCTION_TABLE(FUNCTION_DEFINE)

// Hides how an argument is used. nvcc would otherwise load only a part of it, or widen it while loading, and neither
// can be inlined as a move.
static __device__ __forceinline__ uint32_t whole(uint32_t word) {
    asm("" : "+r"(word));
    return word;
}

static __device__ __forceinline__ uint64_t whole(uint64_t word) {
    asm("" : "+l"(word));
    return word;
}

extern "C" __device__ Complex call_random(uint64_t key, uint64_t stream, uint32_t slice, uint32_t column, uint32_t row,
                                          uint32_t steps, uint32_t call, uint32_t single) {
    const RandomWords words = random_words(random_key_of_turn(whole(key), whole(slice), whole(stream)), whole(column),
                                           whole(row), whole(steps), whole(call));
    return Complex{random_fraction(words.v[0], words.v[1], whole(single)),
                   random_fraction(words.v[2], words.v[3], whole(single))};
}

// Floats, two in each word.
struct TwoFloats {
    uint64_t word;
};

struct FourFloats {
    uint64_t first, second;
};

static __device__ __forceinline__ uint64_t float_word(float low, float high) {
    uint64_t word;
    asm("mov.b64 %0, {%1, %2};" : "=l"(word) : "f"(low), "f"(high));
    return word;
}

#define FLOAT_FUNCTION_DEFINE(name, cost)                                                                              \
    extern "C" __device__ TwoFloats call_float_##name(float a, float b, float c) {                                     \
        const FloatPair both = float_##name(a, b, c);                                                                  \
        return TwoFloats{float_word(both.re, both.im)};                                                                \
    }
FUNCTION_TABLE(FLOAT_FUNCTION_DEFINE)

extern "C" __device__ FourFloats call_float_random(uint64_t key, uint64_t stream, uint32_t slice, uint32_t column,
                                                   uint32_t row, uint32_t steps, uint32_t call) {
    const RandomWords words = random_words(random_key_of_turn(whole(key), whole(slice), whole(stream)), whole(column),
                                           whole(row), whole(steps), whole(call));
    return FourFloats{float_word(random_float(words.v[0]), random_float(words.v[1])),
                      float_word(random_float(words.v[2]), random_float(words.v[3]))};
}

extern "C" __device__ Complex call_flat_noise(uint64_t key, double a, double b, double c) {
    return Complex{noise_at(whole(key), a, b, 0, false), 0};
}

extern "C" __device__ Complex call_solid_noise(uint64_t key, double a, double b, double c) {
    return Complex{noise_at(whole(key), a, b, c, true), 0};
}

// The pixel that a program computes.
struct Site {
    int slice, column, row;
};

// A function that reads an input gets the InputPicture word by word. The input's kind comes again as a constant, so
// that the code for other kinds is dropped.
#define INPUT_WORDS(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14)
#define WORD_ARGUMENT(i) uint64_t word##i,
#define WORD_VALUE(i) whole(word##i),
#define INPUT_FUNCTION(name, input_kind)                                                                               \
    extern "C" __device__ Quad call_##name(INPUT_WORDS(WORD_ARGUMENT) uint32_t kind, uint32_t slice, uint32_t column,  \
                                           uint32_t row, double a, double b) {                                         \
        const uint64_t words[] = {INPUT_WORDS(WORD_VALUE)};                                                            \
        InputPicture input;                                                                                            \
        static_assert(sizeof input == sizeof words, "each word is an argument");                                       \
        memcpy(&input, words, sizeof input);                                                                           \
        input.view.kind = (Kind)(input_kind);                                                                          \
        return name(&input, Site{(int)whole(slice), (int)whole(column), (int)whole(row)}, a, b);                       \
    }

static __device__ __forceinline__ uint64_t read_word(const InputPicture *input, Site site, double dx, double dy) {
    return input_at(input, site.slice, site.column + __double2int_rn(dx), site.row + __double2int_rn(dy));
}

static __device__ __forceinline__ Quad read_number(const InputPicture *input, Site site, double dx, double dy) {
    return Quad{{real_from_bits(read_word(input, site, dx, dy))}};
}

static __device__ __forceinline__ Quad read_color(const InputPicture *input, Site site, double dx, double dy) {
    site.slice = 0;
    return word_color(read_word(input, site, dx, dy));
}

static __device__ __forceinline__ Quad sample_number(const InputPicture *input, Site site, double re, double im) {
    const SamplePlace x = input_locate(input, &input->across, re);
    const SamplePlace y = input_locate(input, &input->down, im);
    return Quad{{corners_number(input_corners(input, site.slice, x, y), x.share, y.share)}};
}

static __device__ __forceinline__ Quad sample_color(const InputPicture *input, Site, double re, double im) {
    const SamplePlace x = input_locate(input, &input->across, re);
    const SamplePlace y = input_locate(input, &input->down, im);
    return corners_color(input_corners(input, 0, x, y), x.share, y.share);
}

INPUT_FUNCTION(read_number, whole(kind))
INPUT_FUNCTION(read_color, KIND_IMAGE)
INPUT_FUNCTION(sample_number, whole(kind))
INPUT_FUNCTION(sample_color, KIND_IMAGE)

// ptx_calls.c takes every result as a struct of 64-bit words.
struct PixelBits {
    uint64_t bits;
};

extern "C" __device__ PixelBits call_pixel(double red, double green, double blue, double alpha) {
    const Pixel pixel = pixel_of_shares(red, green, blue, alpha);
    PixelBits result;
    memcpy(&result, &pixel, sizeof result);
    return result;
}
