#include "pipeline/config/literal.h"

#include "pipeline/config/digits.h"
#include "pipeline/config/option.h"
#include "pipeline/config/phrases.h"
#include "pipeline/config/scalar.h"

#include <float.h>

// A member of any type that can move.
typedef union {
    int64_t integer;
    double number;
    Complex complex;
    Pair pair;
    Extent extent;
    Point point;
    Pixel color;
    Colors colors;
} Member;

const char *literal_number(Pool *pool, Wide number) {
    for (int digits = DBL_DIG;; digits++) {
        const char *const text = wide_text(pool, number, digits);
        Wide back;
        if (digits == DBL_DECIMAL_DIG || (scalar_wide(text, &back) && wide_subtract(back, number).mantissa == 0)) {
            return text;
        }
    }
}

static const char *real_text(Pool *pool, double number) {
    return literal_number(pool, wide_of(number));
}

static const char *exact_text(Pool *pool, const mpfr_t number) {
    const int digits = (int)mpfr_get_str_ndigits(10, mpfr_get_prec(number));
    const size_t room = (size_t)digits + 32;
    char *const text = pool_take(pool, room);
    mpfr_snprintf(text, room, "%.*Rg", digits, number);
    return text;
}

static const char *complex_text(Pool *pool, const char *re, const char *im) {
    return pool_print(pool, "%s%s%si", re, im[0] == '-' ? "" : "+", im);
}

static const char *color_text(Pool *pool, Pixel color) {
    return pool_print(pool, "#%04x%04x%04x%04x", color.red, color.green, color.blue, color.alpha);
}

static const Value *list_of(Pool *pool, const Value *place, const char *const *texts, int count) {
    Value *const list = tree_empty(pool, place, VALUE_LIST, count);
    for (int i = 0; i < count; i++) {
        tree_add(pool, list, NULL, tree_scalar(pool, place->origin, texts[i]));
    }
    return list;
}

static const Value *exact_literal(const Reading *reading, const Option *option, const Value *value, int bits) {
    Pool *const pool = reading->pool;
    Exact exact;
    mpfr_inits2(bits, exact.re, exact.im, NULL);
    const char *text = digits_read(reading, value, &exact) ? exact_text(pool, exact.re) : NULL;
    text = text && option->type == OPTION_COMPLEX ? complex_text(pool, text, exact_text(pool, exact.im)) : text;
    mpfr_clears(exact.re, exact.im, NULL);
    return text ? tree_scalar(pool, value->origin, text) : NULL;
}

const Value *literal_of(const Reading *reading, const Option *option, const Value *value, int exact_bits) {
    if (exact_bits > 0) {
        return exact_literal(reading, option, value, exact_bits);
    }
    Pool *const pool = reading->pool;
    Member member = {0};
    if (!option_read(reading, option, value, &member)) {
        return NULL;
    }
    const char *texts[RAMP_MAX_COLORS] = {0};
    switch (option->type) {
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        texts[0] = real_text(pool, option->type == OPTION_NUMBER ? member.number : (double)member.integer);
        break;
    case OPTION_COMPLEX:
        texts[0] = complex_text(pool, real_text(pool, member.complex.re), real_text(pool, member.complex.im));
        break;
    case OPTION_EXTENT:
        texts[0] = literal_number(pool, member.extent.x);
        texts[1] = member.extent.single ? NULL : literal_number(pool, member.extent.y);
        break;
    case OPTION_PAIR:
        texts[0] = real_text(pool, member.pair.x);
        texts[1] = real_text(pool, member.pair.y);
        break;
    case OPTION_POINT:
        texts[0] = real_text(pool, member.point.x);
        texts[1] = real_text(pool, member.point.y);
        break;
    case OPTION_COLOR:
        texts[0] = color_text(pool, member.color);
        break;
    default:
        for (int i = 0; i < member.colors.list.count; i++) {
            texts[i] = color_text(pool, member.colors.list.colors[i]);
        }
        return list_of(pool, value, texts, member.colors.list.count);
    }
    return texts[1] ? list_of(pool, value, texts, 2) : tree_scalar(pool, value->origin, texts[0]);
}
