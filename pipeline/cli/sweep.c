// `gridloom run` for a sweep. Small jobs run side by side, each worker with a core, or a stream of the GPU, of its own.
#include "pipeline/batch/batch.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/progress.h"
#include "pipeline/cli/worker.h"
#include "pipeline/folder/folder.h"
#include "pipeline/text.h"

#include <pthread.h>

typedef struct {
    const Arguments *arguments;
    Batch batch;
    int workers, threads; // Threads for each.

    pthread_mutex_t mutex; // For the rest, and for standard error.
    int next, total, done, ran, failures;
    bool halted;
    const char *backend; // NULL until a job runs.
    Status status;       // Of the first job that failed.
    double running;      // The shares that are done of the jobs under way.
    ProgressLine line;
} Crew;

typedef struct {
    Crew *crew;
    double share; // Its part of the crew's `running`.
} Hand;

// -1 once there is none.
static int take_job(Crew *crew) {
    pthread_mutex_lock(&crew->mutex);
    const int number = crew->next < crew->batch.sweep.jobs && !crew->halted && !interrupt_signal() ? crew->next : -1;
    crew->next += number < 0 ? 0 : MAX(crew->arguments->shard.count, 1);
    pthread_mutex_unlock(&crew->mutex);
    return number;
}

static void show_progress(void *context, const Progress *progress) {
    Hand *const hand = context;
    Crew *const crew = hand->crew;
    if (arguments_are_watched(crew->arguments) && !progress->note && pthread_mutex_trylock(&crew->mutex) == 0) {
        crew->running += progress->share - hand->share;
        hand->share = progress->share;
        progress_show(&crew->line, &(Progress){.share = (crew->done + crew->running) / crew->total});
        pthread_mutex_unlock(&crew->mutex);
    }
}

static bool announce(Crew *crew, const Worker *worker, const Job *job) {
    pthread_mutex_lock(&crew->mutex);
    const bool first = crew->ran++ == 0;
    crew->backend = device_backend_name(&worker->device);
    const bool good = !first || batch_begin(&crew->batch, crew->backend, job->plan.error);
    if (crew->arguments->talk == TALK_VERBOSE || job->options.timed) {
        progress_clear(&crew->line);
        fprintf(stderr, "Running %s: %s\n", job->folder, job->reason);
    }
    pthread_mutex_unlock(&crew->mutex);
    return good;
}

// With no device, or one that has failed, every other job would fail alike.
static void count_job(Hand *hand, const Worker *worker, int number, Error *error) {
    Crew *const crew = hand->crew;
    pthread_mutex_lock(&crew->mutex);
    crew->done++;
    crew->running -= hand->share;
    hand->share = 0;
    if (error->status != STATUS_OK && error->status < STATUS_SIGNAL) {
        crew->status = crew->failures++ ? crew->status : error->status;
        crew->halted |= error->status == STATUS_UNAVAILABLE && (!worker->device.backend || worker->device.failure[0]);
        batch_blame(&crew->batch, number, error);
        progress_clear(&crew->line);
        fprintf(stderr, "%s\n", error->message);
    }
    pthread_mutex_unlock(&crew->mutex);
}

static void *work(void *argument) {
    Crew *const crew = argument;
    Hand hand = {.crew = crew};
    Worker worker = worker_new(crew->arguments);
    worker.threads = crew->threads;
    worker.options.shard = (Shard){0};
    worker.options.memory = crew->workers > 1 && !worker.options.memory ? 4 * SMALL_JOB_BYTES : worker.options.memory;
    worker.options.on_progress = show_progress;
    worker.options.context = &hand;
    for (int number = 0; (number = take_job(crew)) >= 0;) {
        Error error = {0};
        Job job;
        if (batch_open_job(&crew->batch, number, &job, &error) && job_assess(&job, &worker.options) && job.reason &&
            worker_prepare(&worker, &job) && announce(crew, &worker, &job)) {
            worker_run(&worker, &job);
        }
        job_close(&job);
        count_job(&hand, &worker, number, &error);
    }
    worker_close(&worker);
    return NULL;
}

static void run_jobs(Crew *crew) {
    const Arguments *const arguments = crew->arguments;
    const Batch *const batch = &crew->batch;
    Device host;
    device_open_cpu(&host, arguments->threads);
    const size_t fitting = (arguments->memory ? arguments->memory : SIZE_MAX) / MAX(batch->most_bytes, 1);
    const bool together = batch->most_bytes <= SMALL_JOB_BYTES && !batch->piped && !arguments->timings;
    crew->next = arguments->shard.index;
    crew->total = divide_up(MAX(0, batch->sweep.jobs - crew->next), MAX(arguments->shard.count, 1));
    crew->workers = together ? clamp_int(crew->total, 1, (int)MIN((size_t)host.threads, fitting)) : 1;
    crew->threads = host.threads / crew->workers;
    crew->line = (ProgressLine){.began = clock_seconds()};
    workers_prepare();
    pthread_t *const threads = pool_take(&crew->batch.pool, (size_t)crew->workers * sizeof *threads);
    int started = 0;
    while (started < crew->workers - 1 && pthread_create(&threads[started], NULL, work, crew) == 0) {
        started++;
    }
    work(crew);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    progress_clear(&crew->line);
}

bool command_sweep(const Arguments *arguments, Source *source, const char *folder, Error *error) {
    const double began = clock_seconds();
    Crew crew = {arguments, .mutex = PTHREAD_MUTEX_INITIALIZER};

    bool good = batch_open(&crew.batch, source, folder, arguments->memory, error);
    crew.batch.folder_is_default = !arguments->out;
    print_warnings(arguments, &crew.batch.unread, NULL);
    good = good && batch_claim(&crew.batch, arguments->shard);
    print_warnings(arguments, &crew.batch.warnings, folder);
    if (good) {
        run_jobs(&crew);
        good = batch_summarize(&crew.batch, crew.failures > 0, crew.backend, clock_seconds() - began) &&
               check_signals(error) &&
               (!crew.failures || FAIL(error, crew.status, "%d of %d jobs failed%s", crew.failures, crew.total,
                                       crew.halted ? ", and the rest were not tried" : ""));
    }
    print_warnings(arguments, &crew.batch.warnings, folder);
    if (good && arguments_are_chatty(arguments)) {
        fprintf(stderr, "Ran %d of %d jobs in %s; see %s\n", crew.ran, crew.total,
                seconds_text(clock_seconds() - began).text, path_join(folder, SUMMARY_FILE).text);
    }
    batch_close(&crew.batch);
    return good;
}
