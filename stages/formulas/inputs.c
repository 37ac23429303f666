#include "stages/formulas/inputs.h"

#include "stages/registry.h"

_Static_assert((int)MOST_INPUTS == MAX_INPUTS, "a formula reads all of a task's inputs");

const char *formula_input_name(const Task *task, int slot) {
    const char *const key = slot < MAX_INPUTS ? task->stage->inputs[slot].name : NULL;
    return key ? strchr(key, '.') + 1 : NULL;
}

bool formula_inputs_declare(const Task *task, Scope *scope) {
    const char *name = NULL;
    for (int slot = 0; (name = formula_input_name(task, slot)); slot++) {
        Symbol *const symbol = scope_add(scope, name, NODE_INPUT, slot);
        if (!symbol) {
            return TASK_FAIL(task, NULL, "`%s` has a meaning already; give the input another name", name);
        }
        symbol->meaning.number = buffer_kind(&task->inputs[slot]);
        symbol->meaning.is_color = buffer_kind(&task->inputs[slot]) == KIND_IMAGE;
    }
    return true;
}

// Sets *size to that of the aligned inputs, if there are any.
static bool find_size(const Task *task, const Uses *uses, Size *size) {
    const Size *const stated = &((const SourceOptions *)task->options)->size;
    const char *first = NULL;
    const char *name = NULL;
    for (int slot = 0; (name = formula_input_name(task, slot)); slot++) {
        const Size own = task->inputs[slot].size;
        if (!input_is_aligned(&uses->inputs[slot])) {
            continue;
        }
        if (first && !size_equal(own, *size)) {
            return TASK_FAIL(task, NULL,
                             "the input `%s` is %dx%d but `%s` is %dx%d: %s, or only sample it, as in %s(pixel)", name,
                             own.width, own.height, first, size->width, size->height, registry_resizer(), name);
        }
        first = first ? first : name;
        *size = own;
    }
    return !first || !task_given(task, stated) ||
           TASK_FAIL(task, stated, "`%s` has the size of its inputs; a `resize` stage would change it", task->name);
}

bool formula_inputs_describe(Task *task, const Uses *uses, EdgeMode edges) {
    Size size = task->outputs->size;
    bool is_borderless = true;
    const char *name = NULL;
    for (int slot = 0; (name = formula_input_name(task, slot)); slot++) {
        const InputUse *const use = &uses->inputs[slot];
        is_borderless &= !input_is_aligned(use) || (task->inputs[slot].is_borderless && !input_has_edges(use));
        task->whole_inputs |= (unsigned)use->by_sampling << slot;
        task->derived = XXH3_64bits_withSeed(name, strlen(name), task->derived + (input_has_edges(use) ? edges : 0));
    }
    const bool good = find_size(task, uses, &size);
    for (int port = 0; port < MAX_PORTS; port++) {
        task->outputs[port].size = size;
        task->outputs[port].is_borderless = is_borderless;
    }
    return good;
}

// An offset that wraps around reads the opposite edge, and a rectangle that holds both edges holds all between them.
void formula_inputs_need(const Task *task, const Uses *uses, EdgeMode edges, Rect rect, Demand *demand) {
    for (int slot = 0; formula_input_name(task, slot); slot++) {
        const InputUse *const use = &uses->inputs[slot];
        const Rect all = rect_of(task->inputs[slot].size);
        const Rect grown = {rect.x - use->reach[AXIS_X], rect.y - use->reach[AXIS_Y],
                            rect.width + 2 * use->reach[AXIS_X], rect.height + 2 * use->reach[AXIS_Y]};
        Rect within = rect_overlap(grown, all);
        if (edges == EDGE_WRAP && within.width < grown.width) {
            within = (Rect){0, within.y, all.width, within.height};
        }
        if (edges == EDGE_WRAP && within.height < grown.height) {
            within = (Rect){within.x, 0, within.width, all.height};
        }
        demand->inputs[slot] = use->by_sampling ? all : use->by_offset ? within : rect;
    }
}

void formula_inputs_bind(const Task *task, const Uses *uses, EdgeMode edges, InputPicture *pictures) {
    for (int slot = 0; formula_input_name(task, slot); slot++) {
        const BufferType *const type = &task->inputs[slot];
        const View view = task->in[slot];
        const Rect direct =
            input_has_edges(&uses->inputs[slot]) ? rect_overlap(view.rect, rect_of(type->size)) : view.rect;
        pictures[slot] =
            (InputPicture){view, buffer_slices(type) > 1 ? buffer_stride_bytes(type, view.rect, DIM_LAYER) : 0,
                           input_axis(type->size.width, direct.x, direct.width, edges),
                           input_axis(type->size.height, direct.y, direct.height, edges)};
    }
}
