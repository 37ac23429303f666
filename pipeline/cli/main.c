#include "pipeline/cli/commands.h"
#include "pipeline/folder/folder.h"
#include "pipeline/record/stored.h"
#include "pipeline/report/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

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
    const bool written = report_write(arguments->subject, error);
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

int main(int count, char **words) {
    Arguments arguments;
    Error error = {0};
    if (arguments_parse(&arguments, count, words, &error) && dispatch(&arguments, &error) &&
        (fflush(stdout) == 0 || FAIL(&error, STATUS_WRITE, "cannot write to standard output: %s", strerror(errno)))) {
        return STATUS_OK;
    }
    fprintf(stderr, "%s\n", error.message);
    return (int)error.status;
}
