#include "tests/support/scratch.h"

#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char root[PATH_MAX];
static char folder[PATH_MAX];

static void require(bool done, const char *what) {
    if (!done) {
        perror(what);
        abort();
    }
}

static void put_program_on_path(void) {
    char self[PATH_MAX] = "";
    require(readlink("/proc/self/exe", self, sizeof self - 1) > 0, "/proc/self/exe");
    *strrchr(self, '/') = '\0';
    char *path = NULL;
    require(asprintf(&path, "%s:%s", self, getenv("PATH")) > 0, "PATH");
    setenv("PATH", path, true);
    setenv("PKG_CONFIG_PATH", self, true);
    free(path);
}

static void link_to_project(const char *name) {
    char target[PATH_MAX + 16];
    snprintf(target, sizeof target, "%s/%s", root, name);
    require(symlink(target, name) == 0, name);
}

void scratch_enter(void) {
    if (!root[0]) {
        require(getcwd(root, sizeof root), "getcwd");
        put_program_on_path();
        // The order of `ls` must not depend on the user's locale.
        setenv("LC_ALL", "C.UTF-8", true);
    }
    const char *const temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/gridloom-XXXXXX", temporary ? temporary : "/tmp");
    require(mkdtemp(folder) && chdir(folder) == 0, folder);
    link_to_project("configs");
    link_to_project("tests");
    link_to_project("docs");
    link_to_project("packaging");
    link_to_project("python");
    link_to_project("README.md");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void scratch_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void scratch_leave(void) {
    require(chdir(root) == 0, root);
    scratch_remove(folder);
}

void scratch_write(const char *path, const void *bytes, size_t count) {
    FILE *const file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0, path);
}

pid_t shell_start(const char *command) {
    char *const words[] = {(char *)"sh", (char *)"-c", (char *)command, NULL};
    pid_t process = 0;
    require(posix_spawn(&process, "/bin/sh", NULL, NULL, words, environ) == 0, "sh");
    return process;
}

int shell_wait(pid_t process) {
    int status = 0;
    require(waitpid(process, &status, 0) == process, "waitpid");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}
