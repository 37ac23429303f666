// Builds the plan: turns a config into a graph of nodes with typed ports, and orders the nodes for running.
#include "pipeline/plan/path.h"
#include "pipeline/plan/probes.h"
#include "stages/pictures/widen.h"
#include "stages/registry.h"

static const Scale UNSCALED = {1, 1};

static bool is_source(const Node *node) {
    const Input *const first = node->stage->inputs;
    return !first->name || (first->optional && !node->config->inputs[0].stage);
}

static Size stated_size(const Node *source) {
    return ((const SourceOptions *)source->task.options)->size;
}

static const BufferType *type_of(Link link) {
    return &link.node->task.outputs[link.port];
}

static bool find_canvas(Plan *plan) {
    plan->canvas = plan->config->settings.size;
    Size fitting = {0, 0};
    for (int i = 0; i < plan->config->stage_count && plan->canvas.width == 0; i++) {
        Node *const node = plan->stages[i];
        CanvasHint hint = {.own = is_source(node) ? stated_size(node) : plan->canvas};
        if (hint.own.width == 0 && node->stage->suggest_canvas && !node->stage->suggest_canvas(&node->task, &hint)) {
            return false;
        }
        plan->canvas = hint.own;
        fitting = fitting.width > 0 ? fitting : hint.fitting;
    }
    plan->canvas = plan->canvas.width > 0 ? plan->canvas : fitting;
    return plan->canvas.width > 0 || FAIL_AT(plan->config->source->root, plan->error,
                                             "the canvas has no size: add a line such as `size: [1920, 1080]`");
}

static bool scale_size(const Node *node, Size size, Size *scaled) {
    const double width = scale_side(node->scale, size.width);
    const double height = scale_side(node->scale, size.height);
    if (MAX(width, height) > MAX_SIDE) {
        return FAIL_AT(node->config->place, node->plan->error,
                       "at a scale of %g `%s` is %.0fx%.0f, and a side is at most %d", node->task.scale,
                       node->task.name, width, height, MAX_SIDE);
    }
    *scaled = (Size){(int)width, (int)height};
    return true;
}

// Sets the default types of the node's ports and lets its stage change them. An output stage has no ports, and uses
// outputs[0] for the type of what it writes.
static bool describe_outputs(Node *node, Size size) {
    Task *const task = &node->task;
    bool is_borderless = !is_source(node) && !node_is_simulation(node);
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        if (node->inputs[slot].node) {
            task->inputs[slot] = *type_of(node->inputs[slot]);
            is_borderless &= task->inputs[slot].is_borderless;
        }
    }
    for (int port = 0; port < MAX_PORTS && (port == 0 || node->stage->ports[port].name); port++) {
        BufferType *const type = &task->outputs[port];
        *type = buffer_following(task->inputs,
                                 !node_has_ports(node) ? KIND_ANY | KIND_ARRAY : node->stage->ports[port].kinds);
        type->size = size;
        type->is_borderless = is_borderless;
        type->on_grid = node_reads_rows(node);
    }
    return node_describe(node);
}

// Searches the nodes that follow `first` for one with this stage, scale and source. Returns the pointer to the node, or
// the empty pointer at the list's end.
static Node **find_node(Node *first, const Stage *stage, Scale scale, Link source) {
    Node **slot = &first->next;
    for (const Node *node = NULL; (node = *slot); slot = &(*slot)->next) {
        if (node->stage == stage && node->scale.factor == scale.factor && node->scale.samples == scale.samples &&
            (!source.node || (node->inputs[0].node == source.node && node->inputs[0].port == source.port))) {
            break;
        }
    }
    return slot;
}

// Inserts an adapter, which is a stage that no config names, after `source`. A picture is brought to `scale`. The
// adapter belongs to `config`, or to the source's stage if `config` is NULL. Returns a link with no node on failure.
static Link adapt_for(Plan *plan, const StageConfig *config, const Stage *stage, Scale scale, Link source) {
    if (!source.node) {
        return source;
    }
    config = config ? config : source.node->config;
    Node **const slot = find_node(plan->stages[config - plan->config->stages], stage, scale, source);
    if (*slot) {
        return (Link){*slot, 0};
    }
    const Size fine = type_of(source)->size;
    const int samples = source.node->scale.samples;
    Size size = {fine.width / samples, fine.height / samples};
    bool good = node_new(plan, config, stage, scale, slot);
    (*slot)->inputs[0] = source;
    good = good && (samples > 1 || scale_size(*slot, fine, &size)) && describe_outputs(*slot, size);
    return (Link){good ? *slot : NULL, 0};
}

static Link adapt(Plan *plan, const Stage *stage, Scale scale, Link source) {
    return adapt_for(plan, NULL, stage, scale, source);
}

// Returns the port in which `node` gives the reduction's array itself, or -1.
static int reduced_port(const Stage *reduction, const Node *node) {
    const Port *const ports = node->stage->ports;
    for (int port = 0; port < MAX_PORTS && ports[port].name; port++) {
        if (ports[port].kinds == KIND_ARRAY && strcmp(ports[port].name, reduction->ports[0].name) == 0) {
            return port;
        }
    }
    return -1;
}

static Link reduce(Plan *plan, const Stage *reduction, Link source) {
    const int port = reduced_port(reduction, source.node);
    return port < 0 ? adapt(plan, reduction, UNSCALED, source) : (Link){source.node, port};
}

static Link as_doubles(Plan *plan, Link link) {
    return link.node && type_of(link)->element == ELEMENT_F32 ? adapt(plan, &widen_stage, UNSCALED, link) : link;
}

static bool describe(Plan *plan, Node *node);

// Returns a port at `scale`, as `reader` will see it. A lattice is computed at scale 1 and then resized. An antialiased
// image is computed with more samples and then averaged.
static Link port_at(Plan *plan, PortName name, Scale scale, const Input *reader) {
    Node *const first = plan->stages[name.stage - plan->config->stages];
    const Link unscaled = {first, name.port < 0 ? first->task.default_port : name.port};
    const BufferType *const type = type_of(unscaled);
    const Scale fine = {scale.factor, (int)plan->config->settings.antialias};
    if (reader && reader->reading == READ_ANTIALIASED && fine.samples > 1 && buffer_kind(type) == KIND_IMAGE) {
        return adapt(plan, registry_averager(), scale, port_at(plan, name, fine, NULL));
    }
    if ((scale.factor == 1 && scale.samples == 1) || (type->on_grid && (!reader || reader->reading == READ_UNSCALED))) {
        return unscaled;
    }
    if (type->on_grid) {
        return adapt(plan, registry_rescaler(reader->kinds), scale, as_doubles(plan, unscaled));
    }
    Node **const slot = find_node(first, name.stage->stage, scale, (Link){0});
    bool good = *slot;
    if (!good && node_new(plan, name.stage, name.stage->stage, scale, slot)) {
        (*slot)->task.unscaled = first->task.outputs;
        good = describe(plan, *slot);
    }
    return (Link){good ? *slot : NULL, unscaled.port};
}

static bool connect(Plan *plan, Node *node, int slot) {
    const Input *const input = &node->stage->inputs[slot];
    const PortName name = node->config->inputs[slot];
    const Value *const place = node->config->input_names[slot] ? node->config->input_names[slot] : node->config->place;
    const Link port = port_at(plan, name, node->scale, input);
    const Link link = node_has_ports(node) ? as_doubles(plan, port) : port;
    plan->stages[name.stage - plan->config->stages]->read = true;
    if (!link.node) {
        return false;
    }
    const Kind kind = buffer_kind(type_of(link));
    const bool shares_options = input->reduction && input->reduction->options == node->stage->options;
    if (!(input->kinds & kind) &&
        !(input->reduction && !shares_options && reduced_port(input->reduction, link.node) >= 0)) {
        return FAIL_AT(place, plan->error, "`%s` cannot take %s from `%s` as its `%s`: %s", node->task.name,
                       kind_name(kind), name.stage->name, input->name,
                       kind == KIND_ARRAY
                           ? "name another port"
                           : pool_print(&plan->pool, "insert %s", registry_converter(kind, input->kinds)));
    }
    const Size given = type_of(link)->size;
    const Size size = slot > 0 && !input->reduction && !input->has_any_size ? type_of(node->inputs[0])->size : given;
    if (!size_equal(given, size)) {
        return FAIL_AT(place, plan->error, "`%s` is %dx%d but the `%s` beside it is %dx%d: %s", name.stage->name,
                       given.width, given.height, node->stage->inputs[0].name, size.width, size.height,
                       registry_resizer());
    }
    node->inputs[slot] = !input->reduction ? link
                         : shares_options  ? adapt_for(plan, node->config, input->reduction, UNSCALED, link)
                                           : reduce(plan, input->reduction, link);
    return node->inputs[slot].node;
}

static bool describe(Plan *plan, Node *node) {
    bool good = true;
    for (int slot = 0; good && slot < MAX_INPUTS; slot++) {
        good = !node->config->inputs[slot].stage || connect(plan, node, slot);
    }
    if (good && (is_source(node) || node->stage->inputs->has_any_size)) {
        Size size = stated_size(node);
        return (size.width > 0 || scale_size(node, plan->canvas, &size)) && describe_outputs(node, size);
    }
    good = good && describe_outputs(node, type_of(node->inputs[0])->size);
    if (!good || !node->task.reduction) {
        return good;
    }
    const Link array = node->inputs[REDUCED_INPUT] = adapt(plan, node->task.reduction, UNSCALED, node->inputs[0]);
    if (array.node) {
        node->task.inputs[REDUCED_INPUT] = *type_of(array);
    }
    return array.node;
}

// Adds a node to the order after its inputs. Going depth first makes each buffer just before it is read, so its memory
// is soon free again.
static void schedule(Plan *plan, Link link, bool is_buffered) {
    Node *const node = link.node;
    node->task.ports_read |= (unsigned)is_buffered << link.port;
    if (node->scheduled) {
        return;
    }
    node->scheduled = true;
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        if (node->inputs[slot].node) {
            schedule(plan, node->inputs[slot],
                     !node->stage->inputs[slot].draws_replicas || !node->task.inputs[slot].replicas);
        }
    }
    node->index = plan->count;
    plan->order = pool_grow(&plan->pool, plan->order, plan->count, sizeof(Node *));
    plan->order[plan->count++] = node;
}

// Neither a run from a PNG nor a run on demand has an end to find, so they need no monitor.
static const Stage *monitor_of(const Plan *plan, int index) {
    const Source *const source = plan->config->source;
    return source->excerpt.output || source->selection.is_on_demand ? NULL : plan->stages[index]->task.schedule.monitor;
}

// The roots are the output stages. A config with no outputs is run only to be timed, and its last stage is then the
// root.
static bool is_root(const Plan *plan, int index) {
    const Node *const node = plan->stages[index];
    const Source *const source = plan->config->source;
    const Selection selection =
        source->excerpt.output ? (Selection){&source->excerpt.output, .count = 1} : source->selection;
    if (selection.count > 0) {
        bool is_selected = false;
        for (int i = 0; i < selection.count; i++) {
            is_selected |= strcmp(node->task.name, selection.outputs[i]) == 0;
        }
        return node_is_output(node) && is_selected;
    }
    return node_is_output(node) || (index == plan->config->stage_count - 1 && !plan->has_outputs);
}

static bool add_root(Plan *plan, Link root) {
    if (root.node) {
        root.node->root = true;
        schedule(plan, root, true);
    }
    return root.node;
}

static bool schedule_roots(Plan *plan) {
    const Config *const config = plan->config;
    for (int i = 0; i < config->stage_count; i++) {
        const Stage *const monitor = monitor_of(plan, i);
        plan->has_outputs |= node_is_output(plan->stages[i]);
        if (monitor && !config->values[option_row(SETTINGS, "frames")]) {
            return FAIL_AT(config->stages[i].place, plan->error,
                           "`%s` has a `stop`, but the run has just one frame: add the most frames that it may take, "
                           "such as `frames: 100_000`",
                           config->stages[i].name);
        }
        if ((monitor &&
             !add_root(plan, adapt(plan, monitor, UNSCALED,
                                   reduce(plan, monitor->inputs[0].reduction, (Link){plan->stages[i], 0})))) ||
            (is_root(plan, i) && !add_root(plan, port_at(plan, (PortName){&config->stages[i], -1},
                                                         (Scale){config->settings.scale, 1}, NULL)))) {
            return false;
        }
    }
    return !config->source->excerpt.output || plan->count > 0 ||
           FAIL_AT(config->source->root, plan->error, "its config has no output named `%.80s`",
                   config->source->excerpt.output);
}

// A node computes optional slices only for a reader that uses more than the first, which a picture does not.
static void drop_unread_slices(const Plan *plan) {
    for (int i = plan->count - 1; i >= 0; i--) {
        Node *const node = plan->order[i];
        if (node->task.outputs->has_optional_slices) {
            buffer_drop_slices(node->task.outputs);
        }
        for (const Link *input = node->inputs; input < node->inputs + MAX_INPUTS; input++) {
            if (input->node && !node->task.outputs->meaning.shows_first) {
                input->node->task.outputs[input->port].has_optional_slices = false;
            }
        }
    }
}

bool plan_runs_stage(const Plan *plan, int index) {
    bool runs = false;
    for (const Node *node = plan->stages[index]; node; node = node->next) {
        runs |= node->scheduled;
    }
    return runs;
}

// Checks the stage at each scale at which it runs. A stage that does not run is still checked, at scale 1.
static bool check_stage(Plan *plan, int index) {
    for (Node *node = plan->stages[index]; node; node = node->next) {
        if (node->scheduled && !node_check(node)) {
            return false;
        }
    }
    return plan_runs_stage(plan, index) || node_check(plan->stages[index]);
}

// The plan decides the values of some options, so it works on a copy and leaves the parsed config unchanged.
static const Config *copy_config(Plan *plan, const Config *parsed) {
    Config *const config = pool_take(&plan->pool, sizeof *config);
    *config = *parsed;
    config->pool = (Pool){0};
    config->stages = pool_take(&plan->pool, (size_t)config->stage_count * sizeof *config->stages);
    plan->options = pool_take(&plan->pool, (size_t)config->stage_count * sizeof(OptionValue *));
    for (int i = 0; i < config->stage_count; i++) {
        StageConfig *const stage = &config->stages[i];
        *stage = parsed->stages[i];
        const size_t bytes = (size_t)option_count(stage->stage->options) * sizeof(OptionValue);
        stage->options = plan->options[i] = memcpy(pool_take(&plan->pool, bytes), stage->options, bytes);
        for (PortName *input = stage->inputs; input < stage->inputs + MAX_INPUTS; input++) {
            input->stage = input->stage ? &config->stages[input->stage - parsed->stages] : NULL;
        }
    }
    return config;
}

bool plan_build(Plan *plan, const Config *parsed, Error *error) {
    *plan = (Plan){.frames = (int)parsed->settings.frames, .strips = 1, .error = error};
    const Config *const config = plan->config = copy_config(plan, parsed);
    plan->stages = pool_take(&plan->pool, (size_t)config->stage_count * sizeof(Node *));
    const Excerpt excerpt = config->source->excerpt;
    if (excerpt.frame >= plan->frames) {
        return FAIL_AT(config->source->root, error, "this is frame %d, so `frames` must be above that", excerpt.frame);
    }
    plan->frames = excerpt.output ? excerpt.frame + 1 : plan->frames;
    inputs_list(&plan->inputs, &plan->pool, config, plan->frames);
    bool good = true;
    for (int i = 0; good && i < config->stage_count; i++) {
        good = node_new(plan, &config->stages[i], config->stages[i].stage, UNSCALED, &plan->stages[i]);
    }
    good = good && find_canvas(plan);
    for (int i = 0; good && i < config->stage_count; i++) {
        good = describe(plan, plan->stages[i]);
    }
    good = good && schedule_roots(plan);
    drop_unread_slices(plan);
    good = good && plan_time(plan);
    for (int i = 0; good && i < plan->count; i++) {
        good = !node_is_output(plan->order[i]) || output_check_path(plan, plan->order[i]);
    }
    for (int i = 0; good && i < config->stage_count; i++) {
        good = check_stage(plan, i);
    }
    return good && plan_probe(plan);
}

bool plan_leaves_unread(const Plan *plan, int index) {
    return !plan->stages[index]->read && !is_root(plan, index) && !monitor_of(plan, index) &&
           !plan->config->source->digests;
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
    for (const Node *node = plan->stages[index]; node; node = node->next) {
        bits = MAX(bits, node->scheduled ? node->task.exact_bits : 0);
    }
    return bits;
}

void plan_free(Plan *plan) {
    warnings_free(&plan->warnings);
    for (int i = 0; plan->stages && i < plan->config->stage_count; i++) {
        for (Node *node = plan->stages[i]; node; node = node->next) {
            node_release(node);
        }
    }
    pool_free(&plan->pool);
}
