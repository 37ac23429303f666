// A scene is what one request asks to see, with the jobs that render it.
#pragma once

#include "library/sources.h"
#include "pipeline/batch/job.h"
#include "stages/fractals/explore.h"

// A text that the request leaves out is NULL.
typedef struct {
    const Source *base;       // If it skips its probes, the scene can be described but not rendered.
    const char *const *words; // All the overrides.
    int word_count;
    int trusted_count; // The overrides after these may name no file.
    const char *frame;
    const char *port;  // In place of the first `save`: a stage, or STAGE.PORT.
    const char *draft; // Divides the units of each additive picture by 4 to this power.
    bool is_coarse;
    bool skips_saves_of_numbers; // The first `save` of pictures is shown, if there is one.
} Request;

// The config with the request's overrides, and for a sweep its first job. Stages may be added to it, to show a port.
typedef struct {
    Source source;
    const Value *base_root; // The config's tree, without the added stages.
    Override overrides[MAX_SWEPT_KEYS + MAX_STAGES + 16];
    int override_count;
    int own_stages; // The number of the config's own stages. Added stages follow them.
    int frames;
    const char *save; // The name of the stage that writes the picture.
    const char *port; // The port that is shown, or NULL if the config's own `save` writes the picture.
    Job job;          // The job that writes the picture in the config's own format.
    Job variant;      // A second job, if the request wants another format, another scale or a table.
    Error *error;
} Scene;

// The caller closes the scene whether or not this succeeds. Closing a scene of zeros, or closing twice, is harmless.
bool scene_open(Scene *scene, const Request *request, Error *error);
void scene_close(Scene *scene);

// Plans the scene again at the scale at which its picture just fits a window of `text`, such as 800x600. A config that
// is not valid at that scale keeps its own.
bool scene_fit(Scene *scene, const char *text);

// These return the job that writes the picture, and the job that writes the `measure` row of its lattice, or NULL after
// an error. The picture is a PNG. If it `may_be_raw` and is 8-bit RGB, it is a PPM.
Job *scene_picture(Scene *scene, const Request *request, bool may_be_raw);
Job *scene_measure(Scene *scene);

// Returns how many drafts are worth showing between the coarse picture and the full one. Zero unless the picture has a
// slow additive stage.
int scene_drafts(const Scene *scene);
// Returns the size of the picture.
Size scene_size(const Scene *scene);
// Returns the last lattice that leads to the picture, or NULL.
const Node *scene_lattice(const Scene *scene);
// Returns the name of a stage's port, or NULL if there is no such port or it cannot be shown.
const char *scene_port_name(Pool *pool, const Node *stage, int port);
