// The CUDA back end of the device interface. It uses one stream, and events for fences and timers.
#include "kernels/device/modules.h"

#include <cuda_runtime_api.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIMERS = 512, OLDEST_CAPABILITY = 75 };
// The pool keeps freed memory for reuse, until its size passes the GPU's free memory divided by this.
enum { KEPT_POOL_DIVISOR = 8 };
// GPU memory that is left free for kernels' code and stacks, which CUDA allocates at a kernel's first launch.
static const size_t RESERVE_BYTES = (size_t)256 << 20;

typedef struct {
    cudaEvent_t start, stop;
    double *seconds;
} Timer;

// The latest allocation of device memory, or of staging memory. Releasing it keeps it for reuse, because the next job
// often needs the same size, and freeing waits for the work of every stream.
typedef struct {
    void *memory;
    size_t bytes;
    bool in_use;
} Spare;

typedef struct {
    Spare buffers, staging;
    cudaMemPool_t pool; // Made at its first use.
    cudaEvent_t fences[DEVICE_FENCES];
    Timer timers[TIMERS];
    int running_timers;
} Context;

bool device_cuda_ok(Device *device, int result) {
    if (result != cudaSuccess && !device->failure[0]) {
        snprintf(device->failure, sizeof device->failure, "%s", cudaGetErrorString((cudaError_t)result));
    }
    return result == cudaSuccess;
}

// Makes the device's GPU current. CUDA's current GPU is per thread, and the caller may not be the thread that opened
// the device.
static Context *enter(const Device *device) {
    cudaSetDevice(device->index);
    return device->context;
}

static void drop_spare(Spare *spare, cudaError_t (*free_memory)(void *)) {
    if (spare->memory && !spare->in_use) {
        free_memory(spare->memory);
    }
    *spare = (Spare){0};
}

static void close_cuda(Device *device) {
    Context *const context = enter(device);
    drop_spare(&context->buffers, cudaFree);
    drop_spare(&context->staging, cudaFreeHost);
    for (int i = 0; i < DEVICE_FENCES && context->fences[i]; i++) {
        cudaEventDestroy(context->fences[i]);
    }
    for (int i = 0; i < TIMERS && context->timers[i].start; i++) {
        cudaEventDestroy(context->timers[i].start);
        cudaEventDestroy(context->timers[i].stop);
    }
    // CUDA keeps the pool until its exported memory has been freed.
    if (context->pool) {
        cudaStreamSynchronize(device->stream);
        cudaMemPoolTrimTo(context->pool, 0);
        cudaMemPoolSetAttribute(context->pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){0});
        cudaMemPoolDestroy(context->pool);
    }
    if (device->stream) {
        cudaStreamDestroy(device->stream);
    }
    free(context);
}

static size_t free_bytes(Device *device) {
    size_t unused = 0;
    size_t total = 0;
    const Spare *const spare = &enter(device)->buffers;
    device_cuda_ok(device, cudaMemGetInfo(&unused, &total));
    unused += spare->in_use ? 0 : spare->bytes;
    return unused - MIN(unused / 2, RESERVE_BYTES);
}

// Reuses the spare allocation if it fits, or else allocates. On failure it returns NULL and clears CUDA's error, so
// that a later launch is not blamed.
static void *take(Spare *spare, size_t bytes, cudaError_t (*allocate_memory)(void **, size_t),
                  cudaError_t (*free_memory)(void *)) {
    if (spare->in_use || spare->bytes != bytes) {
        drop_spare(spare, free_memory);
        if (allocate_memory(&spare->memory, bytes) != cudaSuccess) {
            cudaGetLastError();
            return spare->memory = NULL;
        }
    }
    *spare = (Spare){spare->memory, bytes, true};
    return spare->memory;
}

static void *allocate(Device *device, size_t bytes) {
    return take(&enter(device)->buffers, bytes, cudaMalloc, cudaFree);
}

static void *allocate_staging(Device *device, size_t bytes) {
    // A spare that is too large is reused too, because pinning is slow and staging memory counts against no budget.
    Spare *const spare = &enter(device)->staging;
    return take(spare, spare->in_use ? bytes : MAX(bytes, spare->bytes), cudaMallocHost, cudaFreeHost);
}

static void give_back(Device *device, Spare *spare, void *memory, cudaError_t (*free_memory)(void *)) {
    if (memory == spare->memory) {
        spare->in_use = false;
    } else {
        device_cuda_ok(device, free_memory(memory));
    }
}

static void release(Device *device, void *memory) {
    give_back(device, &enter(device)->buffers, memory, cudaFree);
}

static void release_staging(Device *device, void *memory) {
    give_back(device, &enter(device)->staging, memory, cudaFreeHost);
}

static void *allocate_pooled(Device *device, size_t bytes) {
    Context *const context = enter(device);
    const struct cudaMemPoolProps properties = {cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice, device->index}};
    if (!context->pool && cudaMemPoolCreate(&context->pool, &properties) == cudaSuccess) {
        uint64_t kept_bytes = free_bytes(device) / KEPT_POOL_DIVISOR;
        cudaMemPoolSetAttribute(context->pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
    }
    void *memory = NULL;
    if (!context->pool || cudaMallocFromPoolAsync(&memory, bytes, context->pool, device->stream) != cudaSuccess) {
        cudaGetLastError();
        return NULL;
    }
    return memory;
}

static void release_pooled(Device *device, void *memory) {
    enter(device);
    device_cuda_ok(device, cudaFreeAsync(memory, device->stream));
}

// The calling thread may be another library's, so its current GPU is put back.
static void release_exported(int index, void *memory) {
    int current = index;
    cudaGetDevice(&current);
    cudaSetDevice(index);
    cudaDeviceSynchronize();
    cudaFree(memory);
    cudaSetDevice(current);
    cudaGetLastError();
}

static void set(Device *device, void *memory, int byte, size_t bytes) {
    device_cuda_ok(device, cudaMemsetAsync(memory, byte, bytes, device->stream));
}

static void copy(Device *device, void *to, const void *from, size_t bytes) {
    device_cuda_ok(device, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device->stream));
}

static void set_fence(Device *device, int fence) {
    const Context *const context = device->context;
    device_cuda_ok(device, cudaEventRecord(context->fences[fence], device->stream));
}

static bool await_fence(const Device *device, int fence) {
    return cudaEventSynchronize(enter(device)->fences[fence]) == cudaSuccess;
}

static void *load_kernel(Device *device, const char *code) {
    enter(device);
    return modules_load_kernel(device, device->index, code);
}

static bool wait_for_work(Device *device) {
    Context *const context = enter(device);
    device_cuda_ok(device, cudaGetLastError());
    device_cuda_ok(device, cudaStreamSynchronize(device->stream));
    for (int i = 0; i < context->running_timers; i++) {
        const Timer *const timer = &context->timers[i];
        float milliseconds = 0;
        if (timer->seconds && device_cuda_ok(device, cudaEventElapsedTime(&milliseconds, timer->start, timer->stop))) {
            *timer->seconds += 1e-3 * (double)milliseconds;
        }
    }
    // A stage may wait while it is being timed. Its open timer follows the finished timers, so move it to the front.
    if (context->running_timers > 0 && context->running_timers < TIMERS) {
        const Timer open = context->timers[context->running_timers];
        if (open.start) {
            context->timers[context->running_timers] = context->timers[0];
            context->timers[0] = open;
        }
    }
    context->running_timers = 0;
    return !device->failure[0];
}

static void start_timer(Device *device) {
    Context *const context = device->context;
    if (context->running_timers == TIMERS) {
        wait_for_work(device);
    }
    Timer *const timer = &context->timers[context->running_timers];
    if (!timer->start) {
        device_cuda_ok(device, cudaEventCreate(&timer->start));
        device_cuda_ok(device, cudaEventCreate(&timer->stop));
    }
    device_cuda_ok(device, cudaEventRecord(timer->start, device->stream));
}

static void stop_timer(Device *device, double *seconds) {
    Context *const context = device->context;
    Timer *const timer = &context->timers[context->running_timers++];
    timer->seconds = seconds;
    device_cuda_ok(device, cudaEventRecord(timer->stop, device->stream));
}

static DeviceState find_gpu(Device *device, int index) {
    int count = 0;
    int driver = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    cudaDriverGetVersion(&driver);
    if (result == cudaErrorNoDevice || result == cudaErrorStubLibrary || driver == 0) {
        snprintf(device->failure, sizeof device->failure, "no NVIDIA %s was found", driver ? "GPU" : "driver");
        return DEVICE_ABSENT;
    }
    if (!device_cuda_ok(device, (int)result)) {
        return DEVICE_UNUSABLE;
    }
    if (index >= count) {
        snprintf(device->failure, sizeof device->failure, "there is no GPU %d; they count from 0 to %d", index,
                 count - 1);
        return DEVICE_UNUSABLE;
    }
    struct cudaDeviceProp properties;
    if (!device_cuda_ok(device, cudaGetDeviceProperties(&properties, index))) {
        return DEVICE_UNUSABLE;
    }
    memcpy(device->name, properties.name, sizeof device->name);
    device->multiprocessors = properties.multiProcessorCount;
    device->shared_bytes = properties.sharedMemPerBlockOptin;
    device_cuda_ok(device,
                   cudaDeviceGetAttribute(&device->double_ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, index));
    device->capability = 10 * properties.major + properties.minor;
    if (device->capability < OLDEST_CAPABILITY) {
        snprintf(device->failure, sizeof device->failure, "%.100s is older than compute capability 7.5", device->name);
        return DEVICE_UNUSABLE;
    }
    return DEVICE_READY;
}

static bool has_code(Device *device) {
    const cudaError_t result = (cudaError_t)device_cuda_probe(device);
    if (result != cudaSuccess) {
        snprintf(device->failure, sizeof device->failure,
                 "this build cannot run on %.60s (%.100s); build it on this machine, with CUDA_ARCHS unset",
                 device->name, cudaGetErrorString(result));
    }
    return result == cudaSuccess;
}

DeviceState device_open_cuda(Device *device, int index, int threads) {
    static const Backend backend = {
        .close = close_cuda,
        .free_bytes = free_bytes,
        .allocate = allocate,
        .allocate_staging = allocate_staging,
        .release = release,
        .release_staging = release_staging,
        .allocate_pooled = allocate_pooled,
        .release_pooled = release_pooled,
        .release_exported = release_exported,
        .set = set,
        .copy = copy,
        .set_fence = set_fence,
        .await_fence = await_fence,
        .start_timer = start_timer,
        .stop_timer = stop_timer,
        .load_kernel = load_kernel,
        .launch = modules_launch,
        .wait = wait_for_work,
    };
    *device = (Device){.backend = &backend, .unit = UNIT_CUDA, .index = index, .threads = host_threads(threads)};
    const DeviceState state = find_gpu(device, index);
    if (state != DEVICE_READY) {
        return state;
    }
    Context *const context = device->context = calloc(1, sizeof *context);
    if (!context) {
        device_cuda_ok(device, cudaErrorMemoryAllocation);
        return DEVICE_UNUSABLE;
    }
    cudaStream_t stream = NULL;
    bool ready = device_cuda_ok(device, cudaSetDevice(index)) && has_code(device) &&
                 device_cuda_ok(device, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    device->stream = stream;
    for (int i = 0; ready && i < DEVICE_FENCES; i++) {
        ready = device_cuda_ok(device, cudaEventCreateWithFlags(&context->fences[i], cudaEventDisableTiming));
    }
    if (!ready) {
        close_cuda(device);
    }
    return ready ? DEVICE_READY : DEVICE_UNUSABLE;
}
