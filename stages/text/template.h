// Fills in the fields of a caption, such as {frame} and {ising.temperature:.2f}.
#pragma once

#include "stages/task.h"

// The limit on a caption, both as it is written and once it is filled in.
enum { TEMPLATE_MOST_BYTES = 1 << 16 };

// For `describe`. Checks the fields of the option at `text`, makes the task's key depend on their values, and sets
// task->reads_frame.
bool template_describe(Task *task, const char *const *text);
// Writes the caption of the task's frame, with a terminating zero, to `filled`, which has TEMPLATE_MOST_BYTES + 1
// bytes.
bool template_fill(const Task *task, const char *const *text, char *filled);
