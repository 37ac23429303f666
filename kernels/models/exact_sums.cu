// A warp sums one piece. Each lane has an accumulator of its own in shared memory, so only the totals need atomics.
#include "kernels/core/atomics.h"
#include "kernels/core/launch.cuh"
#include "kernels/models/exact_sums.h"

template <bool is_single> static __global__ void __launch_bounds__(WARP) sum_pieces(const ExactSums sums) {
    const int count = is_single ? FLOAT_DIGITS : DOUBLE_DIGITS;
    __shared__ int64_t digits[count * WARP];
    const int lane = (int)threadIdx.x;
    const ExactPiece piece = exact_piece(&sums, blockIdx.x);
    for (int digit = 0; digit < count; digit++) {
        digits[digit * WARP + lane] = 0;
    }
    uint64_t greatest = 0;
#pragma unroll 8
    for (int i = lane; i < (int)piece.count; i += WARP) {
        const uint64_t magnitude = exact_add(digits + lane, WARP, sums.terms, piece.first + i, is_single);
        greatest = MAX(greatest, magnitude);
    }
    __syncwarp();
    for (int digit = lane; digit < count - 1; digit += WARP) {
        int64_t total = 0;
        for (int column = 0; column < WARP; column++) {
            total += digits[digit * WARP + (column + lane) % WARP];
        }
        if (total != 0) {
            shared_add(&piece.accumulator[digit], (uint64_t)(total & UINT32_MAX));
            shared_add(&piece.accumulator[digit + 1], (uint64_t)(total >> 32));
        }
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        const uint64_t other = __shfl_down_sync(ALL_LANES, greatest, distance);
        greatest = MAX(greatest, other);
    }
    if (lane == 0) {
        shared_raise(&piece.accumulator[count], greatest);
    }
}

void exact_sums_cuda(Device *device, const ExactSums *sums) {
    const unsigned pieces = (unsigned)exact_pieces(sums);
    if (sums->is_single) {
        LAUNCH(sum_pieces<true>, device, pieces, WARP, *sums);
    } else {
        LAUNCH(sum_pieces<false>, device, pieces, WARP, *sums);
    }
}
