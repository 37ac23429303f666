// A node's key is a digest of its stage's version, its typed options and the keys of what it reads. Files and states
// are stored under these keys, so an edit costs only the work whose key it changes.
#include "pipeline/plan/quotes.h"

#include <stdlib.h>

static Digest add_options(Digest key, const StageConfig *config, Rows rows) {
    const Option *const table = config->stage->options;
    for (int row = 0; table[row].name; row++) {
        if (rows >> row & 1 && !(table[row].flags & OPTION_DERIVED) && config->options[row].present) {
            key = digest_join(digest_join(key, digest_of_text(table[row].name)),
                              option_digest(&table[row], &config->options[row]));
        }
    }
    return key;
}

static Digest add_clock(Digest key, Clock clock) {
    return digest_add(digest_join(key, (Digest){clock.warmup, clock.steps}), clock.offset);
}

static Rows view_rows(const Stage *stage) {
    Rows rows = 0;
    for (int row = 0; stage->options[row].name; row++) {
        rows |= stage->options[row].flags & OPTION_VIEW ? (Rows)1 << row : 0;
    }
    return rows;
}

static Digest own_key_of(const Node *node, Digest motion, int64_t batch, Rows rows) {
    const Task *const task = &node->task;
    const BufferType *const type = task->outputs;
    const uint64_t facts[] = {
        (uint64_t)node->stage->version,
        node->stage->is_random ? task->run.random_key : 0,
        task->derived,
        real_bits(node->scale.factor),
        (uint64_t)node->scale.samples,
        type->element,
        (uint64_t)type->size.width,
        (uint64_t)type->size.height,
        (uint64_t)type->layers,
        (uint64_t)batch,
        (uint64_t)type->states,
        task->unscaled ? (uint64_t)task->unscaled->size.width << 32 | (uint64_t)task->unscaled->size.height : 0,
        node->task.layout.span != SPAN_FRAME || (node_is_output(node) && output_is_piped(node_output(node)))
            ? (uint64_t)node->every
            : 0};
    Digest key = digest_join(digest_of_text(node->stage->name), XXH3_128bits(facts, sizeof facts));
    key = node_is_adapter(node) ? key : quotes_add_to_key(add_options(key, node->config, rows), node);
    key = node->stage->lists_animated_options ? digest_join(key, motion) : key;
    // A simulation's state at a step does not depend on the steps per frame, unless an option is animated.
    return node_is_simulation(node) && node->animated & (rows | view_rows(node->stage)) ? add_clock(key, node->clock)
                                                                                        : key;
}

static Digest add_files(Digest key, const Node *node, int frames) {
    const Inputs *const inputs = &node->plan->inputs;
    for (const InputFile *input = inputs->files; input < inputs->files + inputs->count; input++) {
        if (!node_is_adapter(node) && &node->plan->config->stages[input->stage] == node->config) {
            key = digest_join(key, input->extract ? digest_of_text(input->extract) : input_digest(input, frames));
        }
    }
    return key;
}

// Joins the node's own key with its files and its inputs' keys. `keys` holds the earlier nodes' keys for `frames`.
static Digest key_from(const Node *node, Digest own, const Digest *keys, int frames) {
    const bool reads_once = node_has_schedule(node);
    Digest key = add_files(own, node, frames);
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        const Node *const input = node->inputs[slot].node;
        if (input) {
            key = digest_join(key, (Digest){(uint64_t)slot, (uint64_t)node->inputs[slot].port});
            key = add_clock(digest_join(key, reads_once ? input->first_key : keys[input->index]), input->clock);
        }
    }
    return key;
}

static void make_keys(Plan *plan, bool with_batch) {
    Digest motion = {0};
    for (const StageConfig *stage = plan->config->stages; stage < plan->config->stages + plan->config->stage_count;
         stage++) {
        motion = stage->animated ? add_options(digest_join(motion, digest_of_text(stage->name)), stage, stage->animated)
                                 : motion;
    }
    Digest *const first = pool_take(&plan->pool, 2 * (size_t)plan->count * sizeof *first);
    Digest *const all = first + plan->count;
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        const int64_t batch = !with_batch              ? 0
                              : node_is_additive(node) ? (int64_t)node->task.units
                                                       : node->task.outputs->batch;
        node->own_key =
            own_key_of(node, motion, batch, !with_batch && node_is_additive(node) ? ~view_rows(node->stage) : ALL_ROWS);
        node->own_state_key = own_key_of(node, motion, batch, ~view_rows(node->stage));
        node->first_key = first[i] = key_from(node, node->own_key, first, 1);
        node->key = all[i] = key_from(node, node->own_key, all, plan->frames);
        for (int row = 0; !node_is_adapter(node) && node->stage->options[row].name; row++) {
            node->reads_sequence |= node->config->options[row].is_sequence;
        }
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            node->reads_sequence |= node->inputs[slot].node && node->inputs[slot].node->reads_sequence;
        }
    }
}

// A search reads the last frame, so its unit_key includes the frame count only if its input varies by frame.
void plan_make_keys(Plan *plan) {
    bool has_additive = false;
    for (int i = 0; i < plan->count; i++) {
        has_additive |= node_is_additive(plan->order[i]);
    }
    if (has_additive) {
        make_keys(plan, false);
    }
    for (int i = 0; has_additive && i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->unit_key = digest_add(node->key, node->varies && node_is_search(node) ? (uint64_t)plan->frames : 0);
    }
    make_keys(plan, true);
}

// Recomputes a node's key for `frames` frames. For the node `viewless`, if any, the view options are left out.
static Digest make_key_again(const Node *node, int frames, const Node *viewless) {
    Digest *const keys = pool_require(calloc((size_t)node->index + 1, sizeof *keys));
    for (int i = 0; i <= node->index; i++) {
        const Node *const each = node->plan->order[i];
        keys[i] = key_from(each, viewless && each == viewless ? each->own_state_key : each->own_key, keys, frames);
    }
    const Digest key = keys[node->index];
    free(keys);
    return key;
}

Digest node_key(const Node *node, int frames) {
    return !node->reads_sequence || frames == node->plan->frames ? node->key : make_key_again(node, frames, NULL);
}

// A monitor depends only on its simulation's state, so its key too leaves out the simulation's view options.
Digest node_state_key(const Node *node, int frames) {
    const Node *const simulation = node_is_monitor(node) ? node->inputs[0].node : node;
    return digest_equal(simulation->own_key, simulation->own_state_key)
               ? node_key(node, frames)
               : make_key_again(node, node->reads_sequence ? frames : node->plan->frames, simulation);
}

// For a lattice, whose numbers may move.
struct History {
    Rows rows;      // The options whose values count frame by frame.
    Digest rest[2]; // The lattice's own key without those rows: with its view options, and without.
    Digest *values; // values[N] is a digest of those rows in frames 0 to N.
    Digest latest;  // The digest of the rows in the last of the `count` frames that are known.
    int count;
};

static History *history_of(Node *node) {
    if (node->history) {
        return node->history;
    }
    History *const history = node->history = pool_take(&node->plan->pool, sizeof *history);
    // An automatic option may choose otherwise once a number moves, so the choices count too.
    Digest shape = XXH3_128bits(node->chosen, sizeof node->chosen);
    for (int row = 0; node->stage->options[row].name; row++) {
        const Option *const option = &node->stage->options[row];
        const bool counts = (option->type == OPTION_NUMBER || option->type == OPTION_COMPLEX) &&
                            node->config->options[row].curve && !(option->flags & (OPTION_VIEW | OPTION_DERIVED));
        history->rows |= (Rows)counts << row;
        shape = counts ? digest_join(shape, digest_of_text(option->name)) : shape;
    }
    for (int i = 0; i < COUNT(history->rest); i++) {
        const Rows rows = ~history->rows & (i ? ~view_rows(node->stage) : ALL_ROWS);
        history->rest[i] = digest_join(own_key_of(node, (Digest){0}, node->task.outputs->batch, rows), shape);
    }
    return history;
}

static Digest values_in_frame(const Node *node, Rows rows, int frame) {
    Digest digest = {0};
    for (; rows; rows &= rows - 1) {
        const int row = rows_first(rows);
        const Curve *const curve = node->config->options[row].curve;
        for (int part = 0; part < curve->width; part++) {
            Wide number = {0};
            curve_number(curve, frame, part, &number, &(Error){0});
            digest = digest_add(digest, real_bits(wide_real(number)));
        }
    }
    return digest;
}

// Only a change enters the digest, with the step from which it acts. So a constant equals keyframes that hold its
// value.
static Digest values_until(Node *node, int frame) {
    History *const history = history_of(node);
    frame = node->animated & history->rows ? frame : 0;
    for (; history->count <= frame; history->count++) {
        const int next = history->count;
        const Digest now = values_in_frame(node, history->rows, next);
        history->values = pool_grow(&node->plan->pool, history->values, next, sizeof(Digest));
        history->values[next] =
            next == 0 ? now
            : digest_equal(now, history->latest)
                ? history->values[next - 1]
                : digest_add(digest_join(history->values[next - 1], now), clock_step(node->clock, next - 1));
        history->latest = now;
    }
    return history->values[frame];
}

Digest node_history_key(const Node *node, uint64_t step) {
    const Clock clock = node_own_clock(node);
    const int frame = step <= clock.warmup ? 0 : (int)((step - clock.warmup - 1) / clock.steps) + 1;
    Digest *const keys = pool_require(calloc((size_t)node->index + 1, sizeof *keys));
    for (int i = 0; i <= node->index; i++) {
        Node *const each = node->plan->order[i];
        const Digest own = node_has_schedule(each)
                               ? digest_join(history_of(each)->rest[each == node], values_until(each, frame))
                           : each == node ? each->own_state_key
                                          : each->own_key;
        keys[i] = key_from(each, own, keys, frame + 1);
    }
    const Digest key = keys[node->index];
    free(keys);
    return key;
}

Digest plan_identity(const Plan *plan) {
    Digest identity = {0};
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        identity = node->root ? digest_add(digest_join(identity, node->key), (uint64_t)node->every) : identity;
    }
    return identity;
}
