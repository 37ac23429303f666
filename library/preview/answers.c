// Answers the requests of the preview. docs/preview.md describes the address that is meant for scripts.
#include "library/call.h"
#include "library/preview/describe.h"
#include "pipeline/base/text.h"

#include <sys/stat.h>

// The largest picture: in pixels altogether, and along one side.
enum { MOST_PIXELS = 1 << 26, LONGEST_SIDE = 1 << 15 };

typedef struct {
    const char *address;
    GridloomSettings query;
} Question;

// Returns the value of the query's first parameter of this name, or NULL. `start` is the name with its `=`.
static const char *parameter(GridloomSettings query, const char *start) {
    for (; query && *query; query++) {
        if (starts_with(*query, start)) {
            return *query + strlen(start);
        }
    }
    return NULL;
}

// A request may ask for one of the configs of explore_builtin, in place of the user's.
static bool open_source(Call *call, const char *builtin) {
    if (!builtin) {
        return call_open_source(call);
    }
    const char *const text = explore_builtin(builtin, call->error);
    call->source.path = builtin;
    return text && source_parse_yaml(&call->source, text, strlen(text), false, call->error);
}

static bool read_request(Call *call, GridloomSettings query, Request *request) {
    const char *const builtin = parameter(query, "builtin=");
    const int trusted = builtin ? 0 : list_length(call->config->overrides);
    if (!open_source(call, builtin)) {
        return false;
    }
    const char **const words = pool_take(&call->source.pool, (size_t)(trusted + list_length(query)) * sizeof *words);
    *request = (Request){&call->source,
                         words,
                         .trusted_count = trusted,
                         .frame = parameter(query, "frame="),
                         .port = parameter(query, "port="),
                         .is_coarse = parameter(query, "coarse=") != NULL,
                         .draft = parameter(query, "draft=")};
    for (; request->word_count < trusted; request->word_count++) {
        words[request->word_count] = call->config->overrides[request->word_count];
    }
    for (; query && *query; query++) {
        if (starts_with(*query, "set=sweep=")) {
            return FAIL(call->error, STATUS_USAGE, "a request cannot set `sweep`");
        }
        if (starts_with(*query, "set=")) {
            words[request->word_count++] = *query + strlen("set=");
        }
    }
    // A probe can be long, so it runs only where it can be cancelled.
    call->source.prober = call->runtime ? &call->runtime->preview.prober : NULL;
    call->source.skips_probes = !call->runtime;
    return true;
}

static Digest add_stamp(Digest stamp, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    stamp = digest_join(stamp, (Digest){(uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec});
    return digest_join(stamp, (Digest){status.st_ino, (uint64_t)status.st_size});
}

// Gives a digest that changes whenever the config, or a file that the config names, is saved. A mistake in the config
// is no failure here.
static bool give_stamp(Call *call) {
    Digest stamp = add_stamp((Digest){0}, call->config->file ? call->config->file : "");
    Config config = {0};
    Inputs inputs = {0};
    if (call_open_source(call) && config_load(&config, &call->source, NULL, 0, call->error)) {
        inputs_list(&inputs, &call->source.pool, &config, 1);
    }
    for (int i = 0; i < inputs.count; i++) {
        stamp = add_stamp(stamp, input_path(&call->source.pool, &inputs.files[i], 0));
    }
    config_free(&config);
    return fputs(digest_text(stamp).text, call->stream) >= 0;
}

static bool put_json(json_t *json, FILE *stream) {
    const bool good = json && json_dumpf(json, stream, JSON_COMPACT) == 0;
    json_decref(json);
    return good;
}

// The body of /scene.json. It describes the config at its own size, and the drafts at the window's. The page restarts
// its plot when the lattice's key changes.
static json_t *describe(Scene *scene, const char *fit) {
    json_t *const views = describe_views(scene, explore_views, NULL);
    if (!views) {
        return NULL;
    }
    const Node *const lattice = scene_lattice(scene);
    const Size size = scene_size(scene);
    json_t *const json =
        pool_require(json_pack("{s[ii] si si ss? ss? so so}", "size", size.width, size.height, "frames", scene->frames,
                               "frame", scene->source.excerpt.frame, "port", scene->port, "lattice",
                               lattice ? digest_text(node_history_key(lattice, 0)).text : NULL, "views", views,
                               "groups", describe_controls(scene)));
    json_object_set_new(json, "file", json_string(basename(scene->source.path)));
    json_object_set_new(json, "command", json_string(export_command(scene)));
    if (fit && !scene_fit(scene, fit)) {
        json_decref(json);
        return NULL;
    }
    json_object_set_new(json, "scale", json_sprintf("%.15g", scene->job.config.settings.scale));
    json_object_set_new(json, "drafts", json_integer(scene_drafts(scene)));
    return json;
}

static bool check_size(const Scene *scene) {
    const Size size = scene_size(scene);
    return (rect_area(rect_of(size)) <= MOST_PIXELS && MAX(size.width, size.height) <= LONGEST_SIDE) ||
           FAIL(scene->error, STATUS_CONFIG,
                "the picture is %dx%d, and a preview has at most %d pixels, and %d a side: lower `scale`", size.width,
                size.height, MOST_PIXELS, LONGEST_SIDE);
}

static bool answer_about(Call *call, Scene *scene, const Request *request) {
    const Question *const question = call->arguments;
    const char *const address = question->address;
    const char *const fit = parameter(question->query, "fit=");
    if (strcmp(address, "/scene.json") == 0) {
        return put_json(describe(scene, fit), call->stream);
    }
    if (strcmp(address, "/config.yaml") == 0) {
        return fputs(export_config(scene), call->stream) >= 0;
    }
    const bool is_raw = strcmp(address, "/frame.raw") == 0;
    const bool is_picture = is_raw || strcmp(address, "/frame.png") == 0;
    const Explorer explorer = explorer_at(address);
    if (!call->runtime || !(is_picture || explorer || strcmp(address, "/measure.csv") == 0)) {
        return FAIL(call->error, STATUS_USAGE, "there is no answer at %.80s", address);
    }
    if (explorer) {
        return put_json(describe_views(scene, explorer, &call->runtime->cancel), call->stream);
    }
    if (is_picture && !((!fit || scene_fit(scene, fit)) && check_size(scene))) {
        return false;
    }
    Job *const job = is_picture ? scene_picture(scene, request, is_raw) : scene_measure(scene);
    workspace_enter(&call->runtime->preview, call->runtime, call->stream);
    return job && runtime_run_job(&call->runtime->core, job);
}

static void close_scene(void *scene) {
    scene_close(scene);
}

static bool answer(Call *call) {
    const Question *const question = call->arguments;
    if (strcmp(question->address, "/stamp") == 0) {
        return give_stamp(call);
    }
    Request request;
    Scene scene = {0};
    Cleanup cleanup;
    unwind_push(&cleanup, close_scene, &scene);
    const bool good = read_request(call, question->query, &request) && scene_open(&scene, &request, call->error) &&
                      answer_about(call, &scene, &request);
    unwind_finish(&cleanup);
    return good;
}

bool gridloom_preview(GridloomRuntime *runtime, const GridloomConfig *config, const char *address,
                      GridloomSettings query, GridloomBytes *result, GridloomError *error) {
    return call_run(&(Call){runtime, config, .arguments = &(Question){address, query}, .result = result}, answer,
                    error);
}
