// A temporary working directory, and the built program, for the tests and the benchmark. Both start in the project's
// root.
#pragma once

// Begins a shell command with Debian's Python, in which `import gridloom` gives the package over this build's library.
#define SCRATCH_PYTHON                                                                                                 \
    "mkdir -p site/gridloom && cp python/gridloom/*.py site/gridloom && "                                              \
    "ln -sf \"$(dirname \"$(command -v gridloom)\")\"/libgridloom.so.* site/gridloom && PYTHONPATH=$PWD/site "         \
    "${PYTHON:-/usr/bin/python3}"

#include <stddef.h>
#include <sys/types.h>

// Makes an empty folder the working directory. It has links to the project's `configs`, `docs` and so on.
void scratch_enter(void);
void scratch_leave(void);
void scratch_remove(const char *path);
void scratch_write(const char *path, const void *bytes, size_t count);

// Starts a shell command, with the program on its PATH as `gridloom`.
pid_t shell_start(const char *command);
// Returns the exit status, or the negated number of the signal that killed the process.
int shell_wait(pid_t process);
