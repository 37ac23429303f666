#include "pipeline/record/ledger.h"

#include <stdlib.h>
#include <unistd.h>

void ledger_open(Ledger *ledger, Plan *plan, const char *folder) {
    *ledger = (Ledger){plan,
                       folder,
                       pool_require(calloc((size_t)plan->count, sizeof(Shelf))),
                       plan->frames,
                       .others = pool_require(json_array()),
                       .places = pool_require(json_array())};
}

void ledger_close(Ledger *ledger) {
    for (int i = 0; ledger->shelves && i < ledger->plan->count; i++) {
        free(ledger->shelves[i].kept.files);
        free(ledger->shelves[i].earlier.files);
        free(ledger->shelves[i].written.files);
    }
    free(ledger->shelves);
    json_decref(ledger->source);
    json_decref(ledger->others);
    json_decref(ledger->places);
    *ledger = (Ledger){0};
}

void files_add(Files *files, File file) {
    if ((files->count & (files->count - 1)) == 0) {
        files->files = pool_require(realloc(files->files, (files->count ? 2 * files->count : 1) * sizeof file));
    }
    files->files[files->count++] = file;
}

Path file_name(const Node *node, const File *file) {
    return path_expand(node_output(node)->path, file->frame, &file->step);
}

Path file_path(const Ledger *ledger, const Node *node, const File *file) {
    return path_join(ledger->folder, file_name(node, file).text);
}

static bool is_only_last(const Node *node) {
    return node->task.one_file || node->every == EVERY_LAST;
}

bool ledger_wants(const Ledger *ledger, const Node *node, int frame) {
    return is_only_last(node) ? frame == ledger->frames - 1 : frame < ledger->frames && frame % node->every == 0;
}

static int compare_frames(const void *a, const void *b) {
    return ((const File *)a)->frame - ((const File *)b)->frame;
}

const File *ledger_find(const Ledger *ledger, const Node *node, int frame) {
    const Files *const kept = &ledger->shelves[node->step].kept;
    if (kept->count == 0 || node->task.one_file) {
        return kept->count ? kept->files : NULL;
    }
    return bsearch(&(File){.frame = frame}, kept->files, kept->count, sizeof(File), compare_frames);
}

int ledger_first_missing(const Ledger *ledger, const Node *node, Shard shard) {
    const bool only_last = is_only_last(node);
    for (int64_t frame = only_last ? ledger->frames - 1 : 0; frame < ledger->frames;
         frame += only_last ? 1 : node->every) {
        if (shard_holds(shard, (int)frame) && !ledger_find(ledger, node, (int)frame)) {
            return (int)frame;
        }
    }
    return -1;
}

bool ledger_holds(const Ledger *ledger, const char *name) {
    for (int i = 0; i < ledger->plan->count; i++) {
        const Node *const node = ledger->plan->order[i];
        const Files *const kept = &ledger->shelves[i].kept;
        const int frame = kept->count > 1 ? output_frame_of(ledger->plan, node, name) : -1;
        if (kept->count == 1 ? strcmp(file_name(node, kept->files).text, name) == 0
                             : frame >= 0 && ledger_find(ledger, node, frame)) {
            return true;
        }
    }
    return false;
}

void ledger_settle(Ledger *ledger) {
    for (int i = 0; i < ledger->plan->count; i++) {
        Shelf *const shelf = &ledger->shelves[i];
        if (shelf->written.count > 0 && ledger->plan->order[i]->task.one_file) {
            shelf->kept.count = 0;
        }
        for (size_t j = 0; j < shelf->written.count; j++) {
            files_add(&shelf->kept, shelf->written.files[j]);
        }
        shelf->written.count = 0;
        if (shelf->kept.count > 1) {
            qsort(shelf->kept.files, shelf->kept.count, sizeof(File), compare_frames);
        }
    }
}

void ledger_audit(Ledger *ledger, Shard shard, bool all) {
    for (int i = 0; i < ledger->plan->count; i++) {
        Shelf *const shelf = &ledger->shelves[i];
        size_t sound = 0;
        for (size_t j = 0; j < shelf->kept.count; j++) {
            const File file = shelf->kept.files[j];
            const bool ours = shard_holds(shard, file.frame);
            if (ours && all) {
                files_add(&shelf->earlier, file);
            } else if (!ours || digest_matches(file_path(ledger, ledger->plan->order[i], &file).text, file.digest)) {
                shelf->kept.files[sound++] = file;
            }
        }
        shelf->kept.count = sound;
    }
}

void ledger_merge(Ledger *ledger, Ledger *later, Shard shard) {
    for (int i = 0; i < ledger->plan->count; i++) {
        const Shelf own = ledger->shelves[i];
        const Shelf theirs = later->shelves[i];
        Files both = {0};
        for (size_t j = 0; j < own.kept.count + theirs.kept.count; j++) {
            const File file = j < own.kept.count ? own.kept.files[j] : theirs.kept.files[j - own.kept.count];
            if (shard_holds(shard, file.frame) == (j < own.kept.count)) {
                files_add(&both, file);
            }
        }
        free(own.kept.files);
        ledger->shelves[i].kept = both;
        ledger->shelves[i].earlier = theirs.earlier;
        later->shelves[i].earlier = own.earlier;
    }
    json_array_clear(ledger->others);
    json_array_extend(ledger->others, later->others);
    json_array_extend(ledger->places, later->places);
    ledger_settle(ledger);
}

void ledger_remove(const Ledger *ledger, const Provenance *provenance, const char *name, Digest digest) {
    const Path path = path_join(ledger->folder, name);
    if (!ledger_holds(ledger, name) && !provenance_reads(provenance, path.text) && digest_matches(path.text, digest)) {
        unlink(path.text);
    }
}

void ledger_remove_earlier(Ledger *ledger, const Provenance *provenance) {
    for (int i = 0; i < ledger->plan->count; i++) {
        Files *const earlier = &ledger->shelves[i].earlier;
        size_t foreign = 0;
        for (size_t j = 0; j < earlier->count; j++) {
            const File file = earlier->files[j];
            if (file.source) {
                earlier->files[foreign++] = file;
            } else {
                ledger_remove(ledger, provenance, file_name(ledger->plan->order[i], &file).text, file.digest);
            }
        }
        earlier->count = foreign;
    }
}
