#include "library/preview/scene.h"

#include "pipeline/config/scalar.h"

#include <inttypes.h>

enum { COARSENESS = 4, MOST_DRAFTS = 20 };
// The first draft takes at most this long for each pixel, on one core.
static const double DRAFT_NS = 40;

// The names of the stages that the preview adds to a config.
#define ADDED_COLORS "preview-colors"
#define ADDED_SAVE "preview"
#define ADDED_MEASURE "preview-measure"

static bool open_source(Scene *scene, const Request *request) {
    SweepJob first;
    if (!source_vary(&scene->source, request->base, request->words, request->word_count, &first, scene->error)) {
        return false;
    }
    for (int i = request->trusted_count; i < request->word_count; i++) {
        scene->source.overrides[i].is_restricted = true;
    }
    scene->override_count = first.count;
    memcpy(scene->overrides, first.overrides, (size_t)first.count * sizeof *first.overrides);
    return true;
}

static void set(Scene *scene, const char *stage, const char *option, const char *text) {
    scene->overrides[scene->override_count++] =
        (Override){stage ? pool_print(&scene->source.pool, "%s.%s", stage, option) : option, .text = text};
}

static bool is_save(const StageConfig *stage) {
    return stage->stage->write != NULL;
}

static bool read_frame(Scene *scene, const char *text) {
    uint64_t frame = 0;
    if (text && (!scalar_whole(text, &frame) || frame >= (uint64_t)scene->frames)) {
        return FAIL(scene->error, STATUS_USAGE, "`frame` is a whole number from 0 to %d, not `%.80s`",
                    scene->frames - 1, text);
    }
    scene->source.excerpt.frame = text ? (int)frame : MIN(scene->source.excerpt.frame, scene->frames - 1);
    return true;
}

// Chooses the first `save` as the output. With no `save`, the last stage that has ports is shown, and until that is
// added any other output serves to limit the plan to one frame.
static bool choose_output(Scene *scene, const Request *request) {
    Source *const source = &scene->source;
    Config config = {0};
    bool good = config_load(&config, source, scene->overrides, scene->override_count, scene->error);
    const char *output = NULL;
    const char *last = NULL;
    for (int i = good ? config.stage_count - 1 : -1; i >= 0; i--) {
        const StageConfig *const stage = &config.stages[i];
        const char *const name = pool_print(&source->pool, "%s", stage->name);
        scene->save = is_save(stage) ? name : scene->save;
        // One frame has no cycle to loop over.
        if (is_save(stage) && stage->values[option_row(stage->stage->options, "loop")]) {
            set(scene, name, "loop", "false");
        }
        output = stage_has_ports(stage->stage) ? output : name;
        last = last || !stage_has_ports(stage->stage) ? last : name;
    }
    scene->save = source->excerpt.output ? source->excerpt.output : scene->save;
    scene->port = request->port ? request->port : scene->save ? NULL : last;
    scene->frames = (int)config.settings.frames;
    scene->own_stages = config.stage_count;
    source->excerpt.output = scene->save ? scene->save : output;
    config_free(&config);
    return good && read_frame(scene, request->frame);
}

static void add_stage(Scene *scene, const char *type, const char *name, const char *in, const char *path) {
    source_add_stage(&scene->source, scene->source.path, (AddedStage){type, name, in, .path = path});
}

static bool open_job(Scene *scene, Job *job) {
    return job_open(job, &scene->source, scene->overrides, scene->override_count, NULL, scene->error);
}

const char *scene_port_name(Pool *pool, const Node *stage, int port) {
    const Port *const ports = stage->stage->ports;
    if (!ports[port].name || buffer_kind(&stage->task.outputs[port]) == KIND_ARRAY) {
        return NULL;
    }
    return port == 0 && (!ports[1].name || ports[1].kinds == KIND_ARRAY)
               ? pool_print(pool, "%s", stage->task.name)
               : pool_print(pool, "%s.%s", stage->task.name, ports[port].name);
}

// Returns the type of the port that scene->port names, or NULL with the error set.
static const BufferType *find_port(Scene *scene) {
    Plan *const plan = &scene->job.plan;
    for (int i = 0; i < scene->own_stages; i++) {
        const Node *const stage = plan->stages[i];
        for (int port = 0; port < MAX_PORTS; port++) {
            const char *const name = scene_port_name(&plan->pool, stage, port);
            if (name && (strcmp(scene->port, name) == 0 ||
                         (port == stage->task.default_port && strcmp(scene->port, stage->task.name) == 0))) {
                scene->port = pool_print(&scene->source.pool, "%s", name);
                return &stage->task.outputs[port];
            }
        }
    }
    error_set(scene->error, STATUS_USAGE, "there is no port `%.80s` to show", scene->port);
    return NULL;
}

static const Node *output_of(const Job *job) {
    return job->plan.order[job->plan.count - 1];
}

static bool show_port(Scene *scene) {
    const BufferType *const type = find_port(scene);
    if (!type) {
        return false;
    }
    const bool needs_colors = buffer_kind(type) == KIND_FIELD || (buffer_kind(type) == KIND_CELLS && type->states > 2);
    job_close(&scene->job);
    if (needs_colors) {
        add_stage(scene, "colorize", ADDED_COLORS, scene->port, NULL);
    }
    add_stage(scene, "save", ADDED_SAVE, needs_colors ? ADDED_COLORS : scene->port,
              scene->frames > 1 ? "preview-{frame}.png" : "preview.png");
    scene->source.excerpt.output = scene->save = ADDED_SAVE;
    return open_job(scene, &scene->job);
}

Size scene_size(const Scene *scene) {
    return output_of(&scene->job)->task.inputs->size;
}

// Plans the job again for the first `save` of pictures, if that is not the first `save`.
static bool skip_saves_of_numbers(Scene *scene) {
    Node *const *const stages = scene->job.plan.stages;
    int first = 0;
    while (first < scene->own_stages && !stages[first]->task.layout.is_picture) {
        first++;
    }
    if (first == scene->own_stages || strcmp(stages[first]->task.name, scene->save) == 0) {
        return true;
    }
    scene->source.excerpt.output = scene->save = pool_print(&scene->source.pool, "%s", stages[first]->task.name);
    job_close(&scene->job);
    return open_job(scene, &scene->job);
}

bool scene_open(Scene *scene, const Request *request, Error *error) {
    *scene = (Scene){.base_root = request->base->root, .error = error};
    if (!open_source(scene, request) || !choose_output(scene, request) || !open_job(scene, &scene->job) ||
        (request->skips_saves_of_numbers && !request->base->excerpt.output && !skip_saves_of_numbers(scene))) {
        return false;
    }
    const Node *const save = output_of(&scene->job);
    if (!scene->port && buffer_kind(save->task.inputs) == KIND_FIELD) {
        const PortName input = save->config->inputs[0];
        const Node *const stage = scene->job.plan.stages[input.stage - scene->job.plan.config->stages];
        scene->port =
            scene_port_name(&scene->source.pool, stage, input.port < 0 ? stage->task.default_port : input.port);
    }
    return !scene->port || show_port(scene);
}

void scene_close(Scene *scene) {
    if (scene->error) {
        job_close(&scene->variant);
        job_close(&scene->job);
        source_free(&scene->source);
    }
    scene->error = NULL;
}

bool scene_fit(Scene *scene, const char *text) {
    double width = 0;
    double height = 0;
    if (!scalar_size(text, &width, &height) || !(MIN(width, height) >= 1)) {
        return FAIL(scene->error, STATUS_USAGE, "`fit` is a size such as 800x600, not `%.80s`", text);
    }
    const Size size = scene_size(scene);
    const double scale = scene->job.config.settings.scale * MIN(width / size.width, height / size.height);
    set(scene, NULL, "scale", pool_print(&scene->source.pool, "%.6g", scale));
    job_close(&scene->job);
    if (open_job(scene, &scene->job)) {
        return true;
    }
    scene->override_count--;
    job_close(&scene->job);
    return scene->error->status == STATUS_CONFIG && open_job(scene, &scene->job);
}

static size_t pixel_bytes_of(const Node *save) {
    return save->task.layout.row_bytes / (size_t)save->task.inputs->size.width;
}

// Overrides the format of the `save`, but keeps the bit depth and the channels of its own format.
static void change_format(Scene *scene, const Node *save, const char *format) {
    const BufferType *const type = save->task.inputs;
    const size_t pixel_bytes = pixel_bytes_of(save);
    set(scene, scene->save, "path", pool_print(&scene->source.pool, "preview-{frame}.%s", format));
    set(scene, scene->save, "format", format);
    set(scene, scene->save, "stack", "false");
    set(scene, scene->save, "depth", pixel_bytes > 4 ? "16" : "8");
    if (buffer_kind(type) == KIND_IMAGE && type->meaning.alpha && pixel_bytes % 3 == 0 &&
        !save->config->values[option_row(save->stage->options, "background")]) {
        set(scene, scene->save, "background", "black");
    }
}

int scene_drafts(const Scene *scene) {
    const Plan *const plan = &scene->job.plan;
    int drafts = 0;
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        const double ns = node_is_additive_picture(node) ? node->stage->cost(&node->task).core_ns : 0;
        while (drafts < MOST_DRAFTS && ldexp(ns, -2 * drafts) > DRAFT_NS) {
            drafts++;
        }
    }
    return drafts;
}

// Divides the units of each additive picture by 4^draft. A stage that runs at several scales is set once.
static void set_draft(Scene *scene, int draft) {
    const Plan *const plan = &scene->job.plan;
    bool is_set[MAX_STAGES] = {false};
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        if (node_is_additive_picture(node) && !is_set[node->config - plan->config->stages]) {
            is_set[node->config - plan->config->stages] = true;
            set(scene, node->task.name, node->stage->unit,
                pool_print(&scene->source.pool, "%" PRIu64, MAX(node->task.units >> 2 * draft, UINT64_C(1))));
        }
    }
}

// The coarse picture has a sixteenth of the first draft's pixels, and of its units.
static bool read_draft(Scene *scene, const Request *request, uint64_t *draft) {
    *draft = request->is_coarse ? (uint64_t)scene_drafts(scene) + 2 : 0;
    return !request->draft || (scalar_whole(request->draft, draft) && *draft <= MOST_DRAFTS) ||
           FAIL(scene->error, STATUS_USAGE, "`draft` is a whole number from 0 to %d, not `%.80s`", MOST_DRAFTS,
                request->draft);
}

Job *scene_picture(Scene *scene, const Request *request, bool may_be_raw) {
    const Node *const save = output_of(&scene->job);
    const bool is_coarse = request->is_coarse;
    const bool is_raw = may_be_raw && pixel_bytes_of(save) == 3;
    uint64_t draft = 0;
    if (!read_draft(scene, request, &draft)) {
        return NULL;
    }
    if (save->task.layout.captioned && draft == 0 && !is_coarse && !is_raw) {
        return &scene->job;
    }
    if (draft > 0) {
        set_draft(scene, (int)draft);
    }
    if (!save->task.layout.captioned || is_raw) {
        change_format(scene, save, is_raw ? "ppm" : "png");
    }
    if (is_coarse) {
        set(scene, NULL, "scale",
            pool_print(&scene->source.pool, "%.15g", scene->job.config.settings.scale / COARSENESS));
        set(scene, NULL, "antialias", "1");
    }
    return open_job(scene, &scene->variant) ? &scene->variant : NULL;
}

const Node *scene_lattice(const Scene *scene) {
    const Plan *const plan = &scene->job.plan;
    for (int i = plan->count - 1; i >= 0; i--) {
        if (node_has_schedule(plan->order[i])) {
            return plan->order[i];
        }
    }
    return NULL;
}

Job *scene_measure(Scene *scene) {
    const Node *const lattice = scene_lattice(scene);
    if (!lattice) {
        error_set(scene->error, STATUS_USAGE, "no lattice leads to the picture");
        return NULL;
    }
    add_stage(scene, "measure", ADDED_MEASURE, lattice->task.name, "-");
    scene->source.excerpt.output = ADDED_MEASURE;
    return open_job(scene, &scene->variant) ? &scene->variant : NULL;
}
