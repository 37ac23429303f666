// The shadow's running sum on the GPU. A block computes one row, and each thread one word of 32 pixels. A prefix scan
// joins the threads' sums. The counts are transposed through shared memory, so that a warp's stores are coalesced.
#include "kernels/core/launch.cuh"
#include "kernels/pictures/shadow/slide.h"

enum { WARPS = 4, THREADS = WARPS * WARP };

static __device__ __forceinline__ void sum_row(const Shadow *shadow, const View *out, int row, const int plane_count) {
    __shared__ uint32_t staged[THREADS][WARP + 1];
    __shared__ uint32_t warp_totals[WARPS];
    const int lane = threadIdx.x % WARP;
    const int warp = threadIdx.x / WARP;
    const uint32_t *const window = shadow->window + (size_t)row * shadow->stride;
    double *const values = field_at(out, shadow->left, out->rect.y + row);
    const int width = MIN(out->rect.x + out->rect.width - shadow->left, 32 * (shadow->words - shadow->lead_words));
    const double per_area = 1 / shadow->area;
    uint32_t before = 0;
    for (int start = 0; start < shadow->words; start += THREADS) {
        uint32_t counts[32];
        const uint32_t *own = window + MIN(start + (int)threadIdx.x, shadow->words - 1);
        // Hide how the pointer was computed. Otherwise the compiler recomputes it for each tap, in four instructions
        // instead of one.
        asm("" : "+l"(own));
        __builtin_assume(__isGlobal(own));
        slide_counts(shadow, own, counts, plane_count);
        uint32_t total = counts[31];
        UNROLL
        for (int distance = 1; distance < WARP; distance *= 2) {
            const uint32_t earlier = __shfl_up_sync(ALL_LANES, total, distance);
            total += lane >= distance ? earlier : 0;
        }
        UNROLL
        for (int i = 0; i < 32; i++) {
            staged[threadIdx.x][i] = total - counts[31] + counts[i];
        }
        if (lane == WARP - 1) {
            warp_totals[warp] = total;
        }
        __syncthreads();
        uint32_t base = before;
        UNROLL
        for (int other = 0; other < WARPS; other++) {
            base += other < warp ? warp_totals[other] : 0;
            before += warp_totals[other];
        }
        const int first = 32 * (start + warp * WARP - shadow->lead_words) + lane;
        UNROLL
        for (int word = 0; word < WARP; word++) {
            // Divides by the area without a division: multiplying by the reciprocal, and correcting once by the exact
            // remainder, gives the correctly rounded quotient (Brisebarre, Muller and Raina, 2004).
            const double count = base + staged[warp * WARP + word][lane];
            const double rough = count * per_area;
            const double share = fma(fma(-rough, shadow->area, count), per_area, rough);
            if ((unsigned)(first + 32 * word) < (unsigned)width) {
                values[(ptrdiff_t)first + 32 * word] = share;
            }
        }
        __syncthreads();
    }
}

// With nine blocks on each multiprocessor of an H100, the rows of a 4K picture take two waves and not three.
#if __CUDA_ARCH__ == 900
enum { SMALL_BLOCKS = 9 };
#else
enum { SMALL_BLOCKS = 1 };
#endif

static __global__ void __launch_bounds__(THREADS, SMALL_BLOCKS)
    sum_small(const __grid_constant__ Shadow shadow, const __grid_constant__ View out, int top) {
    sum_row(&shadow, &out, top + blockIdx.x, 8);
}

static __global__ void __launch_bounds__(THREADS)
    sum_large(const __grid_constant__ Shadow shadow, const __grid_constant__ View out, int top) {
    sum_row(&shadow, &out, top + blockIdx.x, SHADOW_PLANES);
}

void ON_UNIT(shadow_sum)(Device *device, const Shadow *shadow, View out) {
    // Limit the rows in a launch, so that a launch is short at any radius.
    const uint64_t row_work = (uint64_t)MAX(shadow->words, (int)THREADS) * shadow->tap_count;
    const int rows = (int)MAX((1ULL << 33) / row_work, 1ULL);
    for (int top = 0; top < out.rect.height; top += rows) {
        LAUNCH((slide_fits_a_byte(shadow) ? sum_small : sum_large), device, MIN(rows, out.rect.height - top), THREADS,
               *shadow, out, top);
    }
}
