#include "stages/formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_fail(const char *path, Error *error) {
    return FAIL(error, status_of_errno(STATUS_MISSING), "cannot read %s: %s", path,
                errno == ESPIPE ? "an input must be a regular file" : strerror(errno));
}

int file_open_regular(const char *path, size_t *size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};
    if (file >= 0 && (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))) {
        close(file);
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return -1;
    }
    *size = (size_t)status.st_size;
    return file;
}

FILE *file_open_stream(const char *path) {
    const int file = file_open_regular(path, &(size_t){0});
    FILE *const stream = file < 0 ? NULL : fdopen(file, "rb");
    if (file >= 0 && !stream) {
        close(file);
    }
    return stream;
}

static bool read_open_file(int descriptor, size_t size, FileBytes *file) {
    if (!(file->data = malloc(size + 1))) {
        return false;
    }
    ssize_t count = 0;
    while (file->size < size && (count = read(descriptor, file->data + file->size, size - file->size)) > 0) {
        file->size += (size_t)count;
    }
    file->data[file->size] = '\0';
    return count >= 0;
}

bool file_check_size(const char *path, size_t size, size_t most_bytes, Error *error) {
    return size <= most_bytes ||
           FAIL(error, STATUS_MALFORMED, "cannot read %s: it is larger than %zu MiB", path, most_bytes >> 20);
}

bool file_read(const char *path, size_t most_bytes, FileBytes *file, Error *error) {
    *file = (FileBytes){.path = path};
    size_t size = 0;
    const int descriptor = file_open_regular(path, &size);
    if (descriptor < 0) {
        return file_fail(path, error);
    }
    const bool good = file_check_size(path, size, most_bytes, error) &&
                      (read_open_file(descriptor, size, file) || file_fail(path, error));
    close(descriptor);
    return good;
}

bool text_file_read(const char *path, size_t limit, char **text, size_t *bytes, Error *error) {
    *text = NULL;
    *bytes = 0;
    FILE *const file = fopen(path, "rbe");
    bool good = file;
    for (size_t capacity = 1 << 12; good && *bytes <= limit && !feof(file); capacity *= 2) {
        const size_t wanted = capacity > limit ? limit + 1 : capacity;
        char *const grown = realloc(*text, wanted + 1);
        if (grown) {
            *text = grown;
            *bytes += fread(grown + *bytes, 1, wanted - *bytes, file);
            grown[*bytes] = '\0';
        }
        good = grown && !ferror(file);
    }
    if (!good) {
        file_fail(path, error);
    }
    if (file) {
        fclose(file);
    }
    return good;
}

bool input_has_changed(const char *path, Error *error) {
    return FAIL(error, STATUS_MALFORMED, "the input %s has changed during the run; run again", path);
}
