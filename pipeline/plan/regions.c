// Works back from the roots to the rectangle that each node must compute.
#include "pipeline/plan/plan.h"

// Keeps every sum of coordinates within an int, and a buffer's size within 64 bits.
enum { FARTHEST = 1 << 27 };

static Rect strip_of(Size size, int strip, int strips) {
    const int top = (int)((int64_t)size.height * strip / strips);
    const int bottom = (int)((int64_t)size.height * (strip + 1) / strips);
    return (Rect){0, top, size.width, bottom - top};
}

static bool ask_inputs(const Plan *plan, const Node *node) {
    Rect wanted[MAX_INPUTS] = {node->rect, node->rect, node->rect, node->rect};
    if (node->stage->needs) {
        node->stage->needs(&node->task, node->rect, wanted);
    }
    for (int slot = 0; slot < MAX_INPUTS; slot++) {
        Node *const input = node->inputs[slot];
        if (!input) {
            continue;
        }
        const Shape *const shape = &input->task.shape;
        const Rect rect = shape->endless ? wanted[slot] : rect_overlap(wanted[slot], rect_of(shape->size));
        if (MIN(rect.x, rect.y) < -FARTHEST || MAX(rect.x + rect.width, rect.y + rect.height) > FARTHEST) {
            return FAIL_AT(node->config->place, plan->error, "`%s` reads more than %d pixels from the canvas's corner",
                           node->task.name, FARTHEST);
        }
        input->rect = rect_around(input->rect, rect);
    }
    return true;
}

bool plan_regions(Plan *plan, int strip) {
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->rect = node->root ? strip_of(node->task.shape.size, strip, plan->strips) : (Rect){0};
    }
    for (int i = plan->count - 1; i >= 0; i--) {
        if (!rect_empty(plan->order[i]->rect) && !ask_inputs(plan, plan->order[i])) {
            return false;
        }
    }
    return true;
}

size_t node_output_bytes(const Node *node) {
    if (node_is_output(node)) {
        return node->task.row_bytes * (size_t)node->rect.height;
    }
    return view_bytes((View){.rect = node->rect, .kind = node->task.shape.kind});
}
