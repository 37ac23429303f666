// The state of a run as a file, from which another run can go on, on any device. docs/formats.md gives its layout.
#include "pipeline/folder/folder.h"
#include "pipeline/run/state.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { STATE_FORMAT = 1, CHUNK_BYTES = 4 << 20 };
static const char MAGIC[8] = {'g', 'r', 'i', 'd', 'l', 'o', 'o', 'm'};

typedef struct {
    char magic[8];
    uint64_t format;
    Digest identity;
    uint64_t frames; // That the identity is taken over.
    uint64_t frame, repeat_step, repeat_frames;
} Head;

// Frames are stored plus one, so that zero stands for none.
typedef struct {
    uint64_t ready, reached, step;
    uint64_t taken, hashes;
    Tally tally;
    uint64_t table_bytes;
    Digest table;
} Section;

static bool is_stored(const Node *node) {
    return node_has_state(node) || node_is_tallied(node) || node_is_table(node);
}

// A stream or a film has to be played from its start.
static bool is_worth_keeping(const Run *run) {
    bool has_state = false;
    for (int i = 0; i < run->plan->count; i++) {
        const Node *const node = run->plan->order[i];
        if (node_is_output(node) && (!node_writes_files(node) || node_is_film(node))) {
            return false;
        }
        has_state |= is_stored(node);
    }
    return has_state && run->plan->has_outputs && !run->options->dry;
}

static size_t buffer_bytes(const Node *node, const Section *section) {
    const Shape *const shape = &node->task.shape;
    const bool filled = node_is_lattice(node) ? section->ready : node->stage->remembers && section->reached;
    return filled ? view_bytes((View){NULL, rect_of(shape->size), shape->kind, shape->states}) : 0;
}

static size_t table_state_bytes(const Node *node) {
    return node_is_table(node) ? node->stage->state_size : 0;
}

static Section section_of(const Run *run, const Node *node) {
    const Track *const track = &run->tracks[node->step];
    Section section = {.ready = node_is_lattice(node) && node->ready, .hashes = track->repeats.count};
    if (node_has_state(node)) {
        section.reached = (uint64_t)track->frame + 1;
        section.step = track->step;
    }
    if (node_is_tallied(node)) {
        section.taken = (uint64_t)track->tallies.taken + 1;
        section.tally = track->tallies.latest.tally;
    }
    if (node_is_table(node)) {
        section.table_bytes = outbox_draft(&run->outbox, node)->sink.bytes;
        section.table = draft_digest(outbox_draft(&run->outbox, node));
    }
    return section;
}

static bool write_node(const Run *run, const Node *node, Sink *sink, uint8_t *chunk) {
    const Section section = section_of(run, node);
    const size_t bytes = buffer_bytes(node, &section);
    bool good = true;
    for (size_t done = 0; good && done < bytes; done += CHUNK_BYTES) {
        const size_t count = MIN(bytes - done, (size_t)CHUNK_BYTES);
        good = (device_fetch(run->device, chunk, (const uint8_t *)node->blocks[BLOCK_OUTPUT].data + done, count) ||
                FAIL(sink->error, STATUS_UNAVAILABLE, "%s", run->device->failure)) &&
               sink_write(sink, chunk, count);
    }
    return good &&
           (!section.hashes ||
            sink_write(sink, run->tracks[node->step].repeats.hashes, section.hashes * sizeof section.tally.hash)) &&
           sink_write(sink, node->task.state, table_state_bytes(node));
}

static bool write_state(Sink *sink, void *context) {
    const Run *const run = context;
    const Plan *const plan = run->plan;
    Head head = {.format = STATE_FORMAT,
                 .identity = provenance_identity(run->keeper->provenance, plan->frames),
                 .frames = (uint64_t)plan->frames,
                 .frame = (uint64_t)run->frame,
                 .repeat_step = run->report->repeat_step,
                 .repeat_frames = (uint64_t)run->report->repeat_frames};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    bool good = sink_write(sink, &head, sizeof head);
    for (int i = 0; good && i < plan->count; i++) {
        const Section section = section_of(run, plan->order[i]);
        good = !is_stored(plan->order[i]) || sink_write(sink, &section, sizeof section);
    }
    uint8_t *const chunk = pool_require(malloc(CHUNK_BYTES));
    for (int i = 0; good && i < plan->count; i++) {
        good = write_node(run, plan->order[i], sink, chunk);
    }
    free(chunk);
    const Digest seal = XXH3_128bits_digest(sink->hasher);
    return good && sink_write(sink, &seal, sizeof seal);
}

bool checkpoint_save(Run *run, bool midway) {
    const Plan *const plan = run->plan;
    if (!is_worth_keeping(run)) {
        return true;
    }
    bool good = true;
    for (int i = 0; good && midway && i < plan->count; i++) {
        Draft *const draft = node_is_table(plan->order[i]) ? outbox_draft(&run->outbox, plan->order[i]) : NULL;
        good = !draft || draft_sync(draft) || draft_blame(draft);
    }
    good = good && draft_write(run->outbox.ledger->folder, STATE_FILE, write_state, run, plan->error);
    for (int i = 0; good && midway && i < plan->count; i++) {
        if (node_is_table(plan->order[i])) {
            run->outbox.trays[i]->checkpointed = true;
        }
    }
    return good;
}

typedef struct {
    Run *run;
    Path path;
    FILE *file;
    uint64_t size;
    Head head;
    Section *sections; // By step.
} Checkpoint;

static bool take(const Checkpoint *checkpoint, void *to, size_t bytes) {
    return bytes == 0 || fread(to, bytes, 1, checkpoint->file) == 1;
}

static bool is_sealed(const Checkpoint *checkpoint) {
    const off_t end = (off_t)(checkpoint->size - sizeof(Digest));
    Digest seal;
    Digest found;
    return checkpoint->size >= sizeof(Head) + sizeof seal && fseeko(checkpoint->file, end, SEEK_SET) == 0 &&
           take(checkpoint, &seal, sizeof seal) && digest_file(checkpoint->path.text, (uint64_t)end, &found) &&
           digest_equal(found, seal) && fseeko(checkpoint->file, sizeof(Head), SEEK_SET) == 0;
}

static bool section_is_possible(const Node *node, const Section *section, uint64_t frame) {
    return section->reached <= frame + 1 && section->taken <= frame + 1 &&
           section->step <= clock_step(node->clock, (int)frame) &&
           (node_stops_on_repeat(node) ? section->hashes - frame <= 1 : section->hashes == 0);
}

static bool read_sections(const Checkpoint *checkpoint) {
    const Plan *const plan = checkpoint->run->plan;
    uint64_t size = sizeof(Head) + sizeof(Digest);
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        Section *const section = &checkpoint->sections[i];
        if (!is_stored(node)) {
            continue;
        }
        if (!take(checkpoint, section, sizeof *section) ||
            !section_is_possible(node, section, checkpoint->head.frame)) {
            return false;
        }
        size += sizeof *section + buffer_bytes(node, section) + section->hashes * sizeof section->tally.hash +
                table_state_bytes(node);
    }
    return size == checkpoint->size && checkpoint->head.repeat_frames <= checkpoint->head.frame;
}

// It serves if nothing from before it has to be written again.
static bool serves(const Checkpoint *checkpoint) {
    const Ledger *const ledger = checkpoint->run->outbox.ledger;
    for (int i = 0; i < ledger->plan->count; i++) {
        const Node *const node = ledger->plan->order[i];
        const Section *const section = &checkpoint->sections[i];
        const int missing = node_is_output(node) ? ledger_first_missing(ledger, node, (Shard){0}) : -1;
        if ((missing >= 0 && missing < (int)checkpoint->head.frame) ||
            (node_is_table(node) &&
             !draft_can_reopen(ledger->folder, node_output(node)->path, section->table_bytes, section->table))) {
            return false;
        }
    }
    return true;
}

static bool read_buffers(const Checkpoint *checkpoint, const Node *node, uint8_t *chunk) {
    Run *const run = checkpoint->run;
    const Section *const section = &checkpoint->sections[node->step];
    const size_t bytes = buffer_bytes(node, section);
    bool good = true;
    for (size_t done = 0; good && done < bytes; done += CHUNK_BYTES) {
        const size_t count = MIN(bytes - done, (size_t)CHUNK_BYTES);
        good = take(checkpoint, chunk, count);
        device_upload(run->device, (uint8_t *)node->blocks[BLOCK_OUTPUT].data + done, chunk, count);
    }
    for (uint64_t i = 0; good && i < section->hashes; i++) {
        uint64_t hash[2];
        good = take(checkpoint, hash, sizeof hash) && repeats_add(&run->tracks[node->step].repeats, hash, &(int){0});
    }
    good = good && take(checkpoint, node->task.state, table_state_bytes(node)) &&
           (!node->stage->is_whole || node->stage->is_whole(&node->task));
    return good || FAIL(run->plan->error, STATUS_MALFORMED, "cannot go on from %s; run again with --force",
                        checkpoint->path.text);
}

static bool restore_node(const Checkpoint *checkpoint, Node *node) {
    Run *const run = checkpoint->run;
    const Section *const section = &checkpoint->sections[node->step];
    Track *const track = &run->tracks[node->step];
    node->ready = node_is_lattice(node) && section->ready;
    track->frame = (int)section->reached - 1;
    track->step = section->step;
    if (node_is_tallied(node) && section->taken) {
        const int frame = track->tallies.taken = (int)section->taken - 1;
        if (!node_seek(node, frame)) {
            return false;
        }
        track->tallies.latest = (Sample){frame, clock_step(node->clock, frame), section->tally, node->task.shape.spins};
    }
    if (!node_is_table(node)) {
        return true;
    }
    Tray *const tray = run->outbox.trays[node->step];
    tray->checkpointed = draft_reopen(&tray->draft, run->outbox.ledger->folder, node_output(node)->path,
                                      section->table_bytes, section->table);
    return tray->checkpointed || draft_blame(&tray->draft);
}

static bool restore(const Checkpoint *checkpoint) {
    Run *const run = checkpoint->run;
    uint8_t *const chunk = pool_require(malloc(CHUNK_BYTES));
    bool good = true;
    for (int i = 0; good && i < run->plan->count; i++) {
        good = read_buffers(checkpoint, run->plan->order[i], chunk) && restore_node(checkpoint, run->plan->order[i]);
    }
    free(chunk);
    run->frame = (int)checkpoint->head.frame;
    run->report->repeat_step = checkpoint->head.repeat_step;
    run->report->repeat_frames = (int)checkpoint->head.repeat_frames;
    return good;
}

static bool set_aside(const Checkpoint *checkpoint, const char *fault) {
    Plan *const plan = checkpoint->run->plan;
    return folder_set_aside(checkpoint->path.text, ".bad",
                            pool_print(&plan->pool, STATE_FILE " %s, so the run began again", fault), &plan->warnings,
                            plan->error);
}

static bool consider(Checkpoint *checkpoint) {
    const Run *const run = checkpoint->run;
    Head *const head = &checkpoint->head;
    const bool known = take(checkpoint, head, sizeof *head) && memcmp(head->magic, MAGIC, sizeof MAGIC) == 0;
    if (known && head->format > STATE_FORMAT) {
        return FAIL(run->plan->error, STATUS_MALFORMED,
                    "%s has a newer format than this gridloom reads: upgrade it, or run again with --force",
                    checkpoint->path.text);
    }
    if (!known || !is_sealed(checkpoint)) {
        return set_aside(checkpoint, "is cut off or damaged");
    }
    const bool is_ours =
        digest_equal(head->identity, *run->keeper->former_identity) ||
        digest_equal(head->identity, provenance_identity(run->keeper->provenance, (int)MIN(head->frames, INT32_MAX)));
    if (!is_ours && !*run->keeper->supersedes) {
        return set_aside(checkpoint, "is another config's");
    }
    if (!is_ours && !run->plan->config->source->excerpt.output) {
        remove(checkpoint->path.text);
    }
    if (!is_ours || head->frame >= (uint64_t)run->plan->frames) {
        return true;
    }
    if (!read_sections(checkpoint)) {
        return set_aside(checkpoint, "does not fit this config");
    }
    return !serves(checkpoint) || restore(checkpoint);
}

bool checkpoint_load(Run *run) {
    if (run->options->force || !is_worth_keeping(run)) {
        return true;
    }
    Checkpoint checkpoint = {.run = run,
                             .path = path_join(run->outbox.ledger->folder, STATE_FILE),
                             .sections = pool_take(&run->plan->pool, (size_t)run->plan->count * sizeof(Section))};
    struct stat status;
    if (stat(checkpoint.path.text, &status) != 0 || !(checkpoint.file = fopen(checkpoint.path.text, "rbe"))) {
        return true;
    }
    checkpoint.size = (uint64_t)status.st_size;
    const bool good = consider(&checkpoint);
    fclose(checkpoint.file);
    return good;
}
