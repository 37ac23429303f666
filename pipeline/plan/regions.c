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

static Rect wanted_of(const Plan *plan, const Pass *pass, const Node *node) {
    const Size size = node->task.shape.size;
    if (pass->kind == PASS_PICTURES) {
        return node->due ? strip_of(size, pass->strip, plan->strips) : (Rect){0};
    }
    const bool wanted = pass->kind == PASS_TALLY ? node == pass->tallied
                                                 : node_is_restless(node) || (node_is_lattice(node) && !node->ready);
    return wanted ? rect_of(size) : (Rect){0};
}

bool plan_regions(Plan *plan, const Pass *pass) {
    for (int i = 0; i < plan->count; i++) {
        plan->order[i]->rect = wanted_of(plan, pass, plan->order[i]);
    }
    for (int i = plan->count - 1; i >= 0; i--) {
        Node *const node = plan->order[i];
        if (rect_empty(node->rect)) {
            continue;
        }
        if (node_has_state(node)) {
            node->rect = rect_of(node->task.shape.size);
        } else if (node->kept) {
            node->rect = node->extent = rect_around(node->extent, node->rect);
        }
        // A lattice that has begun seeks its own frames.
        const bool reads = !node->ready && (pass->kind == PASS_STATE || !node_has_state(node));
        if (reads && !(node_seek(node, pass->frame) && ask_inputs(plan, node))) {
            return false;
        }
    }
    return true;
}

View node_view(const Node *node) {
    return (View){node->blocks[BLOCK_OUTPUT].data, node->rect, node->task.shape.kind, node->task.shape.states};
}

size_t node_output_bytes(const Node *node) {
    if (node_is_output(node)) {
        return node->task.row_bytes * (size_t)node->rect.height;
    }
    return view_bytes(node_view(node));
}
