#include "stages/formats/patterns/rle_write.h"

#include <inttypes.h>

typedef struct {
    char text[3];
} Tag;

static Tag state_tag(int state, bool many) {
    if (!many || state == 0) {
        return (Tag){{".bo"[many ? 0 : 1 + state]}};
    }
    const char letter = (char)('A' + (state - 1) % 24);
    return state > 24 ? (Tag){{(char)('p' + (state - 25) / 24), letter}} : (Tag){{letter}};
}

static bool end_line(RleWriter *writer) {
    const size_t bytes = (size_t)writer->used + 1;
    writer->line[writer->used] = '\n';
    writer->used = 0;
    return sink_write(writer->sink, writer->line, bytes);
}

static bool put_token(RleWriter *writer, int64_t count, Tag tag) {
    char token[24];
    char *const end = token + sizeof token;
    char *start = end;
    if (count == 0) {
        return true;
    }
    if (tag.text[1]) {
        *--start = tag.text[1];
    }
    *--start = tag.text[0];
    for (int64_t left = count > 1 ? count : 0; left > 0; left /= 10) {
        *--start = (char)('0' + left % 10);
    }
    if (writer->used + (end - start) > RLE_LINE_LENGTH && !end_line(writer)) {
        return false;
    }
    while (start < end) {
        writer->line[writer->used++] = *start++;
    }
    return true;
}

bool rle_begin(RleWriter *writer, Box box, const char *rule) {
    writer->left = box.x;
    writer->end = (PlanePoint){box.x, box.y};
    return sink_print(writer->sink, "x = %" PRId64 ", y = %" PRId64 "%s%s\n", box.width, box.height,
                      rule[0] ? ", rule = " : "", rule);
}

static bool put_held(RleWriter *writer) {
    const Box run = writer->held;
    const PlanePoint end = writer->end;
    if (run.width == 0) {
        return true;
    }
    writer->end = (PlanePoint){run.x + run.width, run.y};
    return put_token(writer, run.y - end.y, (Tag){"$"}) &&
           put_token(writer, run.x - (run.y == end.y ? end.x : writer->left), state_tag(0, writer->many_states)) &&
           put_token(writer, run.width, state_tag(writer->state, writer->many_states));
}

bool rle_add_run(void *writer, Box run, int state) {
    RleWriter *const rle = writer;
    if (state == rle->state && run.y == rle->held.y && run.x == rle->held.x + rle->held.width &&
        rle->held.width + run.width <= PATTERN_MAX_RUN) {
        rle->held.width += run.width;
        return true;
    }
    const bool written = put_held(rle);
    rle->held = run;
    rle->state = state;
    return written;
}

bool rle_finish(RleWriter *writer) {
    return put_held(writer) && put_token(writer, 1, (Tag){"!"}) && end_line(writer);
}
