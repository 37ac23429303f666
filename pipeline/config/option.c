#include "pipeline/config/option.h"

#include "pipeline/config/names.h"
#include "pipeline/config/scalar.h"

#include <limits.h>
#include <strings.h>

enum { LONGEST_FILE_NAME = 240 };

double scaled_side(int length, double scale) {
    return MAX(1.0, floor(length * scale + 0.5));
}

bool option_is_text(const Option *option) {
    return option->type == OPTION_TEXT || option->type == OPTION_INPUT_PATH || option->type == OPTION_OUTPUT_PATH;
}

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
    switch (option->type) {
    case OPTION_INTEGER:
        return pool_print(pool, "a whole number%s%s%s", range_phrase(pool, option), option->choices ? ", or " : "",
                          choice_phrase(pool, option));
    case OPTION_SEED:
        return "a whole number from 0 to 2^64 - 1";
    case OPTION_NUMBER:
        return pool_print(pool, "a number%s", range_phrase(pool, option));
    case OPTION_BOOLEAN:
        return "true or false";
    case OPTION_CHOICE:
        return choice_phrase(pool, option);
    case OPTION_COMPLEX:
        return pool_print(pool, "a complex number, as re+imi, [re, im] or {abs, arg}, with parts%s",
                          range_phrase(pool, option));
    case OPTION_PAIR:
        return pool_print(pool, "%sa list of two numbers%s", option->flags & OPTION_OR_SINGLE ? "a number or " : "",
                          range_phrase(pool, option));
    case OPTION_POINT:
        return pool_print(pool, "[x, y], in whole pixels up to %d either way", MAX_SIDE);
    case OPTION_SIZE:
        return pool_print(pool, "[width, height] or WIDTHxHEIGHT, each a whole number from 1 to %d", MAX_SIDE);
    case OPTION_COLOR:
        return "a colour: \"#rgb\", \"#rrggbb\" or \"#rrggbbaa\" in quotes, black, white or transparent";
    case OPTION_COLORS:
        return pool_print(pool, "a list of up to %d colours%s%s", RAMP_MAX_COLORS, option->choices ? ", " : "",
                          option->choices ? choice_phrase(pool, option) : "");
    case OPTION_TEXT:
        return "text";
    case OPTION_INPUT_PATH:
    case OPTION_OUTPUT_PATH:
        return "a file's path";
    }
    return "";
}

static bool refuse(const Reading *reading, const Option *option, const Value *value) {
    const char *const accepts = option_accepts(reading->pool, option);
    if (value->kind == VALUE_SCALAR && !value->text[0]) {
        const bool color = option->type == OPTION_COLOR || option->type == OPTION_COLORS;
        return FAIL_AT(value, reading->error, "`%s` is empty%s; it must be %s", option->name,
                       color ? " (# begins a comment, unless the colour is quoted)" : "", accepts);
    }
    if (value->kind == VALUE_SCALAR) {
        return FAIL_AT(value, reading->error, "`%s` must be %s, not `%.80s`", option->name, accepts, value->text);
    }
    return FAIL_AT(value, reading->error, "`%s` must be %s, not a %s of %d", option->name, accepts,
                   value->kind == VALUE_LIST ? "list" : "mapping", value->count);
}

static bool in_range(const Option *option, double number) {
    return number <= option->high && (option->flags & OPTION_ABOVE_LOW ? number > option->low : number >= option->low);
}

static bool is_whole_within(double number, double low, double high) {
    return number >= low && number <= high && number == floor(number);
}

static bool is_pair(const Value *value) {
    return value->kind == VALUE_LIST && value->count == 2;
}

static bool read_real(const Reading *reading, const Option *option, const Value *value, double *number) {
    return scalar_number(value->text, number) || refuse(reading, option, value);
}

static bool read_ranged(const Reading *reading, const Option *option, const Value *value, double *number) {
    return read_real(reading, option, value, number) && (in_range(option, *number) || refuse(reading, option, value));
}

static bool refuse_scaled(const Reading *reading, const Option *option, const Value *value, double scaled) {
    return FAIL_AT(value, reading->error, "at a scale of %g, `%s` becomes %.10g, but it must be %s", reading->scale,
                   option->name, scaled, option_accepts(reading->pool, option));
}

static bool read_number(const Reading *reading, const Option *option, const Value *value, double *number) {
    if (!read_ranged(reading, option, value, number)) {
        return false;
    }
    *number *= option->flags & OPTION_PIXELS ? reading->scale : 1;
    return in_range(option, *number) || refuse_scaled(reading, option, value, *number);
}

static int find_choice(const Option *option, const Value *value) {
    for (int i = 0; option->choices && option->choices[i]; i++) {
        if (strcasecmp(option->choices[i], value->text) == 0) {
            return i;
        }
    }
    return -1;
}

static bool read_choice(const Reading *reading, const Option *option, const Value *value, int *choice) {
    *choice = find_choice(option, value);
    return *choice >= 0 || refuse(reading, option, value);
}

static bool read_integer(const Reading *reading, const Option *option, const Value *value, int64_t *integer) {
    double number = -1.0 - find_choice(option, value);
    if (number == 0 && !read_ranged(reading, option, value, &number)) {
        return false;
    }
    *integer = (int64_t)number;
    return number == floor(number) || refuse(reading, option, value);
}

static bool read_polar(const Reading *reading, const Option *option, const Value *value, Complex *number) {
    Names keys = {.names = {"abs", "arg"}, .count = 2};
    if (!names_check_keys(&keys, value, "a complex number", reading->error)) {
        return false;
    }
    if (value->count != 2) {
        return FAIL_AT(value, reading->error, "a complex number needs both `abs` and `arg`");
    }
    double length = 0;
    double degrees = 0;
    if (!read_ranged(reading, option, map_value(value, "abs"), &length) ||
        !read_ranged(reading, option, map_value(value, "arg"), &degrees)) {
        return false;
    }
    const Complex turn = real_turn(degrees);
    *number = (Complex){length * turn.re, length * turn.im};
    return true;
}

static bool read_complex(const Reading *reading, const Option *option, const Value *value, Complex *number) {
    if (is_pair(value)) {
        return read_ranged(reading, option, value->entries[0].value, &number->re) &&
               read_ranged(reading, option, value->entries[1].value, &number->im);
    }
    if (value->kind == VALUE_MAP) {
        return read_polar(reading, option, value, number);
    }
    return (scalar_complex(value->text, number) && in_range(option, number->re) && in_range(option, number->im)) ||
           refuse(reading, option, value);
}

static bool read_pair(const Reading *reading, const Option *option, const Value *value, Pair *pair) {
    *pair = (Pair){.single = !is_pair(value)};
    if (pair->single) {
        return option->flags & OPTION_OR_SINGLE ? read_number(reading, option, value, &pair->x)
                                                : refuse(reading, option, value);
    }
    return read_number(reading, option, value->entries[0].value, &pair->x) &&
           read_number(reading, option, value->entries[1].value, &pair->y);
}

// One coordinate of a point or one side of a size, which `place` gave as `number`.
static bool store_pixels(const Reading *reading, const Option *option, const Value *place, double number, int *pixels) {
    const bool side = option->type == OPTION_SIZE;
    if (!is_whole_within(number, side ? 1 : -MAX_SIDE, MAX_SIDE)) {
        return refuse(reading, option, place);
    }
    const double scale = option->flags & OPTION_PIXELS ? reading->scale : 1;
    const double scaled = side ? scaled_side((int)number, scale) : round(number * scale);
    if (fabs(scaled) > MAX_SIDE) {
        return refuse_scaled(reading, option, place, scaled);
    }
    *pixels = (int)scaled;
    return true;
}

static bool read_pixels(const Reading *reading, const Option *option, const Value *value, int *x, int *y) {
    const Value *const first = is_pair(value) ? value->entries[0].value : value;
    const Value *const second = is_pair(value) ? value->entries[1].value : value;
    double across = 0;
    double down = 0;
    const bool read = is_pair(value)
                          ? read_real(reading, option, first, &across) && read_real(reading, option, second, &down)
                          : (option->type == OPTION_SIZE && scalar_size(value->text, &across, &down)) ||
                                refuse(reading, option, value);
    return read && store_pixels(reading, option, first, across, x) && store_pixels(reading, option, second, down, y);
}

static bool read_color(const Reading *reading, const Option *option, const Value *value, Pixel *color) {
    const Option one = {.name = option->name, .type = OPTION_COLOR};
    return scalar_color(value->text, color) || refuse(reading, &one, value);
}

static bool read_colors(const Reading *reading, const Option *option, const Value *value, Colors *colors) {
    *colors = (Colors){.choice = -1};
    if (value->kind != VALUE_LIST) {
        return read_choice(reading, option, value, &colors->choice);
    }
    if (value->count < 1 || value->count > RAMP_MAX_COLORS) {
        return refuse(reading, option, value);
    }
    for (; colors->list.count < value->count; colors->list.count++) {
        if (!read_color(reading, option, value->entries[colors->list.count].value,
                        &colors->list.colors[colors->list.count])) {
            return false;
        }
    }
    return true;
}

// Without `.` or doubled slashes, so that two paths to one file are equal.
static bool read_output_path(const Reading *reading, const Option *option, const Value *value, const char **path) {
    const char *at = value->text;
    char *const tidy = pool_take(reading->pool, strlen(at) + 1);
    char *end = tidy;
    bool leaves = *at == '/';
    size_t length = 0;
    for (; *at; at += length + strspn(at + length, "/")) {
        length = strcspn(at, "/");
        leaves |= length == 2 && strncmp(at, "..", 2) == 0;
        if (length > LONGEST_FILE_NAME) {
            return FAIL_AT(value, reading->error, "a name in `%s` is longer than %d bytes", option->name,
                           LONGEST_FILE_NAME);
        }
        if (length != 1 || *at != '.') {
            end = mempcpy(end, at, length + (at[length] == '/'));
        }
    }
    if (leaves) {
        return FAIL_AT(value, reading->error, "`%.200s` leaves the output folder; choose that folder with --out",
                       value->text);
    }
    *path = tidy;
    return (end > tidy && end[-1] != '/') || refuse(reading, option, value);
}

static bool read_text(const Reading *reading, const Option *option, const Value *value, const char **text) {
    if (!value->text[0]) {
        return refuse(reading, option, value);
    }
    if (option->type != OPTION_TEXT && strlen(value->text) >= PATH_MAX) {
        return FAIL_AT(value, reading->error, "`%s` is longer than %d bytes", option->name, PATH_MAX - 1);
    }
    if (option->type == OPTION_OUTPUT_PATH) {
        return read_output_path(reading, option, value, text);
    }
    const bool relative = option->type == OPTION_INPUT_PATH && value->text[0] != '/';
    *text = relative ? pool_print(reading->pool, "%s%s", value->origin->folder, value->text) : value->text;
    return true;
}

bool option_read(const Reading *reading, const Option *option, const Value *value, void *options) {
    void *const member = (char *)options + option->offset;
    switch (option->type) {
    case OPTION_INTEGER:
        return read_integer(reading, option, value, member);
    case OPTION_SEED:
        return scalar_whole(value->text, member) || refuse(reading, option, value);
    case OPTION_NUMBER:
        return read_number(reading, option, value, member);
    case OPTION_BOOLEAN:
        return scalar_boolean(value->text, member) || refuse(reading, option, value);
    case OPTION_CHOICE:
        return read_choice(reading, option, value, member);
    case OPTION_COMPLEX:
        return read_complex(reading, option, value, member);
    case OPTION_PAIR:
        return read_pair(reading, option, value, member);
    case OPTION_POINT:
        return read_pixels(reading, option, value, &((Point *)member)->x, &((Point *)member)->y);
    case OPTION_SIZE:
        return read_pixels(reading, option, value, &((Size *)member)->width, &((Size *)member)->height);
    case OPTION_COLOR:
        return read_color(reading, option, value, member);
    case OPTION_COLORS:
        return read_colors(reading, option, value, member);
    case OPTION_TEXT:
    case OPTION_INPUT_PATH:
    case OPTION_OUTPUT_PATH:
        return read_text(reading, option, value, member);
    }
    return false;
}
