// Sums floats or doubles without rounding, so that a sum does not depend on the order of its terms. An accumulator is a
// fixed-point number that spans the whole range of the type (Kulisch). Its digits have 32 bits and are kept in 64, so
// carries can wait until the end.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/wide.h"

#include <float.h>

enum { FLOAT_DIGITS = 10, DOUBLE_DIGITS = 67 };
// The most terms that one thread of the CPU, or one warp, sums before it adds to the shared accumulator.
enum { EXACT_PIECE = 8192 };

PORTABLE int exact_digits(bool is_single) {
    return is_single ? FLOAT_DIGITS : DOUBLE_DIGITS;
}

// An accumulator is its digits, followed by the bits of its terms' greatest magnitude.
PORTABLE size_t exact_words(bool is_single) {
    return (size_t)exact_digits(is_single) + 1;
}

// Adds `length` terms of each of `replicas` replicas to each of `sums` sums.
typedef struct {
    const void *terms; // In the order sum, replica, term.
    size_t sum_stride; // In terms.
    size_t length;
    int replicas, sums;
    bool is_single;
    uint64_t *accumulators; // In the order replica, sum.
} ExactSums;

typedef struct {
    size_t first, count; // Terms.
    uint64_t *accumulator;
} ExactPiece;

PORTABLE size_t exact_pieces_of_one(const ExactSums *sums) {
    return (sums->length + EXACT_PIECE - 1) / EXACT_PIECE;
}

PORTABLE size_t exact_pieces(const ExactSums *sums) {
    return exact_pieces_of_one(sums) * (size_t)sums->replicas * (size_t)sums->sums;
}

PORTABLE ExactPiece exact_piece(const ExactSums *sums, size_t number) {
    const size_t accumulator = number / exact_pieces_of_one(sums);
    const size_t skipped = number % exact_pieces_of_one(sums) * EXACT_PIECE;
    const ExactPiece piece = {accumulator % (size_t)sums->sums * sums->sum_stride +
                                  accumulator / (size_t)sums->sums * sums->length + skipped,
                              MIN(sums->length - skipped, (size_t)EXACT_PIECE),
                              sums->accumulators + accumulator * exact_words(sums->is_single)};
    return piece;
}

// Adds part * 2^position, where |part| < 2^27. Consecutive digits lie `stride` apart.
PORTABLE void exact_add_part(int64_t *digits, int stride, int32_t part, uint32_t position) {
    const int64_t shifted = (int64_t)((uint64_t)(int64_t)part << (position & 31));
    int64_t *const digit = digits + (int)(position >> 5) * stride;
    digit[0] += shifted & UINT32_MAX;
    digit[stride] += shifted >> 32;
}

// Adds a term in units of the least subnormal number, and returns the bits of the term's magnitude.
PORTABLE uint64_t exact_add(int64_t *digits, int stride, const void *terms, size_t index, const bool is_single) {
    const int fraction_bits = is_single ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
    const uint64_t bits =
        is_single ? float_bits(((const float *)terms)[index]) : real_bits(((const double *)terms)[index]);
    const uint64_t magnitude = bits & (is_single ? (uint64_t)INT32_MAX : (uint64_t)INT64_MAX);
    const uint32_t position = MAX((uint32_t)(magnitude >> fraction_bits), 1) - 1;
    const uint64_t mantissa = magnitude - ((uint64_t)position << fraction_bits);
    const int32_t sign = bits == magnitude ? 1 : -1;
    exact_add_part(digits, stride, sign * (int32_t)(mantissa & low_bits(27)), position);
    if (!is_single) {
        exact_add_part(digits, stride, sign * (int32_t)(mantissa >> 27), position + 27);
    }
    return magnitude;
}

DECLARE_KERNEL(exact_sums, const ExactSums *sums);

// Turns accumulators into means, and clears them.
typedef struct {
    uint64_t *accumulators;
    int sums;
    bool is_single;
    double terms; // The number of terms in each sum.
    // A row of `width` numbers for each replica: the means, and then the greatest magnitude of each one's terms.
    double *table;
    int width;
} ExactMeans;

// Returns the sum's magnitude, rounded to a double, over `terms`.
PORTABLE double exact_quotient(const uint64_t *digits, int count, double terms, int unit_exponent) {
    int top = count - 1;
    while (top > 0 && digits[top] == 0) {
        top--;
    }
    // The top digit may have more than 32 bits, so the leading 64 bits come from up to three digits.
    uint64_t leading = digits[top];
    int exponent = 32 * top + unit_exponent;
    bool has_more = false;
    for (int i = top - 1; i >= 0; i--) {
        const int room = leading >> 32 ? 31 - highest_bit((uint32_t)(leading >> 32)) : 32;
        leading = leading << room | digits[i] >> (32 - room);
        exponent -= room;
        has_more |= (digits[i] & low_bits(32 - room)) != 0;
    }
    return (double)(leading | has_more) / terms * real_two_to(exponent / 2) * real_two_to(exponent - exponent / 2);
}

// Carries, so that all digits but the last lie from 0 to 2^32 - 1. If `negates`, the number changes its sign.
PORTABLE void exact_carry(uint64_t *digits, int count, bool negates) {
    int64_t carry = 0;
    for (int i = 0; i < count; i++) {
        const int64_t digit = carry + (negates ? -(int64_t)digits[i] : (int64_t)digits[i]);
        digits[i] = (uint64_t)(i < count - 1 ? digit & UINT32_MAX : digit);
        carry = digit >> 32;
    }
}

// The mean of terms that are not all finite is NaN.
PORTABLE void exact_means_at(const ExactMeans *means, int sum, int replica) {
    const int count = exact_digits(means->is_single);
    uint64_t *const digits =
        means->accumulators + ((size_t)replica * (size_t)means->sums + (size_t)sum) * exact_words(means->is_single);
    const double greatest =
        means->is_single ? (double)float_from_bits((uint32_t)digits[count]) : real_from_bits(digits[count]);
    exact_carry(digits, count, false);
    const bool is_negative = (int64_t)digits[count - 1] < 0;
    exact_carry(digits, count, is_negative);
    const double size = exact_quotient(digits, count, means->terms,
                                       means->is_single ? FLT_MIN_EXP - FLT_MANT_DIG : DBL_MIN_EXP - DBL_MANT_DIG);
    double *const row = means->table + (size_t)replica * (size_t)means->width;
    row[sum] = greatest <= DBL_MAX ? (is_negative ? -size : size) : (double)NAN;
    row[means->sums + sum] = greatest;
    for (int i = 0; i <= count; i++) {
        digits[i] = 0;
    }
}

EACH_ITEM(exact_means, ExactMeans)
