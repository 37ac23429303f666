// The PTX that both kinds of a model's kernels are written from. A kernel's one argument is a SiteJob.
//
// Besides the registers of ptx_declare, a kernel has %plane<n> and %target<n>; %step; %replica and %layer, which the
// caller sets; %zero; and the temporaries %t0 to %t3, %wide0 to %wide2, %inside and %test.
#pragma once

#include "kernels/code/ptx.h"
#include "kernels/models/job.h"

typedef struct {
    FILE *code;
    const SiteProgram *program;
    const PassFacts *facts; // By pass.
    const char *type;       // Of a site: f32 or f64.
    int site_bytes;
} Emitter;

#define PUT(emitter, ...) fprintf((emitter)->code, __VA_ARGS__)

// Returns `functions`, which is PTX, followed by what `write` writes. The caller frees the result. It is NULL if memory
// runs out.
char *ptx_module(const char *functions, const SiteProgram *program, const PassFacts *facts,
                 void (*write)(const Emitter *emitter, const void *context), const void *context);

// Opens the kernel, and computes the uniform terms of `passes` passes from `first_pass` on. `registers` may be 0.
void ptx_begin_kernel(const Emitter *emitter, int threads, int registers, int first_pass, int passes);
// Reports each field of which ptx_check has seen a value that is not finite, and closes the kernel.
void ptx_end_kernel(const Emitter *emitter);
// `guard` is a predicate such as "@%test", or is empty.
void ptx_check(const Emitter *emitter, const char *guard, int field, int term);

// Replaces `number`, which is below 2^31, by its quotient, and sets `remainder`.
void ptx_divide(const Emitter *emitter, const char *number, int divisor, const char *remainder);
// Sets `to` to the coordinate that stands for `from` + `offset`, which is above -1024. Past an edge of zeros, that is
// the nearest coordinate.
void ptx_fold(const Emitter *emitter, const char *to, const char *from, int offset, int axis);
// Like ptx_fold with less work, where `from` lies within the lattice.
void ptx_fold_from_inside(const Emitter *emitter, const char *to, const char *from, int offset, int axis);
// Clears %inside if `from` + `offset` lies past an edge.
void ptx_test_inside(const Emitter *emitter, const char *from, int offset, int axis);
// Sets %wide0 to the address of a row of %replica, in the array whose address is in register `number` of `array`.
void ptx_row_address(const Emitter *emitter, const char *array, int number, const char *row, const char *layer);
// Sets the variable of a reading that is no plane's, in a step that comes `later` steps after %step.
void ptx_read_counter(const Emitter *emitter, int reading, int later);
