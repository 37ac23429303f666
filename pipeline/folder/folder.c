#include "pipeline/folder/folder.h"

#include <ctype.h>
#include <errno.h>

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { LONGEST_NAME = 200, MOST_FRAMES_COMPARED = 100000 };

// Leaves only what every file system and shell takes. `=` is escaped too, so that a value cannot pass for a key.
static const char *escaped(Pool *pool, const char *text) {
    char *const result = pool_take(pool, 3 * strlen(text) + 1);
    for (char *to = result; *text; text++) {
        const unsigned char character = (unsigned char)*text;
        to += isalnum(character) || strchr("+-._,", character) ? sprintf(to, "%c", character)
                                                               : sprintf(to, "%%%02X", character);
    }
    return result;
}

const char *folder_name(Pool *pool, const char *stem, const Override *overrides, int count) {
    const char *name = stem;
    for (int i = 0; i < count; i++) {
        const char *const value = overrides[i].text ? overrides[i].text : tree_text(pool, overrides[i].value);
        name = pool_print(pool, "%s%s%s=%s", name, name[0] ? "+" : "", escaped(pool, overrides[i].key),
                          escaped(pool, value));
    }
    if (strlen(name) > LONGEST_NAME) {
        return pool_print(pool, "%.*s+%016" PRIx64, LONGEST_NAME - 17, name, XXH3_64bits(name, strlen(name)));
    }
    return name[0] ? name : "plain";
}

const char *folder_of(Pool *pool, const Source *source, const char *out) {
    static const char DATE[] = "{date}";
    const char *const date = out ? strstr(out, DATE) : NULL;
    if (out) {
        return date ? pool_print(pool, "%.*s%s%s", (int)(date - out), out, today(pool, "-"),
                                 folder_of(pool, source, date + strlen(DATE)))
                    : out;
    }
    const char *const file = basename(source->path);
    const char *const dot = strrchr(file, '.');
    const bool has_ending = dot && (size_t)(dot - file) > strspn(file, ".") && !source->excerpt.output;
    const char *const stem = has_ending ? pool_print(pool, "%.*s", (int)(dot - file), file) : file;
    return pool_print(pool, "outputs/%s", folder_name(pool, stem, source->overrides, source->override_count));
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
    return overwrites(plan, output, folder, plan->config->source->path) ? plan->config->source->path : NULL;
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

// The names of drafts are taken too.
static bool is_reserved(const char *path) {
    static const char *const names[] = {RECORD_FILE, STATE_FILE, LOCK_FILE, REPORT_FILE};
    const char *const ending = strrchr(path, '.');
    bool reserved = basename(path)[0] == '.' && ending && strcmp(ending, ".part") == 0;
    for (int i = 0; i < COUNT(names); i++) {
        reserved |= paths_collide(path, names[i]);
    }
    return reserved;
}

bool folder_check(Plan *plan, const char *folder) {
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (!node_is_output(node)) {
            continue;
        }
        const void *const member = &node_output(node)->path;
        if (is_reserved(node_output(node)->path)) {
            return TASK_FAIL(&node->task, member, "gridloom keeps the name %s for itself; choose another",
                             node_output(node)->path);
        }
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

bool folder_make(Plan *plan, const char *folder) {
    for (int i = 0; i < plan->count; i++) {
        const char *const path = node_is_output(plan->order[i])
                                     ? pool_print(&plan->pool, "%s/%s", folder, node_output(plan->order[i])->path)
                                     : NULL;
        if (path && !can_write(plan, path, strlen(folder))) {
            return FAIL(plan->error, STATUS_WRITE, "cannot write %s: %s", path, strerror(errno));
        }
    }
    return true;
}

Path folder_set_aside(const char *path) {
    Path aside;
    int number = 0;
    do {
        snprintf(aside.text, sizeof aside.text, "%.4000s.bad%.0d", path, number++);
    } while (access(aside.text, F_OK) == 0);
    rename(path, aside.text);
    return aside;
}
