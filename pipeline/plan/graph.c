// From a config to nodes with shapes, in the order in which they run.
#include "pipeline/config/motion.h"
#include "pipeline/plan/path.h"
#include "stages/registry.h"

#include <stdlib.h>

static const Zoom UNSCALED = {1, 1};

// Stored in *slot at once, so that it is released whether or not its options are good.
static bool new_node(Plan *plan, const StageConfig *config, const Stage *stage, Zoom zoom, Node **slot) {
    *slot = pool_take(&plan->pool, sizeof **slot);
    **slot = (Node){.config = config,
                    .stage = stage,
                    .plan = plan,
                    .zoom = zoom,
                    .task = {.name = config->name,
                             .options = pool_take(&plan->pool, stage->options_size),
                             .state = pool_take(&plan->pool, stage->state_size),
                             .scale = zoom_factor(zoom),
                             .random_key = stage_random_key(config->name, plan->config->settings.seed),
                             .error = plan->error}};
    return node_read_options(*slot);
}

static bool is_source(const Node *node) {
    return !node->stage->inputs[0].name;
}

static Size stated_size(const Node *source) {
    return ((const SourceOptions *)source->task.options)->size;
}

static bool find_canvas(Plan *plan) {
    plan->canvas = plan->config->settings.size;
    for (int i = 0; i < plan->config->stage_count && plan->canvas.width == 0; i++) {
        Node *const node = plan->stages[i];
        plan->canvas = is_source(node) ? stated_size(node) : plan->canvas;
        if (plan->canvas.width == 0 && node->stage->own_size && !node->stage->own_size(&node->task, &plan->canvas)) {
            return false;
        }
    }
    return plan->canvas.width > 0 || FAIL_AT(plan->config->source->root, plan->error,
                                             "the canvas has no size: add a line such as `size: [1920, 1080]`");
}

static bool scale_size(const Plan *plan, Node *node, Size size) {
    const double width = zoom_side(node->zoom, size.width);
    const double height = zoom_side(node->zoom, size.height);
    if (MAX(width, height) > MAX_SIDE) {
        return FAIL_AT(node->config->place, plan->error, "at a scale of %g `%s` is %.0fx%.0f, and a side is at most %d",
                       node->task.scale, node->task.name, width, height, MAX_SIDE);
    }
    node->task.shape.size = (Size){(int)width, (int)height};
    return true;
}

static bool size_source(const Plan *plan, Node *node) {
    node->task.shape.size = stated_size(node);
    return node->task.shape.size.width > 0 || scale_size(plan, node, plan->canvas);
}

static bool take_input(const Plan *plan, Node *node, int slot) {
    const Input *const input = &node->stage->inputs[slot];
    const Task *const given = &node->inputs[slot]->task;
    const Size size = node->task.shape.size;
    const Value *const place = node->config->input_names[slot] ? node->config->input_names[slot] : node->config->place;
    if (!(input->kinds & given->shape.kind)) {
        return FAIL_AT(place, plan->error, "`%s` cannot take %s from `%s` as its `%s`: insert %s", node->task.name,
                       kind_name(given->shape.kind), given->name, input->name,
                       registry_converter(given->shape.kind, input->kinds));
    }
    if (slot > 0 && !size_equal(given->shape.size, size)) {
        return FAIL_AT(place, plan->error, "`%s` is %dx%d but the `%s` beside it is %dx%d: %s", given->name,
                       given->shape.size.width, given->shape.size.height, node->stage->inputs[0].name, size.width,
                       size.height, registry_resizer());
    }
    node->task.inputs[slot] = given->shape;
    node->task.shape.size = given->shape.size;
    node->task.shape.endless &= given->shape.endless;
    return true;
}

static bool describe_every_frame(Node *node) {
    node->undescribed = node->task.shape;
    const bool good = !node->stage->describe || node->stage->describe(&node->task);
    node->resident_bytes = node->task.upload_bytes;
    return good && node_survey(node, NULL);
}

static Node *node_at(Plan *plan, const StageConfig *config, Zoom zoom, const Input *reader);

static bool describe(Plan *plan, Node *node) {
    const Stage *const stage = node->stage;
    node->task.shape = (Shape){.kind = (Kind)stage->gives,
                               .endless = !is_source(node),
                               .on_grid = node_is_lattice(node) || node_is_table(node),
                               .levels = {.high = 1},
                               .states = 2};
    node->task.shape.endless &= !node_has_state(node);
    node->task.one_file = node_is_table(node);
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        const StageConfig *const input = node->config->inputs[slot];
        if (input) {
            plan->stages[input - plan->config->stages]->read = true;
        }
        if (input && !((node->inputs[slot] = node_at(plan, input, node->zoom, &stage->inputs[slot])) &&
                       take_input(plan, node, slot))) {
            return false;
        }
    }
    return (!is_source(node) || size_source(plan, node)) && describe_every_frame(node);
}

// A node of the runner's own, which brings another node of the same stage to its size.
static bool describe_adapter(const Plan *plan, Node *node, Node *source) {
    if (!source) {
        return false;
    }
    node->inputs[0] = source;
    node->task.inputs[0] = source->task.shape;
    const Size fine = source->task.shape.size;
    const int samples = source->zoom.samples;
    node->task.shape.size = (Size){fine.width / samples, fine.height / samples};
    return (samples > 1 || scale_size(plan, node, fine)) && describe_every_frame(node);
}

// A stage at a scale, as `reader` will see it. What belongs to a lattice is computed at scale 1, and then resized. An
// image that is antialiased is computed with more samples, and then averaged.
static Node *node_at(Plan *plan, const StageConfig *config, Zoom zoom, const Input *reader) {
    Node *const unscaled = plan->stages[config - plan->config->stages];
    const bool on_grid = unscaled->task.shape.on_grid;
    const Zoom fine = {zoom.scale, (int)plan->config->settings.antialias};
    const bool averaged = reader && reader->antialiased && fine.samples > 1 && unscaled->task.shape.kind == KIND_IMAGE;
    if (!averaged && ((zoom.scale == 1 && zoom.samples == 1) || (on_grid && (!reader || reader->takes_grid)))) {
        return unscaled;
    }
    const Stage *const stage = averaged  ? registry_averager()
                               : on_grid ? registry_rescaler(reader->kinds)
                                         : config->stage;
    Node **slot = &unscaled->other_scale;
    for (; *slot; slot = &(*slot)->other_scale) {
        if ((*slot)->zoom.scale == zoom.scale && (*slot)->zoom.samples == zoom.samples && (*slot)->stage == stage) {
            return *slot;
        }
    }
    if (!new_node(plan, config, stage, zoom, slot)) {
        return NULL;
    }
    Node *const node = *slot;
    node->task.unscaled = &unscaled->task.shape;
    const bool described = stage == config->stage
                               ? describe(plan, node)
                               : describe_adapter(plan, node, averaged ? node_at(plan, config, fine, NULL) : unscaled);
    return described ? node : NULL;
}

// Depth first, so that a buffer is made just before it is read and its memory is soon free again.
static void schedule(Plan *plan, Node *node) {
    if (!node || node->scheduled) {
        return;
    }
    node->scheduled = true;
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        schedule(plan, node->inputs[slot]);
    }
    node->step = plan->count;
    plan->order = pool_grow(&plan->pool, plan->order, plan->count, sizeof(Node *));
    plan->order[plan->count++] = node;
}

// The outputs are what is wanted. A config with none is run to be timed, and then it is the last stage. A lattice that
// can end the run must run too.
static bool is_root(const Plan *plan, int index) {
    const Node *const node = plan->stages[index];
    const char *const only = plan->config->source->excerpt.output;
    if (only) {
        return node_is_output(node) && strcmp(node->task.name, only) == 0;
    }
    return node_is_output(node) || node_stops_on_repeat(node) ||
           (index == plan->config->stage_count - 1 && !plan->has_outputs);
}

static bool schedule_roots(Plan *plan) {
    const Config *const config = plan->config;
    for (int i = 0; i < config->stage_count; i++) {
        plan->has_outputs |= node_is_output(plan->stages[i]);
        if (is_root(plan, i)) {
            Node *const root = node_at(plan, &config->stages[i], (Zoom){config->settings.scale, 1}, NULL);
            if (!root) {
                return false;
            }
            root->root = true;
            schedule(plan, root);
        }
    }
    return plan->count > 0 || FAIL_AT(config->source->root, plan->error, "its config has no output named `%.80s`",
                                      config->source->excerpt.output);
}

// At each scale at which the stage runs. One that does not run is still checked, at scale 1.
static bool check_stage(Node *first) {
    bool (*const check)(Task * task) = first->stage->check;
    bool runs = false;
    for (Node *node = first; node; node = node->other_scale) {
        runs |= node->scheduled;
        if (node->scheduled && node->stage->check && !node_survey(node, node->stage->check)) {
            return false;
        }
    }
    return runs || node_survey(first, check);
}

bool plan_build(Plan *plan, const Config *config, Error *error) {
    *plan = (Plan){.config = config, .frames = (int)config->settings.frames, .strips = 1, .error = error};
    plan->stages = pool_take(&plan->pool, (size_t)config->stage_count * sizeof(Node *));
    const Excerpt excerpt = config->source->excerpt;
    bool good = excerpt.frame < plan->frames ||
                FAIL_AT(config->source->root, error, "this is frame %d, so `frames` must be above that", excerpt.frame);
    plan->frames = excerpt.output ? excerpt.frame + 1 : plan->frames;
    for (int i = 0; good && i < config->stage_count; i++) {
        good = new_node(plan, &config->stages[i], config->stages[i].stage, UNSCALED, &plan->stages[i]);
    }
    if (good) {
        inputs_list(&plan->inputs, &plan->pool, config, plan->frames);
    }
    good = good && find_canvas(plan);
    for (int i = 0; good && i < config->stage_count; i++) {
        good = describe(plan, plan->stages[i]);
    }
    good = good && schedule_roots(plan) && plan_time(plan);
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_is_output(plan->order[i]) || output_check_path(plan, plan->order[i]);
    }
    for (int i = 0; good && i < config->stage_count; i++) {
        good = !plan->stages[i]->stage->check || check_stage(plan->stages[i]);
    }
    return good;
}

bool plan_leaves_unread(const Plan *plan, int index) {
    return !plan->stages[index]->read && !is_root(plan, index) && !plan->config->source->digests;
}

void plan_warn_unread(const Plan *plan, int index, Warnings *warnings) {
    const StageConfig *const stage = &plan->config->stages[index];
    Error warning;
    FAIL_AT(stage->place, &warning, "warning: nothing reads `%s`; a later stage would need `in: %s`", stage->name,
            stage->name);
    warnings_add(warnings, "%s", warning.message);
}

int plan_exact_bits(const Plan *plan, int index) {
    int bits = 0;
    for (const Node *node = plan->stages[index]; node; node = node->other_scale) {
        bits = MAX(bits, node->scheduled ? node->task.exact_bits : 0);
    }
    return bits;
}

void plan_free(Plan *plan) {
    warnings_free(&plan->warnings);
    for (int i = 0; plan->stages && i < plan->config->stage_count; i++) {
        for (Node *node = plan->stages[i]; node; node = node->other_scale) {
            if (node->stage->release) {
                node->stage->release(&node->task);
            }
            free(node->task.upload);
            timeline_free(&node->timeline);
            pool_free(&node->frame_pool);
        }
    }
    pool_free(&plan->pool);
}
