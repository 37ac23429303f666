#include "stages/formats/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool text_file_read(const char *path, size_t limit, char **text, size_t *bytes, Error *error) {
    *text = NULL;
    *bytes = 0;
    FILE *const file = fopen(path, "rbe");
    bool good = file;
    for (size_t room = 1 << 12; good && *bytes <= limit && !feof(file); room *= 2) {
        const size_t wanted = room > limit ? limit + 1 : room;
        char *const grown = realloc(*text, wanted + 1);
        if (grown) {
            *text = grown;
            *bytes += fread(grown + *bytes, 1, wanted - *bytes, file);
            grown[*bytes] = '\0';
        }
        good = grown && !ferror(file);
    }
    if (!good) {
        error_set(error, errno == ENOMEM ? STATUS_UNAVAILABLE : STATUS_MISSING, "cannot read %s: %s", path,
                  strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    return good;
}
