// The parts of the device interface that the CPU and the GPU share: the clock and counted copies.
#include "kernels/device/device.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Waits, because CUDA does not promise that a queued copy has read its source when the call returns.
void device_upload(Device *device, void *to, const void *from, size_t bytes) {
    device->bytes_up += bytes;
    device->backend->copy(device, to, from, bytes);
    device->backend->wait(device);
}

void device_download(Device *device, void *to, const void *from, size_t bytes) {
    device->bytes_down += bytes;
    device->backend->copy(device, to, from, bytes);
}

// Waits before the copy too. A copy to pageable memory would otherwise wait for the queue inside CUDA, and block other
// threads' copies meanwhile.
bool device_fetch(Device *device, void *to, const void *from, size_t bytes) {
    device->backend->wait(device);
    device_download(device, to, from, bytes);
    return device->backend->wait(device);
}

// CUDA copies to ordinary memory on one thread, which also takes every page fault. Here chunks go to the two halves of
// a staging buffer in turn, and all the threads empty one half while the other fills.
bool device_fetch_large(Device *device, void *to, const void *from, size_t bytes) {
    enum { PIECE = 2 << 20, CHUNK = 16 * PIECE, LEAST_BYTES = 2 * PIECE };
    const Backend *const backend = device->backend;
    char *const staging = bytes < LEAST_BYTES ? NULL : backend->allocate_staging(device, MIN(bytes, 2 * (size_t)CHUNK));
    if (!staging) {
        return device_fetch(device, to, from, bytes);
    }
    device_download(device, staging, from, MIN(bytes, (size_t)CHUNK));
    for (size_t done = 0; done < bytes && backend->wait(device); done += CHUNK) {
        const size_t next = done + CHUNK;
        if (next < bytes) {
            device_download(device, staging + next % (2 * (size_t)CHUNK), (const char *)from + next,
                            MIN(bytes - next, (size_t)CHUNK));
        }
        const size_t end = MIN(next, bytes);
#pragma omp parallel for num_threads(device->threads)
        for (size_t at = done; at < end; at += PIECE) {
            memcpy((char *)to + at, staging + at % (2 * (size_t)CHUNK), MIN(end - at, (size_t)PIECE));
        }
    }
    backend->release_staging(device, staging);
    return !device->failure[0];
}

#ifndef HAVE_CUDA
DeviceState device_open_cuda(Device *device, int index, int threads) {
    (void)index;
    *device = (Device){.threads = threads};
    snprintf(device->failure, sizeof device->failure,
             "this build is CPU-only, because no nvcc of CUDA 12 or later was found");
    return DEVICE_ABSENT;
}
#endif
