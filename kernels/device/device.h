// The device interface: the processor that kernels run on, and its memory. Work is queued in order and may finish
// later. The device remembers the first failure, so callers queue work without checks and test for failure once, when
// they wait.
#pragma once

#include "kernels/core/portable.h"

// The instruction sets that each kernel is compiled for. All give the same bits.
typedef enum { UNIT_BASE, UNIT_AVX2, UNIT_AVX512, UNIT_CUDA } Unit;

typedef enum {
    DEVICE_READY,
    DEVICE_ABSENT,  // No GPU or no driver, or a build without CUDA.
    DEVICE_UNUSABLE // There is a GPU, but it does not work.
} DeviceState;

enum { DEVICE_FENCES = 8 };

// A flag that asks a run to stop. Any thread or signal handler may raise it. Initialize it with zeros.
typedef struct {
    int signal;
} Cancel;

static inline void cancel_raise(Cancel *cancel, int signal_number) {
    __atomic_store_n(&cancel->signal, signal_number, __ATOMIC_RELAXED);
}

// Returns the signal number that `cancel` was raised with, or 0 if it is not raised or is NULL.
static inline int cancel_signal(const Cancel *cancel) {
    return cancel ? __atomic_load_n(&cancel->signal, __ATOMIC_RELAXED) : 0;
}

typedef struct Device Device;

typedef struct {
    void (*close)(Device *device);
    size_t (*free_bytes)(Device *device);
    // Both return NULL if there is too little memory. Staging memory is host memory that receives downloads, and is
    // pinned for a GPU.
    void *(*allocate)(Device *device, size_t bytes);
    void *(*allocate_staging)(Device *device, size_t bytes);
    void (*release)(Device *device, void *memory);
    void (*release_staging)(Device *device, void *memory);
    // For results that come and go between launches. These two take their turn in the queue and do not wait for it.
    void *(*allocate_pooled)(Device *device, size_t bytes);
    void (*release_pooled)(Device *device, void *memory);
    // Frees pooled memory that other libraries may have used, once all their work has ended. Any thread may call it,
    // even after the device is closed. `index` is the Device's.
    void (*release_exported)(int index, void *memory);
    void (*set)(Device *device, void *memory, int byte, size_t bytes);
    // Queues a copy. `to` and `from` may each be host, staging or device memory.
    void (*copy)(Device *device, void *to, const void *from, size_t bytes);
    // A fence marks the work queued so far, and `await_fence` waits for that work. Of all these functions, only
    // `await_fence` may be called from another thread.
    void (*set_fence)(Device *device, int fence);
    bool (*await_fence)(const Device *device, int fence);
    // Time the work that is queued between the two calls. The time is added to *seconds by the end of the next `wait`.
    void (*start_timer)(Device *device);
    void (*stop_timer)(Device *device, double *seconds);
    // For a GPU only. `load_kernel` compiles PTX that has one kernel, named `kernel`, and caches the result for the
    // process. It returns NULL after a failure. `launch` takes the grid's size, the threads in a block, and a pointer
    // to each of the kernel's arguments.
    void *(*load_kernel)(Device *device, const char *code);
    void (*launch)(Device *device, void *kernel, int columns, int rows, int threads, const void *const *arguments);
    // Waits for all queued work. Returns false if any work has failed.
    bool (*wait)(Device *device);
} Backend;

struct Device {
    const Backend *backend;
    Unit unit;
    char name[256];
    int index;            // Which GPU.
    int threads;          // The number of host threads to use.
    int multiprocessors;  // The GPU's number of streaming multiprocessors.
    int capability;       // The GPU's compute capability, such as 90.
    int architecture;     // The compute capability that the loaded kernels were compiled for, which may be lower.
    size_t shared_bytes;  // The most shared memory that a GPU block can have.
    int double_ratio;     // How many times slower the GPU is with doubles than with floats.
    void *stream;         // A GPU's cudaStream_t.
    void *context;        // Private to the back end.
    double start_seconds; // The time that opening the device took.
    double timer_start;
    // NULL, except while the runner computes a picture. Once the flag is raised, long kernels return early with their
    // output unfinished, and the runner discards the picture. Every other kernel runs to its end.
    const Cancel *cancel;
    bool tuned_only;         // For tests: use the kernels for large lattices on small lattices too.
    void (*on_launch)(void); // For tests: called before each RUN_KERNEL.
    uint64_t bytes_up, bytes_down;
    char failure[256];
};

// Returns `wanted`, or if `wanted` is zero, the number of cores that the process may use.
C_LINKAGE int host_threads(int wanted);

// For work that stays on the host: the CPU unit to use, and the memory budget in bytes.
C_LINKAGE Unit device_host_unit(const Device *device);
C_LINKAGE size_t host_free_bytes(void);

C_LINKAGE void device_open_cpu(Device *device, int threads);
// Unless the GPU is ready, device->failure says why, and there is nothing to close.
C_LINKAGE DeviceState device_open_cuda(Device *device, int index, int threads);

// Copies that count towards bytes_up and bytes_down. An upload is complete on return, but a download is only queued.
C_LINKAGE void device_upload(Device *device, void *to, const void *from, size_t bytes);
C_LINKAGE void device_download(Device *device, void *to, const void *from, size_t bytes);
// Downloads to ordinary host memory and waits for the data. Returns false if any work has failed.
C_LINKAGE bool device_fetch(Device *device, void *to, const void *from, size_t bytes);
// Like device_fetch, but several times faster for megabytes of host memory that has never been touched.
C_LINKAGE bool device_fetch_large(Device *device, void *to, const void *from, size_t bytes);

// Tries to load this build's code on the current GPU, and sets device->architecture. Returns a cudaError_t.
C_LINKAGE int device_cuda_probe(Device *device);
// Returns whether `result`, a cudaError_t, is a success. The first failure is recorded in device->failure.
C_LINKAGE bool device_cuda_ok(Device *device, int result);

C_LINKAGE double clock_seconds(void);

static inline const char *device_backend_name(const Device *device) {
    return device->unit == UNIT_CUDA ? "cuda" : "cpu";
}
