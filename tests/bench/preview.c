// Times the preview's server over loopback, from a request to the last byte of its picture. A browser's drawing is not
// included.
#include "clients/preview/server.h"
#include "tests/bench/bench.h"
#include "tests/support/scratch.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

enum { REQUESTS = 21 };

static double time_request(const Server *server, const char *target) {
    static char reply[1 << 20];
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)server->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const double began = clock_seconds();
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) != 0 ||
        dprintf(connection, "GET %s&token=%s HTTP/1.0\r\nHost: localhost\r\n\r\n", target, server->token) < 0 ||
        read(connection, reply, sizeof reply - 1) < 0 || !strstr(reply, " 200 ")) {
        fprintf(stderr, "%s failed: %.1000s\n", target, reply);
        exit(EXIT_FAILURE);
    }
    while (read(connection, reply, sizeof reply - 1) > 0) {
    }
    close(connection);
    return clock_seconds() - began;
}

static void serve(Server *server, const char *config, bool on_gpu) {
    scratch_write("preview.yaml", config, strlen(config));
    GridloomError error;
    GridloomRuntime *const runtime = gridloom_runtime_open(
        (const char *const[]){on_gpu ? "backend=cuda" : "backend=cpu", on_gpu ? NULL : "threads=2", NULL}, NULL, NULL,
        &error);
    if (!runtime || !server_open(server, runtime, &(GridloomConfig){.file = "preview.yaml"}, 0, &error)) {
        bench_give_up(error.message);
    }
}

static void stop(Server *server) {
    server_close(server);
    gridloom_runtime_close(server->worker.runtime);
}

// Each request gives the option `key` another value.
static void time_changes(const char *work, const char *fractal, const char *key, bool on_gpu) {
    Server server;
    serve(&server,
          TEXT("size: 1920x1080\nstages: [{%s, value: smooth}, {type: colorize, palette: ember}, {type: save, path: "
               "a.png}]",
               fractal),
          on_gpu);
    for (int is_raw = 0; is_raw <= on_gpu; is_raw++) {
        double seconds[REQUESTS];
        for (int i = 0; i < REQUESTS; i++) {
            seconds[i] = time_request(&server, TEXT("/frame.%s?%sset=%s=0.0%d%02d", is_raw ? "raw" : "png",
                                                    on_gpu ? "" : "coarse=1&", key, is_raw, i));
        }
        report(TEXT("%s: %s, %s", on_gpu ? "GPU" : "CPU", work,
                    !on_gpu  ? "coarse, on two threads"
                    : is_raw ? "raw"
                             : "as a PNG"),
               1e3 * median(seconds, REQUESTS), "ms", 0, AT_MOST, 0);
    }
    stop(&server);
}

// Plays Gray-Scott from frame 1,000 in a window of 1024^2. If `is_steered`, each request adds a keyframe, as a drag of
// a slider does.
static void time_play(bool is_steered) {
    enum { FIRST = 1000, FRAMES = 100 };
    Server server;
    serve(&server,
          "size: 1024\nframes: 9999\nstages: [{type: simulate, steps: 20, params: {feed: 0.035}, fields: {u: 1, v: "
          "0.3*random()}, "
          "update: 'w = u*v^2; u = u + 0.16*laplacian(u) - w + feed*(1 - u); v = v + 0.08*laplacian(v) + w - (feed + "
          "0.06)*v'}, "
          "{type: colorize, in: simulate.v}, {type: save, path: a.mp4}]",
          true);
    const char *keys = TEXT("0:%%200.035,%d:%%200.035", FIRST - 1);
    double seconds[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        keys = TEXT("%s,%d:%%200.03%03d", keys, FIRST + i, 500 + i);
        seconds[i] =
            time_request(&server, TEXT("/frame.raw?fit=1024x1024&frame=%d%s", FIRST + i,
                                       is_steered ? TEXT("&set=simulate.params.feed={keys:%%20{%s}}", keys) : ""));
    }
    report(TEXT("GPU: Gray-Scott plays at 1024^2%s", is_steered ? ", steered" : ""), 1 / median(seconds, FRAMES),
           "frames/s", 0, AT_LEAST, 30);
    stop(&server);
}

BENCH(preview) {
    for (int on_gpu = bench_has_gpu(); on_gpu >= 0; on_gpu--) {
        time_changes("a pan of a Julia set", "type: julia, c: -0.8+0.156i, span: 3.2, iterations: 1000", "julia.center",
                     on_gpu);
        time_changes("new colours on a deep view", "type: mandelbrot, location: configs/places/currents.kfr",
                     "colorize.shift", on_gpu);
    }
    if (bench_has_gpu()) {
        time_play(false);
        time_play(true);
    }
}
