// Formulas that branch, loop, sample and draw noise, and double-doubles, at 3840x2160. The CPU's targets are for 16
// cores.
#include "tests/bench/bench.h"

static const struct {
    const char *name, *text;
    double gpu_target;
} PROGRAMS[] = {
    {"the kaleidoscope",
     "angle = abs(mod(arg(pixel) + 2*pi*time, pi/3) - pi/6); photo(abs(pixel)*exp(i*angle) + 0.05*noise(3*pixel))",
     0.5},
    {"a colour at the pixel", "photo*0.5", 0},
    {"6 samples", "s = photo(pixel); for k = 1 to 5; s = s + photo(pixel*(1 + k*0.2i)); endfor; s/6", 0},
    {"25 offsets", "s = 0*photo; for j = -2 to 2; for k = -2 to 2; s = s + photo[j, k]; endfor; endfor; s/25", 0},
    {"8 random numbers", "s = 0; for k = 1 to 8; s = s + random(); endfor; s", 0},
    {"200 turns of z^2 + c", "z = 0; for k = 1 to 200; z = z^2 + pixel/9; endfor; z", 0},
    {"12 turns of sines", "z = pixel; for k = 1 to 12; z = sin(3*im(z)) + i*cos(2*re(z)); endfor; z", 0},
    {"8 calls of noise(p)", "s = 0; for k = 1 to 8; s = s + noise(k*pixel); endfor; s", 0.8},
    {"8 calls of noise(p, t)", "s = 0; for k = 1 to 8; s = s + noise(k*pixel, x); endfor; s", 0.8}};

static double time_calc(Device *device, const char *text) {
    const char *const config =
        TEXT("size: 3840x2160\nstages: [{type: load, name: photo, path: configs/pictures/marble.jpg}, "
             "{type: calc, inputs: {%s}, edges: mirror, value: '%s'}]",
             strstr(text, "photo") ? "photo: photo" : "", text);
    return time_stages(device, config, " calc ", device->unit == UNIT_CUDA ? 5 : 3).seconds;
}

static double time_orbits(Device *device, const char *step, const char *options) {
    const char *const config =
        TEXT("size: 3840x2160\nstages: [{type: formula, start: z = pixel, step: '%s', until: abs(z) > 2, %s}]", step,
             options);
    return time_stages(device, config, " formula ", device->unit == UNIT_CUDA ? 5 : 1).seconds;
}

static void report_orbits(Device *device) {
    static const char *const views[][3] = {
        {"a Julia set", "z = z^2 + c", "params: {c: -0.8+0.156i}, span: 3.2, iterations: 10000"},
        {"the Mandelbrot set", "z = z^2 + pixel", "center: -0.5, iterations: 1000"},
        {"a spiral", "z = z^2 + pixel", "center: -0.743643887037+0.131825904205i, span: 1e-9, iterations: 3000"}};
    static const char barnsley[] = "params: {c: 0.6+1.1i}, iterations: 200";
    const bool on_gpu = device->unit == UNIT_CUDA;
    const char *const unit = on_gpu ? "GPU" : "CPU";
    const double branched = time_orbits(device, "if re(z) >= 0; z = (z - 1)*c; else; z = (z + 1)*c; endif", barnsley);
    report(TEXT("%s: an `if` block against if(,,)", unit),
           branched / time_orbits(device, "z = if(re(z) >= 0, (z - 1)*c, (z + 1)*c)", barnsley), "times", 0, AT_MOST,
           1.2);
    for (int i = 0; i < (on_gpu ? COUNT(views) : 1); i++) {
        const double plain = time_orbits(device, views[i][1], views[i][2]);
        const double wide = time_orbits(device, views[i][1], TEXT("%s, precision: double-double", views[i][2]));
        report(TEXT("%s: double-double, %s", unit, views[i][0]), 1e3 * wide, "ms", 1e3 * plain, AT_MOST, 0);
        report("  against double", wide / plain, "times", 0, AT_MOST, on_gpu ? 15 : 0);
    }
}

// A program that takes 0.5 ms on the GPU is to take at most 60 ms on the CPU.
BENCH(language) {
    for (int i = 0; i < COUNT(PROGRAMS); i++) {
        const double gpu = bench_has_gpu() ? 1e3 * time_calc(bench_gpu(), PROGRAMS[i].text) : 0;
        if (bench_has_gpu()) {
            report(TEXT("GPU: %s", PROGRAMS[i].name), gpu, "ms", 0, AT_MOST, PROGRAMS[i].gpu_target);
        }
        report(TEXT("CPU: %s", PROGRAMS[i].name), 1e3 * time_calc(bench_cpu(0), PROGRAMS[i].text), "ms", 0, AT_MOST,
               gpu > 0 ? round(120 * MAX(gpu, 0.5)) : 0);
    }
    if (bench_has_gpu()) {
        report_orbits(bench_gpu());
    }
    report_orbits(bench_cpu(0));
}
