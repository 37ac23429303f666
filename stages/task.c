// The helpers that stages/task.h and stages/stage.h offer to stages.
#include "stages/stage.h"

#include <stdlib.h>

enum { PIECE_BYTES = 4 << 20 };

void task_warn(const Task *task, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&warning, STATUS_OK, format, arguments);
    va_end(arguments);
    task->runner->warn(task, warning.message);
}

const char *task_name_of(const Task *task, const void *member) {
    for (const Option *option = task->stage->options; option->name; option++) {
        if ((const char *)task->options + option->offset == member) {
            return strchr(option->name, '.') + 1;
        }
    }
    return NULL;
}

bool task_has_all_slices_of(const Task *task, const BufferType *input) {
    return !input->meaning.shows_first ||
           TASK_FAIL(task, NULL,
                     "`%s` comes after a stage that cannot take layers or replicas, and has kept only the first; "
                     "read the lattice itself, or choose one with a `slice` stage and with `replicas: 1`",
                     task->name);
}

void stage_needs_all(const Task *task, Rect rect, Demand *demand) {
    (void)rect;
    demand->inputs[0] = rect_of(task->inputs[0].size);
}

bool task_fetch(const Task *task, void *to, const void *from, size_t bytes) {
    return device_fetch(task->device, to, from, bytes) ||
           FAIL(task->error, STATUS_UNAVAILABLE, "%s failed: %s", task->device->name, task->device->failure);
}

bool task_save_memory(const Task *task, const void *memory, size_t bytes, Sink *sink) {
    uint8_t *const piece = malloc(MIN(bytes, (size_t)PIECE_BYTES));
    bool good = piece || sink_fail(sink);
    for (size_t done = 0; good && done < bytes; done += PIECE_BYTES) {
        const size_t count = MIN(bytes - done, (size_t)PIECE_BYTES);
        good = (device_fetch(task->device, piece, (const uint8_t *)memory + done, count) ||
                FAIL(sink->error, STATUS_UNAVAILABLE, "%s", task->device->failure)) &&
               sink_write(sink, piece, count);
    }
    free(piece);
    return good;
}

bool task_load_memory(const Task *task, void *memory, size_t bytes, FILE *file, uint64_t size) {
    uint8_t *const piece = malloc(MIN(bytes, (size_t)PIECE_BYTES));
    bool good = piece && size == bytes;
    for (size_t done = 0; good && done < bytes; done += PIECE_BYTES) {
        const size_t count = MIN(bytes - done, (size_t)PIECE_BYTES);
        good = fread(piece, count, 1, file) == 1;
        if (good) {
            device_upload(task->device, (uint8_t *)memory + done, piece, count);
        }
    }
    free(piece);
    return good;
}

void task_lacks_memory(const Task *task) {
    error_set(task->error, STATUS_UNAVAILABLE, "too little memory for `%s`", task->name);
}

json_t *explain_option(json_t *notes, const char *option) {
    if (!json_object_get(notes, option)) {
        json_object_set_new(notes, option, json_object());
    }
    return json_object_get(notes, option);
}

void explain_implied(json_t *notes, const char *option, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(explain_option(notes, option), "implied", json_vsprintf(format, arguments));
    va_end(arguments);
}
