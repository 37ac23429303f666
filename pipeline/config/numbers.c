#include "pipeline/config/numbers.h"

#include "pipeline/config/motion.h"
#include "pipeline/config/names.h"
#include "pipeline/config/phrases.h"
#include "pipeline/config/scalar.h"

// Any of these types, at scale 1 and not yet rounded.
typedef struct {
    int count;
    Wide parts[2];
} Numbers;

static bool is_whole(const Option *option) {
    return option->type == OPTION_INTEGER || option->type == OPTION_POINT || option->type == OPTION_SIZE;
}

static bool in_range(const Option *option, Wide wide) {
    const double number = wide_real(wide);
    if (option->type == OPTION_POINT || option->type == OPTION_SIZE) {
        return number >= (option->type == OPTION_SIZE ? 1 : -MAX_SIDE) && number <= MAX_SIDE;
    }
    // Only an extent keeps what is too small for a double.
    const bool above = number > option->low || (option->type == OPTION_EXTENT && wide.mantissa > 0);
    return number <= option->high && (option->flags & OPTION_ABOVE_LOW ? above : number >= option->low);
}

static bool accept(const Reading *reading, const Option *option, const Value *value, const Numbers *numbers) {
    if (strlen(value->text) > NUMBER_MAX_DIGITS) {
        return FAIL_AT(value, reading->error, "`%s` is written with more than %d digits", option->name,
                       NUMBER_MAX_DIGITS);
    }
    bool good = numbers->count > 0;
    for (int i = 0; i < numbers->count; i++) {
        const double number = wide_real(numbers->parts[i]);
        good &= in_range(option, numbers->parts[i]) && (!is_whole(option) || number == floor(number));
    }
    return good || reading_refuse(reading, option, value);
}

static bool mix(const Reading *reading, const Option *option, const Stretch *stretch, void *result, const void *other) {
    Numbers *const from = result;
    const Numbers *const to = other;
    if (from->count != to->count) {
        return FAIL_AT(stretch->place, reading->error, "`%s` cannot move between one number and two", option->name);
    }
    for (int i = 0; i < from->count; i++) {
        const Wide a = from->parts[i];
        const Wide b = to->parts[i];
        const Wide way = wide_subtract(b, a);
        Wide mixed = wide_add(a, wide_multiply(way, stretch->share));
        if (stretch->geometric && way.mantissa != 0) {
            if (a.mantissa * b.mantissa <= 0) {
                return FAIL_AT(stretch->place, reading->error,
                               "a geometric motion cannot reach or cross zero; write `ease: linear`");
            }
            mixed = wide_multiply(a, wide_exp2(wide_real(stretch->share) * wide_log2(wide_divide(b, a))));
        } else if (stretch->drawn && is_whole(option)) {
            // The two ends are as likely as the numbers between them.
            const double low = MIN(wide_real(a), wide_real(b));
            mixed = wide_of(low + floor(wide_real(stretch->share) * (fabs(wide_real(way)) + 1)));
        }
        from->parts[i] = wide_clamp(mixed, a, b);
    }
    return true;
}

static bool read_one(const Reading *reading, const Option *option, const Value *value, void *result) {
    Numbers *const numbers = result;
    if (value_is_motion(value) && option->type != OPTION_SIZE) {
        return motion_read(reading, option, value, &(Mover){read_one, mix}, numbers);
    }
    numbers->count = scalar_wide(value->text, &numbers->parts[0]);
    return accept(reading, option, value, numbers);
}

bool number_read_wide(const Reading *reading, const Option *option, const Value *value, Wide *number) {
    Numbers numbers = {0};
    const bool read = read_one(reading, option, value, &numbers);
    *number = numbers.parts[0];
    return read;
}

Wide numbers_least(const Value *value) {
    Wide least = wide_of(1);
    Wide number;
    if (scalar_wide(value->text, &number) && number.mantissa > 0 && wide_less(number, least)) {
        return number;
    }
    for (int i = 0; i < value->count; i++) {
        const Entry entry = value->entries[i];
        number = entry.key && strcmp(entry.key->text, "share") == 0 ? least : numbers_least(entry.value);
        least = wide_less(number, least) ? number : least;
    }
    return least;
}

static bool read_both(const Reading *reading, const Option *option, const Value *first, const Value *second,
                      Numbers *numbers) {
    const Value *const values[] = {first, second};
    numbers->count = 2;
    for (int i = 0; i < 2; i++) {
        const Reading part = reading_of_part(reading, i);
        Numbers one;
        if (!read_one(&part, option, values[i], &one)) {
            return false;
        }
        numbers->parts[i] = one.parts[0];
    }
    return true;
}

static bool read_polar(const Reading *reading, const Option *option, const Value *value, Numbers *numbers) {
    const Value *const length = map_value(value, "abs");
    const Value *const angle = map_value(value, "arg");
    if (!length || !angle || value->count > 2) {
        const Names keys = {.names = {"abs", "arg"}, .count = 2};
        return names_check_keys(&keys, value, "a complex number", reading->error) &&
               FAIL_AT(value, reading->error, "a complex number needs both `abs` and `arg`");
    }
    if (!read_both(reading, option, length, angle, numbers)) {
        return false;
    }
    const Complex turn = real_turn(wide_real(numbers->parts[1]));
    numbers->parts[1] = wide_multiply(numbers->parts[0], wide_of(turn.im));
    numbers->parts[0] = wide_multiply(numbers->parts[0], wide_of(turn.re));
    return true;
}

static bool read_two(const Reading *reading, const Option *option, const Value *value, void *result) {
    Numbers *const numbers = result;
    if (value->kind == VALUE_LIST && value->count == 2) {
        return read_both(reading, option, value->entries[0].value, value->entries[1].value, numbers);
    }
    if (value_is_motion(value)) {
        return option->type == OPTION_SIZE ? FAIL_AT(value, reading->error, "`%s` cannot move; it must be %s",
                                                     option->name, option_accepts(reading->pool, option))
                                           : motion_read(reading, option, value, &(Mover){read_two, mix}, numbers);
    }
    if (option->type == OPTION_EXTENT) {
        return read_one(reading, option, value, numbers);
    }
    if (option->type == OPTION_COMPLEX && value->kind == VALUE_MAP) {
        return read_polar(reading, option, value, numbers);
    }
    Complex both = {0, 0};
    const bool read = option->type == OPTION_COMPLEX
                          ? scalar_complex(value->text, &both)
                          : option->type == OPTION_SIZE && scalar_size(value->text, &both.re, &both.im);
    *numbers = (Numbers){read ? 2 : 0, {wide_of(both.re), wide_of(both.im)}};
    return accept(reading, option, value, numbers);
}

static bool scale(const Reading *reading, const Option *option, const Value *value, Wide wide, double *number) {
    *number = is_whole(option) ? round(wide_real(wide)) : wide_real(wide);
    if (!(option->flags & OPTION_PIXELS)) {
        return true;
    }
    *number =
        option->type == OPTION_SIZE ? zoom_side(reading->zoom, (int)*number) : *number * zoom_factor(reading->zoom);
    *number = is_whole(option) ? round(*number) : *number;
    return in_range(option, wide_of(*number)) ||
           FAIL_AT(value, reading->error, "at a scale of %g, `%s` becomes %.10g, but it must be %s",
                   zoom_factor(reading->zoom), option->name, *number, option_accepts(reading->pool, option));
}

bool numbers_read(const Reading *reading, const Option *option, const Value *value, void *member) {
    const bool alone = option->type == OPTION_INTEGER || option->type == OPTION_NUMBER;
    Numbers numbers = {0};
    double parts[2] = {0, 0};
    bool good = (alone ? read_one : read_two)(reading, option, value, &numbers);
    for (int i = 0; good && i < numbers.count; i++) {
        good = scale(reading, option, value, numbers.parts[i], &parts[i]);
    }
    switch (option->type) {
    case OPTION_INTEGER:
        *(int64_t *)member = (int64_t)parts[0];
        break;
    case OPTION_NUMBER:
        *(double *)member = parts[0];
        break;
    case OPTION_COMPLEX:
        *(Complex *)member = (Complex){parts[0], parts[1]};
        break;
    case OPTION_PAIR:
        *(Pair *)member = (Pair){parts[0], parts[1]};
        break;
    case OPTION_EXTENT:
        *(Extent *)member = (Extent){numbers.parts[0], numbers.parts[1], numbers.count == 1};
        break;
    case OPTION_POINT:
        *(Point *)member = good ? (Point){(int)parts[0], (int)parts[1]} : (Point){0};
        break;
    default:
        *(Size *)member = good ? (Size){(int)parts[0], (int)parts[1]} : (Size){0};
    }
    return good;
}
