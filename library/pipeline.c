// A pipeline hands out a config's results in memory. Arrays come from one run on demand, in which each port that has
// been asked for has an added `save` stage. A table or a picture is a job of its own, and the cache carries the
// simulations' states from one job to the next.
#include "library/call.h"
#include "library/preview/scene.h"
#include "pipeline/base/text.h"
#include "stages/formats/npy_write.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_PORTS = 16, CACHED_RESULTS_OF_STAGE = 4, MOST_FINDINGS = 64 };

// A source and its job. The job points into the source, so a Work is never moved.
typedef struct {
    Source source;
    SweepJob swept;
    Job job;
} Work;

typedef struct {
    Pool pool;
    const char **words;
    int count;
} Overrides;

typedef struct {
    Digest identity; // Of the job that has written `csv`.
    GridloomBytes csv;
} KeptTable;

struct GridloomPipeline {
    GridloomRuntime *runtime;
    Workspace workspace;
    Error error;
    Source base; // Its pool holds all that lasts as long as the pipeline.
    Overrides overrides;
    int frames, stage_count;
    KeptTable *tables; // By stage.

    Work on_demand;
    const char *ports[MOST_PORTS]; // In the pool of on_demand.source. Each port's stage follows the config's own.
    int port_count;                // Zero if no run is open.

    // These belong to the present call, and are closed at its end even if memory runs out.
    Work work;
    Overrides proposed;
    Pool pool;
    Scene scene;
    void *unfinished_array;
};

// The arguments of a call on a pipeline.
typedef struct {
    GridloomPipeline *pipeline;
    const char *name; // Of a port or of a stage.
    int64_t frame;
    GridloomPlace place;
    GridloomArray *array;
    GridloomSettings overrides;
    const GridloomInput *inputs;
    size_t input_count;
} Question;

static void work_close(Work *work) {
    job_close(&work->job);
    source_free(&work->source);
    work->job = (Job){0};
}

static bool work_vary(Work *work, GridloomPipeline *pipeline, const Overrides *overrides) {
    const bool good =
        source_vary(&work->source, &pipeline->base, overrides->words, overrides->count, &work->swept, &pipeline->error);
    work->source.excerpt = (Excerpt){0};
    return good;
}

static bool work_plan(Work *work, Selection selection, Error *error) {
    work->source.selection = selection;
    return job_open(&work->job, &work->source, work->swept.overrides, work->swept.count, NULL, error);
}

// Ends the run on demand. If `saves`, its simulations' states go to the cache.
static void end_run(GridloomPipeline *pipeline, bool saves) {
    if (saves && pipeline->port_count > 0) {
        on_demand_save(pipeline->on_demand.job.on_demand);
    }
    pipeline->port_count = 0;
    work_close(&pipeline->on_demand);
}

static bool ask(const Question *question, const GridloomConfig *config, bool (*body)(Call *), GridloomBytes *result,
                GridloomError *error) {
    GridloomPipeline *const pipeline = question->pipeline;
    Call call = {pipeline->runtime, config, .arguments = question, .result = result, .error = &pipeline->error};
    const bool good = call_run(&call, body, error);
    if (pipeline->unfinished_array) {
        Device *const device = pipeline->on_demand.job.device;
        device->backend->release_pooled(device, pipeline->unfinished_array);
        pipeline->unfinished_array = NULL;
        end_run(pipeline, false);
    }
    if (pipeline->port_count == 0) {
        end_run(pipeline, false);
    }
    work_close(&pipeline->work);
    scene_close(&pipeline->scene);
    pool_free(&pipeline->proposed.pool);
    pool_free(&pipeline->pool);
    return good;
}

// ---- Overrides

static bool have_same_key(const char *one, const char *other) {
    return strncmp(one, other, strcspn(other, "=") + 1) == 0;
}

// Fills `merged` with the present overrides that `added` does not replace, and then with `added`.
static void merge(Overrides *merged, const Overrides *present, GridloomSettings added) {
    const int added_count = list_length(added);
    *merged = (Overrides){0};
    merged->words = pool_take(&merged->pool, (size_t)(present->count + added_count) * sizeof *merged->words);
    for (int i = 0; i < present->count + added_count; i++) {
        const char *const word = i < present->count ? present->words[i] : added[i - present->count];
        bool is_replaced = false;
        for (int j = 0; i < present->count && j < added_count; j++) {
            is_replaced |= have_same_key(word, added[j]);
        }
        if (!is_replaced) {
            merged->words[merged->count++] = pool_print(&merged->pool, "%s", word);
        }
    }
}

// Checks the config by planning it with no output selected.
static bool set_overrides(Call *call) {
    const Question *const question = call->arguments;
    GridloomPipeline *const pipeline = question->pipeline;
    Work *const work = &pipeline->work;
    merge(&pipeline->proposed, &pipeline->overrides, question->overrides);
    if (!work_vary(work, pipeline, &pipeline->proposed) ||
        !work_plan(work, (Selection){(const char *const[]){""}, 1, .is_on_demand = true}, call->error)) {
        return false;
    }
    end_run(pipeline, true);
    const Overrides before = pipeline->overrides;
    pipeline->overrides = pipeline->proposed;
    pipeline->proposed = before;
    pipeline->frames = work->job.plan.frames;
    pipeline->stage_count = work->job.config.stage_count;
    if (json_object_size(pipeline->workspace.prober.findings) > MOST_FINDINGS) {
        json_object_clear(pipeline->workspace.prober.findings);
    }
    return true;
}

bool gridloom_pipeline_set(GridloomPipeline *pipeline, GridloomSettings overrides, GridloomError *error) {
    return ask(&(Question){pipeline, .overrides = overrides}, NULL, set_overrides, NULL, error);
}

// ---- Opening and closing

static void copy_inputs(Source *source, const GridloomInput *inputs, size_t count) {
    StandIn *const copies = pool_take(&source->pool, count * sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        const size_t size = inputs[i].size;
        copies[i] = (StandIn){pool_print(&source->pool, "%s", inputs[i].name),
                              memcpy(pool_take(&source->pool, size), inputs[i].data, size), size,
                              XXH3_128bits(inputs[i].data, size)};
    }
    source->stand_ins = copies;
    source->stand_in_count = (int)count;
}

static bool open_pipeline(Call *call) {
    const Question *const question = call->arguments;
    GridloomPipeline *const pipeline = question->pipeline;
    if (!call_open_source(call)) {
        return false;
    }
    pipeline->base = call->source;
    call->source = (Source){0};
    pipeline->base.prober = &pipeline->workspace.prober;
    copy_inputs(&pipeline->base, question->inputs, question->input_count);
    if (!set_overrides(call)) {
        return false;
    }
    pipeline->tables = pool_take(&pipeline->base.pool, (size_t)pipeline->stage_count * sizeof *pipeline->tables);
    return true;
}

GridloomPipeline *gridloom_pipeline_open(GridloomRuntime *runtime, const GridloomConfig *config,
                                         const GridloomInput *inputs, size_t input_count, GridloomError *error) {
    GridloomPipeline *const pipeline = call_allocate(sizeof *pipeline, error);
    if (!pipeline) {
        return NULL;
    }
    pipeline->runtime = runtime;
    workspace_open(&pipeline->workspace, runtime, CACHED_RESULTS_OF_STAGE);
    const Question question = {pipeline, .overrides = config->overrides, .inputs = inputs, .input_count = input_count};
    if (!ask(&question, config, open_pipeline, NULL, error)) {
        gridloom_pipeline_close(pipeline);
        return NULL;
    }
    return pipeline;
}

void gridloom_pipeline_close(GridloomPipeline *pipeline) {
    if (!pipeline) {
        return;
    }
    end_run(pipeline, false);
    workspace_close(&pipeline->workspace);
    for (int i = 0; pipeline->tables && i < pipeline->stage_count; i++) {
        gridloom_bytes_free(&pipeline->tables[i].csv);
    }
    pool_free(&pipeline->overrides.pool);
    source_free(&pipeline->base);
    free(pipeline);
}

// ---- Arrays

static bool read_frame(const Question *question, int *frame, Error *error) {
    const int frames = question->pipeline->frames;
    if (question->frame < -frames || question->frame >= frames) {
        return FAIL(error, STATUS_USAGE, "there is no frame %" PRId64 ": `frames` is %d, and they count from 0",
                    question->frame, frames);
    }
    *frame = (int)(question->frame < 0 ? question->frame + frames : question->frame);
    return true;
}

static int find_port(const GridloomPipeline *pipeline, const char *port) {
    int index = 0;
    while (index < pipeline->port_count && strcmp(pipeline->ports[index], port) != 0) {
        index++;
    }
    return index;
}

// Begins a run for `port` and for the ports of the run before, so that a caller who asks for several ports of each
// frame stays within one run. The oldest port gives way if there are too many.
static bool begin_run(GridloomPipeline *pipeline, const char *port, int frame) {
    const bool is_new = find_port(pipeline, port) == pipeline->port_count;
    const char *ports[MOST_PORTS];
    int count = 0;
    for (int i = is_new && pipeline->port_count == MOST_PORTS; i < pipeline->port_count + is_new; i++) {
        ports[count++] = pool_print(&pipeline->pool, "%s", i < pipeline->port_count ? pipeline->ports[i] : port);
    }
    end_run(pipeline, true);
    Work *const work = &pipeline->on_demand;
    if (!work_vary(work, pipeline, &pipeline->overrides)) {
        return false;
    }
    Pool *const pool = &work->source.pool;
    const char **const names = pool_take(pool, (size_t)count * sizeof *names);
    for (int i = 0; i < count; i++) {
        pipeline->ports[i] = pool_print(pool, "%s", ports[i]);
        names[i] = pool_print(pool, "(array %d)", i + 1);
        source_add_stage(&work->source, pool_print(pool, "the array `%.80s`", ports[i]),
                         (AddedStage){"save", names[i], ports[i], "-", "npy"});
    }
    workspace_enter(&pipeline->workspace, pipeline->runtime, NULL);
    const bool good = work_plan(work, (Selection){names, count, true, frame}, &pipeline->error) &&
                      runtime_run_job(&pipeline->runtime->core, &work->job);
    pipeline->port_count = good ? count : 0;
    return good;
}

static const Node *output_for(const GridloomPipeline *pipeline, const char *port) {
    const Plan *const plan = &pipeline->on_demand.job.plan;
    const StageConfig *const stage = &plan->config->stages[pipeline->stage_count + find_port(pipeline, port)];
    Node *const *node = plan->order;
    while ((*node)->config != stage || node_is_adapter(*node)) {
        node++;
    }
    return *node;
}

static void *allocate_array(Device *device, size_t bytes, Error *error) {
    void *const data = device->backend->allocate_pooled(device, bytes);
    if (!data) {
        error_set(error, STATUS_UNAVAILABLE, "too little memory: %s could not give %s for the array", device->name,
                  bytes_text(bytes).text);
    }
    return data;
}

// Frees the array's memory on the GPU in any case.
static bool move_to_host(GridloomArray *array, size_t bytes, Device *gpu, Device *cpu, Error *error) {
    void *const copy = allocate_array(cpu, bytes, error);
    const bool good = copy && (device_fetch_large(gpu, copy, array->data, bytes) ||
                               FAIL(error, STATUS_UNAVAILABLE, "%s failed: %s", gpu->name, gpu->failure));
    gpu->backend->release_pooled(gpu, array->data);
    array->data = copy;
    array->gpu = -1;
    array->release = cpu->backend->release_exported;
    return good;
}

static bool give_array(Call *call) {
    const Question *const question = call->arguments;
    GridloomPipeline *const pipeline = question->pipeline;
    Job *const job = &pipeline->on_demand.job;
    int frame = 0;
    if (!read_frame(question, &frame, call->error) ||
        !((find_port(pipeline, question->name) < pipeline->port_count && on_demand_reaches(job->on_demand, frame)) ||
          begin_run(pipeline, question->name, frame))) {
        return false;
    }
    Device *const device = job->device;
    const Node *const output = output_for(pipeline, question->name);
    const size_t bytes = node_port_bytes(output, 0, rect_of(node_size(output)));
    void *const data = pipeline->unfinished_array = allocate_array(device, bytes, call->error);
    const bool is_filled = data && on_demand_fill(job->on_demand, output, frame, data);
    events_warn(call->runtime, &job->plan.warnings, NULL);
    if (!is_filled) {
        return false;
    }
    pipeline->unfinished_array = NULL;
    const NpyForm form = npy_form(output->task.inputs);
    GridloomArray *const array = question->array;
    *array = (GridloomArray){data, device->unit == UNIT_CUDA ? device->index : -1, form.axes, form.dtype,
                             .release = device->backend->release_exported};
    memcpy(array->shape, form.shape, sizeof form.shape);
    return array->gpu < 0 || question->place == GRIDLOOM_ON_DEVICE ||
           move_to_host(array, bytes, device, &call->runtime->core.cpu, call->error);
}

bool gridloom_pipeline_array(GridloomPipeline *pipeline, const char *port, int64_t frame, GridloomPlace place,
                             GridloomArray *array, GridloomError *error) {
    *array = (GridloomArray){0};
    const bool good = ask(&(Question){pipeline, port, frame, place, .array = array}, NULL, give_array, NULL, error);
    if (!good) {
        gridloom_array_free(array);
    }
    return good;
}

void gridloom_array_free(GridloomArray *array) {
    if (array && array->data) {
        array->release(array->gpu, array->data);
        array->data = NULL;
    }
}

// ---- Tables and pictures

// Returns the index of the stage that writes the table, or -1 with the error set.
static int find_table(Work *work, const char *name, Error *error) {
    Config *const config = &work->job.config;
    Names tables = {0};
    int index = -1;
    const bool is_read = config_outline(config, &work->source, error);
    for (int i = 0; is_read && i < config->stage_count; i++) {
        const StageConfig *const stage = &config->stages[i];
        if (!stage_has_ports(stage->stage) && !stage->stage->write) {
            names_add(&tables, stage->name);
            index = strcmp(stage->name, name) == 0 ? i : index;
        }
    }
    if (is_read && index < 0) {
        error_set(error, STATUS_CONFIG, "%s: no stage named `%.80s` writes a table", work->source.path, name);
        names_suggest(&tables, name, error);
    }
    config_free(config);
    return index;
}

static bool run_to_stream(Call *call, GridloomPipeline *pipeline, Job *job) {
    end_run(pipeline, true);
    workspace_enter(&pipeline->workspace, call->runtime, call->stream);
    return runtime_run_job(&call->runtime->core, job);
}

static bool give_table(Call *call) {
    const Question *const question = call->arguments;
    GridloomPipeline *const pipeline = question->pipeline;
    Work *const work = &pipeline->work;
    const int index =
        work_vary(work, pipeline, &pipeline->overrides) ? find_table(work, question->name, call->error) : -1;
    if (index < 0 || !work_plan(work, (Selection){&question->name, .count = 1}, call->error)) {
        return false;
    }
    KeptTable *const kept = &pipeline->tables[index];
    const Digest identity = digest_add(plan_identity(&work->job.plan), (uint64_t)pipeline->frames);
    if (kept->csv.data && digest_equal(kept->identity, identity)) {
        fwrite(kept->csv.data, 1, kept->csv.size, call->stream);
        return true;
    }
    if (!run_to_stream(call, pipeline, &work->job) || fflush(call->stream) != 0) {
        return call->error->status == STATUS_OK;
    }
    const size_t size = call->result->size;
    gridloom_bytes_free(&kept->csv);
    *kept = (KeptTable){identity, {memcpy(pool_require(malloc(size + 1)), call->result->data, size + 1), size}};
    return true;
}

bool gridloom_pipeline_table(GridloomPipeline *pipeline, const char *stage, GridloomBytes *csv, GridloomError *error) {
    return ask(&(Question){pipeline, .name = stage}, NULL, give_table, csv, error);
}

static bool give_picture(Call *call) {
    const Question *const question = call->arguments;
    GridloomPipeline *const pipeline = question->pipeline;
    int frame = 0;
    if (!read_frame(question, &frame, call->error)) {
        return false;
    }
    const Request request = {&pipeline->base,
                             pipeline->overrides.words,
                             pipeline->overrides.count,
                             pipeline->overrides.count,
                             .frame = pool_print(&pipeline->pool, "%d", frame),
                             .skips_saves_of_numbers = true};
    Job *const job =
        scene_open(&pipeline->scene, &request, call->error) ? scene_picture(&pipeline->scene, &request, false) : NULL;
    return job && run_to_stream(call, pipeline, job);
}

bool gridloom_pipeline_picture(GridloomPipeline *pipeline, int64_t frame, GridloomBytes *png, GridloomError *error) {
    return ask(&(Question){pipeline, .frame = frame}, NULL, give_picture, png, error);
}
