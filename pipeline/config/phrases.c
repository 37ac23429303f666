#include "pipeline/config/phrases.h"

#include "stages/exact.h"

#include <inttypes.h>

static const char *range_phrase(Pool *pool, const Option *option) {
    if (option->low <= -1e300) {
        return "";
    }
    const int digits = option->type == OPTION_INTEGER ? 17 : 6;
    return pool_print(pool, option->flags & OPTION_ABOVE_LOW ? " above %g, up to %.*g" : " from %g to %.*g",
                      option->low, digits, option->high);
}

static const char *choice_phrase(Pool *pool, const Option *option) {
    const char *phrase = "";
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        phrase = pool_print(pool, "%s%s%s", phrase, !phrase[0] ? "" : choice[1] ? ", " : " or ", *choice);
    }
    return phrase;
}

const char *option_accepts(Pool *pool, const Option *option) {
    if (option->most_names) {
        Option one = *option;
        one.most_names = 0;
        return pool_print(pool, "a mapping of up to %d names, each to %s", option->most_names,
                          option_accepts(pool, &one));
    }
    if (option->most_items) {
        Option one = *option;
        one.most_items = 0;
        return pool_print(pool, "%s, or a list of 1 to %d of them", option_accepts(pool, &one), option->most_items);
    }
    if (option->format && (option->type == OPTION_CHOICE || option->type == OPTION_NUMBER)) {
        Option plain = *option;
        plain.format = NULL;
        return pool_print(pool, "%s, or a %s file", option_accepts(pool, &plain), option->format->ending);
    }
    if (option->members) {
        const char *keys = "";
        for (const Option *member = option->members; member->name; member++) {
            keys = pool_print(pool, "%s%s%s: ...", keys, keys[0] ? ", " : "", member->name);
        }
        return pool_print(pool, "{%s}", keys);
    }
    switch (option->type) {
    case OPTION_INTEGER:
        return pool_print(pool, "a whole number%s%s%s", range_phrase(pool, option), option->choices ? ", or " : "",
                          choice_phrase(pool, option));
    case OPTION_SEED:
        return "a whole number from 0 to 2^64 - 1, or date";
    case OPTION_NUMBER:
        return pool_print(pool, "a number%s", range_phrase(pool, option));
    case OPTION_NUMBERS:
        return pool_print(pool, "a list of 2 to %d numbers%s%s", RAMP_MAX_COLORS, range_phrase(pool, option),
                          option->flags & OPTION_SERIES ? ", or {from, to, count} for equal ratios" : "");
    case OPTION_BOOLEAN:
        return "true or false";
    case OPTION_CHOICE:
        return choice_phrase(pool, option);
    case OPTION_CHOICES:
        return pool_print(pool, "a list of any of %s", choice_phrase(pool, option));
    case OPTION_COMPLEX:
        return pool_print(pool, "a complex number, as re+imi, [re, im] or {abs, arg}, with parts%s",
                          range_phrase(pool, option));
    case OPTION_PAIR:
    case OPTION_EXTENT:
        return pool_print(pool, "%sa list of two numbers%s", option->type == OPTION_EXTENT ? "a number or " : "",
                          range_phrase(pool, option));
    case OPTION_POINT:
        return pool_print(pool, "[x, y], in whole pixels up to %d either way", MAX_SIDE);
    case OPTION_SIZE:
        return pool_print(pool, "[width, height], WIDTHxHEIGHT or a square's side, each a whole number from 1 to %d",
                          MAX_SIDE);
    case OPTION_COLOR:
        return "a colour: \"#rgb\", \"#rrggbb\" or \"#rrggbbaa\" in quotes, black, white or transparent";
    case OPTION_COLORS:
        return pool_print(pool, "a list of up to %d colours%s%s", RAMP_MAX_COLORS,
                          option->choices ? ", a palette file, " : "", choice_phrase(pool, option));
    case OPTION_TEXT:
        return "text";
    case OPTION_INPUT_PATH:
    case OPTION_OUTPUT_PATH:
        return "a file's path";
    }
    return "";
}

bool option_refuse(const Option *option, const Value *value, Error *error) {
    Pool pool = {0};
    const char *const accepts = option_accepts(&pool, option);
    if (value->kind == VALUE_SCALAR && !value->text[0]) {
        const bool color = option->type == OPTION_COLOR || option->type == OPTION_COLORS;
        FAIL_AT(value, error, "`%s` is empty%s; it must be %s", option->name,
                color ? " (# begins a comment, unless the colour is quoted)" : "", accepts);
    } else if (value->kind == VALUE_SCALAR) {
        FAIL_AT(value, error, "`%s` must be %s, not `%.80s`", option->name, accepts, value->text);
    } else {
        FAIL_AT(value, error, "`%s` must be %s, not a %s of %d", option->name, accepts,
                value->kind == VALUE_LIST ? "list" : "mapping", value->count);
    }
    pool_free(&pool);
    return false;
}

const char *wide_text(Pool *pool, Wide number, int digits) {
    char text[48];
    mpfr_t exact;
    mpfr_init2(exact, 53);
    exact_set_wide(exact, number);
    mpfr_snprintf(text, sizeof text, "%.*Rg", digits, exact);
    mpfr_clear(exact);
    return pool_print(pool, "%s", text);
}

static const char *color_text(Pool *pool, Pixel color) {
    return pool_print(pool, "#%02x%02x%02x%02x", (color.red + 128) / 257, (color.green + 128) / 257,
                      (color.blue + 128) / 257, (color.alpha + 128) / 257);
}

static const char *colors_text(Pool *pool, const Ramp *ramp) {
    char *const text = pool_take(pool, (size_t)ramp->count * sizeof " #rrggbbaa" + 1);
    char *end = text;
    for (int i = 0; i < ramp->count; i++) {
        end += sprintf(end, "%s%s", i ? " " : "", color_text(pool, ramp->colors[i]));
    }
    return text;
}

static const char *numbers_text(Pool *pool, const Numbers *numbers) {
    const char *text = "";
    for (int i = 0; i < numbers->count; i++) {
        text = pool_print(pool, "%s%s%.15g", text, i ? ", " : "", numbers->values[i]);
    }
    return pool_print(pool, "[%s]", text);
}

const char *option_text(Pool *pool, const Option *option, const void *options) {
    const void *const member = (const char *)options + option->offset;
    const Extent *const extent = member;
    switch (option->type) {
    case OPTION_INTEGER:
        return pool_print(pool, "%" PRId64, *(const int64_t *)member);
    case OPTION_NUMBER:
        return pool_print(pool, "%.15g", *(const double *)member);
    case OPTION_NUMBERS:
        return numbers_text(pool, member);
    case OPTION_COMPLEX:
        return option->flags & OPTION_OFTEN_REAL && ((const Complex *)member)->im == 0
                   ? pool_print(pool, "%.15g", ((const Complex *)member)->re)
                   : pool_print(pool, "%.15g%+.15gi", ((const Complex *)member)->re, ((const Complex *)member)->im);
    case OPTION_PAIR:
        return pool_print(pool, "[%.15g, %.15g]", ((const Pair *)member)->x, ((const Pair *)member)->y);
    case OPTION_EXTENT:
        return extent->single
                   ? wide_text(pool, extent->x, 15)
                   : pool_print(pool, "[%s, %s]", wide_text(pool, extent->x, 15), wide_text(pool, extent->y, 15));
    case OPTION_POINT:
        return pool_print(pool, "[%d, %d]", ((const Point *)member)->x, ((const Point *)member)->y);
    case OPTION_SIZE:
        return pool_print(pool, "%dx%d", ((const Size *)member)->width, ((const Size *)member)->height);
    case OPTION_COLOR:
        return color_text(pool, *(const Pixel *)member);
    case OPTION_COLORS:
        return colors_text(pool, &((const Colors *)member)->list);
    default:
        return "";
    }
}

const char *option_value_text(Pool *pool, const Option *option, const OptionValue *value, int frame, Error *error) {
    union {
        Colors colors;
        Numbers numbers;
        Extent extent;
    } member;
    Option table[] = {*option, {0}};
    table->offset = 0;
    return options_store(table, value, ALL_ROWS, (Scale){1, 1}, frame, pool, &member, error)
               ? option_text(pool, table, &member)
               : NULL;
}
