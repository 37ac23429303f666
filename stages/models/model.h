// A user's model, compiled from the options of `simulate` to programs that run at the sites of a lattice.
#pragma once

#include "kernels/models/sites.h"
#include "stages/formulas/syntax.h"
#include "stages/models/options.h"

enum { MOST_MEANS = MOST_TARGETS };

// The syntax trees of all texts. A field is the variable of the field's number.
typedef struct {
    Syntax starts[MOST_FIELDS], passes[MOST_PASSES];
    Syntax observe[MOST_OBSERVABLES], derived[MOST_OBSERVABLES], weights[MOST_KERNELS];
} ModelTrees;

// The variables of a kernel's `weight`.
enum { WEIGHT_DX, WEIGHT_DY, WEIGHT_DZ, WEIGHT_R };

typedef enum {
    PROGRAM_START,
    PROGRAM_UPDATE,
    PROGRAM_TERMS,       // Gives the term of each mean at each site.
    PROGRAM_OBSERVABLES, // Turns a table of the means, as ExactMeans has it, into the array for the tables.
    PROGRAM_DERIVED,     // On the host: turns a row of averages into the derived quantities.
    PROGRAM_WEIGHTS,     // On the host, one for each kernel: gives the weight at each site of a square or a cube.
    PROGRAMS = PROGRAM_WEIGHTS + MOST_KERNELS
} ProgramRole;

typedef struct {
    SiteGrid grid;
    int fields, passes, inputs;
    LatticeNames names;
    Observables observables;
    Uses uses;
    int distinct_means;
    int table_width; // The numbers for each replica in the table of means, and in the array for the tables.
    double cost;     // The operations for one site and step.
    SiteProgram programs[PROGRAMS];
    SiteCode codes[PROGRAMS];
    Convolution convolutions[MOST_KERNELS];
    unsigned uploaded_kernels; // A bit for each convolution whose present taps are on the device.
    // The parameters that the programs were made for.
    Complex params[FORMULA_MOST_PARAMETERS];
    bool is_compiled;
} Model;

static inline bool model_is_single(const Task *task) {
    return ((const ModelOptions *)task->options)->precision == MODEL_SINGLE;
}

// texts.c
// Parses all texts, and sets the model's counts, names and uses. The caller has set model->grid, and frees the trees in
// either case.
bool model_parse(const Task *task, Model *model, ModelTrees *trees);
void model_trees_free(ModelTrees *trees);

// programs.c
// Makes the programs, unless those that the model has serve for the present parameters too.
bool model_compile(const Task *task, Model *model);
void model_free(Model *model);
// Sets the parameters and the keys for a frame.
void model_bind(const Task *task, const Model *model, int frame, Environment *environment);

// weights.c
// Returns the most taps that a kernel can have.
size_t model_most_taps(const Model *model, int kernel);
// Makes a kernel's Convolution for a frame.
bool model_weigh(const Task *task, Model *model, int kernel, int frame);
