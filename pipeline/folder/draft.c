#include "pipeline/folder/draft.h"

#include "pipeline/folder/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool fail_write(const Sink *sink) {
    return FAIL(sink->error, STATUS_WRITE, "%s", strerror(errno));
}

bool sink_write(Sink *sink, const void *bytes, size_t count) {
    XXH3_128bits_update(sink->hasher, bytes, count);
    sink->bytes += count;
    return !sink->stream || fwrite(bytes, 1, count, sink->stream) == count || fail_write(sink);
}

bool sink_copy(Sink *sink, FILE *file) {
    char block[1 << 16];
    bool good = true;
    rewind(file);
    for (size_t count = 0; good && (count = fread(block, 1, sizeof block, file)) > 0;) {
        good = sink_write(sink, block, count);
    }
    return good && (!ferror(file) || fail_write(sink));
}

bool sink_print(Sink *sink, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        return fail_write(sink);
    }
    const bool written = sink_write(sink, text, (size_t)length);
    free(text);
    return written;
}

// The draft has a fixed name, so that a rerun clears away what a killed run left.
static void name_draft(Draft *draft, const char *folder, const char *name) {
    draft->path = path_join(folder, name);
    const char *const path = draft->path.text;
    const char *const file = basename(path);
    if (snprintf(draft->draft_path.text, sizeof(Path), "%.*s.%s.part", (int)(file - path), path, file) >=
        (int)sizeof(Path)) {
        draft->draft_path.text[0] = '\0';
    }
}

static bool start(Draft *draft, FILE *stream) {
    draft->sink.stream = stream;
    draft->sink.hasher = hasher_new();
    draft->sink.bytes = 0;
    return true;
}

bool draft_open(Draft *draft, const char *folder, const char *name) {
    if (!folder || strcmp(name, "-") == 0) {
        draft->path = path_join("", "to standard output");
        return start(draft, folder ? stdout : NULL);
    }
    name_draft(draft, folder, name);
    unlink(draft->draft_path.text);
    errno = ENAMETOOLONG;
    FILE *const stream = draft->draft_path.text[0] && folder_make_parents(draft->path.text)
                             ? fopen(draft->draft_path.text, "w+bxe")
                             : NULL;
    return stream ? start(draft, stream) : fail_write(&draft->sink);
}

static bool begins_with(const Path *path, uint64_t bytes, Digest digest) {
    Digest found;
    return digest_file(path->text, bytes, &found) && digest_equal(found, digest);
}

bool draft_can_reopen(const char *folder, const char *name, uint64_t bytes, Digest digest) {
    Draft draft;
    name_draft(&draft, folder, name);
    return begins_with(&draft.draft_path, bytes, digest) || begins_with(&draft.path, bytes, digest);
}

bool draft_reopen(Draft *draft, const char *folder, const char *name, uint64_t bytes, Digest digest) {
    name_draft(draft, folder, name);
    const bool in_place = begins_with(&draft->draft_path, bytes, digest);
    FILE *const old = fopen((in_place ? draft->draft_path : draft->path).text, in_place ? "r+be" : "rbe");
    if (!old) {
        return fail_write(&draft->sink);
    }
    bool good = draft_open(draft, in_place ? NULL : folder, name);
    char block[1 << 16];
    for (size_t count = 0; good && bytes > 0 && (count = fread(block, 1, MIN(sizeof block, bytes), old)) > 0;
         bytes -= count) {
        good = sink_write(&draft->sink, block, count);
    }
    good = good && (digest_equal(draft_digest(draft), digest) ||
                    FAIL(draft->sink.error, STATUS_WRITE, "it changed while it was being read"));
    if (!in_place) {
        fclose(old);
        return good;
    }
    name_draft(draft, folder, name);
    draft->sink.stream = old;
    const off_t end = (off_t)draft->sink.bytes;
    return good && ((fseeko(old, end, SEEK_SET) == 0 && ftruncate(fileno(old), end) == 0) || fail_write(&draft->sink));
}

Digest draft_digest(const Draft *draft) {
    return XXH3_128bits_digest(draft->sink.hasher);
}

bool draft_sync(Draft *draft) {
    FILE *const stream = draft->sink.stream;
    return (fflush(stream) == 0 && fdatasync(fileno(stream)) == 0) || fail_write(&draft->sink);
}

// Gives the draft's own file, if it has one.
static FILE *stop(Draft *draft) {
    FILE *const stream = draft->sink.stream;
    XXH3_freeState(draft->sink.hasher);
    draft->sink.hasher = NULL;
    draft->sink.stream = NULL;
    return stream == stdout ? NULL : stream;
}

bool draft_commit(Draft *draft) {
    // A power cut must not leave an empty file where a whole one was. A new file has nothing to lose, and need not
    // wait.
    FILE *const stream = draft->sink.stream;
    const bool replaces = stream != stdout && access(draft->path.text, F_OK) == 0;
    if (stream && !(replaces ? draft_sync(draft) : fflush(stream) == 0 || fail_write(&draft->sink))) {
        return false;
    }
    if (!stop(draft) || (fclose(stream) == 0 && rename(draft->draft_path.text, draft->path.text) == 0)) {
        return true;
    }
    fail_write(&draft->sink);
    unlink(draft->draft_path.text);
    return false;
}

void draft_discard(Draft *draft) {
    FILE *const stream = stop(draft);
    if (stream) {
        fclose(stream);
        unlink(draft->draft_path.text);
    }
}

void draft_leave(Draft *draft) {
    FILE *const stream = stop(draft);
    if (stream) {
        fclose(stream);
    }
}

bool draft_blame(const Draft *draft) {
    error_prefix(draft->sink.error, "cannot write %s: ", draft->path.text);
    return false;
}

bool draft_write(const char *folder, const char *name, bool (*write)(Sink *sink, void *context), void *context,
                 Error *error) {
    Draft draft = {.sink = {.error = error}};
    const bool written = (draft_open(&draft, folder, name) && write(&draft.sink, context) && draft_commit(&draft)) ||
                         draft_blame(&draft);
    draft_discard(&draft);
    return written;
}
