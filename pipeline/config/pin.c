#include "pipeline/config/pin.h"

#include "pipeline/config/phrases.h"
#include "pipeline/config/scalar.h"

#include <float.h>

typedef const Value *(*Rewrite)(const Pinning *pinning, const Curve *curve);

const Value *pin_number(Pool *pool, const Value *place, Wide number) {
    for (int digits = DBL_DIG;; digits++) {
        const char *const text = wide_text(pool, number, digits);
        Wide back;
        if (digits == DBL_DECIMAL_DIG || (scalar_wide(text, &back) && wide_subtract(back, number).mantissa == 0)) {
            return tree_scalar(pool, place->origin, text);
        }
    }
}

static const char *exact_part(const Pinning *pinning, const Curve *curve, int part) {
    const int digits = (int)mpfr_get_str_ndigits(10, pinning->exact_bits);
    const size_t capacity = (size_t)digits + 32;
    char *const text = pool_take(pinning->pool, capacity);
    Exact exact;
    mpfr_inits2(pinning->exact_bits, exact.re, exact.im, NULL);
    const bool good = curve_exact(curve, pinning->frame, &exact, pinning->error);
    mpfr_snprintf(text, capacity, "%.*Rg", digits, part ? exact.im : exact.re);
    mpfr_clears(exact.re, exact.im, NULL);
    return good ? text : NULL;
}

static const char *part_text(const Pinning *pinning, const Curve *curve, int part) {
    Wide number;
    Pixel color;
    if (curve->yield != YIELDS_NUMBERS) {
        return curve_color(curve, pinning->frame, part, &color, pinning->error)
                   ? pool_print(pinning->pool, "#%04x%04x%04x%04x", color.red, color.green, color.blue, color.alpha)
                   : NULL;
    }
    if (pinning->is_complex && pinning->exact_bits > 0) {
        return exact_part(pinning, curve, part);
    }
    return curve_number(curve, pinning->frame, part, &number, pinning->error)
               ? pin_number(pinning->pool, curve->value, number)->text
               : NULL;
}

// Returns the curve's value at pinning->frame, as a constant.
static const Value *literal(const Pinning *pinning, const Curve *curve) {
    Pool *const pool = pinning->pool;
    Value *const list = tree_empty(pool, curve->value, VALUE_LIST, curve->width);
    for (int part = 0; part < curve->width; part++) {
        const char *const text = part_text(pinning, curve, part);
        if (!text) {
            return NULL;
        }
        tree_add(pool, list, NULL, tree_scalar(pool, list->origin, text));
    }
    if (pinning->is_complex && curve->width == 2) {
        const char *const im = list->entries[1].value->text;
        return tree_scalar(pool, list->origin,
                           pool_print(pool, "%s%s%si", list->entries[0].value->text, im[0] == '-' ? "" : "+", im));
    }
    return curve->width == 1 && curve->yield != YIELDS_COLORS ? list->entries[0].value : list;
}

// Rewrites the curve's first `count` children, as a list or a mapping to match `written`.
static const Value *rewrite_keys(const Pinning *pinning, const Curve *curve, const Value *written, int count,
                                 Rewrite rewrite) {
    Pool *const pool = pinning->pool;
    Value *const keys = tree_empty(pool, written, written->kind, count + 1);
    for (int i = 0; i < count; i++) {
        const Key *const key = &curve->keys[i];
        const Value *const value = rewrite(pinning, key->curve);
        if (!value) {
            return NULL;
        }
        tree_add(pool, keys, written->kind == VALUE_MAP ? pool_print(pool, "%d", key->frame) : NULL, value);
    }
    return keys;
}

static const Value *rewrite_entry(const Pinning *pinning, const Curve *curve, Entry entry, int most_keys,
                                  Rewrite rewrite) {
    const char *const key = entry.key->text;
    if (strcmp(key, "keys") == 0 || strcmp(key, "random") == 0) {
        return rewrite_keys(pinning, curve, entry.value, MIN(entry.value->count, most_keys), rewrite);
    }
    if (strcmp(key, "share") == 0) {
        return rewrite(&(Pinning){pinning->pool, pinning->frame, .error = pinning->error}, curve->share);
    }
    const bool first = strcmp(key, "from") == 0 || strcmp(key, "abs") == 0;
    return first || strcmp(key, "to") == 0 || strcmp(key, "arg") == 0 ? rewrite(pinning, curve->keys[!first].curve)
                                                                      : entry.value;
}

static Value *rewrite_within(const Pinning *pinning, const Curve *curve, int most_keys, Rewrite rewrite) {
    Value *const copy = tree_copy(pinning->pool, curve->value);
    for (int i = 0; i < copy->count; i++) {
        Entry *const entry = &copy->entries[i];
        entry->value = curve->kind == CURVE_LIST ? rewrite(pinning, curve->keys[i].curve)
                                                 : rewrite_entry(pinning, curve, *entry, most_keys, rewrite);
        if (!entry->value) {
            return NULL;
        }
    }
    return copy;
}

Value *pin_within(const Pinning *pinning, const Curve *curve, Rewrite rewrite) {
    return rewrite_within(pinning, curve, curve->count, rewrite);
}

// A draw between two animated values is not a constant, so that draw is kept.
const Value *pin_draws(const Pinning *pinning, const Curve *curve) {
    return !curve->draws        ? curve->value
           : curve->is_animated ? pin_within(pinning, curve, pin_draws)
                                : literal(pinning, curve);
}

static const Value *between(Pool *pool, const Value *from, const Value *to, Wide share, bool geometric) {
    Value *const motion = tree_empty(pool, from, VALUE_MAP, 4);
    tree_add(pool, motion, "from", from);
    tree_add(pool, motion, "to", to);
    tree_add(pool, motion, "share", pin_number(pool, from, share));
    tree_add(pool, motion, "geometric", tree_scalar(pool, from->origin, geometric ? "true" : "false"));
    return motion;
}

// Keeps both keyframes and a fixed `share`, because each precision rounds the interpolated value differently.
const Value *pin_frame(const Pinning *pinning, const Curve *curve) {
    if (curve->kind != CURVE_KEYS) {
        return curve->kind == CURVE_DRAW || curve->kind == CURVE_FORMULA ? literal(pinning, curve)
                                                                         : pin_within(pinning, curve, pin_frame);
    }
    Position position;
    const Value *const from =
        curve_position(curve, pinning->frame, &position, pinning->error) ? pin_frame(pinning, position.from) : NULL;
    if (!from || position.share.mantissa == 0) {
        return from;
    }
    const Value *const to = pin_frame(pinning, position.to);
    return to ? between(pinning->pool, from, to, position.share, curve->geometric) : NULL;
}

// A deep zoom's precision depends on the extent's smallest number, so that number is kept as a `to` with share 0.
const Value *pin_extent(const Pinning *pinning, const Curve *curve) {
    Pool *const pool = pinning->pool;
    const Value *const pinned = pin_frame(pinning, curve);
    const Value *const least = pin_number(pool, curve->value, curve_least(curve));
    Value *const both = tree_empty(pool, curve->value, VALUE_LIST, 2);
    tree_add(pool, both, NULL, least);
    tree_add(pool, both, NULL, least);
    return pinned ? between(pool, pinned, curve->width == 1 ? least : both, wide_of(0), false) : NULL;
}

const Value *pin_until(const Pinning *pinning, const Curve *curve) {
    int kept = curve->kind == CURVE_KEYS ? 2 : curve->count;
    while (kept < curve->count && curve->keys[kept - 1].frame <= pinning->frame) {
        kept++;
    }
    return rewrite_within(pinning, curve, kept, pin_until);
}
