#include "pipeline/config/pin.h"

#include "pipeline/config/literal.h"
#include "pipeline/config/motion.h"
#include "pipeline/config/numbers.h"
#include "pipeline/config/scalar.h"

// What is being rewritten: a whole option, or one number or colour within it.
typedef struct {
    Option option;
    int exact_bits;
} Form;

typedef const Value *(*Rewrite)(const Reading *reading, Form form, const Value *value);

static Form form_of(const Option *option, int exact_bits) {
    Form form = {*option, option->type == OPTION_COMPLEX ? exact_bits : 0};
    form.option.flags &= ~(unsigned)OPTION_PIXELS;
    return form;
}

static Form part_of(Form form) {
    const OptionType type = form.option.type;
    if (type == OPTION_POINT) {
        form.option = (Option){form.option.name, OPTION_INTEGER, RANGE(-MAX_SIDE, MAX_SIDE)};
    } else if (type != OPTION_EXTENT) {
        form.option.type = type == OPTION_COLORS ? OPTION_COLOR : OPTION_NUMBER;
    }
    return form;
}

static const Value *rewrite_entries(const Reading *reading, Form form, const Value *value, Rewrite rewrite) {
    Value *const copy = tree_copy(reading->pool, value);
    for (int i = 0; i < value->count; i++) {
        const Reading part = reading_of_entry(reading, value, i);
        if (!(copy->entries[i].value = rewrite(&part, form, value->entries[i].value))) {
            return NULL;
        }
    }
    return copy;
}

static bool moves(const Value *value) {
    return tree_has_key(value, "keys") || tree_has_key(value, "to");
}

static const Value *draws(const Reading *reading, Form form, const Value *value) {
    if (!tree_has_key(value, "random")) {
        return value;
    }
    if (!moves(value)) {
        return literal_of(reading, &form.option, value, form.exact_bits);
    }
    if (!value_is_motion(value)) {
        return rewrite_entries(reading, part_of(form), value, draws);
    }
    Value *const copy = tree_copy(reading->pool, value);
    for (int i = 0; i < value->count; i++) {
        const Entry entry = value->entries[i];
        const Reading part = reading_of_entry(reading, value, i);
        // A draw between two values that move is no one value, and stays.
        const bool is_list = strcmp(entry.key->text, "keys") == 0 || strcmp(entry.key->text, "random") == 0;
        const Form own = strcmp(entry.key->text, "share") == 0 ? form_of(&SHARE_OPTION, 0) : form;
        copy->entries[i].value =
            is_list ? rewrite_entries(&part, own, entry.value, draws) : draws(&part, own, entry.value);
        if (!copy->entries[i].value) {
            return NULL;
        }
    }
    return copy;
}

const Value *pin_draws(const Reading *reading, const Option *option, const Value *value, int exact_bits) {
    return draws(reading, form_of(option, exact_bits), value);
}

static const Value *between(Pool *pool, const Value *from, const Value *to, Wide share, bool geometric) {
    Value *const motion = tree_empty(pool, from, VALUE_MAP, 4);
    tree_add(pool, motion, "from", from);
    tree_add(pool, motion, "to", to);
    tree_add(pool, motion, "share", tree_scalar(pool, from->origin, literal_number(pool, share)));
    tree_add(pool, motion, "geometric", tree_scalar(pool, from->origin, geometric ? "true" : "false"));
    return motion;
}

// The two keys stay, and not what lies between them, because each precision rounds that in its own way.
static const Value *frame(const Reading *reading, Form form, const Value *value) {
    if (value->kind == VALUE_SCALAR) {
        return value;
    }
    if (!value_is_motion(value)) {
        return rewrite_entries(reading, part_of(form), value, frame);
    }
    if (map_value(value, "random")) {
        return literal_of(reading, &form.option, value, form.exact_bits);
    }
    Stretch stretch;
    if (!motion_stretch(reading, &form.option, value, &stretch)) {
        return NULL;
    }
    const Reading first = reading_of_part(reading, stretch.from.index);
    const Reading second = reading_of_part(reading, stretch.to.index);
    const Value *const from = frame(&first, form, stretch.from.value);
    if (!from || stretch.share.mantissa == 0) {
        return from;
    }
    const Value *const to = frame(&second, form, stretch.to.value);
    return to ? between(reading->pool, from, to, stretch.share, stretch.geometric) : NULL;
}

const Value *pin_frame(const Reading *reading, const Option *option, const Value *value, int exact_bits) {
    Pool *const pool = reading->pool;
    const Value *const pinned = frame(reading, form_of(option, exact_bits), value);
    if (!pinned || option->type != OPTION_EXTENT || value->kind == VALUE_SCALAR) {
        return pinned;
    }
    // The least number in an extent decides the digits of a deep zoom, so it stays, at no distance along the way.
    Extent extent;
    if (!numbers_read(reading, option, value, &extent)) {
        return NULL;
    }
    const Value *const least = tree_scalar(pool, value->origin, literal_number(pool, numbers_least(value)));
    Value *const both = tree_empty(pool, value, VALUE_LIST, 2);
    tree_add(pool, both, NULL, least);
    tree_add(pool, both, NULL, least);
    return between(pool, pinned, extent.single ? least : both, wide_of(0), false);
}

static uint64_t frame_of(Entry key) {
    uint64_t frame = 0;
    scalar_whole(key.key->text, &frame);
    return frame;
}

static const Value *keys_until(Pool *pool, const Value *keys, uint64_t frame) {
    uint64_t next = UINT64_MAX;
    for (int i = 0; i < keys->count; i++) {
        const uint64_t own = frame_of(keys->entries[i]);
        next = own > frame ? MIN(next, own) : next;
    }
    Value *const kept = tree_empty(pool, keys, VALUE_MAP, keys->count);
    for (int i = 0; i < keys->count; i++) {
        kept->entries[kept->count] = keys->entries[i];
        kept->count += frame_of(keys->entries[i]) <= next;
    }
    return kept;
}

const Value *pin_until(Pool *pool, const Value *value, int frame) {
    if (value->count == 0) {
        return value;
    }
    Value *const copy = tree_copy(pool, value);
    for (int i = 0; i < value->count; i++) {
        const Entry entry = value->entries[i];
        // With a `share`, frames before the first key lie between the first two.
        const bool is_keys = entry.key && strcmp(entry.key->text, "keys") == 0 && !map_value(value, "share");
        copy->entries[i].value =
            pin_until(pool, is_keys ? keys_until(pool, entry.value, (uint64_t)frame) : entry.value, frame);
    }
    return copy;
}
