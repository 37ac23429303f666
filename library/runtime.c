// A runtime's options, and the workspaces in which its pipelines and its preview keep results.
#include "library/call.h"
#include "pipeline/config/scalar.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_THREADS = 1024, MOST_SHARDS = 1000000, DEFAULT_CHECKPOINT_SECONDS = 300, PREVIEW_RESULTS_OF_STAGE = 1024 };
static const size_t MOST_CACHE_BYTES = (size_t)2 << 30;

const char *gridloom_version(void) {
    return GRIDLOOM_VERSION;
}

bool gridloom_has_cuda(void) {
#ifdef HAVE_CUDA
    return true;
#else
    return false;
#endif
}

static bool read_count(const char *flag, const char *text, int least, int most, int *count, Error *error) {
    uint64_t whole = 0;
    if (!scalar_whole(text, &whole) || whole < (uint64_t)least || whole > (uint64_t)most) {
        return FAIL(error, STATUS_USAGE, "%s takes a whole number from %d to %d, not `%s`", flag, least, most, text);
    }
    *count = (int)whole;
    return true;
}

// Parses a size such as 256M, 1.5G, 2GiB or 512mb. Every prefix is a power of 1024.
static bool read_bytes(const char *text, size_t *bytes, Error *error) {
    static const char PREFIXES[] = "KMGT";
    char digits[64];
    const size_t length = strspn(text, "0123456789._");
    snprintf(digits, sizeof digits, "%.*s", (int)length, text);
    const char *unit = text + length + strspn(text + length, " ");
    const char *const prefix = *unit ? strchr(PREFIXES, toupper((unsigned char)*unit)) : NULL;
    unit += prefix ? 1 + (unit[1] == 'i') : 0;
    unit += *unit == 'B' || *unit == 'b';
    double amount = 0;
    const bool read = scalar_number(digits, &amount) && !*unit;
    amount = ldexp(amount, prefix ? 10 * (int)(prefix - PREFIXES + 1) : 0);
    if (!read || amount < 1 || amount > 0x1p60) {
        return FAIL(error, STATUS_USAGE, "--memory takes a size such as 256M or 2G, not `%s`", text);
    }
    *bytes = (size_t)amount;
    return true;
}

static bool read_shard(const char *text, Shard *shard, Error *error) {
    char first[32];
    const size_t length = strcspn(text, "/");
    snprintf(first, sizeof first, "%.*s", (int)length, text);
    uint64_t index = 0;
    uint64_t count = 0;
    if (!text[length] || !scalar_whole(first, &index) || !scalar_whole(text + length + 1, &count) || index >= count ||
        count > MOST_SHARDS) {
        return FAIL(error, STATUS_USAGE, "--shard takes K/N, with K from 0 to N - 1 and N up to %d, not `%s`",
                    MOST_SHARDS, text);
    }
    *shard = (Shard){(int)index, (int)count};
    return true;
}

static int find_word(const char *const *words, const char *what, const char *word, Error *error) {
    Names names = {0};
    names_add_all(&names, words);
    const int index = names_find(&names, word);
    if (index < 0) {
        error_set(error, STATUS_USAGE, "there is no %s `%s`", what, word);
        names_suggest(&names, word, error);
    }
    return index;
}

static bool read_option(RuntimeOptions *options, bool *is_verbose, const char *name, const char *text, Error *error) {
    enum { BACKEND, DEVICE, THREADS, MEMORY, SHARD, CHECKPOINT, FORCE, TIMINGS, VERBOSE };
    static const char *const names[] = {"backend",    "device", "threads", "memory",  "shard",
                                        "checkpoint", "force",  "timings", "verbose", NULL};
    RunOptions *const run = &options->run;
    const int option = find_word(names, "option", name, error);
    switch (option) {
    case BACKEND: {
        const int index = find_word((const char *const[]){"auto", "cuda", "cpu", NULL}, "back end", text, error);
        options->backend = (BackendChoice)MAX(index, 0);
        return index >= 0;
    }
    case DEVICE:
        return read_count("--device", text, 0, INT16_MAX, &options->device, error);
    case THREADS:
        return read_count("--threads", text, 1, MOST_THREADS, &options->threads, error);
    case MEMORY:
        return read_bytes(text, &run->memory, error);
    case SHARD:
        return read_shard(text, &run->shard, error);
    case CHECKPOINT:
        return (scalar_number(text, &run->checkpoint_seconds) && run->checkpoint_seconds > 0) ||
               FAIL(error, STATUS_USAGE, "--checkpoint takes a number of seconds above 0, not `%s`", text);
    case FORCE:
    case TIMINGS:
    case VERBOSE:
        return scalar_boolean(text, option == FORCE     ? &run->force
                                    : option == TIMINGS ? &run->timed
                                                        : is_verbose) ||
               FAIL(error, STATUS_USAGE, "`%s` takes true or false, not `%s`", name, text);
    default:
        return false;
    }
}

static bool open_runtime(Call *call) {
    GridloomRuntime *const runtime = call->runtime;
    RuntimeOptions options = {.run = {.checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS, .cancel = &runtime->cancel},
                              .listener = events_listener(runtime)};
    for (GridloomSettings word = call->arguments; word && *word; word++) {
        const int length = (int)strcspn(*word, "=");
        if (!read_option(&options, &runtime->is_verbose, pool_print(&call->source.pool, "%.*s", length, *word),
                         *word + length + ((*word)[length] == '='), call->error)) {
            return false;
        }
    }
    options.run.force |= options.run.timed;
    runtime_open(&runtime->core, &options);
    runtime->run = runtime->core.options.run;
    workspace_open(&runtime->preview, runtime, PREVIEW_RESULTS_OF_STAGE);
    return true;
}

GridloomRuntime *gridloom_runtime_open(GridloomSettings options, GridloomListener listener, void *context,
                                       GridloomError *error) {
    GridloomRuntime *const runtime = call_allocate(sizeof *runtime, error);
    if (!runtime || !call_run(&(Call){runtime, .arguments = options}, open_runtime, error)) {
        free(runtime);
        return NULL;
    }
    runtime->listener = listener;
    runtime->context = context;
    return runtime;
}

void gridloom_runtime_close(GridloomRuntime *runtime) {
    if (runtime) {
        workspace_close(&runtime->preview);
        runtime_close(&runtime->core);
        free(runtime);
    }
}

void gridloom_cancel(GridloomRuntime *runtime, int signal_number) {
    cancel_raise(&runtime->cancel, signal_number);
}

bool gridloom_gpu_has_failed(const GridloomRuntime *runtime) {
    return runtime->core.gpu_state == DEVICE_READY && runtime->core.gpu.failure[0];
}

void workspace_open(Workspace *workspace, const GridloomRuntime *runtime, int results_of_stage) {
    const RunOptions *const run = &runtime->run;
    const size_t budget = MIN((run->memory ? run->memory : host_free_bytes()) / 4, MOST_CACHE_BYTES);
    *workspace = (Workspace){{{budget, budget}, .most_of_stage = results_of_stage, CACHE_INITIALIZER},
                             {runtime->core.options.threads, run->cancel, run->on_progress, .context = run->context}};
}

void workspace_enter(Workspace *workspace, GridloomRuntime *runtime, FILE *stream) {
    // The GPU is started only once for many calls, so this workload makes `auto` choose any GPU that works.
    static const Workload ENDLESS = {.cpu_seconds = 1e9};
    const RunOptions *const run = &runtime->run;
    const size_t cached = workspace->cache.budget[TIER_HOST] + workspace->cache.budget[TIER_DEVICE];
    runtime->core.workload = &ENDLESS;
    runtime->core.options.run = (RunOptions){.memory = run->memory ? run->memory - cached : 0,
                                             .stream = stream,
                                             .cancel = run->cancel,
                                             .cache = &workspace->cache,
                                             .on_progress = run->on_progress,
                                             .context = run->context};
}

void workspace_close(Workspace *workspace) {
    cache_free(&workspace->cache);
    prober_free(&workspace->prober);
}
