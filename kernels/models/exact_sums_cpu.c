#include "kernels/models/exact_sums.h"

#include "kernels/core/atomics.h"

// Terms go to several accumulators in turn, so that an addition need not wait for the one before.
enum { COLUMNS = 4 };

PORTABLE void add_piece(const ExactSums *sums, ExactPiece piece, const bool is_single) {
    int64_t digits[DOUBLE_DIGITS * COLUMNS];
    uint64_t greatest = 0;
    memset(digits, 0, (size_t)exact_digits(is_single) * COLUMNS * sizeof *digits);
    for (size_t i = 0; i < piece.count; i++) {
        const uint64_t magnitude = exact_add(digits + i % COLUMNS, COLUMNS, sums->terms, piece.first + i, is_single);
        greatest = MAX(greatest, magnitude);
    }
    for (int digit = 0; digit < exact_digits(is_single) - 1; digit++) {
        int64_t total = 0;
        for (int column = 0; column < COLUMNS; column++) {
            total += digits[digit * COLUMNS + column];
        }
        if (total != 0) {
            shared_add(&piece.accumulator[digit], (uint64_t)(total & UINT32_MAX));
            shared_add(&piece.accumulator[digit + 1], (uint64_t)(total >> 32));
        }
    }
    shared_raise(&piece.accumulator[exact_digits(is_single)], greatest);
}

void ON_UNIT(exact_sums)(Device *device, const ExactSums *sums) {
    const size_t pieces = exact_pieces(sums);
#pragma omp parallel for num_threads(threads_for(device, sums->length *(size_t)sums->replicas))
    for (size_t number = 0; number < pieces; number++) {
        if (sums->is_single) {
            add_piece(sums, exact_piece(sums, number), true);
        } else {
            add_piece(sums, exact_piece(sums, number), false);
        }
    }
}
