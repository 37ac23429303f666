// A pattern file's text, and the same pattern with nothing but its cells and its rule.
#include "stages/formats/patterns/pattern.h"

#include <stdlib.h>
#include <zlib.h>

enum { PIECE = 1 << 20, GZIP_WINDOW = 16 + MAX_WBITS };

static bool is_gzipped(const uint8_t *data, size_t size) {
    return size >= 2 && data[0] == 0x1f && data[1] == 0x8b;
}

// A file may be several gzip members, one after another.
static bool inflate_all(z_stream *stream, const FileBytes *packed, FileBytes *plain, Error *error) {
    const uint8_t *const end = (const uint8_t *)packed->data + packed->size;
    stream->next_in = (uint8_t *)packed->data;
    for (size_t room = 0;;) {
        if (room - plain->size < PIECE) {
            room = MIN(2 * room + PIECE, PATTERN_MAX_UNPACKED + PIECE);
            char *const grown = realloc(plain->data, room + 1);
            if (!grown) {
                return FAIL(error, STATUS_UNAVAILABLE, "there is too little memory");
            }
            plain->data = grown;
        }
        stream->avail_in = (uInt)MIN(end - stream->next_in, PIECE);
        stream->next_out = (uint8_t *)plain->data + plain->size;
        stream->avail_out = PIECE;
        const int code = inflate(stream, Z_NO_FLUSH);
        plain->size += PIECE - stream->avail_out;
        plain->data[plain->size] = '\0';
        if (plain->size > PATTERN_MAX_UNPACKED) {
            return FAIL(error, STATUS_MALFORMED, "it unpacks to more than %zu MiB; if it is meant to, unpack it first",
                        PATTERN_MAX_UNPACKED >> 20);
        }
        if (code == Z_STREAM_END && !is_gzipped(stream->next_in, (size_t)(end - stream->next_in))) {
            return true;
        }
        if ((code == Z_STREAM_END ? inflateReset(stream) : code) != Z_OK) {
            return FAIL(error, STATUS_MALFORMED,
                        code == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
        }
    }
}

bool pattern_unpack(FileBytes *file, PatternText *text, Error *error) {
    bool good = true;
    if (is_gzipped((const uint8_t *)file->data, file->size)) {
        z_stream stream = {0};
        FileBytes plain = {.path = file->path};
        good = inflateInit2(&stream, GZIP_WINDOW) == Z_OK
                   ? inflate_all(&stream, file, &plain, error)
                   : FAIL(error, STATUS_UNAVAILABLE, "there is too little memory");
        inflateEnd(&stream);
        free(file->data);
        *file = plain;
    }
    if (!good) {
        error_prefix(error, "cannot read %s: ", file->path);
    }
    *text = (PatternText){file->path, file->data, file->size, false};
    return good;
}

// Writes RLE. A run is held back, because the next may go on with it.
typedef struct {
    FILE *to;
    Point end; // Of what has been written.
    Rect held;
    int state;
} RunWriter;

static void put_token(FILE *to, int count, const char *tag) {
    if (count > 0) {
        fprintf(to, "%.0d%s", count > 1 ? count : 0, tag);
    }
}

static bool put_run(void *context, Rect run, int state) {
    RunWriter *const writer = context;
    const Rect held = writer->held;
    if (state == writer->state && run.y == held.y && run.x == held.x + held.width) {
        writer->held.width += run.width;
        return true;
    }
    put_token(writer->to, held.y - writer->end.y, "$");
    put_token(writer->to, held.x - (held.y == writer->end.y ? writer->end.x : 0), "b");
    put_token(writer->to, held.width, rle_state_tag(writer->state, writer->state > 1).text);
    *writer = (RunWriter){writer->to, {held.x + held.width, held.y}, run, state};
    return !ferror(writer->to);
}

static bool put_rle(const PatternText *text, FILE *to) {
    RunWriter writer = {.to = to};
    return pattern_scan(text, put_run, &writer) && put_run(&writer, (Rect){0}, 0) && fputs("!\n", to) >= 0;
}

static bool put_coordinates(void *to, Rect run, int state) {
    (void)state;
    return fprintf(to, "%d %d\n", run.x, run.y) > 0;
}

// Cells that may come in any order are written as Life 1.06.
static bool extract(FileBytes *file, FILE *to) {
    PatternText text;
    Pattern pattern;
    if (!pattern_unpack(file, &text, &(Error){0}) || !pattern_measure(&text, &pattern, &(Error){0})) {
        return false;
    }
    const char *const rule = pattern.rule.text;
    fputs(pattern.in_rows ? "" : "#Life 1.06\n", to);
    if (pattern.has_position) {
        fprintf(to, "#CXRLE Pos=%d,%d\n", pattern.position.x, pattern.position.y);
    }
    if (!pattern.in_rows) {
        fprintf(to, rule[0] ? "#R %s\n" : "%s", rule);
        return pattern_scan(&text, put_coordinates, to);
    }
    fprintf(to, "x = %d, y = %d%s%s\n", pattern.box.width, pattern.box.height, rule[0] ? ", rule = " : "", rule);
    return put_rle(&text, to);
}

const InputFormat PATTERN_FORMAT = {PATTERN_MAX_BYTES, extract};
