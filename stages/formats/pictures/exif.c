// Finds the orientation among a photograph's EXIF tags.
#include "stages/formats/pictures/picture.h"

enum { ORIENTATION_TAG = 0x0112, ENTRY_BYTES = 12 };

static size_t number_at(const uint8_t *data, size_t at, size_t bytes) {
    size_t number = 0;
    for (size_t i = 0; i < bytes; i++) {
        number = number << 8 | data[at + (data[0] == 'M' ? i : bytes - 1 - i)];
    }
    return number;
}

int exif_orientation(const uint8_t *data, size_t size) {
    if (size < 8 || (data[0] != 'M' && data[0] != 'I')) {
        return 1;
    }
    const size_t directory = number_at(data, 4, 4);
    const size_t count = directory + 2 <= size ? number_at(data, directory, 2) : 0;
    for (size_t i = 0, at = directory + 2; i < count && at + ENTRY_BYTES <= size; i++, at += ENTRY_BYTES) {
        const size_t value = number_at(data, at + 8, 2);
        if (number_at(data, at, 2) == ORIENTATION_TAG && value >= 1 && value <= 8) {
            return (int)value;
        }
    }
    return 1;
}
