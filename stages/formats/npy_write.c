// Writes NumPy's .npy format, version 1.0: cells as uint8, a field as float64 or float32, and an image as uint16 RGBA.
#include "stages/formats/npy_write.h"

#include "stages/formats/encoder.h"

#include <inttypes.h>

// The magic string, the version and the length take 10 bytes, and the data must begin at a multiple of 64.
enum { DESCRIPTION_BYTES = 118, HEADER_BYTES = 128 };

// How the file stores each element: NumPy's name for the type, and its size.
static const struct {
    const char *name;
    int bits;
} DTYPES[] = {
    [ELEMENT_BIT] = {"|u1", 8}, [ELEMENT_U16] = {"<u2", 16}, [ELEMENT_F64] = {"<f8", 64}, [ELEMENT_F32] = {"<f4", 32}};

static Packing packing(const BufferType *type, int depth) {
    (void)depth;
    return (Packing){.channels = type->channels, .depth = DTYPES[type->element].bits, .raw = true};
}

NpyForm npy_form(const BufferType *type) {
    const int components = MAX(type->components, 1);
    const int64_t outer[] = {type->batch, components, type->layers / components};
    NpyForm form = {DTYPES[type->element].name, .axes = 0};
    for (int i = 0; i < COUNT(outer); i++) {
        form.shape[form.axes] = outer[i];
        form.axes += outer[i] > 1;
    }
    form.shape[form.axes++] = type->size.height;
    form.shape[form.axes++] = type->size.width;
    if (buffer_kind(type) == KIND_IMAGE) {
        form.shape[form.axes++] = type->channels;
    }
    return form;
}

// A stack has the frames as its first axis.
static bool write_header(const Encoding *encoding, Sink *sink, uint64_t frames) {
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, DESCRIPTION_BYTES, 0};
    const NpyForm form = npy_form(&encoding->type);
    char description[DESCRIPTION_BYTES];
    int length =
        snprintf(description, sizeof description, "{'descr': '%s', 'fortran_order': False, 'shape': (", form.dtype);
    for (int axis = encoding->stacks ? -1 : 0; axis < form.axes; axis++) {
        length += snprintf(description + length, sizeof description - (size_t)length, "%" PRIu64 "%s",
                           axis < 0 ? frames : (uint64_t)form.shape[axis], axis + 1 < form.axes ? ", " : "), }");
    }
    return sink_write(sink, start, sizeof start) && sink_print(sink, "%-*s\n", DESCRIPTION_BYTES - 1, description);
}

static bool begin(Encoding *encoding, Sink *sink) {
    return write_header(encoding, sink, 0);
}

// Rewrites a stack's header. The number of frames is known only now, because a run may stop early.
static bool finish(Encoding *encoding, Sink *sink) {
    if (!encoding->stacks) {
        return true;
    }
    const uint64_t rows = (sink->bytes - HEADER_BYTES) / encoding->row_bytes;
    const uint64_t frames = rows / (uint64_t)(buffer_slices(&encoding->type) * encoding->type.size.height);
    return (fseeko(sink->stream, 0, SEEK_SET) == 0 || sink_fail(sink)) && write_header(encoding, sink, frames) &&
           (fflush(sink->stream) == 0 || sink_fail(sink));
}

static bool join(Encoding *encoding, Sink *sink, const SegmentFile *segments, int count) {
    bool good = write_header(encoding, sink, segments[count - 1].end);
    for (int i = 0; good && i < count; i++) {
        FILE *const file = fopen(segments[i].path, "rbe");
        good =
            (file && fseeko(file, HEADER_BYTES, SEEK_SET) == 0 ? sink_copy(sink, file, UINT64_MAX) : sink_fail(sink)) &&
            check_cancel(sink->cancel, sink->error);
        if (file) {
            fclose(file);
        }
    }
    return good;
}

const Encoder npy_encoder = {.name = "npy",
                             .kinds = KIND_ANY,
                             .holds_slices = true,
                             .packing = packing,
                             .begin = begin,
                             .finish = finish,
                             .join = join};
