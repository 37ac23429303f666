#include "pipeline/cli/commands.h"
#include "pipeline/cli/worker.h"
#include "pipeline/folder/folder.h"
#include "pipeline/record/stored.h"
#include "pipeline/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_CUDA
#define BACK_ENDS "CUDA and CPU"
#else
#define BACK_ENDS "CPU only"
#endif

static bool with_config(const Arguments *arguments, Error *error) {
    Source source;
    bool good = source_open(&source, arguments->subject, arguments->stands_for, arguments->overrides,
                            arguments->override_count, error);
    if (good) {
        const Command command = arguments->command;
        good =
            (command == COMMAND_CHECK    ? command_check
             : command == COMMAND_SUBMIT ? command_submit
             : source.sweep              ? command_sweep
                            : command_run)(arguments, &source, folder_of(&source.pool, &source, arguments->out), error);
    }
    source_free(&source);
    return good;
}

static bool with_folder(const Arguments *arguments, Error *error) {
    Warnings warnings = {0};
    const bool written = report_write(arguments->subject, &warnings, error);
    print_warnings(arguments, &warnings, arguments->subject);
    warnings_free(&warnings);
    if (written && arguments_are_chatty(arguments)) {
        fprintf(stderr, "Wrote %s\n", path_join(arguments->subject, REPORT_FILE).text);
    }
    return written;
}

static bool dispatch(const Arguments *arguments, Error *error) {
    switch (arguments->command) {
    case COMMAND_RUN:
    case COMMAND_CHECK:
    case COMMAND_SUBMIT:
        return with_config(arguments, error);
    case COMMAND_VERIFY:
        return command_verify(arguments, error);
    case COMMAND_REPORT:
        return with_folder(arguments, error);
    case COMMAND_STAGES:
        return command_stages(arguments, error);
    case COMMAND_SCHEMA:
        print_schema();
        break;
    case COMMAND_HELP:
        fputs(USAGE, stdout);
        break;
    case COMMAND_VERSION:
        puts("gridloom " GRIDLOOM_VERSION " (" BACK_ENDS ")");
        break;
    }
    return true;
}

// The next file to be opened would take the number of one that is closed. Its stand-in refuses every read or write.
static void reserve_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

int main(int count, char **words) {
    reserve_standard_streams();
    Arguments arguments;
    Error error = {0};
    if (arguments_parse(&arguments, count, words, &error) && dispatch(&arguments, &error) &&
        (fflush(stdout) == 0 || FAIL(&error, STATUS_WRITE, "cannot write to standard output: %s", strerror(errno)))) {
        return STATUS_OK;
    }
    fprintf(stderr, "%s\n", error.message);
    return (int)error.status;
}
