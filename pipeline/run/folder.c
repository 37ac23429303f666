#include "pipeline/run/folder.h"

#include "pipeline/plan/path.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { LONGEST_NAME = 200, MOST_FRAMES_COMPARED = 100000 };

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

// Whether the output may write this file: under its own name, or through a link.
static bool overwrites(Plan *plan, const Node *output, const char *folder, const char *input) {
    char real_input[PATH_MAX];
    char real_folder[PATH_MAX];
    char real_output[PATH_MAX];
    if (!realpath(input, real_input) || !realpath(folder, real_folder)) {
        return false;
    }
    const size_t length = strlen(real_folder);
    const bool within = strncmp(real_input, real_folder, length) == 0 && real_input[length] == '/';
    return (within && output_frame_of(plan, output, real_input + length + 1) >= 0) ||
           (realpath(pool_print(&plan->pool, "%s/%s", folder, output_path(output, 0).text), real_output) &&
            strcmp(real_output, real_input) == 0);
}

// The config, or an input of any stage, if the output may write it.
static const char *overwritten_input(Plan *plan, const Node *output, const char *folder) {
    for (int i = 0; i < plan->config->stage_count; i++) {
        const Node *const node = plan->stages[i];
        for (int row = 0; node->stage->options[row].name; row++) {
            const Option *const option = &node->stage->options[row];
            const Value *const value = node->config->values[row];
            const int files = !option_names_file(option, value)      ? 0
                              : option_names_sequence(option, value) ? plan->frames
                                                                     : 1;
            for (int frame = 0; frame < files; frame++) {
                const char *const input = option_file(&plan->pool, option, value, frame);
                if (overwrites(plan, output, folder, input)) {
                    return input;
                }
            }
        }
    }
    return overwrites(plan, output, folder, plan->config->path) ? plan->config->path : NULL;
}

// The same file, or one as a folder of the other.
static bool paths_collide(const char *a, const char *b) {
    const size_t shared = MIN(strlen(a), strlen(b));
    return strncmp(a, b, shared) == 0 && (a[shared] == b[shared] || a[shared] == '/' || b[shared] == '/');
}

static bool outputs_collide(const Plan *plan, const Node *one, const Node *other) {
    const char *const a = node_output(one)->path;
    const char *const b = node_output(other)->path;
    if (paths_collide(a, b)) {
        return true;
    }
    if (!path_varies(a) || !path_varies(b)) {
        return path_varies(a) ? output_frame_of(plan, one, b) >= 0 : output_frame_of(plan, other, a) >= 0;
    }
    const int frames =
        strncmp(a, b, MIN(strcspn(a, "{"), strcspn(b, "{"))) == 0 ? MIN(plan->frames, (int)MOST_FRAMES_COMPARED) : 0;
    for (int frame = 0; frame < frames; frame++) {
        if (every_is_due(one->every, frame, true) && output_frame_of(plan, other, output_path(one, frame).text) >= 0) {
            return true;
        }
    }
    return false;
}

bool folder_check(Plan *plan, const char *folder) {
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (!node_is_output(node)) {
            continue;
        }
        const void *const member = &node_output(node)->path;
        for (int j = 0; j < i; j++) {
            const Node *const earlier = plan->order[j];
            if (node_is_output(earlier) && outputs_collide(plan, earlier, node)) {
                return TASK_FAIL(&node->task, member, "`%s` already writes %s", earlier->task.name,
                                 node_output(earlier)->path);
            }
        }
        const char *const input = overwritten_input(plan, node, folder);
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

static bool can_write(Plan *plan, const char *path, size_t folder_length) {
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
        errno = EISDIR;
        return false;
    }
    // Folders that depend on the frame are made when it comes.
    const char *const fixed =
        pool_print(&plan->pool, "%.*s", (int)(folder_length + strcspn(path + folder_length, "{")), path);
    const char *const parent = pool_print(&plan->pool, "%.*s.", (int)(basename(fixed) - fixed), fixed);
    return folder_make_parents(parent) && access(parent, W_OK) == 0;
}

bool folder_is_needed(const Plan *plan) {
    bool needed = false;
    for (int i = 0; i < plan->count; i++) {
        needed |= node_is_output(plan->order[i]) && !output_is_piped(node_output(plan->order[i]));
    }
    return needed;
}

int folder_claim(Plan *plan, const char *folder, bool shared) {
    for (int i = 0; i < plan->count; i++) {
        const char *const path = node_is_output(plan->order[i])
                                     ? pool_print(&plan->pool, "%s/%s", folder, node_output(plan->order[i])->path)
                                     : NULL;
        if (path && !can_write(plan, path, strlen(folder))) {
            error_set(plan->error, STATUS_WRITE, "cannot write %s: %s", path, strerror(errno));
            return -1;
        }
    }
    const int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        error_set(plan->error, STATUS_WRITE, "cannot open %s: %s", folder, strerror(errno));
    } else if (flock(lock, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        error_set(plan->error, STATUS_BUSY, "another run is writing to %s; wait for it, or choose another --out",
                  folder);
        close(lock);
        return -1;
    }
    return lock;
}
