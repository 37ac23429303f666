// Reads input files into memory, and describes their formats.
#pragma once

#include "stages/error.h"

#include <stdio.h>

// Reads a file or a pipe into *text, and adds a terminating zero. Reading stops once *bytes exceeds `limit`, so the
// caller can tell that the file is too long. The caller frees *text even after a failure.
bool text_file_read(const char *path, size_t limit, char **text, size_t *bytes, Error *error);

// A file's content in memory, followed by a zero byte that `size` does not count.
typedef struct {
    const char *path; // For messages.
    char *data;
    size_t size;
    const char *part; // Optional: the name of the one part that is to be read or extracted. See Option.part_chosen_by.
} FileBytes;

// A format of input files, such as palettes or patterns.
typedef struct {
    size_t most_bytes;
    // Optional. Writes the file's extract: a text file of the same kind with the same values but no comments, which a
    // PNG can embed. It may modify the bytes of `file`, and may stop once `to` is full.
    bool (*extract)(FileBytes *file, FILE *to);
    // Optional. The value of a text, a choice or a number names a file of this format if it has this suffix, such as
    // ".rule". The first line of such a file's extract ends with the file's name.
    const char *ending;
} InputFormat;

// Reads a regular file. A file larger than `most_bytes` is refused unread. The caller frees file->data even after a
// failure.
bool file_read(const char *path, size_t most_bytes, FileBytes *file, Error *error);
// Refuses a file of `size` bytes if that is more than `most_bytes`.
bool file_check_size(const char *path, size_t size, size_t most_bytes, Error *error);
// Sets the error, from errno, for an input that cannot be opened or read. ESPIPE means that the input is not a regular
// file. Returns false.
bool file_fail(const char *path, Error *error);
// Opens a regular file for reading and returns its descriptor. Otherwise returns -1 and sets errno.
int file_open_regular(const char *path, size_t *size);
// Like file_open_regular, but returns a stream or NULL.
FILE *file_open_stream(const char *path);
// Sets the error for an input whose content has changed since the run first read it. Returns false.
bool input_has_changed(const char *path, Error *error);
