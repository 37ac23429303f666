#include "stages/formats/csv.h"

#include <stdlib.h>

static bool looks_like_formula(const char *text) {
    char *end = NULL;
    (void)strtod(text, &end);
    const bool number = !*end && !text[strspn(text, "0123456789+-.eE")];
    const char lead = text[strspn(text, " ")];
    return lead && strchr("=+-@\t\r", lead) && !number;
}

bool csv_write_field(Sink *sink, const char *text, bool first) {
    const char *const quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    bool written = sink_print(sink, "%s%s%s", first ? "" : ",", quote, looks_like_formula(text) ? "'" : "");
    for (const char *inner = NULL; written && (inner = strchr(text, '"')); text = inner + 1) {
        written = sink_print(sink, "%.*s\"\"", (int)(inner - text), text);
    }
    return written && sink_print(sink, "%s%s", text, quote);
}
