// Deep zoom, at 1920x1080.
#include "tests/bench/bench.h"

static void report_view(Device *device, const char *place, const char *span, int iterations) {
    const char *const unit = device->unit == UNIT_CUDA ? "GPU" : "CPU";
    const Timing timing = time_stages(device,
                                      TEXT("size: 1920x1080\nstages: [{type: mandelbrot, location: "
                                           "configs/places/%s.kfr, span: %s, iterations: %d, value: smooth}]",
                                           place, span, iterations),
                                      " mandelbrot ", device->unit == UNIT_CUDA ? 3 : 1);
    report(TEXT("%s: span %s, %d iterations", unit, span, iterations), 1e3 * timing.seconds, "ms", 0, AT_MOST, 0);
    report(TEXT("%s: its reference orbit and skips, on the host", unit), 1e3 * timing.host_seconds, "ms", 0, AT_MOST,
           0);
}

BENCH(deep) {
    if (bench_has_gpu()) {
        const Timing lit = time_stages(bench_gpu(), bench_text("configs/deep-currents.yaml"), " mandelbrot ", 3);
        report("GPU: deep-currents.yaml, both ports of its fractal", 1e3 * lit.seconds, "ms", 0, AT_MOST, 265);
    }
    for (int gpu = bench_has_gpu(); gpu >= 0; gpu--) {
        Device *const device = gpu ? bench_gpu() : bench_cpu(0);
        report_view(device, "currents", "1e-14", 10000);
        report_view(device, "currents", "1e-50", 50000);
        report_view(device, "brambles", "1e-157", 200000);
        report_view(device, "lacework", "1e-500", 200000);
    }
}
