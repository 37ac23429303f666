#include "pipeline/cli/worker.h"

#include "pipeline/cli/progress.h"
#include "pipeline/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

// A second Ctrl-C ends the program at once. Schedulers repeat their signal, and `timeout` sends its own twice in a row,
// and they mean no more by it.
static void on_signal(int number) {
    static _Atomic double first_at;
    if (!first_at) {
        first_at = clock_seconds();
    } else if (number == SIGINT && clock_seconds() - first_at > 0.2) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    interrupt_raise(number);
}

void workers_prepare(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < COUNT(stops); i++) {
        const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        struct sigaction before;
        // nohup asks that its signal stay ignored.
        if (sigaction(stops[i], NULL, &before) == 0 && (stops[i] != SIGHUP || before.sa_handler != SIG_IGN)) {
            sigaction(stops[i], &action, NULL);
        }
    }
    // These two become failed writes, which are reported.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // Each further queue that the driver sets up adds to its start, and the streams of a sweep overlap even in one.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
}

Worker worker_new(const Arguments *arguments) {
    return (Worker){arguments, arguments->threads,
                    .options = {.shard = arguments->shard,
                                .memory = arguments->memory,
                                .checkpoint_seconds = arguments->checkpoint_seconds,
                                .force = arguments->force,
                                .timed = arguments->timings}};
}

typedef struct {
    Worker *worker;
    Device gpu;
    DeviceState state;
} Start;

static void *start_gpu(void *argument) {
    Start *const start = argument;
    const double began = clock_seconds();
    start->state = device_open_cuda(&start->gpu, start->worker->arguments->device, start->worker->threads);
    start->worker->start_seconds = clock_seconds() - began;
    return NULL;
}

// Starting CUDA takes a quarter of a second, so the inputs are decoded meanwhile.
bool worker_prepare(Worker *worker, Job *job) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const BackendChoice choice = worker->arguments->backend;
    if (worker->device.backend) {
        return run_prepare(&job->plan, worker->device.threads);
    }
    Device host;
    device_open_cpu(&host, worker->threads);
    Start start = {worker, .state = DEVICE_ABSENT};
    pthread_t thread;
    const bool beside = choice != BACKEND_CPU && pthread_create(&thread, NULL, start_gpu, &start) == 0;
    const bool prepared = run_prepare(&job->plan, host.threads);
    if (beside) {
        pthread_join(thread, NULL);
    } else if (choice != BACKEND_CPU) {
        start_gpu(&start);
    }
    if (start.state != DEVICE_READY && choice == BACKEND_CUDA) {
        return prepared &&
               FAIL(job->plan.error, STATUS_UNAVAILABLE, "cannot use --backend cuda: %s", start.gpu.failure);
    }
    if (start.state == DEVICE_UNUSABLE && !atomic_flag_test_and_set(&warned)) {
        fprintf(stderr, "gridloom: warning: using the CPU, because the GPU is unusable: %s\n", start.gpu.failure);
    }
    worker->device = start.state == DEVICE_READY ? start.gpu : host;
    return prepared;
}

static void print_timings(const Worker *worker, const Job *job) {
    const Plan *const plan = &job->plan;
    const RunReport *const report = &job->report;
    const Device *const device = &worker->device;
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
        if (node->host_seconds >= 1e-4) {
            fprintf(stderr, ", after %.3f ms on the host", 1e3 * node->host_seconds);
        }
        fputc('\n', stderr);
        total += node->seconds;
    }
    fprintf(stderr, "  %-22s %10.3f ms\n", "all stages", 1e3 * total);
    fprintf(stderr, "  %-22s %10.3f ms\n", "starting the device", 1e3 * worker->start_seconds);
    fprintf(stderr, "  %-22s %10.3f ms\n", "encoding and writing", 1e3 * report->write_seconds);
    fprintf(stderr, "  %-22s %10" PRIu64 " bytes\n", "host to device", device->bytes_up);
    fprintf(stderr, "  %-22s %10" PRIu64 " bytes\n", "device to host", device->bytes_down);
}

void print_warnings(const Arguments *arguments, Warnings *warnings, const char *subject) {
    if (arguments->talk != TALK_QUIET) {
        warnings_print(warnings, subject);
    }
}

void print_unread(const Arguments *arguments, const Plan *plan) {
    Warnings unread = {0};
    for (int i = 0; i < plan->config->stage_count; i++) {
        if (plan_leaves_unread(plan, i)) {
            plan_warn_unread(plan, i, &unread);
        }
    }
    print_warnings(arguments, &unread, NULL);
    warnings_free(&unread);
}

bool worker_run(Worker *worker, Job *job) {
    ProgressLine line = {.frames = job->plan.frames, .began = clock_seconds()};
    if (!job->options.on_progress && arguments_are_watched(worker->arguments)) {
        job->options.on_progress = progress_show;
        job->options.context = &line;
    }
    worker->device.bytes_up = worker->device.bytes_down = 0;
    const bool good = job_run(job, &worker->device);
    progress_clear(&line);
    print_warnings(worker->arguments, &job->plan.warnings, job->folder);
    if (good && job->options.timed) {
        print_timings(worker, job);
    }
    return good;
}

void worker_close(Worker *worker) {
    if (worker->device.backend) {
        worker->device.backend->close(&worker->device);
    }
}
