#include "pipeline/base/placeholders.h"

#include "pipeline/base/text.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool path_varies(const char *pattern) {
    return strstr(pattern, PLACE_FRAME) || strstr(pattern, PLACE_STEP);
}

size_t placeholder_length(const char *text) {
    return *text != '{'                     ? 0
           : starts_with(text, PLACE_FRAME) ? strlen(PLACE_FRAME)
           : starts_with(text, PLACE_STEP)  ? strlen(PLACE_STEP)
                                            : 0;
}

bool path_starts_at_home(const char *path) {
    return path[0] == '~' && strchr(path, '/');
}

const char *home_folder(void) {
    const char *const home = getenv("HOME");
    const struct passwd *const user = home ? NULL : getpwuid(getuid());
    return home ? home : user ? user->pw_dir : "/";
}

Path path_expand(const char *pattern, int frame, const uint64_t *step) {
    enum { LONGEST_NUMBER = 20 };
    Path path;
    char *to = path.text;
    while (*pattern && to + LONGEST_NUMBER + 1 < path.text + sizeof path.text) {
        if (starts_with(pattern, PLACE_FRAME)) {
            to += sprintf(to, "%05d", frame);
            pattern += strlen(PLACE_FRAME);
        } else if (step && starts_with(pattern, PLACE_STEP)) {
            to += sprintf(to, "%" PRIu64, *step);
            pattern += strlen(PLACE_STEP);
        } else {
            *to++ = *pattern++;
        }
    }
    *to = '\0';
    return path;
}

Path path_join(const char *folder, const char *name) {
    Path path;
    const size_t length = strlen(folder);
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "", name);
    return path;
}
