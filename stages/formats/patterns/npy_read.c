#include "stages/formats/patterns/npy_read.h"

#include "stages/option.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, LONGEST_HEADER = 10000 };

typedef struct {
    const uint8_t *data;
    char kind; // b, i, u or f.
    int bytes;
    bool is_big_endian;
    int64_t sides[3], strides[3]; // Layers, rows and columns. Strides are in elements.
} Array;

#define MALFORMED(...) FAIL(error, STATUS_MALFORMED, __VA_ARGS__)

bool npy_is_array(const PatternText *text) {
    return text->bytes >= MAGIC_BYTES && memcmp(text->text, MAGIC, MAGIC_BYTES) == 0;
}

// The header is a Python dictionary. Gives the text after a key's colon, or "".
static const char *value_of(const char *header, const char *key) {
    const char *const found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": \t") : "";
}

static bool read_type(const char *type, Array *array, Error *error) {
    array->is_big_endian = type[0] == '>';
    type += type[0] && strchr("<>|=", type[0]);
    array->kind = type[0];
    if (array->kind == 'O') {
        return MALFORMED("it holds Python objects, not numbers; convert it with astype(int)");
    }
    const long bytes = array->kind ? strtol(type + 1, NULL, 10) : 0;
    const bool fits = bytes == 2 || bytes == 4 || bytes == 8;
    array->bytes = (int)MIN(bytes, 16);
    return (array->kind == 'f' && (fits || (bytes == sizeof(long double) && !array->is_big_endian))) ||
           (array->kind == 'b' && bytes == 1) || ((array->kind == 'i' || array->kind == 'u') && (fits || bytes == 1)) ||
           MALFORMED("its type is not boolean, integer or float; convert it with astype(int)");
}

static bool read_shape(const char *shape, bool is_fortran, Array *array, Error *error) {
    if (*shape != '(') {
        return MALFORMED("its header has no shape");
    }
    int rank = 0;
    array->sides[0] = array->sides[1] = array->sides[2] = 1;
    for (shape += 1 + strspn(shape + 1, " "); isdigit((unsigned char)*shape); rank++, shape += strspn(shape, "L, ")) {
        char *end = NULL;
        memmove(array->sides, array->sides + 1, 2 * sizeof *array->sides);
        array->sides[2] = strtoll(shape, &end, 10);
        shape = end;
    }
    if (rank != 2 && rank != 3) {
        return MALFORMED("it has %d ax%cs, and cells have (rows, columns) or (layers, rows, columns)", rank,
                         rank == 1 ? 'i' : 'e');
    }
    const int64_t *const sides = array->sides;
    if (MIN(MIN(sides[0], sides[1]), sides[2]) < 1 || MAX(MAX(sides[0], sides[1]), sides[2]) > MAX_SIDE) {
        return MALFORMED("each side of its shape must be from 1 to %d", MAX_SIDE);
    }
    array->strides[0] = is_fortran ? 1 : sides[1] * sides[2];
    array->strides[1] = is_fortran ? sides[0] : sides[2];
    array->strides[2] = is_fortran ? sides[0] * sides[1] : 1;
    return true;
}

static bool open_array(const PatternText *text, Array *array, Error *error) {
    const uint8_t *const file = (const uint8_t *)text->text;
    const size_t start = text->bytes > MAGIC_BYTES && file[MAGIC_BYTES] > 1 ? 12 : 10;
    size_t length = 0;
    for (size_t at = start; at <= text->bytes && at > 8; at--) {
        length = length << 8 | file[at - 1];
    }
    if (text->bytes < start + length) {
        return MALFORMED("it is cut short in its header");
    }
    char header[LONGEST_HEADER + 1];
    snprintf(header, sizeof header, "%.*s", (int)MIN(length, LONGEST_HEADER), text->text + start);
    array->data = file + start + length;
    if (!read_type(value_of(header, "descr"), array, error) ||
        !read_shape(value_of(header, "shape"), value_of(header, "fortran_order")[0] == 'T', array, error)) {
        return false;
    }
    const double wanted = (double)array->sides[0] * (double)array->sides[1] * (double)array->sides[2] * array->bytes;
    const size_t held = text->bytes - start - length;
    return (double)held >= wanted ||
           MALFORMED("it is cut short: its shape takes %.0f bytes, and it has %zu", wanted, held);
}

static double half_value(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31 ? (fraction > 0 ? (double)NAN : (double)INFINITY)
                                       : ldexp(exponent ? 1024 + fraction : 2 * fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double value_at(const Array *array, int64_t z, int64_t y, int64_t x) {
    const uint8_t *const at =
        array->data + (z * array->strides[0] + y * array->strides[1] + x * array->strides[2]) * array->bytes;
    if (array->bytes > 8) {
        long double number = 0;
        memcpy(&number, at, sizeof number);
        return (double)number;
    }
    uint64_t bits = 0;
    for (int i = 0; i < array->bytes; i++) {
        bits = bits << 8 | at[array->is_big_endian ? i : array->bytes - 1 - i];
    }
    if (array->kind == 'f') {
        float single = 0;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return array->bytes == 2 ? half_value(bits) : array->bytes == 4 ? (double)single : real_from_bits(bits);
    }
    const uint64_t sign = array->kind == 'i' ? (UINT64_C(1) << 8 * (array->bytes - 1)) << 7 : 0;
    return array->kind == 'b' ? bits != 0 : bits & sign ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

// seen[1] is set by a -1, and seen[0] by what is neither that nor 1.
static bool measure_row(const Array *array, int64_t z, int64_t y, Pattern *pattern, bool *seen, Error *error) {
    int64_t first = -1;
    int64_t last = -1;
    for (int64_t x = 0; x < array->sides[2]; x++) {
        const double value = value_at(array, z, y, x);
        seen[value == -1] |= value != 1;
        if (!(value >= -1 && value < MAX_STATES && value == floor(value)) || (seen[0] && seen[1])) {
            return MALFORMED("the value %g in layer %" PRId64 ", row %" PRId64 ", column %" PRId64
                             " is no state: all must be whole numbers from 0 to %d, or all -1 or +1",
                             value, z, y, x, MAX_STATES - 1);
        }
        if (value > 0) {
            first = first < 0 ? x : first;
            last = x;
            pattern->population++;
            pattern->states = MAX(pattern->states, (int)value + 1);
        }
    }
    pattern->live = first < 0 ? pattern->live : box_around(pattern->live, (Box){first, y, last - first + 1, 1});
    return true;
}

bool npy_measure(const PatternText *text, Pattern *pattern, Error *error) {
    Array array = {0};
    bool seen[2] = {false, false};
    bool good = open_array(text, &array, error);
    for (int64_t row = 0; good && row < array.sides[0] * array.sides[1]; row++) {
        good = measure_row(&array, row / array.sides[1], row % array.sides[1], pattern, seen, error);
    }
    if (!good) {
        error_prefix(error, "cannot read %s: ", text->name);
    }
    pattern->box = (Box){0, 0, array.sides[2], array.sides[1]};
    pattern->layers = (int)array.sides[0];
    pattern->is_array = true;
    return good;
}

bool npy_scan(const PatternText *text, RunReader reader, void *context) {
    Array array = {0};
    bool good = open_array(text, &array, &(Error){0});
    for (int64_t y = 0; good && y < array.sides[1]; y++) {
        Box run = {0, y, 0, 1};
        int state = 0;
        for (int64_t x = 0; good && x <= array.sides[2]; x++, run.width++) {
            const int next = x < array.sides[2] ? (int)value_at(&array, text->layer, y, x) : 0;
            if (next != state) {
                good = state <= 0 || reader(context, run, state);
                run = (Box){x, y, 0, 1};
                state = next;
            }
        }
    }
    return good;
}
