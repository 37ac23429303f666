#include "library/call.h"

#include "pipeline/folder/folder.h"
#include "pipeline/record/stored.h"

#include <signal.h>
#include <stdlib.h>

#define SAME_STATUS(name) _Static_assert((int)GRIDLOOM_##name == (int)STATUS_##name, #name)
SAME_STATUS(DIFFERENT);
SAME_STATUS(USAGE);
SAME_STATUS(MALFORMED);
SAME_STATUS(MISSING);
SAME_STATUS(UNAVAILABLE);
SAME_STATUS(WRITE);
SAME_STATUS(BUSY);
SAME_STATUS(CONFIG);

int list_length(const char *const *list) {
    int length = 0;
    while (list && list[length]) {
        length++;
    }
    return length;
}

void gridloom_bytes_free(GridloomBytes *bytes) {
    if (bytes) {
        free(bytes->data);
        *bytes = (GridloomBytes){0};
    }
}

// open_memstream would clear and copy a picture's bytes several times.
static ssize_t append(void *context, const char *bytes, size_t count) {
    GridloomBytes *const result = context;
    char *const data = realloc(result->data, result->size + count + 1);
    if (!data) {
        return 0;
    }
    *(char *)mempcpy(data + result->size, bytes, count) = '\0';
    *result = (GridloomBytes){data, result->size + count};
    return (ssize_t)count;
}

// Jansson's calls would otherwise leave members out of a record in silence. The caller's own use of Jansson is outside
// every guard, and behaves as before.
static json_malloc_t callers_json_allocate;
static void *json_allocate(size_t bytes) {
    void *const memory = callers_json_allocate(bytes);
    return unwind_is_guarded() ? pool_require(memory) : memory;
}

static void watch_json_allocations(void) {
    json_free_t release = NULL;
    json_get_alloc_funcs(&callers_json_allocate, &release);
    json_set_alloc_funcs(json_allocate, release);
}

typedef struct {
    Call *call;
    bool (*body)(Call *call);
} Guarded;

static bool run_body(void *context) {
    const Guarded *const guarded = context;
    Call *const call = guarded->call;
    if (call->result) {
        call->result->data = pool_require(calloc(1, 1));
        call->stream = pool_require(fopencookie(call->result, "w", (cookie_io_functions_t){.write = append}));
    }
    if (!guarded->body(call)) {
        return false;
    }
    if (call->stream && (fflush(call->stream) != 0 || ferror(call->stream))) {
        out_of_memory();
    }
    return true;
}

// The threads that the call starts inherit the blocked signals.
static bool run_without_signals(Guarded *guarded, Error *error) {
    sigset_t of_writes;
    sigset_t callers;
    sigemptyset(&of_writes);
    sigaddset(&of_writes, SIGPIPE);
    sigaddset(&of_writes, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &of_writes, &callers);
    const bool good = unwind_guard(run_body, guarded, error);
    while (!good && sigtimedwait(&of_writes, NULL, &(struct timespec){0}) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return good;
}

bool call_run(Call *call, bool (*body)(Call *call), GridloomError *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_json_allocations);
    Error own = {0};
    Error *const cause = call->error = call->error ? call->error : &own;
    cause->status = STATUS_OK;
    if (call->result) {
        *call->result = (GridloomBytes){0};
    }
    if (call->runtime) {
        call->runtime->core.options.run = call->runtime->run;
        call->runtime->core.workload = NULL;
        call->runtime->progress = (ProgressLine){.began = clock_seconds()};
    }
    const bool good = run_without_signals(&(Guarded){call, body}, cause);
    source_free(&call->source);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    if (call->stream) {
        fclose(call->stream);
    }
    if (!good) {
        gridloom_bytes_free(call->result);
        error->status = (int)cause->status;
        snprintf(error->message, sizeof error->message, "%s", cause->message);
    }
    call->error = NULL;
    return good;
}

void *call_allocate(size_t bytes, GridloomError *error) {
    void *const memory = calloc(1, bytes);
    if (!memory) {
        *error = (GridloomError){GRIDLOOM_UNAVAILABLE, "gridloom: out of memory"};
    }
    return memory;
}

bool call_open_source(Call *call) {
    const GridloomConfig *const config = call->config;
    Source *const source = &call->source;
    const int count = list_length(config->overrides);
    if (!config->file == !config->text) {
        return FAIL(call->error, STATUS_USAGE, "a config has either a `file` or a `text`");
    }
    if (config->file) {
        return source_open(source, config->file, config->path ? config->path : config->file, config->overrides, count,
                           call->error);
    }
    source->path = pool_print(&source->pool, "%s", config->path ? config->path : "config");
    return source_parse_yaml(source, config->text, strlen(config->text), false, call->error) &&
           source_take_overrides(source, config->overrides, count, call->error);
}

const char *call_folder(Call *call) {
    return folder_of(&call->source.pool, &call->source, call->out);
}
