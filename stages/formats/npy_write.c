// NumPy's array format, version 1.0: cells as uint8, a field as float64, an image as uint16 RGBA.
#include "stages/formats/encoder.h"

// The magic string, the version and the length take 10 bytes, and the data must begin at a multiple of 64.
enum { DESCRIPTION_BYTES = 118 };

static Packing packing(const BufferType *type, int depth) {
    (void)depth;
    const Kind kind = buffer_kind(type);
    return (Packing){.channels = kind == KIND_IMAGE ? 4 : 1,
                     .depth = kind == KIND_IMAGE   ? 16
                              : kind == KIND_FIELD ? 64
                                                   : 8,
                     .raw = true};
}

static bool begin(Encoding *encoding, Sink *sink) {
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, DESCRIPTION_BYTES, 0};
    const BufferType *const type = &encoding->type;
    const char *const element = buffer_kind(type) == KIND_IMAGE   ? "<u2"
                                : buffer_kind(type) == KIND_FIELD ? "<f8"
                                                                  : "|u1";
    char description[DESCRIPTION_BYTES];
    snprintf(description, sizeof description, "{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s), }", element,
             type->size.height, type->size.width, buffer_kind(type) == KIND_IMAGE ? ", 4" : "");
    return sink_write(sink, start, sizeof start) && sink_print(sink, "%-*s\n", DESCRIPTION_BYTES - 1, description);
}

const Encoder npy_encoder = {.name = "npy", .kinds = KIND_ANY, .packing = packing, .begin = begin};
