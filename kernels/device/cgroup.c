#include "kernels/device/cgroup.h"

#include "kernels/portable.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A group with no limit has no such file, or `max` in it.
static size_t limit_in(const char *path) {
    char text[32] = "";
    FILE *const file = fopen(path, "re");
    if (!file) {
        return SIZE_MAX;
    }
    const size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit ? limit : SIZE_MAX;
}

// A container may show its own group as the topmost, so those that are not there are passed over.
static size_t least_above(const char *root, const char *mount, const char *group, const char *name) {
    size_t least = SIZE_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        char path[PATH_MAX];
        if ((group[length] == '/' || !group[length]) &&
            snprintf(path, sizeof path, "%s%s%.*s/%s", root, mount, length, group, name) < PATH_MAX) {
            const size_t limit = limit_in(path);
            least = MIN(least, limit);
        }
    }
    return least;
}

// A line is `NUMBER:CONTROLLERS:GROUP`. Version 2 names no controller, and version 1 has a tree for each.
size_t cgroup_memory_limit(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *const file = fopen(line, "re");
    if (!file) {
        return SIZE_MAX;
    }
    size_t least = SIZE_MAX;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *const rest = strchrnul(line, ':');
        size_t limit = SIZE_MAX;
        if (strncmp(rest, "::", 2) == 0) {
            limit = least_above(root, "/sys/fs/cgroup", rest + 2, "memory.max");
        } else if (strncmp(rest, ":memory:", 8) == 0) {
            limit = least_above(root, "/sys/fs/cgroup/memory", rest + 8, "memory.limit_in_bytes");
        }
        least = MIN(least, limit);
    }
    fclose(file);
    return least;
}
