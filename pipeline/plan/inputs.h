// The input files that a config names. Every read is checked against the file's digest, so a run sees only one version.
#pragma once

#include "pipeline/base/digest.h"
#include "pipeline/config/config.h"

// The file that an option names, or its sequence of files with one for each frame.
typedef struct {
    const char *key, *name;
    const char *path; // Any {frame} is not yet expanded.
    const Option *option;
    const Value *value;
    const OptionValue *typed;
    int stage;           // The stage's index in the config.
    const char *extract; // The text that a stored config embeds in place of the file, or NULL.
    const char *part;    // See FileBytes.
    Digest *own;         // The digest of each frame's file. Zero until the file has been read.
    Digest *joined;      // joined[N] is the digest of the files of frames 0 to N together.
    const Source *source;
    int count;
    bool was_searched; // A stage found the file by searching for a name, such as a rule's, and not by a path.
} InputFile;

typedef struct {
    InputFile *files;
    int count;
} Inputs;

// Lists the config's input files without reading them.
void inputs_list(Inputs *inputs, Pool *pool, const Config *config, int frames);
typedef struct {
    const StageConfig *stage;
    int row;
    const char *name;
    const char *const *folders; // The folders to look in. A NULL entry stands for the config's folder.
    int count;
} Search;
// Looks for a file in the search's folders and adds it to the list, once. Returns NULL if the file is not found.
const InputFile *inputs_search(Inputs *inputs, Pool *pool, const Config *config, const Search *search, Error *error);
// Hashes the files that have not been read yet. After this call, any thread may use input_read.
bool inputs_digest(const Inputs *inputs, Error *error);

// Returns the input for an option's value, which must name a file.
const InputFile *inputs_find(const Inputs *inputs, const OptionValue *typed);
const char *input_path(Pool *pool, const InputFile *input, int frame);
// Reads a frame's file, and fails if its digest has changed. The caller frees file->data even after a failure.
bool input_read(const InputFile *input, int frame, FileBytes *file, Error *error);
// Opens a frame's file with no check of its digest. Otherwise returns NULL and sets errno.
FILE *input_open(const InputFile *input, int frame);
Digest input_digest(const InputFile *input, int frames);
