// libgridloom: runs gridloom's configs, and hands out their arrays, tables and pictures. docs/library.md has an
// example.
//
// A function that can fail returns false or NULL, and fills in its GridloomError. The library prints nothing, installs
// no signal handler, and reads and writes numbers alike in every locale. A runtime and its pipelines take one call at a
// time, from any thread. Different runtimes share nothing, and may work at once.
#ifndef GRIDLOOM_H
#define GRIDLOOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Such as "3.0.0".
const char *gridloom_version(void);
// Whether this build can use a GPU.
bool gridloom_has_cuda(void);

// ---- Values

// The command line exits with these.
typedef enum {
    GRIDLOOM_OK = 0,
    GRIDLOOM_DIFFERENT = 1,    // Files are not what their config gives.
    GRIDLOOM_USAGE = 64,       // An argument is wrong.
    GRIDLOOM_MALFORMED = 65,   // An input is damaged.
    GRIDLOOM_MISSING = 66,     // An input is not there.
    GRIDLOOM_UNAVAILABLE = 69, // Too little memory, no GPU, or no such program as ffmpeg.
    GRIDLOOM_WRITE = 74,
    GRIDLOOM_BUSY = 75, // Another run holds the folder.
    GRIDLOOM_CONFIG = 78,
    GRIDLOOM_CANCELLED = 128 // Plus the number that gridloom_cancel was given.
} GridloomStatus;

typedef struct {
    int status; // A GridloomStatus.
    char message[2048];
} GridloomError;

// Bytes from malloc, which the caller owns. A zero byte follows them, which `size` does not count.
typedef struct {
    char *data;
    size_t size;
} GridloomBytes;

void gridloom_bytes_free(GridloomBytes *bytes);

// A list of NAME=VALUE texts that ends with NULL. A NULL list is empty.
typedef const char *const *GridloomSettings;

// What to run. Set either `file` or `text`.
typedef struct {
    const char *file; // A YAML file, or a PNG that gridloom wrote.
    const char *text; // YAML.
    // Optional: where the config counts as lying. Messages name this path, relative inputs start at its folder, and the
    // default output folder has its name. By default `file`, or "config".
    const char *path;
    GridloomSettings overrides; // As on the command line, such as "julia.c=-0.8+0.156i".
} GridloomConfig;

// ---- Runtimes

// Opens devices when work first needs them, and keeps them open.
typedef struct GridloomRuntime GridloomRuntime;

typedef enum {
    GRIDLOOM_EVENT_START,    // A job is about to compute. Nothing needs saving before the first of these.
    GRIDLOOM_EVENT_PROGRESS, // The speed and the time left. At most five a second, after the first half second.
    GRIDLOOM_EVENT_WARNING,
    GRIDLOOM_EVENT_FAILURE, // A job of a sweep has failed or a file differs. The call goes on, and fails at its end.
    GRIDLOOM_EVENT_SUMMARY, // What has been done.
    GRIDLOOM_EVENT_DETAIL   // What the option `verbose` or `timings` asks for.
} GridloomEvent;

// Gets one line of text for each event. For progress, `share` is the fraction that is done. The calls may come from any
// thread, but one at a time.
typedef void (*GridloomListener)(void *context, GridloomEvent event, const char *text, double share);

// The options are the command line's, without their dashes: backend, device, threads, memory, shard and checkpoint;
// and force, timings and verbose, which take true or false. `listener` may be NULL.
GridloomRuntime *gridloom_runtime_open(GridloomSettings options, GridloomListener listener, void *context,
                                       GridloomError *error);
// Close the runtime's pipelines first. NULL is allowed, here and in the other functions that close or free.
void gridloom_runtime_close(GridloomRuntime *runtime);
// Asks the present call and all later ones to save their state and fail, until this is called with zero. Any thread or
// signal handler may call it. `signal_number` is the signal that the error is to name.
void gridloom_cancel(GridloomRuntime *runtime, int signal_number);
// Whether the runtime's GPU has failed, which lasts until the process ends.
bool gridloom_gpu_has_failed(const GridloomRuntime *runtime);

// ---- Pipelines

// A config whose results are computed when they are asked for, and written to no file. Of a sweep it is the first job.
// It keeps its simulations on the device, and takes the GPU under `backend=auto` if there is one.
typedef struct GridloomPipeline GridloomPipeline;

// The content of an input file, in memory. `name` is the file's path as the config writes it.
typedef struct {
    const char *name;
    const void *data;
    size_t size;
} GridloomInput;

// Reads and checks the config. It copies all that it is given.
GridloomPipeline *gridloom_pipeline_open(GridloomRuntime *runtime, const GridloomConfig *config,
                                         const GridloomInput *inputs, size_t input_count, GridloomError *error);
void gridloom_pipeline_close(GridloomPipeline *pipeline);
// Adds overrides. If the config would then be wrong, the call fails and changes nothing.
bool gridloom_pipeline_set(GridloomPipeline *pipeline, GridloomSettings overrides, GridloomError *error);

typedef enum { GRIDLOOM_ON_HOST, GRIDLOOM_ON_DEVICE } GridloomPlace;

// A dense array in C order, as `save` writes it to a .npy file. It is complete, and belongs to the caller: nothing that
// happens to the pipeline or the runtime affects it.
typedef struct {
    void *data;
    int gpu;           // The CUDA device that holds `data`, or -1 for host memory.
    int axes;          // The length of `shape`.
    const char *dtype; // NumPy's name for an element: "|u1", "<u2", "<f4" or "<f8".
    int64_t shape[8];
    void (*release)(int, void *); // For gridloom_array_free.
} GridloomArray;

// `port` is STAGE or STAGE.PORT. A negative frame counts from the end.
bool gridloom_pipeline_array(GridloomPipeline *pipeline, const char *port, int64_t frame, GridloomPlace place,
                             GridloomArray *array, GridloomError *error);
// For an array on a GPU, first waits for all the work on that GPU.
void gridloom_array_free(GridloomArray *array);
// Gives the CSV that a stage writes over all the frames.
bool gridloom_pipeline_table(GridloomPipeline *pipeline, const char *stage, GridloomBytes *csv, GridloomError *error);
// Gives a PNG that holds its config: of the first `save` of pictures, or else of what the last stage gives.
bool gridloom_pipeline_picture(GridloomPipeline *pipeline, int64_t frame, GridloomBytes *png, GridloomError *error);

// ---- The commands of the same names. `out` is the output folder, or NULL for the default.

// Sets *folder to the output folder's path, if the call succeeds.
bool gridloom_run(GridloomRuntime *runtime, const GridloomConfig *config, const char *out, GridloomBytes *folder,
                  GridloomError *error);
bool gridloom_check(GridloomRuntime *runtime, const GridloomConfig *config, const char *out, GridloomBytes *plan,
                    GridloomError *error);
// config->file is a PNG or an output folder.
bool gridloom_verify(GridloomRuntime *runtime, const GridloomConfig *config, GridloomError *error);
// `folders` ends with NULL. Without `out` there is one folder, and it gets the page.
bool gridloom_report(GridloomRuntime *runtime, const char *const *folders, const char *out, GridloomError *error);

typedef struct {
    int tasks;
    const char *program;               // The path of the `gridloom` command, for the tasks to run.
    const char *const *sbatch_options; // Ends with NULL.
} GridloomSubmission;

// The config must be a file. sbatch shares the process's standard output and standard error.
bool gridloom_submit(GridloomRuntime *runtime, const GridloomConfig *config, const char *out,
                     const GridloomSubmission *submission, GridloomError *error);
// Describes one type of stage, or all of them if `type` is NULL.
bool gridloom_stages(const char *type, bool as_markdown, GridloomBytes *text, GridloomError *error);
bool gridloom_schema(GridloomBytes *json, GridloomError *error);

// Answers a request of the preview, such as "/frame.png" with the query {"frame=3", "set=seed=1", NULL}. It reads the
// config again, and keeps results in the runtime for later requests. The query is not trusted, and can name no file.
// `runtime` may be NULL for "/scene.json", "/config.yaml" and "/stamp", which compute nothing.
bool gridloom_preview(GridloomRuntime *runtime, const GridloomConfig *config, const char *address,
                      GridloomSettings query, GridloomBytes *result, GridloomError *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
