#include "pipeline/config/tree.h"

#include "kernels/core/portable.h"

#include "stages/formulas/syntax.h"

#include <ctype.h>
#include <search.h>
#include <yaml.h>

enum { TEXT_PER_VALUE = 128 };

typedef struct {
    const char *name;
    const Value *value; // NULL until the value is fully parsed, so that a value cannot contain itself.
} Anchor;

typedef struct {
    Pool *pool;
    const Origin *origin;
    const char *text;
    size_t bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    void *anchors;
    int weight;
    Error *error;
} Reader;

static const Entry *map_entry(const Value *map, const char *key) {
    for (int i = 0; map->kind == VALUE_MAP && i < map->count; i++) {
        if (strcmp(map->entries[i].key->text, key) == 0) {
            return &map->entries[i];
        }
    }
    return NULL;
}

const Value *map_value(const Value *map, const char *key) {
    const Entry *const entry = map_entry(map, key);
    return entry ? entry->value : NULL;
}

void value_blame(const Value *value, Error *error) {
    if (value->origin->is_file) {
        error_prefix(error, "%s:%d:%d: ", value->origin->name, value->line, value->column);
    } else {
        error_prefix(error, "%s: ", value->origin->name);
    }
}

typedef struct {
    const char *at, *end;
    int line, column;
} Cursor;

// Moves on by one byte. The zero bytes of UTF-16 and the continuation bytes of UTF-8 take up no column.
static void cursor_advance(Cursor *cursor) {
    const bool ends_line = *cursor->at == '\n';
    const bool takes_column = *cursor->at && (*cursor->at & 0xc0) != 0x80;
    cursor->line += ends_line;
    cursor->column = ends_line ? 1 : cursor->column + takes_column;
    cursor->at++;
}

// YAML folds, indents and quotes a text, but keeps its visible ASCII in order. So those are matched against the file.
void value_blame_within(const Value *value, size_t offset, Error *error) {
    const Origin *const origin = value->origin;
    if (!origin->text) {
        error_prefix(error, "at character %zu, ", offset + 1);
        value_blame(value, error);
        return;
    }
    Cursor cursor = {origin->text, origin->text + origin->bytes, 1, 1};
    const int line = value->line + value->is_block;
    while (cursor.at < cursor.end && (cursor.line < line || (!value->is_block && cursor.column < value->column))) {
        cursor_advance(&cursor);
    }
    Value place = *value;
    for (size_t i = 0; i <= offset && value->text[i]; i++) {
        const bool is_kept = value->text[i] > ' ' && (unsigned char)value->text[i] < 0x80;
        while (is_kept && cursor.at < cursor.end && *cursor.at != value->text[i]) {
            cursor_advance(&cursor);
        }
        if (is_kept && cursor.at < cursor.end) {
            place.line = cursor.line;
            place.column = cursor.column + (i < offset);
            cursor_advance(&cursor);
        }
    }
    value_blame(&place, error);
}

const Value *tree_scalar(Pool *pool, const Origin *origin, const char *text) {
    Value *const value = pool_take(pool, sizeof *value);
    *value = (Value){.kind = VALUE_SCALAR, .text = text, .quoted = true, .weight = 1, .origin = origin};
    return value;
}

Value *tree_empty(Pool *pool, const Value *place, ValueKind kind, int capacity) {
    Value *const value = pool_take(pool, sizeof *value);
    *value = (Value){.kind = kind,
                     .text = "",
                     .entries = pool_take(pool, (size_t)capacity * sizeof(Entry)),
                     .origin = place->origin,
                     .line = place->line,
                     .column = place->column};
    return value;
}

Value *tree_copy(Pool *pool, const Value *value) {
    Value *const copy = tree_empty(pool, value, value->kind, value->count + 1);
    copy->text = value->text;
    for (; copy->count < value->count; copy->count++) {
        copy->entries[copy->count] = value->entries[copy->count];
    }
    return copy;
}

void tree_add(Pool *pool, Value *parent, const char *key, const Value *value) {
    parent->entries[parent->count++] = (Entry){key ? tree_scalar(pool, parent->origin, key) : NULL, value};
}

bool tree_has_key(const Value *value, const char *key) {
    bool found = map_entry(value, key);
    for (int i = 0; !found && i < value->count; i++) {
        found = tree_has_key(value->entries[i].value, key);
    }
    return found;
}

static bool print_value(FILE *stream, const Value *value) {
    bool good = fputs(value->kind == VALUE_SCALAR ? value->text : value->kind == VALUE_LIST ? "[" : "{", stream) >= 0;
    for (int i = 0; good && i < value->count; i++) {
        const Entry entry = value->entries[i];
        good = fprintf(stream, "%s%s%s", i ? "," : "", entry.key ? entry.key->text : "", entry.key ? ": " : "") >= 0 &&
               print_value(stream, entry.value);
    }
    return good && fputs(value->kind == VALUE_SCALAR ? "" : value->kind == VALUE_LIST ? "]" : "}", stream) >= 0;
}

const char *tree_text(Pool *pool, const Value *value) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *const stream = pool_require(open_memstream(&text, &bytes));
    const bool printed = print_value(stream, value);
    return pool_adopt(pool, fclose(stream) == 0 && printed ? text : NULL);
}

static Value value_at(const Reader *reader, yaml_mark_t mark) {
    return (Value){
        .text = "", .weight = 1, .origin = reader->origin, .line = (int)mark.line + 1, .column = (int)mark.column + 1};
}

// Returns the offset of line *line, counted from 0, or of the line that holds byte `limit` if earlier. Updates *line.
static size_t find_line(const Reader *reader, size_t *line, size_t limit) {
    size_t start = 0;
    size_t count = 0;
    for (size_t at = 0; at < MIN(limit, reader->bytes) && count < *line; at++) {
        if (reader->text[at] == '\n') {
            start = at + 1;
            count++;
        }
    }
    *line = count;
    return start;
}

// libyaml only names the grammar rule that failed. This returns advice on the usual causes, or "".
static const char *likely_cause(const char *line, size_t length) {
    for (size_t i = 0; i < length && (line[i] == ' ' || line[i] == '\t' || line[i] == '-'); i++) {
        if (line[i] == '\t') {
            return "; this line is indented with a tab, and YAML needs spaces";
        }
    }
    if (memmem(line, length, "```", 3)) {
        return "; remove the ``` lines that came with the copied text";
    }
    if (memmem(line, length, "\u00a0", 2)) {
        return "; this line holds a no-break space, as text copied from a page often does: type a plain one";
    }
    if (memmem(line, length, "{frame}", 7) || memmem(line, length, "{step}", 6)) {
        return "; put quotes around a path that holds {frame} or {step}";
    }
    if (memchr(line, '|', length) != memrchr(line, '|', length)) {
        return "; " BARS_ADVICE;
    }
    for (size_t i = 0; i + 3 < length; i++) {
        if (line[i] == '#' && isxdigit((unsigned char)line[i + 1]) && isxdigit((unsigned char)line[i + 2]) &&
            isxdigit((unsigned char)line[i + 3])) {
            return "; # begins a comment, so put quotes around a colour";
        }
    }
    return "";
}

static const char *cause_on_line(const Reader *reader, size_t line) {
    const char *const start = reader->text + find_line(reader, &line, SIZE_MAX);
    const char *const last = reader->text + reader->bytes;
    const char *const end = memchr(start, '\n', (size_t)(last - start));
    return likely_cause(start, (size_t)((end ? end : last) - start));
}

static bool fail_syntax(const Reader *reader) {
    const yaml_parser_t *const parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem) {
        out_of_memory();
    }
    if (parser->error == YAML_READER_ERROR) {
        yaml_mark_t mark = {.line = SIZE_MAX};
        mark.column = parser->problem_offset - find_line(reader, &mark.line, parser->problem_offset);
        const Value place = value_at(reader, mark);
        return FAIL_AT(&place, reader->error, "%s; a config is text, saved as UTF-8 or UTF-16", parser->problem);
    }
    // libyaml notices an unclosed bracket or quote late, but its context mark shows where that construct began.
    const bool unclosed = parser->context && (strstr(parser->context, "flow") || strstr(parser->context, "quoted"));
    const yaml_mark_t mark = unclosed ? parser->context_mark : parser->problem_mark;
    Value place = value_at(reader, mark);
    const char *cause = cause_on_line(reader, mark.line);
    // If a stray # has commented out the rest of a line, libyaml reports the error on the next line.
    if (!cause[0] && mark.line > 0 && (cause = cause_on_line(reader, mark.line - 1))[0]) {
        place = value_at(reader, (yaml_mark_t){.line = mark.line - 1});
    }
    return FAIL_AT(&place, reader->error, "%s%s%s%s", parser->problem, parser->context ? " " : "",
                   parser->context ? parser->context : "", cause);
}

static bool advance(Reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static int compare_anchors(const void *a, const void *b) {
    return strcmp(((const Anchor *)a)->name, ((const Anchor *)b)->name);
}

static Anchor *declare_anchor(Reader *reader, const yaml_char_t *name) {
    Anchor *const anchor = pool_take(reader->pool, sizeof *anchor);
    anchor->name = pool_print(reader->pool, "%s", (const char *)name);
    *(Anchor **)pool_require(tsearch(anchor, &reader->anchors, compare_anchors)) = anchor;
    return anchor;
}

static bool within_limits(Reader *reader, const Value *place, int weight, int depth) {
    reader->weight += weight;
    if (reader->weight > TREE_MAX_VALUES) {
        return FAIL_AT(place, reader->error, "with its aliases spelled out, this holds more than %d values",
                       TREE_MAX_VALUES);
    }
    return depth <= TREE_MAX_DEPTH || FAIL_AT(place, reader->error, "this is nested more than %d deep", TREE_MAX_DEPTH);
}

static const Value *read_alias(Reader *reader, int depth) {
    const Value place = value_at(reader, reader->event.start_mark);
    const Anchor wanted = {.name = (const char *)reader->event.data.alias.anchor};
    Anchor *const *const found = tfind(&wanted, &reader->anchors, compare_anchors);
    if (!found || !(*found)->value) {
        FAIL_AT(&place, reader->error, found ? "*%s is used inside itself" : "no anchor &%s comes before this alias",
                wanted.name);
        return NULL;
    }
    const Value *const value = (*found)->value;
    return within_limits(reader, &place, value->weight, depth + value->height) ? value : NULL;
}

static void add_entry(Pool *pool, Value *parent, Entry entry) {
    parent->entries = pool_grow(pool, parent->entries, parent->count, sizeof entry);
    parent->entries[parent->count++] = entry;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const Value *)a)->text, ((const Value *)b)->text);
}

// Applies a `<<` merge: adds the entries of `source`, a mapping or a list of mappings, whose keys are not in `keys`.
static bool merge(Reader *reader, Value *map, const Value *source, void **keys) {
    if (source->kind == VALUE_SCALAR) {
        return FAIL_AT(source, reader->error, "`<<` takes a mapping, such as *name, or a list of mappings");
    }
    for (int i = 0; i < source->count; i++) {
        const Entry entry = source->entries[i];
        if (source->kind == VALUE_LIST) {
            if (!merge(reader, map, entry.value, keys)) {
                return false;
            }
        } else if (!tfind(entry.key, keys, compare_keys)) {
            pool_require(tsearch(entry.key, keys, compare_keys));
            add_entry(reader->pool, map, entry);
        }
    }
    return true;
}

// Detects an unquoted f(a, b) within {...}, where YAML ends the value at the comma and makes `b)` a key.
static bool is_cut_by_comma(const Value *map, int index) {
    const Value *const value = map->entries[index].value;
    const Value *const next = index + 1 < map->count ? map->entries[index + 1].value : NULL;
    int open = 0;
    for (const char *at = value->text; *at; at++) {
        open += (*at == '(') - (*at == ')');
    }
    return open > 0 && !value->quoted && next && next->kind == VALUE_SCALAR && !next->text[0];
}

// Refuses repeated keys, and replaces `<<` with the entries that it merges in. The mapping's own keys win.
static bool settle_keys(Reader *reader, Value *map) {
    const Value written = *map;
    const Value *merged = NULL;
    void *keys = NULL;
    bool good = true;
    map->count = 0;
    for (int i = 0; good && i < written.count; i++) {
        const Entry entry = written.entries[i];
        const Value *const *const earlier = tfind(entry.key, &keys, compare_keys);
        if (entry.key->kind != VALUE_SCALAR) {
            good = FAIL_AT(entry.key, reader->error, "a key must be a plain word");
        } else if (is_cut_by_comma(&written, i)) {
            good = FAIL_AT(entry.value, reader->error,
                           "within {...} a comma ends a value, so put quotes around `%.80s, ...`", entry.value->text);
        } else if (earlier) {
            good = FAIL_AT(entry.key, reader->error, "`%.80s` is given twice; the first is on line %d", entry.key->text,
                           (*earlier)->line);
        } else if (strcmp(entry.key->text, "<<") == 0) {
            merged = entry.value;
        } else {
            add_entry(reader->pool, map, entry);
        }
        pool_require(tsearch(entry.key, &keys, compare_keys));
    }
    good = good && (!merged || merge(reader, map, merged, &keys));
    tdestroy(keys, pool_keep);
    return good;
}

static const Value *read_value(Reader *reader, int depth);

static bool read_children(Reader *reader, Value *parent, int depth) {
    const int weight_before = reader->weight;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT || reader->event.type == YAML_MAPPING_END_EVENT) {
            parent->weight += reader->weight - weight_before;
            return parent->kind == VALUE_LIST || settle_keys(reader, parent);
        }
        Entry entry = {0};
        if (parent->kind == VALUE_MAP && !((entry.key = read_value(reader, depth + 1)) && advance(reader))) {
            return false;
        }
        if (!(entry.value = read_value(reader, depth + 1))) {
            return false;
        }
        parent->height = MAX(parent->height, entry.value->height + 1);
        add_entry(reader->pool, parent, entry);
    }
    return false;
}

// Reads the value that begins with the current event.
static const Value *read_value(Reader *reader, int depth) {
    const yaml_event_t *const event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(reader, depth);
    }
    Value *const value = pool_take(reader->pool, sizeof *value);
    *value = value_at(reader, event->start_mark);
    value->start = event->start_mark.index;
    const yaml_char_t *name = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        name = event->data.scalar.anchor;
        value->text = pool_print(reader->pool, "%s", (const char *)event->data.scalar.value);
        value->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
        value->is_block = event->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
        value->weight += (int)(event->data.scalar.length / TEXT_PER_VALUE);
        if (strlen(value->text) != event->data.scalar.length) {
            FAIL_AT(value, reader->error, "text cannot hold the character \\0");
            return NULL;
        }
    } else {
        value->kind = event->type == YAML_SEQUENCE_START_EVENT ? VALUE_LIST : VALUE_MAP;
        name = value->kind == VALUE_LIST ? event->data.sequence_start.anchor : event->data.mapping_start.anchor;
        value->is_block = value->kind == VALUE_LIST ? event->data.sequence_start.style == YAML_BLOCK_SEQUENCE_STYLE
                                                    : event->data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE;
    }
    Anchor *const anchor = name ? declare_anchor(reader, name) : NULL;
    if (!within_limits(reader, value, value->weight, depth) ||
        (value->kind != VALUE_SCALAR && !read_children(reader, value, depth))) {
        return NULL;
    }
    value->end = event->end_mark.index;
    if (anchor) {
        anchor->value = value;
    }
    return value;
}

// Reads the one document. Empty documents, as after a closing `---`, are skipped. With none, returns an empty scalar.
static const Value *read_stream(Reader *reader) {
    Value *const empty = pool_take(reader->pool, sizeof *empty);
    *empty = value_at(reader, (yaml_mark_t){0});
    const Value *root = empty;
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            return root;
        }
        if (reader->event.type == YAML_DOCUMENT_START_EVENT) {
            const Value *const document = advance(reader) ? read_value(reader, 0) : NULL;
            if (!document) {
                return NULL;
            }
            if (document->kind != VALUE_SCALAR || document->quoted || document->text[0]) {
                if (root != empty) {
                    FAIL_AT(document, reader->error,
                            "a second document begins here, and a config has one: remove the `---`");
                    return NULL;
                }
                root = document;
            }
        }
    }
    return NULL;
}

const Value *tree_parse(Pool *pool, const Origin *origin, const char *text, size_t bytes, Error *error) {
    Reader reader = {.pool = pool, .origin = origin, .text = text, .bytes = bytes, .error = error};
    if (!yaml_parser_initialize(&reader.parser)) {
        out_of_memory();
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, bytes);
    const Value *const root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    tdestroy(reader.anchors, pool_keep);
    return root;
}

bool map_check_keys(const Value *map, const Names *names, const char *owner, Error *error) {
    for (int i = 0; i < map->count; i++) {
        const Value *const key = map->entries[i].key;
        if (names_find(names, key->text) >= 0) {
            continue;
        }
        if (strchr(key->text, ':')) {
            return FAIL_AT(key, error, "`%.80s` is read as one key: put a space after the colon", key->text);
        }
        FAIL_AT(key, error, "%s has no key `%.80s`", owner, key->text);
        names_suggest(names, key->text, error);
        return false;
    }
    return true;
}
