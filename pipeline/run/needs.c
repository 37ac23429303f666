#include "pipeline/run/needs.h"

static const Need NO_NEED = {INT32_MAX, -1, 0};

typedef struct {
    Store *store;
    Need *needs;
    bool dry;
    int earliest_end; // The first frame that may turn out to be the last.
    bool has_lap;     // An output that loops is needed, so the simulations will go on after the last frame.
} Planner;

static void widen(Need *need, Need other) {
    *need = (Need){MIN(need->first, other.first), MAX(need->last, other.last), 0};
}

static void plan_monitors(Planner *planner, json_t **ending) {
    Store *const store = planner->store;
    const Plan *const plan = store->plan;
    for (int i = 0; i < plan->count; i++) {
        const Chunk *const chunk =
            node_is_monitor(plan->order[i]) ? store_choose_state(store, plan->order[i], UINT64_MAX) : NULL;
        if (chunk && chunk->ending && chunk->frames <= (uint64_t)store->frames) {
            store_end(store, (int)chunk->frames);
            *ending = store_own(store, json_incref(chunk->ending));
        }
    }
    planner->earliest_end = store->frames - 1;
    for (int i = 0; !store->end_is_known && i < plan->count; i++) {
        const Chunk *const chunk = store->holdings[i].state;
        if (node_is_monitor(plan->order[i])) {
            planner->needs[i] = (Need){chunk ? (int)chunk->frames : 0, store->frames - 1, 0};
            planner->earliest_end = MIN(planner->earliest_end, planner->needs[i].first);
        }
    }
}

// Drops the items that end after the earliest frame at which a monitor could end the run. A segment cannot be
// shortened, so such a segment might turn out to be too long.
static void forget_past_earliest_end(const Planner *planner, const Node *node, Items *items) {
    while (!planner->store->end_is_known && items->count > 0 &&
           store_frame_of(planner->store, node, items->all[items->count - 1].range.end - 1) >= planner->earliest_end) {
        items->count--;
    }
}

// Returns the last frame whose file is missing.
static int last_missing_frame(const Store *store, const Node *node) {
    const Items *const files = &store->holdings[node->index].items;
    uint64_t end = store_wanted(store, node).end;
    for (size_t i = files->count; i > 0 && files->all[i - 1].range.end == end; i--) {
        end = files->all[i - 1].range.first;
    }
    return store_frame_of(store, node, end - 1);
}

// Returns the frames in which an output other than a table needs its inputs computed. A film does not need the frames
// that the store already holds unencoded.
static Need plan_root(const Planner *planner, const Node *node) {
    Store *const store = planner->store;
    Holding *const holding = &store->holdings[node->index];
    Need *const need = &planner->needs[node->index];
    const int end = store->frames - 1;
    const int first_due =
        node->every == EVERY_LAST ? planner->earliest_end : store->plan->config->source->selection.first_frame;
    if (!store_keeps(store, node)) {
        widen(need, planner->dry ? NO_NEED : (Need){first_due, end, 0});
        return *need;
    }
    if (node_has_segments(node)) {
        forget_past_earliest_end(planner, node, &holding->items);
        forget_past_earliest_end(planner, node, &holding->raw_frames);
    }
    const Range gap = store_missing(store, node, store->shard, 0);
    if (range_is_empty(gap) || node->every == EVERY_LAST) {
        return *need = range_is_empty(gap) ? NO_NEED : (Need){first_due, end, 0};
    }
    // If no file is due after the last missing one, the run still steps to the final frame, so that showing that frame
    // later takes no steps.
    const int last = node_has_segments(node) ? end : last_missing_frame(store, node);
    *need = (Need){store_frame_of(store, node, gap.first), every_next(node->every, last + 1) > end ? end : last, 0};
    return (Need){store_first_frame_to_compute(store, node, store->shard), need->last, 0};
}

// A table that has all its rows is still needed in the last frame, to be finished.
static void plan_table(const Planner *planner, const Node *node) {
    Store *const store = planner->store;
    Holding *const holding = &store->holdings[node->index];
    const int end = store->frames - 1;
    if (holding->files.count > 0) {
        store_choose_state(store, node, UINT64_MAX);
        return;
    }
    const Chunk *const chunk =
        store_keeps(store, node) ? store_choose_state(store, node, (uint64_t)planner->earliest_end + 1) : NULL;
    holding->state = chunk && store_find_rows(store, node, chunk, &(Path){0}) ? chunk : NULL;
    const int next = every_next(node->every, holding->state ? (int64_t)holding->state->frames : 0);
    planner->needs[node->index] = (Need){MIN(next, node->every == EVERY_LAST ? planner->earliest_end : end), end, 0};
}

// Chooses the simulation's saved state, and returns the frames in which the simulation reads its input.
static Need plan_simulation(const Planner *planner, const Node *node) {
    Need *const need = &planner->needs[node->index];
    const uint64_t most_steps = need_is_any(*need) ? clock_step(node_own_clock(node), need->first) : UINT64_MAX;
    const Chunk *const chunk = store_choose_state(planner->store, node, most_steps);
    need->step = chunk ? chunk->step : 0;
    if (!need_is_any(*need) || (chunk && !node_is_driven(node))) {
        return NO_NEED;
    }
    const int first_read = (int)(planner->has_lap ? MIN(need->step, (uint64_t)need->last) : need->step);
    return node_is_driven(node) ? (Need){first_read, need->last, 0} : (Need){0, 0, 0};
}

static void plan_node(Planner *planner, const Node *node) {
    if (node_reads_rows(node) && !node_is_monitor(node)) {
        plan_table(planner, node);
    }
    Need asked = node_root_ports(node) ? plan_root(planner, node) : planner->needs[node->index];
    planner->has_lap |= node->task.layout.loops && need_is_any(asked);
    asked = node_is_simulation(node) ? plan_simulation(planner, node) : asked;
    for (int slot = 0; need_is_any(asked) && slot < MAX_INPUTS; slot++) {
        if (node->inputs[slot].node) {
            widen(&planner->needs[node->inputs[slot].node->index], asked);
        }
    }
}

void needs_plan(Store *store, bool dry, Need *needs, json_t **ending) {
    const Plan *const plan = store->plan;
    for (int i = 0; i < plan->count; i++) {
        needs[i] = NO_NEED;
        store->holdings[i].state = NULL;
    }
    Planner planner = {store, needs, dry, 0, false};
    plan_monitors(&planner, ending);
    for (int i = plan->count - 1; i >= 0; i--) {
        plan_node(&planner, plan->order[i]);
    }
}
