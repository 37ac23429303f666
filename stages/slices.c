#include "stages/slices.h"

enum { DEPTH_CUBE = -1 };

static bool refuse_rows(const Task *task) {
    return TASK_FAIL(task, NULL, "the layers and the replicas have more than %g rows in all", MOST_SLICE_ROWS);
}

bool slices_describe(const Task *task, const SliceOptions *options, BufferType *type) {
    type->layers = options->depth == DEPTH_CUBE ? type->size.width : (int)options->depth;
    type->batch = options->replicas;
    type->meaning.first_replica = (uint64_t)options->first_replica;
    if (options->depth == DEPTH_CUBE && type->size.width != type->size.height) {
        return TASK_FAIL(task, &options->depth, "a cube needs a square size, not %dx%d", type->size.width,
                         type->size.height);
    }
    return options->replicas <= INT64_MAX / type->layers || refuse_rows(task);
}

bool slices_check_rows(const Task *task, const BufferType *type) {
    return (double)type->layers * (double)type->batch * (type->size.height + 1) <= MOST_SLICE_ROWS || refuse_rows(task);
}
