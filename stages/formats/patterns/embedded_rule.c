// Finds a rule that is embedded in an RLE file. Golly lets the text of a rule file follow the cells, starting at a line
// `@RULE NAME`.
#include "stages/formats/patterns/pattern_text.h"

#include <stdlib.h>

// Finds the next line that begins with `word`, and moves past the word. Returns false if there is no such line.
static bool find_line(Reader *reader, const char *word) {
    for (next_line(reader); peek(reader) != EOF; next_line(reader)) {
        if (take(reader, word)) {
            return true;
        }
    }
    return false;
}

static bool has_line(Reader reader, const char *word) {
    return find_line(&reader, word);
}

bool pattern_embedded_rule(const PatternText *text, const Pattern *pattern, EmbeddedRule *embedded, Error *error) {
    Pattern named = {.states = 2};
    Reader reader = {text, text->text + pattern->rle_end, text->text + text->bytes, &named, .error = error};
    *embedded = (EmbeddedRule){.text.path = text->name};
    // A rule with no table or tree gives only colours. Like Golly, gridloom then looks for a rule file instead.
    if (pattern->rle_end == 0 || !find_line(&reader, "@RULE") || !isblank(peek(&reader)) ||
        !(has_line(reader, "@TABLE") || has_line(reader, "@TREE"))) {
        return true;
    }
    reader_take_rule(&reader);
    embedded->name = named.rule;
    const char *start = NULL;
    const size_t blank_lines = reader_line_number(&reader, &start) - 1;
    const size_t bytes = (size_t)(reader.end - start);
    char *const copy = calloc(blank_lines + bytes + 1, 1);
    if (!copy) {
        return FAIL(error, STATUS_UNAVAILABLE, "too little memory for %s", text->name);
    }
    memset(copy, '\n', blank_lines);
    memcpy(copy + blank_lines, start, bytes);
    embedded->text = (FileBytes){text->name, copy, .size = blank_lines + bytes};
    return true;
}
