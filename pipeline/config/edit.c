// A text is edited by one simple splice, and then parsed to see that the splice has done what was meant.
#include "pipeline/config/edit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Returns the index of the entry, or the number of entries if the key is new.
static int entry_index(const Value *parent, const char *key) {
    if (parent->kind == VALUE_LIST) {
        return (int)MIN(strtol(key, NULL, 10), (long)parent->count);
    }
    int index = 0;
    while (index < parent->count && strcmp(parent->entries[index].key->text, key) != 0) {
        index++;
    }
    return index;
}

static const Value *with_value(Pool *pool, const Value *parent, const char *const *path, const Value *value) {
    const int index = entry_index(parent, *path);
    Value *const copy = tree_copy(pool, parent);
    if (index == parent->count) {
        if (value) {
            tree_add(pool, copy, parent->kind == VALUE_MAP ? *path : NULL, value);
        }
    } else if (path[1] || value) {
        copy->entries[index].value = path[1] ? with_value(pool, parent->entries[index].value, path + 1, value) : value;
    } else {
        memmove(copy->entries + index, copy->entries + index + 1, (size_t)(--copy->count - index) * sizeof(Entry));
    }
    return copy;
}

const Value *edit_tree(Pool *pool, const Value *root, const Edit *edit) {
    return with_value(pool, root, edit->path, edit->value);
}

// The order of a mapping's keys does not count.
static bool are_equal(const Value *one, const Value *other) {
    bool equal = one->kind == other->kind && one->count == other->count && strcmp(one->text, other->text) == 0;
    for (int i = 0; equal && i < one->count; i++) {
        const Entry entry = one->entries[i];
        const bool is_in_place = !entry.key || strcmp(entry.key->text, other->entries[i].key->text) == 0;
        const Value *const partner = is_in_place ? other->entries[i].value : map_value(other, entry.key->text);
        equal = partner && are_equal(entry.value, partner);
    }
    return equal;
}

typedef struct {
    Pool *pool;
    const char *text;
    const char *newline;
} Document;

// libyaml counts characters, and skips a byte order mark.
static const char *at_character(const Document *document, size_t index) {
    const char *at = document->text + (strncmp(document->text, "\ufeff", 3) == 0 ? 3 : 0);
    for (; index > 0 && *at; index--) {
        while ((*++at & 0xc0) == 0x80) {
        }
    }
    return at;
}

static const char *start_of(const Document *document, Entry entry) {
    return at_character(document, (entry.key ? entry.key : entry.value)->start);
}

// Returns the entry that is written last within the value, or NULL. Entries from aliases are written elsewhere.
static const Entry *last_written(const Value *parent) {
    const Entry *last = NULL;
    size_t latest = parent->start;
    for (const Entry *entry = parent->entries; entry && entry < parent->entries + parent->count; entry++) {
        const size_t start = (entry->key ? entry->key : entry->value)->start;
        last = start >= latest ? entry : last;
        latest = MAX(latest, start);
    }
    return last;
}

// Returns the end of the entry's last token, before any comment or blank line.
static const char *end_of(const Document *document, Entry entry) {
    const Value *const value = entry.value;
    if (entry.key && value->start < entry.key->start) {
        const char *const alias = strchrnul(start_of(document, entry), '*');
        return alias + strcspn(alias, " \t\r\n,]}");
    }
    if (value->kind != VALUE_SCALAR && value->is_block && last_written(value)) {
        return end_of(document, *last_written(value));
    }
    const char *end = at_character(document, value->end);
    while (end > document->text && isspace((unsigned char)end[-1])) {
        end--;
    }
    return end;
}

static const char *line_start(const Document *document, const char *at) {
    while (at > document->text && at[-1] != '\n') {
        at--;
    }
    return at;
}

static const char *splice(const Document *document, const char *from, const char *to, const char *inserted) {
    return pool_print(document->pool, "%.*s%s%s", (int)(from - document->text), document->text, inserted, to);
}

// Spells a value on one line, as it may stand within brackets. In a block, a text of several lines keeps its lines.
static const char *spelled(const Document *document, const Value *value, const Value *parent, int indent) {
    Pool *const pool = document->pool;
    const size_t length = strlen(value->text);
    if (parent->is_block && strchr(value->text, '\n') && !isspace((unsigned char)value->text[0])) {
        const char *block = value->text[length - 1] == '\n' ? "|" : "|-";
        for (const char *line = value->text; *line; line += *line == '\n') {
            const int bytes = (int)strcspn(line, "\n");
            block = pool_print(pool, "%s%s%*s%.*s", block, document->newline, bytes ? indent + 2 : 0, "", bytes, line);
            line += bytes;
        }
        return block;
    }
    Value *const list = tree_empty(pool, value, VALUE_LIST, 1);
    tree_add(pool, list, NULL, value);
    const char *const flow = tree_yaml(pool, list, 0);
    return pool_print(pool, "%.*s", (int)MAX(strlen(flow), (size_t)3) - 3, flow + (*flow != '\0'));
}

// The indentation of a block's keys, or of its dashes.
static int indent_of(const Document *document, Entry entry) {
    const char *const start = start_of(document, entry);
    return entry.key ? entry.key->column - 1 : (int)strspn(line_start(document, start), " ");
}

// A new key goes last in its mapping. It goes first in the root, which usually ends with its long list of stages, and
// in a mapping that has only a `<<`.
static const char *add_entry_text(const Document *document, const Value *parent, bool is_root, const char *key,
                                  const Value *value) {
    Pool *const pool = document->pool;
    const Entry *const last = is_root ? NULL : last_written(parent);
    const int indent = last ? indent_of(document, *last) : parent->column - 1;
    const char *const label = parent->kind == VALUE_MAP ? pool_print(pool, "%s: ", key) : parent->is_block ? "- " : "";
    const char *const entry = pool_print(pool, "%s%s", label, spelled(document, value, parent, indent));
    const char *const gap = parent->is_block ? pool_print(pool, "%s%*s", document->newline, indent, "") : ", ";
    if (!last) {
        const char *const first = at_character(document, parent->start + !parent->is_block);
        return splice(document, first, first, pool_print(pool, "%s%s", entry, gap));
    }
    const char *end = end_of(document, *last);
    end += parent->is_block ? strcspn(end, "\r\n") : 0;
    return splice(document, end, end, pool_print(pool, "%s%s", gap, entry));
}

static const char *remove_entry_text(const Document *document, const Value *parent, int index) {
    const Entry *const entries = parent->entries;
    const char *const start = start_of(document, entries[index]);
    const char *const end = end_of(document, entries[index]);
    if (parent->is_block) {
        const char *const next_line = strchrnul(end, '\n');
        return splice(document, line_start(document, start), next_line + (*next_line != '\0'), "");
    }
    return index > 0 ? splice(document, end_of(document, entries[index - 1]), end, "")
                     : splice(document, start, end + strspn(end, ", "), "");
}

static const char *replace_value_text(const Document *document, const Value *parent, Entry entry, const Value *value) {
    const char *const text = spelled(document, value, parent, indent_of(document, entry));
    return entry.key ? splice(document, at_character(document, entry.key->end), end_of(document, entry),
                              pool_print(document->pool, ": %s", text))
                     : splice(document, start_of(document, entry), end_of(document, entry), text);
}

static const char *splice_edit(const Document *document, const Value *root, const Edit *edit) {
    const Value *parent = root;
    const char *const *key = edit->path;
    for (; key[1]; key++) {
        parent = parent->entries[entry_index(parent, *key)].value;
    }
    const int index = entry_index(parent, *key);
    const Value *const written_key = index < parent->count ? parent->entries[index].key : NULL;
    const bool is_written_here = index < parent->count && (!written_key || written_key->start >= parent->start);
    if (!is_written_here) {
        return edit->value ? add_entry_text(document, parent, parent == root, *key, edit->value) : document->text;
    }
    return edit->value ? replace_value_text(document, parent, parent->entries[index], edit->value)
                       : remove_entry_text(document, parent, index);
}

const char *edit_text(Pool *pool, const char *text, const Edit *edit) {
    static const Origin origin = {.name = "", .folder = ""};
    Pool brief = {0};
    const Value *const before = tree_parse(&brief, &origin, text, strlen(text), &(Error){0});
    const Document document = {&brief, text, strstr(text, "\r\n") ? "\r\n" : "\n"};
    const char *const edited = before ? splice_edit(&document, before, edit) : NULL;
    const Value *const after = edited ? tree_parse(&brief, &origin, edited, strlen(edited), &(Error){0}) : NULL;
    const char *const result =
        after && are_equal(after, edit_tree(&brief, before, edit)) ? pool_print(pool, "%s", edited) : NULL;
    pool_free(&brief);
    return result;
}
