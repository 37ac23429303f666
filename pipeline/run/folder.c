#include "pipeline/run/folder.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { LONGEST_NAME = 200 };

// Leaves only what every file system and shell takes. A value's `=` is escaped too, so it cannot pass for a key's.
static char *append_escaped(char *to, const char *text) {
    bool in_value = false;
    for (; *text; text++) {
        const unsigned char character = (unsigned char)*text;
        const bool plain = isalnum(character) || strchr("+-._,", character) || (character == '=' && !in_value);
        to += plain ? sprintf(to, "%c", character) : sprintf(to, "%%%02X", character);
        in_value |= character == '=';
    }
    return to;
}

const char *folder_default(Pool *pool, const char *config_path, const char *const *overrides, int override_count) {
    const char *const file = basename(config_path);
    const char *const dot = strrchr(file, '.');
    const size_t stem = dot && (size_t)(dot - file) > strspn(file, ".") ? (size_t)(dot - file) : strlen(file);
    size_t room = stem + 1;
    for (int i = 0; i < override_count; i++) {
        room += 1 + 3 * strlen(overrides[i]);
    }
    char *const name = pool_take(pool, room);
    char *end = mempcpy(name, file, stem);
    for (int i = 0; i < override_count; i++) {
        *end++ = '+';
        end = append_escaped(end, overrides[i]);
    }
    if (end - name > LONGEST_NAME) {
        return pool_print(pool, "outputs/%.*s+%016" PRIx64, LONGEST_NAME - 17, name,
                          XXH3_64bits(name, (size_t)(end - name)));
    }
    return pool_print(pool, "outputs/%s", name);
}

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

// The config, or an input of any stage, if it is this file.
static const char *input_at(const Plan *plan, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) {
        return NULL;
    }
    for (int i = 0; i < plan->config->stage_count; i++) {
        const Node *const node = plan->stages[i];
        for (const Option *option = node->stage->options; option->name; option++) {
            const char *const *const input = (const void *)((const char *)node->task.options + option->offset);
            if (option->type == OPTION_INPUT_PATH && *input && is_same_file(&file, *input)) {
                return *input;
            }
        }
    }
    return is_same_file(&file, plan->config->path) ? plan->config->path : NULL;
}

// The same file, or one as a folder of the other.
static bool paths_collide(const char *a, const char *b) {
    const size_t shared = MIN(strlen(a), strlen(b));
    return strncmp(a, b, shared) == 0 && (a[shared] == b[shared] || a[shared] == '/' || b[shared] == '/');
}

bool folder_check(Plan *plan, const char *folder) {
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (!node_is_output(node)) {
            continue;
        }
        const void *const member = &((const OutputOptions *)node->task.options)->path;
        for (int j = 0; j < i; j++) {
            if (node_is_output(plan->order[j]) && paths_collide(node_path(plan->order[j]), node_path(node))) {
                return TASK_FAIL(&node->task, member, "`%s` already writes %s", plan->order[j]->task.name,
                                 node_path(plan->order[j]));
            }
        }
        const char *const input = input_at(plan, pool_print(&plan->pool, "%s/%s", folder, node_path(node)));
        if (input) {
            return TASK_FAIL(&node->task, member, "this would overwrite the input %s; choose another path or --out",
                             input);
        }
    }
    return true;
}

bool folder_make_parents(const char *path) {
    char parent[PATH_MAX];
    if (snprintf(parent, sizeof parent, "%s", path) >= (int)sizeof parent) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(parent, F_OK) != 0 && mkdir(parent, 0777) != 0 && errno != EEXIST) {
            return false;
        }
        *slash = '/';
    }
    return true;
}

static bool can_write(Plan *plan, const char *path) {
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
        errno = EISDIR;
        return false;
    }
    const char *const parent = pool_print(&plan->pool, "%.*s.", (int)(basename(path) - path), path);
    return folder_make_parents(path) && access(parent, W_OK) == 0;
}

int folder_claim(Plan *plan, const char *folder) {
    for (int i = 0; i < plan->count; i++) {
        const char *const path =
            node_is_output(plan->order[i]) ? pool_print(&plan->pool, "%s/%s", folder, node_path(plan->order[i])) : NULL;
        if (path && !can_write(plan, path)) {
            error_set(plan->error, STATUS_WRITE, "cannot write %s: %s", path, strerror(errno));
            return -1;
        }
    }
    const int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        error_set(plan->error, STATUS_WRITE, "cannot open %s: %s", folder, strerror(errno));
    } else if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        error_set(plan->error, STATUS_BUSY, "another run is writing to %s; wait for it, or choose another --out",
                  folder);
        close(lock);
        return -1;
    }
    return lock;
}
