#include "pipeline/run/draft.h"

#include "pipeline/run/folder.h"

#include <errno.h>
#include <unistd.h>

static bool fail_write(const Sink *sink) {
    return FAIL(sink->error, STATUS_WRITE, "%s", strerror(errno));
}

bool sink_write(Sink *sink, const void *bytes, size_t count) {
    return fwrite(bytes, 1, count, sink->stream) == count || fail_write(sink);
}

bool sink_print(Sink *sink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int printed = vfprintf(sink->stream, format, arguments);
    va_end(arguments);
    return printed >= 0 || fail_write(sink);
}

bool draft_open(Draft *draft, const char *folder, const char *name) {
    if (strcmp(name, "-") == 0) {
        strcpy(draft->path, "to standard output");
        draft->sink.stream = stdout;
        return true;
    }
    if (snprintf(draft->path, sizeof draft->path, "%s/%s", folder, name) >= (int)sizeof draft->path) {
        errno = ENAMETOOLONG;
        return fail_write(&draft->sink);
    }
    // A fixed name, so that a rerun clears away what a killed run left.
    const char *const file = basename(draft->path);
    snprintf(draft->draft_path, sizeof draft->draft_path, "%.*s.%s.part", (int)(file - draft->path), draft->path, file);
    unlink(draft->draft_path);
    draft->sink.stream = folder_make_parents(draft->path) ? fopen(draft->draft_path, "wbxe") : NULL;
    return draft->sink.stream || fail_write(&draft->sink);
}

bool draft_commit(Draft *draft) {
    FILE *const stream = draft->sink.stream;
    draft->sink.stream = NULL;
    if (stream == stdout) {
        return fflush(stream) == 0 || fail_write(&draft->sink);
    }
    // A power cut must not leave an empty file where a whole one was. A new file has nothing to lose, and need not
    // wait.
    const bool replaces = access(draft->path, F_OK) == 0;
    bool whole = (fflush(stream) == 0 && (!replaces || fdatasync(fileno(stream)) == 0)) || fail_write(&draft->sink);
    whole = (fclose(stream) == 0 || fail_write(&draft->sink)) && whole;
    whole = whole && (rename(draft->draft_path, draft->path) == 0 || fail_write(&draft->sink));
    if (!whole) {
        unlink(draft->draft_path);
    }
    return whole;
}

void draft_discard(Draft *draft) {
    if (draft->sink.stream && draft->sink.stream != stdout) {
        fclose(draft->sink.stream);
        draft->sink.stream = NULL;
        unlink(draft->draft_path);
    }
}

bool draft_blame(const Draft *draft) {
    error_prefix(draft->sink.error, "cannot write %s: ", draft->path);
    return false;
}
