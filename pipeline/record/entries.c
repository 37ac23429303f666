#include "pipeline/record/entries.h"

#include "pipeline/folder/folder.h"
#include "pipeline/record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const LISTS[] = {"outputs", "earlier"};

static bool read_file(const json_t *entry, Item *file) {
    *file = (Item){ITEM_OUTPUT, .frame = record_count(entry, "frame"),
                   .step = (uint64_t)json_integer_value(json_object_get(entry, "step"))};
    digest_parse(record_text(entry, "key"), &file->key);
    digest_parse(record_text(entry, "frames_digest"), &file->frames_digest);
    return digest_parse(record_text(entry, "digest"), &file->digest) &&
           record_path_is_inside(record_text(entry, "path"));
}

bool entries_are_whole(const json_t *record) {
    bool whole = true;
    for (int list = 0; list < COUNT(LISTS); list++) {
        const json_t *const entries = json_object_get(record, LISTS[list]);
        for (size_t i = 0; whole && i < json_array_size(entries); i++) {
            whole = read_file(json_array_get(entries, i), &(Item){0});
        }
    }
    return whole;
}

// NULL for a digest that is not set.
static json_t *optional_digest(Digest digest) {
    return digest_equal(digest, (Digest){0}) ? NULL : json_string(digest_text(digest).text);
}

static bool has_twin(const Plan *plan, const Node *node) {
    int alike = 0;
    for (int i = 0; i < plan->count; i++) {
        alike += plan->order[i]->stage == node->stage;
    }
    return alike > 1;
}

// A file's facts are stored once, at the top level of the record, and the file's entry points to them. Returns those
// pointers: each fact's name maps to true, or to the stage's name if several stages give that fact. NULL if the file
// has no facts.
static json_t *places_of_facts(const Plan *plan, const Node *node, const Item *file) {
    json_t *const places = file->facts ? pool_require(json_object()) : NULL;
    for (void *fact = json_object_iter(file->facts); fact; fact = json_object_iter_next(file->facts, fact)) {
        json_object_set_new(places, json_object_iter_key(fact),
                            has_twin(plan, node) ? json_string(node->task.name) : json_true());
    }
    return places;
}

json_t *entry_facts(const json_t *record, const json_t *entry) {
    json_t *const places = json_object_get(entry, "facts");
    json_t *const facts = places ? pool_require(json_object()) : NULL;
    for (void *place = json_object_iter(places); place; place = json_object_iter_next(places, place)) {
        const char *const stage = json_string_value(json_object_iter_value(place));
        json_t *const fact = json_object_get(record, json_object_iter_key(place));
        json_object_set(facts, json_object_iter_key(place), stage ? json_object_get(fact, stage) : fact);
    }
    return facts;
}

static json_t *entry_of(const Plan *plan, const Node *node, const Item *file) {
    const char *const pattern = node_output(node)->path;
    return pool_require(json_pack("{ssss*sisIssso*so*sO*so*so*sO*}", "path", store_output_name(node, file).text,
                                  "pattern", path_varies(pattern) ? pattern : NULL, "frame", file->frame, "step",
                                  (json_int_t)file->step, "digest", digest_text(file->digest).text, "frames_digest",
                                  optional_digest(file->frames_digest), "key", optional_digest(file->key), "cuts",
                                  file->cuts, "table", node->stage->write ? NULL : json_true(), "facts",
                                  places_of_facts(plan, node, file), "source", file->source));
}

// Takes over the reference to `entry`.
static bool write_entry(Sink *sink, json_t *entry, bool *first) {
    char *const text = pool_require(json_dumps(entry, 0));
    const bool written = sink_print(sink, "%s\n    %s", *first ? "" : ",", text);
    *first = false;
    free(text);
    json_decref(entry);
    return written;
}

// A line for each file, made as it is written, because there may be millions.
static bool write_list(Sink *sink, const Store *store, bool earlier) {
    bool written = sink_print(sink, ",\n  \"%s\": [", LISTS[earlier]);
    bool first = true;
    for (int i = 0; i < store->plan->count; i++) {
        const Node *const node = store->plan->order[i];
        const Items *const files = earlier ? &store->holdings[i].earlier : store_files(store, node);
        for (size_t j = 0; written && j < files->count; j++) {
            written = (earlier && store_has_output(store, store_output_name(node, &files->all[j]).text)) ||
                      write_entry(sink, entry_of(store->plan, node, &files->all[j]), &first);
        }
    }
    for (size_t i = 0; written && earlier && i < json_array_size(store->others); i++) {
        json_t *const entry = json_array_get(store->others, i);
        written = store_has_output(store, record_text(entry, "path")) || write_entry(sink, json_incref(entry), &first);
    }
    return written && sink_print(sink, first ? "]" : "\n  ]");
}

bool entries_write(Sink *sink, const Store *store) {
    return write_list(sink, store, false) && write_list(sink, store, true);
}

static json_t *source_of(const json_t *entry, const json_t *record) {
    json_t *const own = json_object_get(entry, "source");
    return own ? own : json_object_get(record, "source");
}

// Adds a copy of the entry with this `source`, or with none, unless the entry's file is gone.
static void keep_entry(json_t *kept, json_t *entry, json_t *source, const char *folder) {
    if (access(path_join(folder, record_text(entry, "path")).text, F_OK) == 0) {
        json_t *const copy = pool_require(json_copy(entry));
        json_object_del(copy, "source");
        json_object_set(copy, "source", source);
        json_array_append_new(kept, copy);
    }
}

json_t *entries_keys(const Plan *plan) {
    json_t *const keys = pool_require(json_object());
    for (int i = 0; i < plan->count; i++) {
        if (node_writes_files(plan->order[i])) {
            json_object_set_new(keys, node_output(plan->order[i])->path,
                                json_string(digest_text(plan->order[i]->key).text));
        }
    }
    return keys;
}

// Whether the record's files for this output are under the key that the output has now.
static bool entries_match(const json_t *record, const Node *node) {
    return strcmp(record_text(json_object_get(record, "output_keys"), node_output(node)->path),
                  digest_text(node_key(node, record_count(record, "frames"))).text) == 0;
}

json_t *entries_facts(const Store *store) {
    json_t *const facts = pool_require(json_object());
    for (int i = 0; i < store->plan->count; i++) {
        const Node *const node = store->plan->order[i];
        const Items *const files = &store->holdings[i].files;
        json_t *const own = files->count > 0 ? files->all->facts : NULL;
        const bool by_name = own && has_twin(store->plan, node);
        for (void *fact = json_object_iter(own); fact; fact = json_object_iter_next(own, fact)) {
            const char *const name = json_object_iter_key(fact);
            if (by_name && !json_object_get(facts, name)) {
                json_object_set_new(facts, name, json_object());
            }
            json_object_set(by_name ? json_object_get(facts, name) : facts, by_name ? node->task.name : name,
                            json_object_iter_value(fact));
        }
    }
    return facts;
}

// Whether the job gives a file for this frame, under this name.
static bool is_wanted(const Store *store, const Node *node, const Item *file) {
    const bool is_alone = store_files(store, node) == &store->holdings[node->index].files;
    return file->step == node_shown_step(node, file->frame) &&
           (is_alone ? store->end_is_known && file->frame == store->frames - 1
                     : file->frame < store->frames && every_is_due(node->every, file->frame, false));
}

// `matches` is by node. It is NULL for an entry that is no output of the record.
static void add_entry(Store *store, json_t *entry, const json_t *record, const bool *matches) {
    json_t *const source = source_of(entry, record);
    const char *const pattern = record_text(entry, json_object_get(entry, "pattern") ? "pattern" : "path");
    Item file;
    read_file(entry, &file);
    store_note_recorded(store, record_text(entry, "path"), file.digest);
    file.source = source && !record_same_place(source, store->source) ? store_own(store, json_incref(source)) : NULL;
    for (int i = 0; i < store->plan->count; i++) {
        const Node *const node = store->plan->order[i];
        if (node_writes_files(node) && strcmp(node_output(node)->path, pattern) == 0) {
            file.range = store_new_output(store, node, file.frame, file.digest).range;
            file.cuts = store_own(store, json_incref(json_object_get(entry, "cuts")));
            file.facts = matches ? store_own(store, entry_facts(record, entry)) : NULL;
            if (!(matches && matches[i] && is_wanted(store, node, &file) &&
                  items_insert(store_files(store, node), file))) {
                items_append(&store->holdings[i].earlier, file);
            }
            return;
        }
    }
    keep_entry(store->others, entry, file.source, store->folder);
}

void entries_fill_store(const json_t *record, const json_t *journal, Store *store, bool trusts_keys) {
    Plan *const plan = store->plan;
    const json_t *const lists[] = {json_object_get(record, LISTS[0]), json_object_get(record, LISTS[1]), journal};
    bool *const matches = pool_take(&plan->pool, (size_t)plan->count * sizeof *matches);
    for (int i = 0; i < plan->count; i++) {
        matches[i] = node_writes_files(plan->order[i]) && (trusts_keys || entries_match(record, plan->order[i]));
    }
    if (!store->source) {
        store->source = record_place(store->folder, plan->config->source->path);
    }
    for (int list = 0; list < COUNT(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            json_t *const entry = json_array_get(lists[list], i);
            add_entry(store, entry, record, list == 0 ? matches : NULL);
        }
    }
}

json_t *entries_left(const json_t *record, const json_t *journal, const char *folder) {
    const json_t *const lists[] = {json_object_get(record, LISTS[0]), json_object_get(record, LISTS[1]), journal};
    json_t *const left = pool_require(json_array());
    for (int list = 0; list < COUNT(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            json_t *const entry = json_array_get(lists[list], i);
            keep_entry(left, entry, source_of(entry, record), folder);
        }
    }
    return left;
}

json_t *summary_entry(Digest digest) {
    return pool_require(
        json_pack("{sssssb}", "path", SUMMARY_FILE, "digest", digest_text(digest).text, "summary", true));
}

bool entries_hold_summary(const json_t *record, Digest digest) {
    bool held = false;
    for (int list = 0; list < COUNT(LISTS); list++) {
        const json_t *const entries = json_object_get(record, LISTS[list]);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *const entry = json_array_get(entries, i);
            held |= json_object_get(entry, "summary") &&
                    strcmp(record_text(entry, "digest"), digest_text(digest).text) == 0;
        }
    }
    return held;
}

// False, with a warning, if the file should move but cannot.
static bool retire(const Store *store, const Provenance *provenance, const char *name, Digest digest) {
    const Path path = path_join(store->folder, name);
    const bool good = store_has_output(store, name) || provenance_reads(provenance, path.text) ||
                      !digest_matches(path.text, digest) || folder_move_to_old(store->folder, name);
    if (!good) {
        warnings_add(&store->plan->warnings, "%s is no longer an output, but cannot be moved to " OLD_FOLDER ": %s",
                     name, strerror(errno));
    }
    return good;
}

void entries_retire(Store *store, const Provenance *provenance) {
    for (int i = 0; i < store->plan->count; i++) {
        Items *const earlier = &store->holdings[i].earlier;
        size_t left = 0;
        for (size_t j = 0; j < earlier->count; j++) {
            const Item file = earlier->all[j];
            if (file.source ||
                !retire(store, provenance, store_output_name(store->plan->order[i], &file).text, file.digest)) {
                earlier->all[left++] = file;
            }
        }
        earlier->count = left;
    }
    for (size_t i = json_array_size(store->others); i-- > 0;) {
        const json_t *const entry = json_array_get(store->others, i);
        Item file;
        if (json_object_get(entry, "summary") && !json_object_get(entry, "source") && read_file(entry, &file) &&
            retire(store, provenance, SUMMARY_FILE, file.digest)) {
            json_array_remove(store->others, i);
        }
    }
}

// An entry begins with a line break, so that one which a full disk has cut short spoils no other.
bool journal_add(const Store *store, const Node *node, const Item *file, Error *error) {
    Pool pool = {0};
    json_t *const entry = entry_of(store->plan, node, file);
    json_object_set(entry, "source", store->source);
    const char *const line = pool_print(&pool, "\n%s", resolved_text(&pool, entry, JSON_COMPACT));
    const Path path = path_join(store->folder, JOURNAL_FILE);
    const int journal = open(path.text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    errno = journal < 0 ? errno : ENOSPC;
    bool written = journal >= 0 && write(journal, line, strlen(line)) == (ssize_t)strlen(line);
    written = (journal < 0 || close(journal) == 0) && written;
    if (!written) {
        error_set(error, STATUS_WRITE, "cannot write %s: %s", path.text, strerror(errno));
    }
    json_decref(entry);
    pool_free(&pool);
    return written;
}

json_t *journal_read(const char *folder) {
    json_t *const entries = pool_require(json_array());
    FILE *const journal = pool_unless_exhausted(fopen(path_join(folder, JOURNAL_FILE).text, "rbe"));
    char *line = NULL;
    size_t capacity = 0;
    while (journal && getline(&line, &capacity, journal) > 0) {
        json_t *const entry = json_loads(line, 0, NULL);
        if (read_file(entry, &(Item){0})) {
            json_array_append(entries, entry);
        }
        json_decref(entry);
    }
    free(line);
    if (journal) {
        fclose(journal);
    }
    return entries;
}

void journal_remove(const char *folder) {
    unlink(path_join(folder, JOURNAL_FILE).text);
}
