#include "stages/formats/lines.h"

#include "stages/formats/text_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char BLANKS[] = " \t\x1a"; // DOS ends a file with the last.

bool lines_open(Lines *lines, const char *path, Error *error) {
    *lines = (Lines){.path = path, .line = "", .error = error};
    lines->at = lines->line;
    size_t bytes = 0;
    if (!text_file_read(path, LINES_MAX_BYTES, &lines->text, &bytes, error)) {
        return false;
    }
    lines->rest = lines->text + (strncmp(lines->text, "\ufeff", 3) == 0 ? 3 : 0);
    if (bytes > LINES_MAX_BYTES) {
        return FAIL(error, STATUS_MALFORMED, "%s is larger than %d MiB", path, LINES_MAX_BYTES >> 20);
    }
    return strlen(lines->text) == bytes ||
           FAIL(error, STATUS_MALFORMED, "%s is not plain text; if it is UTF-16, save it as UTF-8", path);
}

void lines_close(Lines *lines) {
    free(lines->text);
    lines->text = NULL;
}

bool lines_next(Lines *lines) {
    while (*lines->rest) {
        char *const end = lines->rest + strcspn(lines->rest, "\r\n");
        lines->line = lines->rest;
        lines->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        lines->number++;
        lines->at = lines->line + strspn(lines->line, BLANKS);
        if (*lines->at) {
            return true;
        }
    }
    return false;
}

bool lines_take(Lines *lines, const char *word) {
    const bool found = strncasecmp(lines->at, word, strlen(word)) == 0;
    if (found) {
        lines->at += strlen(word);
        lines->at += strspn(lines->at, BLANKS);
    }
    return found;
}

bool lines_number(Lines *lines, const char *what, double low, double high, double *number) {
    char *end = NULL;
    const double found = strtod(lines->at, &end);
    if (end == lines->at || !(found >= low && found <= high)) {
        return *lines->at
                   ? LINES_FAIL(lines, "%s is a number from %.10g to %.10g, not `%.20s`", what, low, high, lines->at)
                   : LINES_FAIL(lines, "the line ends where %s should be", what);
    }
    *number = found;
    lines->at = end + strspn(end, " \t,");
    return true;
}

void lines_complain(const Lines *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(lines->error, STATUS_MALFORMED, format, arguments);
    va_end(arguments);
    error_prefix(lines->error, "%s:%d:%td: ", lines->path, lines->number ? lines->number : 1,
                 lines->at - lines->line + 1);
}
