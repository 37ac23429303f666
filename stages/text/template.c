#include "stages/text/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <xxhash.h>

enum { LONGEST_KEY = 200, MOST_WIDTH = 100, MOST_PRECISION = 1000 };

// A part of Python's format specification: [+][0][WIDTH][,][.PRECISION][d, e, f or g].
typedef struct {
    bool is_stated, has_plus, pads_with_zeros, has_commas;
    int width, precision; // The precision is -1 if it is not stated.
    char type;            // Zero if it is not stated.
} NumberFormat;

typedef struct {
    char key[LONGEST_KEY + 1];
    NumberFormat format;
} Field;

typedef struct {
    const Task *task;
    const char *const *text;
    const char *at;
    char *filled; // NULL while the template is only described.
    size_t length;
    bool varies;
    uint64_t digest; // Of the clock that {step} shows.
} Filler;

static bool blame(const Filler *filler) {
    filler->task->runner->blame(filler->task, filler->text, (size_t)(filler->at - *filler->text));
    return false;
}
#define FILL_FAIL(filler, ...) (error_set((filler)->task->error, STATUS_CONFIG, __VA_ARGS__), blame(filler))

static bool put(Filler *filler, const char *text, size_t length) {
    if (length > TEMPLATE_MOST_BYTES - filler->length) {
        return FILL_FAIL(filler, "a caption has at most %d bytes", TEMPLATE_MOST_BYTES);
    }
    if (filler->filled) {
        memcpy(filler->filled + filler->length, text, length);
    }
    filler->length += length;
    return true;
}

static bool put_text(Filler *filler, const char *text) {
    return put(filler, text, strlen(text));
}

static bool take(const char **at, char wanted) {
    const bool found = **at == wanted;
    *at += found;
    return found;
}

static int take_count(const char **at) {
    int count = 0;
    for (; isdigit((unsigned char)**at); ++*at) {
        count = MIN(10 * count + **at - '0', MOST_PRECISION + 1);
    }
    return count;
}

// Reads the field that begins at filler->at, and returns its end. Returns NULL after an error.
static const char *read_field(const Filler *filler, Field *field) {
    const char *at = filler->at + 1;
    const size_t length = strcspn(at, ":{}\n");
    snprintf(field->key, sizeof field->key, "%.*s", (int)MIN(length, (size_t)LONGEST_KEY), at);
    at += length;
    NumberFormat *const format = &field->format;
    *format = (NumberFormat){take(&at, ':'), .precision = -1};
    if (format->is_stated) {
        format->has_plus = take(&at, '+');
        format->pads_with_zeros = take(&at, '0');
        format->width = take_count(&at);
        format->has_commas = take(&at, ',');
        format->precision = take(&at, '.') ? take_count(&at) : -1;
        if (*at && strchr("defg", *at)) {
            format->type = *at++;
        }
    }
    if (*at == '}' && format->width <= MOST_WIDTH && format->precision <= MOST_PRECISION) {
        return at + 1;
    }
    if (format->is_stated) {
        FILL_FAIL(
            filler,
            "a number's format is [+][0][WIDTH][,][.DIGITS][d, e, f or g], such as {%s:.2f}, with a width of up to "
            "%d and up to %d digits",
            field->key, MOST_WIDTH, MOST_PRECISION);
    } else {
        FILL_FAIL(filler, "this { has no }; write {{ for a brace");
    }
    return NULL;
}

// With no type, a whole number has all its digits, and any other number has up to 15.
static char *digits_of(mpfr_t number, NumberFormat format) {
    const bool is_whole = mpfr_integer_p(number) && (mpfr_zero_p(number) || mpfr_get_exp(number) <= 64);
    const int precision = format.precision >= 0 ? format.precision : format.type ? 6 : 15;
    const bool rounds = format.type == 'd' || (!format.type && format.precision < 0 && is_whole);
    char *digits = NULL;
    const int length = rounds || format.type == 'f' ? mpfr_asprintf(&digits, "%+.*Rf", rounds ? 0 : precision, number)
                       : format.type == 'e'         ? mpfr_asprintf(&digits, "%+.*Re", precision, number)
                                                    : mpfr_asprintf(&digits, "%+.*Rg", precision, number);
    return length < 0 ? NULL : digits;
}

static bool put_number(Filler *filler, mpfr_t number, NumberFormat format) {
    char *const signed_digits = digits_of(number, format);
    if (!signed_digits) {
        return FAIL_FOR_MEMORY(filler->task);
    }
    const size_t sign = signed_digits[0] == '-' || format.has_plus;
    const char *const digits = signed_digits + 1;
    const size_t whole = strspn(digits, "0123456789");
    const size_t commas = format.has_commas && whole > 0 ? (whole - 1) / 3 : 0;
    bool good = !format.pads_with_zeros || put(filler, signed_digits, sign);
    for (size_t length = sign + strlen(digits) + commas; good && length < (size_t)format.width; length++) {
        // A figure space is as wide as a digit, so a padded number stays in place from frame to frame.
        good = put_text(filler, format.pads_with_zeros ? "0" : "\u2007");
    }
    good = good && (format.pads_with_zeros || put(filler, signed_digits, sign));
    for (size_t i = 0; good && i < whole; i++) {
        good = (commas == 0 || i == 0 || (whole - i) % 3 != 0 || put_text(filler, ",")) && put(filler, digits + i, 1);
    }
    good = good && put_text(filler, digits + whole);
    mpfr_free_str(signed_digits);
    return good;
}

static bool put_quote(Filler *filler, Quote *quote, const Field *field) {
    NumberFormat format = field->format;
    switch (quote->form) {
    case QUOTE_REAL:
        return put_number(filler, quote->number.re, format);
    case QUOTE_PAIR:
        return put_text(filler, "[") && put_number(filler, quote->number.re, format) && put_text(filler, ", ") &&
               put_number(filler, quote->number.im, format) && put_text(filler, "]");
    case QUOTE_COMPLEX: {
        const bool good = put_number(filler, quote->number.re, format);
        format.has_plus = true;
        return good && put_number(filler, quote->number.im, format) && put_text(filler, "i");
    }
    default:
        return format.is_stated ? FILL_FAIL(filler, "`%s` is no number, so it takes no format", field->key)
                                : put_text(filler, quote->text);
    }
}

static bool find_value(Filler *filler, const char *key, Quote *quote) {
    const Task *const task = filler->task;
    const bool is_step = strcmp(key, "step") == 0;
    if (!is_step && strcmp(key, "frame") != 0) {
        return task->runner->quote(task, key, quote) || blame(filler);
    }
    Clock clock = {.steps = 1};
    if (is_step && !task->runner->lattice_clock(task, &clock)) {
        return FILL_FAIL(filler, "no lattice comes before `%s`, so it has no {step}; use {frame}", task->name);
    }
    filler->digest = XXH3_64bits_withSeed(&clock, sizeof clock, filler->digest);
    quote->form = QUOTE_REAL;
    quote->is_animated = true;
    mpfr_set_ui(quote->number.re, clock.offset + clock_step(clock, task->frame), MPFR_RNDN);
    return true;
}

static bool put_field(Filler *filler) {
    Field field;
    const char *const end = read_field(filler, &field);
    if (!end) {
        return false;
    }
    Quote quote = {.is_described_only = !filler->filled};
    const mpfr_prec_t bits = 128 + 4 * (mpfr_prec_t)MAX(field.format.precision, 0);
    mpfr_inits2(bits, quote.number.re, quote.number.im, (mpfr_ptr)NULL);
    const bool good = find_value(filler, field.key, &quote) && (!filler->filled || put_quote(filler, &quote, &field));
    mpfr_clears(quote.number.re, quote.number.im, (mpfr_ptr)NULL);
    filler->varies |= quote.is_animated;
    filler->at = end;
    return good;
}

// A single } stands for itself, and so does }}.
static bool fill(Filler *filler) {
    bool good = true;
    while (good && *filler->at) {
        const char *const at = filler->at;
        const bool is_doubled = (at[0] == '{' || at[0] == '}') && at[1] == at[0];
        if (at[0] == '{' && !is_doubled) {
            good = put_field(filler);
        } else {
            good = put(filler, at, 1);
            filler->at += 1 + is_doubled;
        }
    }
    return good;
}

bool template_describe(Task *task, const char *const *text) {
    Filler filler = {task, text, .at = *text};
    if (strlen(*text) > TEMPLATE_MOST_BYTES) {
        return FILL_FAIL(&filler, "a caption has at most %d bytes", TEMPLATE_MOST_BYTES);
    }
    const bool good = fill(&filler);
    task->reads_frame = filler.varies;
    task->derived = filler.digest;
    return good;
}

bool template_fill(const Task *task, const char *const *text, char *filled) {
    Filler filler = {task, text, *text, .filled = filled};
    const bool good = fill(&filler);
    filled[filler.length] = '\0';
    return good;
}
