#include "stages/formats/pictures/field_read.h"

#include "stages/formats/npy.h"

#include <stdlib.h>

static bool open_field(const FileBytes *start, size_t file_bytes, NpyArray *array, SampleLayout *layout, Error *error) {
    const bool good = npy_open(start->data, start->size, file_bytes, array, error) &&
                      (array->sides[0] == 1 ||
                       FAIL(error, STATUS_MALFORMED, "it has %d axes, and a field has (rows, columns)", array->rank));
    if (good) {
        *layout = (SampleLayout){{(int)array->sides[2], (int)array->sides[1]}, 1, 64, 0, 1, array->sides[2]};
    } else {
        error_prefix(error, "cannot read %s: ", start->path);
    }
    return good;
}

bool field_measure(FILE *file, const char *path, SampleLayout *layout, Error *error) {
    char header[NPY_HEADER_BYTES + 1] = "";
    const size_t count = fread(header, 1, NPY_HEADER_BYTES, file);
    const bool good = (!ferror(file) && fseeko(file, 0, SEEK_END) == 0) || file_fail(path, error);
    const size_t size = (size_t)ftello(file);
    rewind(file);
    return good && (!npy_is_array(header, count) ||
                    open_field(&(FileBytes){path, header, .size = count}, size, &(NpyArray){0}, layout, error));
}

bool field_decode(const FileBytes *file, SampleLayout *layout, void **values, Error *error) {
    NpyArray array = {0};
    if (!open_field(file, file->size, &array, layout, error)) {
        return false;
    }
    double *to = *values = malloc(picture_bytes(layout));
    for (int y = 0; to && y < layout->size.height; y++) {
        for (int x = 0; x < layout->size.width; x++) {
            const double value = npy_value(&array, 0, y, x);
            *to++ = isfinite(value) ? value : (double)INFINITY;
        }
    }
    return to || FAIL(error, STATUS_UNAVAILABLE, "too little memory to read %s", file->path);
}
