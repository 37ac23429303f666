#include "pipeline/cli/commands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#ifdef HAVE_CUDA
#define BACK_ENDS "CUDA and CPU"
#else
#define BACK_ENDS "CPU only"
#endif

static bool dispatch(const Arguments *arguments, Error *error) {
    switch (arguments->command) {
    case COMMAND_RUN:
        return command_run(arguments, error);
    case COMMAND_CHECK:
        return command_check(arguments, error);
    case COMMAND_STAGES:
        return command_stages(arguments, error);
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
