// The CPU back end of the device interface. All work is synchronous: it is complete when the call returns.
#include "kernels/device/cgroup.h"
#include "kernels/device/device.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, CACHE_LINE = 64 };

static void close_cpu(Device *device) {
    (void)device;
}

static size_t allowance;
static int usable_cores;

static void count_cores(void) {
    const size_t quota = cgroup_core_limit("");
    usable_cores = (int)MIN((size_t)omp_get_max_threads(), quota);
}

int host_threads(int wanted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    return wanted ? wanted : usable_cores;
}

static void find_allowance(void) {
    const size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t confined = cgroup_memory_limit("");
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    allowance = MIN(MIN(physical, confined), limit.rlim_cur);
}

// Returns half of the memory that the process may use. The other half is left for input files, the page cache and other
// processes.
size_t host_free_bytes(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_allowance);
    return allowance / 2;
}

static size_t free_bytes(Device *device) {
    (void)device;
    return host_free_bytes();
}

static void *allocate(Device *device, size_t bytes) {
    (void)device;
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes) != 0) {
        return NULL;
    }
    if (bytes >= HUGE_PAGE) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

static void release(Device *device, void *memory) {
    (void)device;
    free(memory);
}

static void release_exported(int index, void *memory) {
    (void)index;
    free(memory);
}

static void set(Device *device, void *memory, int byte, size_t bytes) {
    (void)device;
    memset(memory, byte, bytes);
}

static void copy(Device *device, void *to, const void *from, size_t bytes) {
    (void)device;
    memcpy(to, from, bytes);
}

static void set_fence(Device *device, int fence) {
    (void)device;
    (void)fence;
}

static bool await_fence(const Device *device, int fence) {
    (void)device;
    (void)fence;
    return true;
}

static void start_timer(Device *device) {
    device->timer_start = clock_seconds();
}

static void stop_timer(Device *device, double *seconds) {
    *seconds += clock_seconds() - device->timer_start;
}

static bool wait_for_work(Device *device) {
    (void)device;
    return true;
}

static Unit widest_unit(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        const bool wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq");
        return wide ? UNIT_AVX512 : UNIT_AVX2;
    }
#endif
    return UNIT_BASE;
}

Unit device_host_unit(const Device *device) {
    return device->unit == UNIT_CUDA ? widest_unit() : device->unit;
}

void device_open_cpu(Device *device, int threads) {
    static const Backend backend = {
        .close = close_cpu,
        .free_bytes = free_bytes,
        .allocate = allocate,
        .allocate_staging = allocate,
        .release = release,
        .release_staging = release,
        .allocate_pooled = allocate,
        .release_pooled = release,
        .release_exported = release_exported,
        .set = set,
        .copy = copy,
        .set_fence = set_fence,
        .await_fence = await_fence,
        .start_timer = start_timer,
        .stop_timer = stop_timer,
        .wait = wait_for_work,
    };
    static const char *const vectors[] = {"", ", AVX2", ", AVX-512"};
    *device = (Device){.backend = &backend, .unit = widest_unit(), .threads = host_threads(threads)};
    snprintf(device->name, sizeof device->name, "CPU (%d thread%s%s)", device->threads, device->threads == 1 ? "" : "s",
             vectors[device->unit]);
}
