// The `gridloom` command, which is a client of libgridloom.
#include "clients/cli/preview.h"
#include "clients/cli/signals.h"
#include "clients/cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <gmp.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool main_has_returned;

// GMP cannot recover from a failed allocation, and may be running on any of OpenMP's threads.
static void *gmp_require(void *memory) {
    if (!memory) {
        fputs("gridloom: out of memory\n", stderr);
        _Exit(GRIDLOOM_UNAVAILABLE);
    }
    return memory;
}

static void *gmp_allocate(size_t bytes) {
    return gmp_require(malloc(bytes));
}

static void *gmp_reallocate(void *memory, size_t old_bytes, size_t bytes) {
    (void)old_bytes;
    return gmp_require(realloc(memory, bytes));
}

// gridloom never calls `exit`. OpenMP's runtime does, with status 1, when it cannot start a thread or get memory.
static void on_exit_called(void) {
    if (!main_has_returned) {
        fputs("gridloom: the system's limits leave no room for the threads; try fewer with --threads\n", stderr);
        _Exit(GRIDLOOM_UNAVAILABLE);
    }
}

typedef struct {
    Arguments arguments;
    Terminal terminal;
    GridloomRuntime *runtime;
    _Atomic bool is_serving; // The preview has begun to take requests.
} Program;

// Until a job starts there is nothing to save, so a signal just ends the process. The preview catches signals itself,
// and tells only of its start, since its page shows the rest.
static void on_event(void *context, GridloomEvent event, const char *text, double share) {
    Program *const program = context;
    if (program->arguments.command == COMMAND_PREVIEW) {
        if (event == GRIDLOOM_EVENT_WARNING && !program->is_serving) {
            terminal_tell(&program->terminal, event, text, share);
        }
        return;
    }
    if (event == GRIDLOOM_EVENT_START) {
        signals_catch(program->runtime);
    }
    terminal_tell(&program->terminal, event, text, share);
}

static bool submit(const Arguments *arguments, GridloomRuntime *runtime, GridloomError *error) {
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
        return client_fail(error, GRIDLOOM_UNAVAILABLE, "cannot find this program's path: %s", strerror(errno));
    }
    return gridloom_submit(runtime, &arguments->config, arguments->out,
                           &(GridloomSubmission){arguments->tasks, self, arguments->passed_on}, error);
}

// Leaves in *printed what is to go to standard output.
static bool dispatch(Program *program, GridloomBytes *printed, GridloomError *error) {
    const Arguments *const arguments = &program->arguments;
    const GridloomConfig *const config = &arguments->config;
    GridloomRuntime *const runtime = program->runtime;
    GridloomBytes unused = {0};
    bool good = true;
    switch (arguments->command) {
    case COMMAND_RUN:
        good = gridloom_run(runtime, config, arguments->out, &unused, error);
        break;
    case COMMAND_CHECK:
        good =
            gridloom_check(runtime, config, arguments->out, arguments->talk == TALK_QUIET ? &unused : printed, error);
        break;
    case COMMAND_SUBMIT:
        return submit(arguments, runtime, error);
    case COMMAND_PREVIEW:
        return preview_serve(runtime, config, arguments->port, &program->is_serving, error);
    case COMMAND_VERIFY:
        return gridloom_verify(runtime, config, error);
    case COMMAND_REPORT:
        return gridloom_report(runtime, arguments->operands, arguments->out, error);
    case COMMAND_STAGES:
        return gridloom_stages(config->file, arguments->markdown, printed, error);
    case COMMAND_SCHEMA:
        return gridloom_schema(printed, error);
    case COMMAND_HELP:
        fputs(USAGE, stdout);
        break;
    case COMMAND_VERSION:
        printf("gridloom %s (%s)\n", gridloom_version(), gridloom_has_cuda() ? "CUDA and CPU" : "CPU only");
        break;
    }
    gridloom_bytes_free(&unused);
    return good;
}

// If a standard stream is closed, the next file to be opened would take its descriptor. So /dev/null takes the
// descriptor, opened the wrong way round so that every read or write fails.
static void reserve_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

// A line-buffered stream keeps only the fact that an earlier write failed, and not the cause.
static bool print(const GridloomBytes *text, GridloomError *error) {
    if ((text->size > 0 && fwrite(text->data, text->size, 1, stdout) != 1) || fflush(stdout) != 0) {
        return client_fail_to_print(error, NULL);
    }
    return !ferror(stdout) || client_fail_to_print(error, "a write failed");
}

static bool run_program(int count, char **words, GridloomError *error) {
    Program program = {0};
    GridloomBytes printed = {0};
    bool good = arguments_parse(&program.arguments, count, words, error);
    program.terminal = terminal_open(program.arguments.talk);
    program.runtime = good ? gridloom_runtime_open(program.arguments.options, on_event, &program, error) : NULL;
    good = program.runtime && dispatch(&program, &printed, error) && print(&printed, error);
    terminal_clear_progress(&program.terminal);
    signals_forget_runtime();
    gridloom_runtime_close(program.runtime);
    gridloom_bytes_free(&printed);
    arguments_free(&program.arguments);
    return good;
}

int main(int count, char **words) {
    reserve_standard_streams();
    atexit(on_exit_called);
    // Passing `ulimit -f` becomes a failed write, which is reported.
    signal(SIGXFSZ, SIG_IGN);
    // Each hardware queue that the CUDA driver sets up makes its start slower, and a sweep's streams overlap even in
    // one queue.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    GridloomError error;
    const bool good = run_program(count, words, &error);
    main_has_returned = true;
    if (good) {
        return GRIDLOOM_OK;
    }
    fprintf(stderr, "%s\n", error.message);
    return error.status;
}
