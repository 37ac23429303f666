// `gridloom run`: picks the device, runs the job, and says what happened.
#include "pipeline/run/run.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/progress.h"
#include "pipeline/job.h"
#include "pipeline/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Arguments *arguments;
    Device device;
    DeviceState state;
    double seconds;
} Start;

static void *start_gpu(void *argument) {
    Start *const start = argument;
    const double began = clock_seconds();
    start->state = device_open_cuda(&start->device, start->arguments->device, start->arguments->threads);
    start->seconds = clock_seconds() - began;
    return NULL;
}

// Starting CUDA takes a quarter of a second, so the inputs are decoded meanwhile.
static bool prepare_and_start(Job *job, Start *start, Error *error) {
    const Arguments *const arguments = start->arguments;
    Device host;
    device_open_cpu(&host, arguments->threads);
    // The program uses one stream, and each further queue that the driver sets up adds to its start.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    pthread_t thread;
    const bool wants_gpu = arguments->backend != BACKEND_CPU;
    const bool beside = wants_gpu && pthread_create(&thread, NULL, start_gpu, start) == 0;
    const bool prepared = run_prepare(&job->plan, host.threads);
    if (beside) {
        pthread_join(thread, NULL);
    } else if (wants_gpu) {
        start_gpu(start);
    }
    if (!prepared || start->state == DEVICE_READY) {
        return prepared;
    }
    if (arguments->backend == BACKEND_CUDA) {
        return FAIL(error, STATUS_UNAVAILABLE, "cannot use --backend cuda: %s", start->device.failure);
    }
    if (start->state == DEVICE_UNUSABLE) {
        fprintf(stderr, "gridloom: warning: using the CPU, because the GPU is unusable: %s\n", start->device.failure);
    }
    start->device = host;
    return true;
}

// The first signal asks the run to stop. A second of the same kind ends it at once.
static void catch_signals(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = interrupt_raise, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    for (int i = 0; i < COUNT(stops); i++) {
        struct sigaction before;
        // nohup asks that its signal stay ignored.
        if (sigaction(stops[i], NULL, &before) == 0 && (stops[i] != SIGHUP || before.sa_handler != SIG_IGN)) {
            sigaction(stops[i], &action, NULL);
        }
    }
    // These two become failed writes, which are reported.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void print_timings(const Plan *plan, const Start *start, const RunReport *report) {
    const Device *const device = &start->device;
    fprintf(stderr, "On %s, with %s of buffers in %d strip%s:\n", device->name, bytes_text(plan->bytes).text,
            plan->strips, plan->strips == 1 ? "" : "s");
    double total = 0;
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        fprintf(stderr, "  %-22s %10.3f ms", node->task.name, 1e3 * node->seconds);
        if (node_is_lattice(node) && node->seconds > 0) {
            fprintf(stderr, ", %.4g cells/s",
                    (double)rect_area(rect_of(node->task.shape.size)) *
                        (double)clock_step(node->clock, report->frames - 1) / node->seconds);
        }
        fputc('\n', stderr);
        total += node->seconds;
    }
    fprintf(stderr, "  %-22s %10.3f ms\n", "all stages", 1e3 * total);
    fprintf(stderr, "  %-22s %10.3f ms\n", "starting the device", 1e3 * start->seconds);
    fprintf(stderr, "  %-22s %10.3f ms\n", "encoding and writing", 1e3 * report->write_seconds);
    fprintf(stderr, "  %-22s %10" PRIu64 " bytes\n", "host to device", device->bytes_up);
    fprintf(stderr, "  %-22s %10" PRIu64 " bytes\n", "device to host", device->bytes_down);
}

static void print_written(Job *job, const Device *device, const RunReport *report, double seconds) {
    if (report->repeat_frames > 0) {
        fprintf(stderr, "Stopped at step %" PRIu64 ": the lattice is as it was %d frame%s before\n",
                report->repeat_step, report->repeat_frames, report->repeat_frames == 1 ? "" : "s");
    }
    for (int i = 0; i < job->plan.count; i++) {
        if (node_is_output(job->plan.order[i])) {
            fprintf(stderr, "Wrote %s\n", job_files(job, job->plan.order[i], report->frames));
        }
    }
    fprintf(stderr, "Done in %s on %s\n", seconds_text(seconds).text, device->name);
}

bool command_run(const Arguments *arguments, Error *error) {
    const double began = clock_seconds();
    Job job;
    Start start = {.arguments = arguments, .state = DEVICE_ABSENT};
    bool good =
        job_open(&job, arguments->subject, arguments->overrides, arguments->override_count, arguments->out, error) &&
        run_check_shards(&job.plan, arguments->shard.count) && prepare_and_start(&job, &start, error);
    if (good) {
        const bool watched = arguments->talk != TALK_QUIET && isatty(STDERR_FILENO);
        ProgressLine line = {.frames = job.plan.frames, .began = clock_seconds()};
        const RunOptions options = {.folder = job.folder,
                                    .shard = arguments->shard,
                                    .memory = arguments->memory,
                                    .timed = arguments->timings,
                                    .on_progress = watched ? progress_show : NULL,
                                    .context = &line};
        RunReport report = {0};
        catch_signals();
        good = run_plan(&job.plan, &start.device, &options, &report);
        progress_clear(&line);
        for (int i = 0; i < job.plan.warning_count && arguments->talk != TALK_QUIET; i++) {
            fprintf(stderr, "%s: warning: %s\n", job.folder, job.plan.warnings[i]);
        }
        if (good && arguments->timings) {
            print_timings(&job.plan, &start, &report);
        }
        if (good && (arguments->talk == TALK_VERBOSE || watched)) {
            print_written(&job, &start.device, &report, clock_seconds() - began);
        }
    }
    if (start.state == DEVICE_READY) {
        start.device.backend->close(&start.device);
    }
    job_close(&job);
    return good;
}
