// What the library's public functions share: the runtime, and the way into a call and out of it.
#pragma once

#include "library/gridloom.h"
#include "library/progress.h"
#include "pipeline/plan/probes.h"
#include "pipeline/runtime/runtime.h"

// What a pipeline or a preview keeps from call to call.
typedef struct {
    Cache cache;
    Prober prober;
} Workspace;

struct GridloomRuntime {
    Runtime core;
    RunOptions run; // Each call begins with these as core.options.run.
    bool is_verbose;
    Cancel cancel;
    GridloomListener listener;
    void *context;
    ProgressLine progress;
    Workspace preview;
};

// One call of a public function. The caller sets the members of the first paragraph that its function has.
typedef struct {
    GridloomRuntime *runtime;
    const GridloomConfig *config;
    const char *out;
    const void *arguments; // Whatever else the function takes.
    GridloomBytes *result;

    FILE *stream;  // Collects the result.
    Source source; // The config, with its overrides, once call_open_source has read it.
    Error *error;  // The caller may set this too, for work that reports there after the call has ended.
} Call;

// call.c
// Runs `body` under a guard against running out of memory. A closed pipe or a limit on a file's size is a failed write
// meanwhile, and no signal. After a failure the result is empty.
bool call_run(Call *call, bool (*body)(Call *call), GridloomError *error);
// Returns zeroed memory for a handle, or NULL with the error set.
void *call_allocate(size_t bytes, GridloomError *error);
bool call_open_source(Call *call);
// Returns the output folder, once the source is open.
const char *call_folder(Call *call);
// Returns the length of a list that ends with NULL, or is NULL.
int list_length(const char *const *list);

// runtime.c
// The cache keeps at most `results_of_stage` results of each stage.
void workspace_open(Workspace *workspace, const GridloomRuntime *runtime, int results_of_stage);
// Has the runtime's jobs in this call use the workspace, and write their outputs to `stream`.
void workspace_enter(Workspace *workspace, GridloomRuntime *runtime, FILE *stream);
void workspace_close(Workspace *workspace);

// events.c
// Returns the listener that turns the core's callbacks into the runtime's events.
Listener events_listener(GridloomRuntime *runtime);
PRINTF_LIKE(3) void events_tell(const GridloomRuntime *runtime, GridloomEvent event, const char *format, ...);
// Tells the warnings and empties the list. Unless `subject` is NULL, it is put before each.
void events_warn(GridloomRuntime *runtime, Warnings *warnings, const char *subject);
