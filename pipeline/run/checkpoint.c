// Loads and saves the states of a run's simulations and tables, so that another run can go on from them on any device.
#include "pipeline/folder/folder.h"
#include "pipeline/run/state.h"

static bool load_table(Run *run, Node *node, const Chunk *chunk) {
    NodeState *const state = &run->states[node->index];
    node->task.frame = state->frame = (int)chunk->frames - 1;
    state->started = !node->stage->load || node->stage->load(&node->task, chunk->file, chunk->size);
    return state->started;
}

static bool load_node(Run *run, Node *node, const Chunk *chunk) {
    if (!chunk_seek(chunk) ||
        !(node_is_simulation(node) ? simulation_load(run, node, chunk->file, chunk->size, chunk->step)
                                   : load_table(run, node, chunk))) {
        return run->plan->error->status != STATUS_UNAVAILABLE &&
               FAIL(run->plan->error, STATUS_MALFORMED, "cannot go on from %s; run again with --force", chunk->path);
    }
    run->report->first_frame = MAX(run->report->first_frame, (int)MIN(chunk->frames, (uint64_t)run->frames) - 1);
    return !node_is_output(node) || output_file_reopen(&run->files, node, chunk);
}

static bool start_table(Run *run, Node *node) {
    run->states[node->index].started = true;
    return node_is_monitor(node) ||
           (output_file_begin(&run->files, node, 0) && (!node->stage->start || node->stage->start(&node->task) ||
                                                        temp_file_blame(output_temp_file(&run->files, node))));
}

bool checkpoint_load(Run *run) {
    Store *const store = run->store;
    bool good = true;
    for (int i = 0; good && i < run->plan->count; i++) {
        Node *const node = run->plan->order[i];
        const Chunk *const chunk = store->holdings[i].state;
        if (need_is_any(run->states[i].need)) {
            good = (!node_reads_rows(node) || !store_keeps(store, node) || store_keep_rows(store, node)) &&
                   (chunk ? load_node(run, node, chunk) : !node_reads_rows(node) || start_table(run, node));
        }
    }
    good = good && (!store_displaces_any(store) || checkpoint_save(run, true));
    if (good && store->lock->held && !store->lock->sharded) {
        store_prune_rows(store);
    }
    return good;
}

// Whether this run has a state to save for the node. A table with `every: last` cannot be resumed, and neither can a
// table on standard output.
static bool has_new_state(const Run *run, const Node *node) {
    const NodeState *const state = &run->states[node->index];
    return state->started && (node_is_simulation(node) || (state->frame >= 0 && node->every != EVERY_LAST &&
                                                           (node_is_monitor(node) || store_keeps(run->store, node))));
}

static Chunk chunk_of(const Run *run, const Node *node) {
    const NodeState *const state = &run->states[node->index];
    const int frames = node_is_driven(node) ? (int)state->step : state->frame + 1;
    Chunk chunk = {node_state_key(node, frames), node->task.name, (uint64_t)frames, state->step,
                   .ending = state->ending};
    if (node_is_output(node)) {
        chunk.table_bytes = output_temp_file(&run->files, node)->sink.bytes;
        chunk.table = temp_file_digest(output_temp_file(&run->files, node));
    }
    return chunk;
}

// A node that this run has not touched keeps the state that the store has chosen for it.
static bool write_state(Sink *sink, Run *run) {
    Pool pool = {0};
    Chunk *const chunks = pool_take(&pool, (size_t)run->plan->count * sizeof *chunks);
    int count = 0;
    bool good = state_write_head(sink);
    for (int i = 0; good && i < run->plan->count; i++) {
        const Node *const node = run->plan->order[i];
        if (has_new_state(run, node)) {
            Chunk *const chunk = &chunks[count++];
            *chunk = chunk_of(run, node);
            chunk->offset = sink->bytes;
            good = !node->stage->save || node->stage->save(&node->task, sink);
            chunk->size = sink->bytes - chunk->offset;
        } else if (run->store->holdings[i].state) {
            chunks[count] = *run->store->holdings[i].state;
            good = state_write_copy(sink, &chunks[count++]);
        }
    }
    good = good && state_write_end(sink, chunks, count);
    pool_free(&pool);
    return good;
}

// A file with states that this run displaces is set aside, but only once the new file is on the disk.
static bool replace_state_file(Run *run, bool has_any, bool sets_aside) {
    TempFile temp = {.sink = {.error = run->plan->error}};
    const bool good = (!has_any ||
                       (temp_file_open(&temp, run->store->folder, STATE_FILE) && write_state(&temp.sink, run) &&
                        (!sets_aside || temp_file_sync(&temp))) ||
                       temp_file_blame(&temp)) &&
                      (!sets_aside || store_set_state_aside(run->store)) &&
                      (!has_any || temp_file_commit(&temp) || temp_file_blame(&temp));
    temp_file_discard(&temp);
    run->state_is_aside |= sets_aside;
    return good;
}

static bool cache_states(Run *run) {
    for (int i = 0; i < run->plan->count; i++) {
        Node *const node = run->plan->order[i];
        const NodeState *const state = &run->states[i];
        if (node_is_simulation(node) && state->started && state->step > state->need.step) {
            Chunk chunk = chunk_of(run, node);
            chunk.key = node_history_key(node, state->step);
            char *data = NULL;
            size_t size = 0;
            if (!simulation_copy(run, node, &data, &size)) {
                return false;
            }
            chunk.size = size;
            cache_add_state(run->options->cache, node, chunk, data, clock_seconds() - run->began);
        }
    }
    return true;
}

bool checkpoint_save(Run *run, bool midway) {
    const Plan *const plan = run->plan;
    if (!run->store->lock->held) {
        return !run->options->cache || run->store->folder || cache_states(run);
    }
    bool has_new = false;
    bool has_any = false;
    bool good = true;
    for (int i = 0; good && i < plan->count; i++) {
        const Node *const node = plan->order[i];
        const bool is_new = has_new_state(run, node);
        has_new |= is_new;
        has_any |= is_new || run->store->holdings[i].state;
        good = !midway || !is_new || !node_is_output(node) || output_file_keep(&run->files, node);
    }
    const bool sets_aside = !run->state_is_aside && store_displaces_any(run->store);
    return good && (!(has_new || sets_aside) || replace_state_file(run, has_any, sets_aside));
}
