// The inputs of `formula` and `calc`: their names, the size that they give the stage, and the pixels that are read.
#pragma once

#include "stages/formulas/syntax.h"
#include "stages/stage.h"

// clang-format off
#define FORMULA_INPUTS(help_text) \
    .inputs = {{.name = "inputs", .kinds = KIND_ANY, .most_names = MAX_INPUTS, .has_any_size = true, .help = (help_text)}}
#define EDGE_CHOICES CHOICES("clamp", "wrap", "mirror", "zero")
#define EDGES_OPTION \
    {OPTION(edges, CHOICE), .fallback = "clamp", EDGE_CHOICES, .flags = OPTION_DERIVED, \
     .help = "What `a[dx, dy]` and `a(p)` find past an input's edges. mirror repeats the edge pixel, and zero is transparent"}
// clang-format on

// Returns the user's name for an input, or NULL if `slot` is past the last input.
const char *formula_input_name(const Task *task, int slot);

// Whether the input's pixels are the stage's own. That is so unless the input is only sampled.
static inline bool input_is_aligned(const InputUse *use) {
    return use->at_pixel || use->by_offset || !use->by_sampling;
}

static inline bool input_has_edges(const InputUse *use) {
    return use->by_offset || use->by_sampling;
}

// Adds the inputs' names to the scope.
bool formula_inputs_declare(const Task *task, Scope *scope);
// For `describe`: sets the size of each port and whether it is borderless, and adds the inputs to task->derived.
bool formula_inputs_describe(Task *task, const Uses *uses, EdgeMode edges);
void formula_inputs_need(const Task *task, const Uses *uses, EdgeMode edges, Rect rect, Demand *demand);
void formula_inputs_bind(const Task *task, const Uses *uses, EdgeMode edges, InputPicture *pictures);
