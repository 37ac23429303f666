// A pattern file's text.
#include "stages/formats/patterns/pattern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { PIECE = 1 << 16 };

static bool read_all(gzFile file, size_t file_bytes, char **text, size_t *bytes, Error *error) {
    const bool packed = !gzdirect(file);
    const size_t limit = packed ? PATTERN_MAX_UNPACKED : PATTERN_MAX_BYTES;
    size_t room = 0;
    for (int got = 1; got > 0; *bytes += (size_t)MAX(got, 0)) {
        if (MAX(*bytes, packed ? 0 : file_bytes) > limit) {
            return FAIL(error, STATUS_MALFORMED,
                        packed ? "it unpacks to more than %zu MiB; if it is meant to, unpack it first"
                               : "it is larger than %zu MiB",
                        limit >> 20);
        }
        if (room - *bytes < PIECE) {
            room = MIN(2 * room + PIECE, limit + PIECE);
            char *const grown = realloc(*text, room);
            if (!grown) {
                return FAIL(error, STATUS_UNAVAILABLE, "there is too little memory");
            }
            *text = grown;
        }
        got = gzread(file, *text + *bytes, PIECE);
    }
    int code = Z_OK;
    gzerror(file, &code);
    if (code == Z_ERRNO) {
        return FAIL(error, STATUS_MISSING, "%s", strerror(errno));
    }
    return code == Z_OK ||
           FAIL(error, STATUS_MALFORMED, code == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
}

bool pattern_load(const char *path, PatternText *text, Error *error) {
    gzFile file = gzopen(path, "rbe");
    char *bytes = NULL;
    *text = (PatternText){.name = path};
    struct stat status;
    const bool read = file && stat(path, &status) == 0
                          ? read_all(file, (size_t)status.st_size, &bytes, &text->bytes, error)
                          : FAIL(error, STATUS_MISSING, "%s", strerror(errno));
    gzclose(file);
    text->text = bytes;
    if (!read) {
        error_prefix(error, "cannot read %s: ", path);
    }
    return read;
}
