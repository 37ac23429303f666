// Compiles a graph to PTX, NVIDIA's virtual assembly. A kernel is written in CUDA as a *.template.cu file, with a HOOK
// wherever generated code belongs. The build compiles the template to PTX, and ptx_expand fills the hooks at run time.
#pragma once

#include "kernels/code/graph.h"

#include <stdio.h>

enum { HOOK_MOST_OPERANDS = 48 };

typedef struct {
    char name[24];
    char operands[HOOK_MOST_OPERANDS][24]; // Registers or numbers, as PTX spells them.
} Hook;

// Returns the template with each hook replaced by what `fill` writes, which may include the calls of ptx_calls.h.
// Returns NULL if memory runs out. The caller frees the result.
char *ptx_expand(const char *template_code, void (*fill)(const void *context, const Hook *hook, FILE *code),
                 const void *context);

// Returns the PTX type of the graph's reals: f32 or f64.
const char *ptx_type(const Graph *graph);
// Declares the registers %term<n> and %mask<n> for each term, and %variable<n> for each of `variables`. It also
// declares %slice, %column, %row and %steps, which the caller sets.
void ptx_declare(const Graph *graph, int variables, FILE *code);
// Writes code for the needed terms: the uniform ones if `uniform`, and otherwise the rest. The kernel's first argument
// must begin with the Environment.
void ptx_compute(const Graph *graph, const bool *needed, bool uniform, FILE *code);
// Writes code that leaves the bits of an output in %result0: of the term parts[0] as a double, or if `is_color` of the
// Pixel whose channels are the four terms.
void ptx_output(const Graph *graph, const int *parts, bool is_color, FILE *code);
