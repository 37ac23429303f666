#include "pipeline/record/record.h"

#include "pipeline/folder/draft.h"
#include "pipeline/folder/folder.h"

#include <errno.h>
#include <stdlib.h>

static const char *const LISTS[] = {"outputs", "earlier"};

const char *record_text(const json_t *object, const char *key) {
    const char *const text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int record_count(const json_t *object, const char *key) {
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count >= 0 && count <= INT32_MAX ? (int)count : 0;
}

bool record_path_is_inside(const char *path) {
    return path[0] && path[0] != '/' && !strstr(path_join("/", path_join(path, "").text).text, "/../");
}

static bool read_file(const json_t *entry, File *file) {
    *file = (File){record_count(entry, "frame"), (uint64_t)json_integer_value(json_object_get(entry, "step")), {0}};
    return digest_parse(record_text(entry, "digest"), &file->digest) &&
           record_path_is_inside(record_text(entry, "path"));
}

static bool is_whole(const json_t *record) {
    bool whole = record_count(record, "format") > 0 && record_text(record, "status")[0] &&
                 json_is_object(json_object_get(record, "config"));
    for (int list = 0; list < COUNT(LISTS); list++) {
        const json_t *const entries = json_object_get(record, LISTS[list]);
        for (size_t i = 0; whole && i < json_array_size(entries); i++) {
            whole = read_file(json_array_get(entries, i), &(File){0});
        }
    }
    return whole;
}

json_t *record_read(const char *folder, Error *error) {
    const Path path = path_join(folder, RECORD_FILE);
    FILE *const file = fopen(path.text, "rbe");
    if (!file) {
        error_set(error, STATUS_MISSING, "cannot read %s: %s", path.text, strerror(errno));
        return NULL;
    }
    json_error_t problem;
    json_t *const record = json_loadf(file, 0, &problem);
    fclose(file);
    if (!record) {
        error_set(error, STATUS_MALFORMED, "%s:%d:%d: the record is damaged: %s", path.text, problem.line,
                  problem.column, problem.text);
    } else if (record_count(record, "format") > RECORD_FORMAT) {
        error_set(error, STATUS_CONFIG, "%s has format %d, and this gridloom reads up to %d: upgrade it", path.text,
                  record_count(record, "format"), RECORD_FORMAT);
    } else if (!is_whole(record)) {
        error_set(error, STATUS_MALFORMED, "%s is damaged, or is not a record of gridloom's", path.text);
    } else {
        return record;
    }
    json_decref(record);
    return NULL;
}

json_t *record_require(const char *folder, Error *error) {
    json_t *const record = record_read(folder, error);
    error->status = error->status == STATUS_CONFIG ? STATUS_MALFORMED : error->status;
    return record;
}

// With the links among its folders resolved. The file itself need not be there.
static Path absolute_path(const char *path) {
    Path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(basename(path) - path), path);
    Path real;
    return realpath(folder.text, real.text) ? path_join(real.text, basename(path)) : path_join("", path);
}

json_t *record_place(const char *folder, const char *path) {
    const Path target = absolute_path(path);
    Path from = absolute_path(path_join(folder, "").text);
    size_t shared = 0;
    for (size_t i = 0; from.text[i] && from.text[i] == target.text[i]; i++) {
        shared = from.text[i] == '/' ? i + 1 : shared;
    }
    Path relative = path_join("", target.text + shared);
    for (const char *at = from.text + shared; *at; at++) {
        relative = *at == '/' ? path_join("..", relative.text) : relative;
    }
    return pool_require(
        json_pack("{so*so*}", "path", json_string(target.text), "from_here", json_string(relative.text)));
}

void record_find(json_t *place, const char *folder, Path *candidates) {
    const char *const relative = record_text(place, "from_here");
    candidates[0] = path_join(relative[0] ? folder : "", relative);
    candidates[1] = path_join("", record_text(place, "path"));
}

bool record_check_owner(json_t *record, const char *folder, const char *owner, Error *error) {
    json_t *const ours = record_place(folder, owner);
    json_t *const theirs = json_object_get(record, "source");
    const bool same = strcmp(record_text(ours, "path"), record_text(theirs, "path")) == 0 ||
                      strcmp(record_text(ours, "from_here"), record_text(theirs, "from_here")) == 0;
    json_decref(ours);
    return same || FAIL(error, STATUS_USAGE, "%s holds the results of another config, %s; choose a folder with --out",
                        folder, record_text(theirs, "path"));
}

bool record_claim(const char *folder, const char *owner, json_t **record, Error *warning, Error *error) {
    Error fault = {0};
    *record = record_read(folder, &fault);
    if (fault.status == STATUS_CONFIG) {
        return FAIL(error, STATUS_MALFORMED, "%s", fault.message);
    }
    if (fault.status == STATUS_MALFORMED) {
        *warning = fault;
        error_append(warning, "; it is kept as %s, and nothing counts as up to date",
                     basename(folder_set_aside(path_join(folder, RECORD_FILE).text).text));
    }
    return !*record || !owner || record_check_owner(*record, folder, owner, error);
}

json_t *record_new(const char *status, const char *backend, const Source *source, const char *folder) {
    return pool_require(json_pack("{sissssssso}", "format", RECORD_FORMAT, "status", status, "version",
                                  GRIDLOOM_VERSION, "backend", backend, "source", record_place(folder, source->path)));
}

static bool write_entry(Sink *sink, const Node *node, const File *file, const Digest *film, bool first) {
    const char *const pattern = node_output(node)->path;
    json_t *const entry = pool_require(json_pack(
        "{ssss*sisIssss*so*}", "path", file_name(node, file).text, "pattern", path_varies(pattern) ? pattern : NULL,
        "frame", file->frame, "step", (json_int_t)file->step, "digest", digest_text(file->digest).text, "frames_digest",
        film ? digest_text(*film).text : NULL, "table", node_is_table(node) ? json_true() : NULL));
    char *const text = pool_require(json_dumps(entry, 0));
    const bool written = sink_print(sink, "%s\n    %s", first ? "" : ",", text);
    free(text);
    json_decref(entry);
    return written;
}

// A line for each file, made as it is written, because there may be millions.
static bool write_list(Sink *sink, const Ledger *ledger, bool earlier) {
    bool written = sink_print(sink, ",\n  \"%s\": [", LISTS[earlier]);
    bool first = true;
    for (int i = 0; i < ledger->plan->count; i++) {
        const Node *const node = ledger->plan->order[i];
        const Shelf *const shelf = &ledger->shelves[i];
        const Files *const files = earlier ? &shelf->earlier : &shelf->kept;
        for (size_t j = 0; written && j < files->count; j++) {
            if (!earlier || !ledger_holds(ledger, file_name(node, &files->files[j]).text)) {
                written = write_entry(sink, node, &files->files[j],
                                      node_is_film(node) && !earlier ? &shelf->film : NULL, first);
                first = false;
            }
        }
    }
    return written && sink_print(sink, first ? "]" : "\n  ]");
}

typedef struct {
    json_t *record;
    const Ledger *ledger;
} Contents;

static bool write_contents(Sink *sink, void *context) {
    const Contents *const contents = context;
    Pool pool = {0};
    const char *const head = resolved_text(&pool, contents->record, JSON_INDENT(2));
    const bool written = sink_write(sink, head, strlen(head) - strlen("\n}")) &&
                         (!contents->ledger ||
                          (write_list(sink, contents->ledger, false) && write_list(sink, contents->ledger, true))) &&
                         sink_print(sink, "\n}\n");
    pool_free(&pool);
    return written;
}

bool record_write(const char *folder, json_t *record, const Ledger *ledger, Error *error) {
    return draft_write(folder, RECORD_FILE, write_contents, &(Contents){record, ledger}, error);
}

static void add_entry(Ledger *ledger, const json_t *entry, bool same) {
    const char *const pattern = record_text(entry, json_object_get(entry, "pattern") ? "pattern" : "path");
    File file;
    read_file(entry, &file);
    for (int i = 0; i < ledger->plan->count; i++) {
        const Node *const node = ledger->plan->order[i];
        Shelf *const shelf = &ledger->shelves[i];
        if (node_writes_files(node) && strcmp(node_output(node)->path, pattern) == 0) {
            const bool kept =
                same && ledger_wants(ledger, node, file.frame) && file.step == clock_step(node->clock, file.frame);
            files_add(kept ? &shelf->kept : &shelf->earlier, file);
            digest_parse(record_text(entry, "frames_digest"), &shelf->film);
        }
    }
}

void record_fill_ledger(json_t *record, Ledger *ledger, bool same) {
    for (int list = 0; list < COUNT(LISTS); list++) {
        const json_t *const entries = json_object_get(record, LISTS[list]);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            add_entry(ledger, json_array_get(entries, i), same && list == 0);
        }
    }
    ledger_settle(ledger);
}
