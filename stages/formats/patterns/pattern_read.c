#include "stages/formats/patterns/pattern.h"
#include "stages/option.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

// How rows of plain cells use blanks: for dead cells, or else to indent them and to space them out, all alike.
typedef struct {
    bool blank_is_dead;
    int64_t indent, stride; // In columns. Below zero until a row has shown them.
} Spacing;

typedef struct {
    const PatternText *source;
    const char *at, *end;
    Pattern *pattern;
    RunReader run_reader; // NULL while measuring.
    void *context;
    bool blocks; // Life 1.05: `#P x y` places the rows after it.
    bool strict; // In RLE, `o` is the only small letter that is live.
    Spacing spacing;
    Error *error;
} Reader;

static PRINTF_LIKE(2) void complain(const Reader *reader, const char *format, ...) {
    size_t line = 1;
    const char *start = reader->source->text;
    for (const char *at = start; at < reader->at; at++) {
        if (*at == '\n' || (*at == '\r' && (at + 1 == reader->end || at[1] != '\n'))) {
            line++;
            start = at + 1;
        }
    }
    va_list arguments;
    va_start(arguments, format);
    error_set_list(reader->error, STATUS_MALFORMED, format, arguments);
    va_end(arguments);
    error_prefix(reader->error, "%s:%zu:%td: ", reader->source->name, line, reader->at - start + 1);
}
#define REFUSE(...) (complain(__VA_ARGS__), failed())

static int peek(const Reader *reader) {
    return reader->at < reader->end ? (unsigned char)*reader->at : EOF;
}

static bool refuse_character(const Reader *reader, const char *wanted) {
    const int found = peek(reader);
    if (found == EOF || found == '\n' || found == '\r') {
        return REFUSE(reader, "the %s ends where %s should be", found == EOF ? "text" : "line", wanted);
    }
    return isprint(found) ? REFUSE(reader, "`%c` stands where %s should be", found, wanted)
                          : REFUSE(reader, "the byte 0x%02x stands where %s should be; a pattern is plain ASCII text",
                                   (unsigned)found, wanted);
}

static void skip_blanks(Reader *reader) {
    while (peek(reader) == ' ' || peek(reader) == '\t') {
        reader->at++;
    }
}

static bool at_line_end(const Reader *reader) {
    return peek(reader) == '\n' || peek(reader) == '\r' || peek(reader) == EOF;
}

static void next_line(Reader *reader) {
    while (!at_line_end(reader)) {
        reader->at++;
    }
    reader->at += peek(reader) == '\r';
    reader->at += peek(reader) == '\n';
}

static bool take(Reader *reader, const char *word) {
    skip_blanks(reader);
    const size_t length = strlen(word);
    const bool found = (size_t)(reader->end - reader->at) >= length && strncasecmp(reader->at, word, length) == 0;
    reader->at += found ? length : 0;
    return found;
}

// Saturates far above any size that is taken.
static int64_t add_digit(int64_t number, int digit) {
    return MIN(number * 10 + digit - '0', INT64_C(1) << 40);
}

static bool take_integer(Reader *reader, int64_t *number) {
    const bool negative = take(reader, "-");
    take(reader, "+");
    const char *const start = reader->at;
    for (*number = 0; isdigit(peek(reader)); reader->at++) {
        *number = add_digit(*number, peek(reader));
    }
    *number = negative ? -*number : *number;
    return reader->at > start || refuse_character(reader, "a number");
}

static bool within_limits(const Reader *reader, int64_t low, int64_t high) {
    return (low >= -MAX_SIDE && high <= MAX_SIDE) ||
           REFUSE(reader, "the pattern reaches more than %d cells from its origin", MAX_SIDE);
}

static bool take_point(Reader *reader, Point *point) {
    int64_t x = 0;
    int64_t y = 0;
    if (!take_integer(reader, &x) || (take(reader, ","), !take_integer(reader, &y)) ||
        !within_limits(reader, MIN(x, y), MAX(x, y))) {
        return false;
    }
    *point = (Point){(int)x, (int)y};
    return true;
}

static void take_rule(Reader *reader) {
    skip_blanks(reader);
    const char *const start = reader->at;
    while (!at_line_end(reader) && peek(reader) != '#') {
        reader->at++;
    }
    int length = (int)strnlen(start, (size_t)MIN(reader->at - start, RULE_TEXT_BYTES - 1));
    while (length > 0 && (start[length - 1] == ',' || !isgraph((unsigned char)start[length - 1]))) {
        length--;
    }
    snprintf(reader->pattern->rule.text, RULE_TEXT_BYTES, "%.*s", length, start);
}

static bool add_run(const Reader *reader, int64_t x, int64_t y, int64_t count, int state) {
    if (!within_limits(reader, MIN(x, y), MAX(x + count, y + 1))) {
        return false;
    }
    Pattern *const pattern = reader->pattern;
    const Rect run = {(int)x, (int)y, (int)count, 1};
    if (reader->run_reader) {
        return state == 0 || reader->run_reader(reader->context, run, state);
    }
    pattern->box = rect_around(pattern->box, run);
    pattern->live = state > 0 ? rect_around(pattern->live, run) : pattern->live;
    pattern->states = MAX(pattern->states, state + 1);
    return true;
}

// `.` and A to X are states 0 to 24, and p to y before them add 24 each. As two states, b is dead and any other letter
// live.
static bool take_state(Reader *reader, int *state) {
    const int first = peek(reader);
    const int second = reader->at + 1 < reader->end ? reader->at[1] : EOF;
    if (first >= 'p' && first <= 'y' && second >= 'A' && second <= 'X') {
        *state = 24 * (first - 'p' + 1) + second - 'A' + 1;
        reader->at++;
    } else if (first >= 'A' && first <= 'X') {
        *state = first - 'A' + 1;
    } else if (reader->strict && islower(first) && first != 'b' && first != 'o') {
        return REFUSE(reader, "`%c` is no cell; `rle` takes a pattern's cells, such as `bo$2bo$3o!`, and `path` a file",
                      first);
    } else if (first == '.' || first == '*' || islower(first)) {
        *state = first != '.' && first != 'b';
    } else {
        return refuse_character(reader, "a cell, `$` or `!`");
    }
    if (*state >= MAX_STATES) {
        return REFUSE(reader, "a state is at most %d", MAX_STATES - 1);
    }
    reader->at++;
    return true;
}

// A count may be split over lines. Gives -1 if there is none.
static int64_t take_count(Reader *reader) {
    int64_t count = -1;
    for (int next = peek(reader); isdigit(next) || isspace(next) || next == '#'; next = peek(reader)) {
        if (next == '#') {
            next_line(reader);
        } else {
            count = isdigit(next) ? add_digit(MAX(count, 0), next) : count;
            reader->at++;
        }
    }
    return count;
}

static bool read_rle_body(Reader *reader) {
    for (int64_t x = 0, y = 0;;) {
        const int64_t stated = take_count(reader);
        const int64_t count = MAX(stated, 1);
        int state = 0;
        if (stated < 0 && (peek(reader) == '!' || peek(reader) == EOF)) {
            return peek(reader) == '!' || reader->source->is_inline ||
                   REFUSE(reader, "the pattern has no `!` at its end, so the file may be cut off");
        }
        if (peek(reader) == '!') {
            return REFUSE(reader, "a count stands before `!`");
        }
        if (peek(reader) == '$') {
            reader->at++;
            x = 0;
            y = MIN(y + count, INT64_C(1) << 40);
        } else if (take_state(reader, &state) && add_run(reader, x, y, count, state)) {
            x += count;
        } else {
            return false;
        }
    }
}

static bool take_side(Reader *reader, int *side) {
    int64_t number = 0;
    if (!(take(reader, "=") || refuse_character(reader, "`=`")) || !take_integer(reader, &number) ||
        !within_limits(reader, 0, number)) {
        return false;
    }
    *side = (int)MAX(number, 0);
    take(reader, ",");
    return true;
}

// After `x`.
static bool read_rle_header(Reader *reader) {
    Rect *const box = &reader->pattern->box;
    if (!take_side(reader, &box->width) || !(take(reader, "y") || refuse_character(reader, "`y`")) ||
        !take_side(reader, &box->height)) {
        return false;
    }
    if (take(reader, "rule")) {
        if (!take(reader, "=")) {
            return refuse_character(reader, "`=`");
        }
        take_rule(reader);
    }
    return true;
}

// Where the cell at the reader belongs, if `before` cells have come before it in its line.
static bool find_column(Reader *reader, const char *line, int64_t before, int64_t *x) {
    Spacing *const spacing = &reader->spacing;
    const int64_t column = reader->at - line;
    *x = spacing->blank_is_dead ? column : before;
    if (spacing->blank_is_dead) {
        return true;
    }
    spacing->indent = spacing->indent < 0 ? column : spacing->indent;
    spacing->stride = spacing->stride < 0 && before == 1 ? column - spacing->indent : spacing->stride;
    return column == spacing->indent + before * spacing->stride ||
           REFUSE(reader, "blanks put this cell out of line with the others; write `.` for each dead cell");
}

// The reader is past the blanks that begin the line.
static bool read_row(Reader *reader, const char *line, Point start) {
    for (int64_t count = 0, x = 0; !at_line_end(reader); reader->at++, skip_blanks(reader)) {
        if (!peek(reader) || !strchr(".Oo*X", peek(reader))) {
            return refuse_character(reader, "a cell (`.`, `O` or `*`)");
        }
        if (!find_column(reader, line, count++, &x) || !add_run(reader, start.x + x, start.y, 1, peek(reader) != '.')) {
            return false;
        }
    }
    return within_limits(reader, 0, start.y);
}

// Spaces are dead cells where no row has a `.` or a tab. If every row begins with one, they might be an indent.
static bool find_spacing(Reader *reader) {
    const char *first_row = NULL;
    bool indented = true;
    reader->spacing = (Spacing){false, -1, -1};
    for (Reader ahead = *reader; peek(&ahead) != EOF; next_line(&ahead)) {
        const char *const line = ahead.at;
        if (take(&ahead, "#") || take(&ahead, "!") || at_line_end(&ahead)) {
            continue;
        }
        first_row = first_row ? first_row : line;
        indented &= ahead.at > line;
        for (ahead.at = line; !at_line_end(&ahead); ahead.at++) {
            if (peek(&ahead) == '.' || peek(&ahead) == '\t') {
                return true;
            }
        }
    }
    reader->spacing.blank_is_dead = true;
    if (first_row && indented) {
        reader->at = first_row;
        return REFUSE(
            reader,
            "every row begins with a space, which may be an indent or a dead cell; write `.` for each dead cell");
    }
    return true;
}

static bool read_rows(Reader *reader) {
    if (!find_spacing(reader)) {
        return false;
    }
    Point start = {0, 0};
    for (; peek(reader) != EOF; next_line(reader)) {
        const char *const line = reader->at;
        if (reader->blocks && take(reader, "#P")) {
            // With no numbers, the block lies at the origin.
            start = (Point){0, 0};
            skip_blanks(reader);
            if (!at_line_end(reader) && !take_point(reader, &start)) {
                return false;
            }
        } else if (!take(reader, "#") && !take(reader, "!")) {
            if (!read_row(reader, line, start)) {
                return false;
            }
            start.y++;
        }
    }
    return true;
}

static bool read_coordinates(Reader *reader) {
    for (; peek(reader) != EOF; next_line(reader)) {
        Point cell;
        if (take(reader, "#") || at_line_end(reader)) {
            continue;
        }
        if (!take_point(reader, &cell) || !add_run(reader, cell.x, cell.y, 1, 1)) {
            return false;
        }
        if (!take(reader, "#") && !at_line_end(reader)) {
            return refuse_character(reader, "the end of the line");
        }
    }
    return true;
}

// After `#`. In RLE `#R` gives a position, and `#r` a rule; in Life 1.05 `#R` gives a rule.
static void read_comment(Reader *reader) {
    Pattern *const pattern = reader->pattern;
    const char *const start = reader->at;
    if (take(reader, "CXRLE")) {
        pattern->has_position = take(reader, "Pos") && take(reader, "=") && take_point(reader, &pattern->position);
    } else if (take(reader, "P ")) {
        reader->blocks |= reader->at == start + 2;
    } else if (take(reader, "R ") && reader->at == start + 2) {
        take_rule(reader);
        if (!strchr(pattern->rule.text, '/') && !isalpha((unsigned char)pattern->rule.text[0])) {
            pattern->rule.text[0] = '\0';
        }
    }
}

// Moves to the first line that is neither blank nor a `#` comment.
static void read_comments(Reader *reader) {
    for (; peek(reader) != EOF; next_line(reader)) {
        if (take(reader, "#")) {
            read_comment(reader);
        } else if (!at_line_end(reader)) {
            return;
        }
    }
}

static bool starts_rle_header(Reader reader) {
    return take(&reader, "x") && take(&reader, "=");
}

// A `!` comment, or a row of plain cells.
static bool starts_rows(Reader reader) {
    if (take(&reader, "!")) {
        return true;
    }
    while (take(&reader, ".") || take(&reader, "*") || (peek(&reader) == 'O' && take(&reader, "O"))) {
    }
    return at_line_end(&reader);
}

// A file of such rows with `o` would be refused as RLE that has no end, but inline RLE needs none.
static bool is_inline_rows(const Reader *reader) {
    return reader->source->is_inline && reader->at + strspn(reader->at, ".oO* \t\r\n") == reader->end;
}

static void skip_byte_order_mark(Reader *reader) {
    reader->at += reader->end - reader->at >= 3 && memcmp(reader->at, "\ufeff", 3) == 0 ? 3 : 0;
}

static bool read_pattern(Reader *reader) {
    skip_byte_order_mark(reader);
    const char *const start = reader->at;
    if (take(reader, "[M2]") || take(reader, "#MCell")) {
        const char *const format = reader->at[-1] == ']' ? "a macrocell" : "an MCell";
        reader->at = start;
        return REFUSE(reader, "this is %s file, which cannot be read; save it from Golly as RLE", format);
    }
    const bool coordinates = take(reader, "#Life 1.06");
    reader->blocks = take(reader, "#Life 1.05");
    const bool has_signature = coordinates || reader->blocks;
    reader->at = start;
    read_comments(reader);
    if (starts_rle_header(*reader)) {
        return take(reader, "x") && read_rle_header(reader) && read_rle_body(reader);
    }
    if (peek(reader) == EOF && !has_signature) {
        return REFUSE(reader, "there is no pattern here");
    }
    if (!(has_signature || starts_rows(*reader) || is_inline_rows(reader))) {
        reader->strict = reader->source->is_inline;
        return read_rle_body(reader);
    }
    reader->at = start;
    reader->pattern->in_rows = !coordinates && !reader->blocks;
    return coordinates ? read_coordinates(reader) : read_rows(reader);
}

bool pattern_measure(const PatternText *text, Pattern *pattern, Error *error) {
    *pattern = (Pattern){.states = 2, .in_rows = true};
    Error fault = {0};
    Reader reader = {text, text->text, text->text + text->bytes, pattern, .error = &fault};
    if (!read_pattern(&reader)) {
        *error = fault;
        return false;
    }
    pattern->box = pattern->in_rows ? rect_around(pattern->box, (Rect){0, 0, 1, 1}) : pattern->live;
    return true;
}

bool pattern_scan(const PatternText *text, RunReader reader, void *context) {
    return read_pattern(
        &(Reader){text, text->text, text->text + text->bytes, &(Pattern){0}, reader, context, .error = &(Error){0}});
}

const char *pattern_header_place(const char *text) {
    const PatternText source = {"", text, strlen(text), true};
    Reader reader = {&source, text, text + source.bytes, &(Pattern){0}, .error = &(Error){0}};
    skip_byte_order_mark(&reader);
    const bool has_signature = take(&reader, "#Life 1.0");
    if (has_signature) {
        next_line(&reader);
    }
    read_comments(&reader);
    const bool is_plain = !has_signature && !starts_rows(reader) && !is_inline_rows(&reader) &&
                          pattern_measure(&source, &(Pattern){0}, &(Error){0});
    return is_plain || peek(&reader) == EOF || starts_rle_header(reader) ? NULL : reader.at;
}
