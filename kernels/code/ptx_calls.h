// Turns the calls of generated PTX into code. A call is written as a line
//
//     CALL name results argument ...
//
// where `name` is a device function of the template, and each argument is a width and a register or a number, such as
// `64:%double0`. The call leaves its 64-bit results in %result0 and onwards.
#pragma once

// Code with more calls than this has none inlined.
enum { MOST_INLINED_CALLS = 64 };

// Returns `code` with its calls resolved, or NULL if memory runs out. The caller frees the result.
char *ptx_resolve_calls(const char *code);
