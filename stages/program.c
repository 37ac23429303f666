#include "stages/program.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool program_is_installed(const char *name, const char *purpose, Error *error) {
    const char *folder = getenv("PATH");
    folder = folder ? folder : "/bin:/usr/bin";
    for (size_t length = 0;; folder += length + 1) {
        char path[PATH_MAX];
        length = strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, length ? "/" : "", name);
        if (access(path, X_OK) == 0) {
            return true;
        }
        if (!folder[length]) {
            return FAIL(error, STATUS_UNAVAILABLE, "%s, which %s, is not on the PATH; install it", name, purpose);
        }
    }
}

pid_t program_start(const char *const *words, const int *descriptors, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    // Through copies, because one of ours may have the number that another is to get.
    int copies[PROGRAM_DESCRIPTORS];
    for (int i = 0; i < PROGRAM_DESCRIPTORS; i++) {
        copies[i] = descriptors[i] < 0 ? -1 : fcntl(descriptors[i], F_DUPFD_CLOEXEC, PROGRAM_DESCRIPTORS);
        if (copies[i] >= 0) {
            posix_spawn_file_actions_adddup2(&actions, copies[i], i);
        }
    }
    pid_t process = -1;
    const int failure = posix_spawnp(&process, words[0], &actions, &attributes, (char *const *)words, environ);
    for (int i = 0; i < PROGRAM_DESCRIPTORS; i++) {
        if (copies[i] >= 0) {
            close(copies[i]);
        }
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure) {
        error_set(error, STATUS_UNAVAILABLE, "cannot start %s: %s", words[0], strerror(failure));
    }
    return failure ? -1 : process;
}
