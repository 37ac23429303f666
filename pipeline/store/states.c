// The store's saved states: chooses the state that each node resumes from, and backs up a state file before a run
// replaces it.
#include "pipeline/folder/folder.h"
#include "pipeline/store/displaced.h"
#include "pipeline/store/store.h"

#include <errno.h>

const Node *store_owner_of(const Store *store, const Chunk *chunk) {
    for (int i = 0; i < store->plan->count; i++) {
        if (chunk_is_of(chunk, store->plan->order[i])) {
            return store->plan->order[i];
        }
    }
    return NULL;
}

static bool check_current(const Store *store, StateFile *state) {
    Plan *const plan = store->plan;
    if (state->status == STATE_ABSENT || (state->status == STATE_READY && state_file_is_sealed(state))) {
        return true;
    }
    state->count = 0;
    if (state->status == STATE_NEWER) {
        return store->is_forced
                   ? folder_set_aside(state->path.text, ".newer",
                                      STATE_FILE " has a newer format than this gridloom reads", &plan->warnings,
                                      plan->error)
                   : FAIL(plan->error, STATUS_MALFORMED,
                          "%s has a newer format than this gridloom reads: upgrade it, or run again with --force",
                          state->path.text);
    }
    const bool is_whole = state->status == STATE_FORMAT_1 && state_file_is_sealed(state);
    return folder_set_aside(state->path.text, is_whole ? ".old" : ".bad",
                            is_whole ? STATE_FILE " is of format 1, and not of the config that " RECORD_FILE " held"
                                     : STATE_FILE " is cut off or damaged, so the run began again",
                            &plan->warnings, plan->error);
}

// Checks the checksum of a backup state file. That reads the whole file, so it is done only if the file has a state for
// this job.
static void check_earlier(const Store *store, StateFile *state) {
    bool offers = false;
    for (int i = 0; !offers && i < state->count; i++) {
        offers = store_owner_of(store, &state->chunks[i]);
    }
    state->count = offers && !state_file_is_sealed(state) ? 0 : state->count;
}

bool store_open_states(Store *store) {
    static const char *const names[] = {STATE_FILE_NAMES};
    for (int i = 0; i < STATE_FILES; i++) {
        StateFile *const state = &store->states[i];
        state_file_close(state);
        state_file_open(state, store->folder, names[i], store->plan);
        if (i != STATE_CURRENT) {
            check_earlier(store, state);
        } else if (!check_current(store, state)) {
            return false;
        }
    }
    return true;
}

// A state's range is its steps or its frames, and one unit more, since a state at step 0 is still work.
static void offer(Items *candidates, const Node *node, const Chunk *chunk, bool is_aside) {
    const uint64_t progress = node_is_simulation(node) ? chunk->step : chunk->frames;
    items_append(candidates, (Item){ITEM_SAVED_STATE, is_aside, .range = {0, progress + 1}, .chunk = chunk});
}

// Returns the simulation's latest state in the cache that has at most `most` steps, or NULL. Only jobs with no folder
// leave their states in the cache, and those run one at a time.
static const Chunk *latest_in_cache(const Store *store, const Node *node, uint64_t most) {
    if (!store->cache || store->folder || !node_is_simulation(node)) {
        return NULL;
    }
    most = MIN(most, clock_step(node_own_clock(node), store->plan->frames - 1));
    const Chunk *latest = NULL;
    for (const Cached *entry = store->cache->entries; entry; entry = entry->next) {
        const Chunk *const chunk = &entry->chunk;
        if (chunk->file && chunk->step <= most && (!latest || chunk->step > latest->step) &&
            digest_equal(chunk->key, node_history_key(node, chunk->step))) {
            latest = chunk;
        }
    }
    return latest;
}

const Chunk *store_choose_state(Store *store, const Node *node, uint64_t most) {
    Items candidates = {0};
    for (int which = 0; !store->is_forced && which < STATE_FILES; which++) {
        for (int i = 0; i < store->states[which].count; i++) {
            const Chunk *const chunk = &store->states[which].chunks[i];
            if (chunk->file && chunk_is_of(chunk, node)) {
                offer(&candidates, node, chunk, which != STATE_CURRENT);
            }
        }
    }
    const Chunk *const cached = latest_in_cache(store, node, most);
    if (cached) {
        offer(&candidates, node, cached, false);
    }
    Items chosen = {0};
    items_choose(&chosen, &candidates, (Range){0, MIN(most, UINT64_MAX - 1) + 1}, NULL, NULL);
    const Chunk *const chunk = store->holdings[node->index].state = chosen.count > 0 ? chosen.all->chunk : NULL;
    items_free(&chosen);
    items_free(&candidates);
    return chunk;
}

bool store_displaces(const Store *store, const Chunk *chunk) {
    const Node *const owner = chunk->step > 0 ? store_owner_of(store, chunk) : NULL;
    const Chunk *const taken = owner ? store->holdings[owner->index].state : NULL;
    return chunk->step > (taken ? taken->step : 0);
}

bool store_displaces_any(const Store *store) {
    const StateFile *const current = &store->states[STATE_CURRENT];
    bool any = false;
    for (int i = 0; !any && i < current->count; i++) {
        any = store_displaces(store, &current->chunks[i]);
    }
    return any;
}

// Estimates the work in `state`, as bytes times steps. States that `newer` also holds, as after a forced run, do not
// count.
static double work_in(const StateFile *state, const StateFile *newer) {
    double work = 0;
    for (int i = 0; i < state->count; i++) {
        const Chunk *const chunk = &state->chunks[i];
        bool is_repeated = false;
        for (int j = 0; j < newer->count; j++) {
            is_repeated |= digest_equal(newer->chunks[j].key, chunk->key) && newer->chunks[j].step == chunk->step;
        }
        work += is_repeated ? 0 : (double)chunk->size * (double)chunk->step;
    }
    return work;
}

// If the new name is taken by a file that is not a readable state file, that file may be the user's and is kept under
// another name.
static bool rename_state(const StateFile *from, const StateFile *to, Plan *plan) {
    return (to->status == STATE_READY || folder_keep_foreign(to->path.text, &plan->warnings, plan->error)) &&
           (rename(from->path.text, to->path.text) == 0 ||
            FAIL(plan->error, STATUS_WRITE, "cannot set %s aside: %s", from->path.text, strerror(errno)));
}

// Keeps whichever of the two earlier backups has more work, so that two mistaken edits in a row do not overwrite a long
// run's state.
bool store_set_state_aside(Store *store) {
    StateFile *const current = &store->states[STATE_CURRENT];
    StateFile *const old = &store->states[STATE_OLD];
    StateFile *const oldest = &store->states[STATE_OLDEST];
    Displaced backups[] = {{work_in(oldest, current), 1, oldest, false}, {work_in(old, current), 1, old, false}};
    displaced_choose(backups, COUNT(backups), 1);
    const bool old_stays = backups->subject == old && backups->worth > 0;
    return (!old_stays || rename_state(old, oldest, store->plan)) && rename_state(current, old, store->plan);
}
