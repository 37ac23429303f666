#include "stages/formats/film_file.h"

enum { MP4_INDEX = 0x6d6f6f76 };
enum {
    GIF_IMAGE = 0x2c,
    GIF_EXTENSION = 0x21,
    GIF_CONTROL = 0xf9,
    GIF_TRAILER = 0x3b,
    GIF_DISPOSAL = 7 << 2,
    GIF_CLEAR = 2 << 2
};

// Big-endian. Zero past the end.
static uint64_t number_at(FILE *file, uint64_t at, size_t bytes) {
    uint8_t data[8] = {0};
    uint64_t number = 0;
    const bool read = fseeko(file, (off_t)at, SEEK_SET) == 0 && fread(data, 1, bytes, file) == bytes;
    for (size_t i = 0; read && i < bytes; i++) {
        number = number << 8 | data[i];
    }
    return number;
}

// Boxes follow each other, each with its length and its type. A length of 1 stands for a longer one after the type.
bool mp4_is_whole(FILE *file, uint64_t size) {
    bool has_index = false;
    for (uint64_t at = 0, length = 0; at < size; at += length) {
        length = number_at(file, at, 4);
        length = length == 1 ? number_at(file, at + 8, 8) : length;
        has_index |= number_at(file, at + 4, 4) == MP4_INDEX;
        if (length < 8 || length > size - at) {
            return false;
        }
    }
    return has_index;
}

// A header and a segment, each with four bytes of type and then its length, whose leading zeros count its bytes.
bool webm_is_whole(FILE *file, uint64_t size) {
    uint64_t at = 0;
    for (int element = 0; element < 2; element++) {
        const unsigned first = (unsigned)number_at(file, at + 4, 1);
        if (first == 0) {
            return false;
        }
        const size_t bytes = (size_t)__builtin_clz(first) - 23;
        at += 4 + bytes + (number_at(file, at + 4, bytes) & ((UINT64_C(1) << 7 * bytes) - 1));
    }
    return at == size;
}

static uint64_t gif_palette_bytes(uint64_t flags) {
    return flags & 0x80 ? UINT64_C(6) << (flags & 7) : 0;
}

// After the header come extensions and images, whose data is in pieces that each begin with their length.
static bool walk_gif(FILE *file, uint64_t size, bool clear) {
    uint64_t at = 13 + gif_palette_bytes(number_at(file, 10, 1));
    for (uint64_t kind = 0; (kind = number_at(file, at, 1)) == GIF_IMAGE || kind == GIF_EXTENSION;) {
        if (clear && kind == GIF_EXTENSION && number_at(file, at + 1, 1) == GIF_CONTROL) {
            const int flags = ((int)number_at(file, at + 3, 1) & ~GIF_DISPOSAL) | GIF_CLEAR;
            if (fseeko(file, (off_t)at + 3, SEEK_SET) != 0 || putc(flags, file) == EOF || fflush(file) != 0) {
                return false;
            }
        }
        at += kind == GIF_IMAGE ? 11 + gif_palette_bytes(number_at(file, at + 9, 1)) : 2;
        for (uint64_t length = 1; length > 0; at += 1 + length) {
            length = number_at(file, at, 1);
        }
    }
    return at + 1 == size && number_at(file, at, 1) == GIF_TRAILER;
}

bool gif_is_whole(FILE *file, uint64_t size) {
    return walk_gif(file, size, false);
}

bool gif_clear_frames(FILE *file, uint64_t size) {
    return walk_gif(file, size, true);
}
