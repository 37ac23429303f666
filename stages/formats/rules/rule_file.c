#include "stages/formats/rules/rule_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BACKGROUND_GRAY = 48, GRADIENT_NUMBERS = 6 };

bool section_next_line(Lines *lines) {
    while (lines_next(lines)) {
        if (*lines->at != '#') {
            return *lines->at != '@';
        }
    }
    lines->at = lines->line + strlen(lines->line);
    return false;
}

bool section_at_line_end(const Lines *lines) {
    return !*lines->at || *lines->at == '#';
}

bool section_take_number(Lines *lines, const char *what, uint32_t least, uint32_t most, uint32_t *number) {
    char *end = NULL;
    const long found = isdigit((unsigned char)*lines->at) ? strtol(lines->at, &end, 10) : -1;
    if (found < (long)least || found > (long)most) {
        return section_at_line_end(lines) ? LINES_FAIL(lines, "the line ends where %s should be", what)
                                          : LINES_FAIL(lines, "%s is a number from %u to %u, not `%.*s`", what, least,
                                                       most, (int)MIN(strcspn(lines->at, " \t,#}"), 40), lines->at);
    }
    *number = (uint32_t)found;
    lines->at = end + strspn(end, " \t");
    return true;
}

static Pixel color_of(const uint32_t *channels) {
    return (Pixel){(uint16_t)(257 * channels[0]), (uint16_t)(257 * channels[1]), (uint16_t)(257 * channels[2]),
                   CHANNEL_MAX};
}

// Colours the states from 1 up with a gradient between two RGB colours.
static void fill_gradient(RuleFile *read, const uint32_t *ends) {
    const int states = read->rule.states;
    for (int state = 1; state < states; state++) {
        read->colors[state] = pixel_mix(color_of(ends), color_of(ends + 3), (double)(state - 1) / MAX(states - 2, 1));
    }
}

// Reads one line of @COLORS. Text may follow the numbers, and a line with no numbers is a comment.
static bool read_color(Lines *lines, RuleFile *read) {
    uint32_t numbers[GRADIENT_NUMBERS];
    int count = 0;
    for (; count < GRADIENT_NUMBERS && isdigit((unsigned char)*lines->at); count++) {
        if (!section_take_number(lines, count ? "a part of a colour" : "a state", 0, count ? 255 : INT32_MAX,
                                 &numbers[count])) {
            return false;
        }
        lines_take(lines, ",");
    }
    if (count == 0) {
        return true;
    }
    if (count < 4 || (count == GRADIENT_NUMBERS && numbers[0] > 255)) {
        return LINES_FAIL(lines, "a colour is a state and three numbers up to 255, and a gradient is six such numbers");
    }
    if (count == GRADIENT_NUMBERS) {
        fill_gradient(read, numbers);
    } else if (numbers[0] < MAX_STATES) {
        read->colors[numbers[0]] = color_of(numbers + 1);
    }
    lines_echo(lines);
    read->has_colors = true;
    return true;
}

static bool read_colors(Lines *lines, RuleFile *read) {
    read->colors[0] = color_of((uint32_t[]){BACKGROUND_GRAY, BACKGROUND_GRAY, BACKGROUND_GRAY});
    fill_gradient(read, (uint32_t[]){255, 0, 0, 255, 255, 0});
    bool good = true;
    while (good && section_next_line(lines)) {
        good = read_color(lines, read);
    }
    return good;
}

// Moves past the next line that is one of `headings`, and sets *which to its index. Callers search from the start of
// the text, so the sections may come in any order.
static bool find_section(Lines *lines, const char *const *headings, int *which) {
    while (lines_next(lines)) {
        for (*which = 0; headings[*which]; ++*which) {
            if (lines_take(lines, headings[*which]) && section_at_line_end(lines)) {
                lines_echo(lines);
                return true;
            }
        }
    }
    return false;
}

static bool read_sections(FileBytes *file, FileBytes *copy, RuleFile *read, FILE *echo, Error *error) {
    Lines lines;
    int which = 0;
    if (!lines_open(&lines, file, echo, error)) {
        return false;
    }
    if (!find_section(&lines, (const char *const[]){"@TABLE", "@TREE", NULL}, &which)) {
        return FAIL(error, STATUS_MALFORMED, "%s has no @TABLE and no @TREE", file->path);
    }
    errno = 0;
    if (!(which ? tree_read : table_read)(&lines, &read->rule.diagram)) {
        error_blame_memory(error, "read a rule file");
        return false;
    }
    read->rule.states = read->rule.diagram.states;
    return lines_open(&lines, copy, echo, error) &&
           (!find_section(&lines, (const char *const[]){"@COLORS", NULL}, &which) || read_colors(&lines, read));
}

static bool copy_text(const FileBytes *file, FileBytes *copy, Error *error) {
    *copy = (FileBytes){file->path, malloc(file->size + 1), .size = file->size};
    if (!copy->data) {
        return FAIL(error, STATUS_UNAVAILABLE, "too little memory for %s", file->path);
    }
    memcpy(copy->data, file->data, file->size + 1);
    return true;
}

// Parses a rule file, but leaves the rule's name empty. This modifies the file's bytes.
static bool read_text(FileBytes *file, RuleFile *read, FILE *echo, Error *error) {
    FileBytes copy;
    *read = (RuleFile){.rule.family = RULE_DIAGRAM};
    const bool good = copy_text(file, &copy, error) && read_sections(file, &copy, read, echo, error);
    free(copy.data);
    return good;
}

bool rule_file_read(FileBytes *file, RuleFile *read, Error *error) {
    const char *const name = basename(file->path);
    const char *const ending = strrchr(name, '.');
    const bool good = read_text(file, read, NULL, error);
    snprintf(read->name.text, RULE_MOST_BYTES, "%.*s", (int)(ending ? (size_t)(ending - name) : strlen(name)), name);
    // The name is written into a pattern's header line, where these characters would end it.
    for (char *at = read->name.text; (at = strpbrk(at, ":#\r\n")); at++) {
        *at = '_';
    }
    return good;
}

static bool extract_as(const char *name, FileBytes *file, FILE *to) {
    RuleFile read;
    fprintf(to, "@RULE %s\n", name);
    const bool good = read_text(file, &read, to, &(Error){0});
    free(read.rule.diagram.entries);
    return good;
}

static bool extract(FileBytes *file, FILE *to) {
    return extract_as(basename(file->path), file, to);
}

bool embedded_rule_read(const EmbeddedRule *embedded, RuleFile *read, Error *error) {
    FileBytes copy;
    *read = (RuleFile){.has_colors = false};
    const bool good = copy_text(&embedded->text, &copy, error) && read_text(&copy, read, NULL, error);
    snprintf(read->name.text, RULE_MOST_BYTES, "%.*s", RULE_MOST_BYTES - 1, embedded->name.text);
    free(copy.data);
    return good;
}

bool embedded_rule_extract(const EmbeddedRule *embedded, FILE *to) {
    FileBytes copy;
    const bool good = copy_text(&embedded->text, &copy, &(Error){0}) && extract_as(embedded->name.text, &copy, to);
    free(copy.data);
    return good;
}

const InputFormat RULE_FORMAT = {64 << 20, extract, ".rule"};
