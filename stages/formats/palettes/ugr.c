// Reads one gradient of an Ultra Fractal file (.ugr). A gradient is a ring of 400 positions, some of which have a
// colour. The file has sections of key=value words.
#include "stages/formats/palettes/palette.h"

#include "stages/names.h"

#include <ctype.h>

enum { RING = 400, LONGEST_WORD = 64 };

typedef struct {
    int colors[RING]; // Packed RGB with red in the low byte, or -1 where there is no colour.
    int index;        // The value of the last `index=`, or -1.
    bool smooth, ended;
} Ring;

// Reads one key=value word, truncated to LONGEST_WORD. A quoted value may hold blanks, and a backslash continues the
// word on the next line.
static void read_word(Lines *lines, char *word) {
    size_t length = 0;
    for (bool quoted = false; *lines->at && (quoted || !isspace((unsigned char)*lines->at));) {
        if (lines->at[0] == '\\' && !lines->at[1]) {
            lines->at++;
            lines_next(lines);
            continue;
        }
        quoted ^= *lines->at == '"';
        word[length] = *lines->at++;
        length += length < LONGEST_WORD - 1;
    }
    word[length] = '\0';
    lines_take(lines, "");
}

static bool read_setting(const Lines *lines, const char *word, Ring *ring) {
    Lines setting = {.path = "", .line = word, .at = word, .error = &(Error){0}};
    double number = 0;
    const bool is_index = lines_take(&setting, "index=");
    const bool is_color = !is_index && lines_take(&setting, "color=");
    if ((is_index || is_color) && !(lines_number(&setting, "", -0x1p31, 0x1p32 - 1, &number) && !*setting.at)) {
        return LINES_FAIL(lines, "`%s` must give a whole number", word);
    }
    if (is_color && ring->index < 0) {
        return LINES_FAIL(lines, "`%s` has no `index` before it", word);
    }
    if (is_index) {
        ring->index = (int)(((int64_t)rint(number) % RING + RING) % RING);
    } else if (is_color) {
        ring->colors[ring->index] = (int)((int64_t)number & 0xffffff);
    } else if (lines_take(&setting, "smooth=")) {
        ring->smooth = lines_take(&setting, "yes");
    }
    ring->ended = word[0] == '}' || (word[0] && word[strlen(word) - 1] == ':');
    return true;
}

// Returns the next position in `direction` that has a colour. The result is not wrapped into the ring's range.
static int next_node(const Ring *ring, int place, int direction) {
    do {
        place += direction;
    } while (ring->colors[modulo(place, RING)] < 0);
    return place;
}

// Interpolates one channel. A smooth gradient is a cubic Hermite spline, whose slope at each colour is the slope
// between that colour's two neighbours.
static double channel_at(const Ring *ring, int place, int shift) {
    int nodes[4] = {0, next_node(ring, place + 1, -1), next_node(ring, place, 1), 0};
    nodes[0] = next_node(ring, nodes[1], -1);
    nodes[3] = next_node(ring, nodes[2], 1);
    double values[4];
    for (int i = 0; i < 4; i++) {
        values[i] = 257.0 * (ring->colors[modulo(nodes[i], RING)] >> shift & 255);
    }
    const double length = nodes[2] - nodes[1];
    const double t = (place - nodes[1]) / length;
    const double rise = values[2] - values[1];
    const double leaving = length * (values[2] - values[0]) / (nodes[2] - nodes[0]) - rise;
    const double arriving = length * (values[3] - values[1]) / (nodes[3] - nodes[1]) - rise;
    return values[1] + t * rise + (ring->smooth ? t * (1 - t) * ((1 - t) * leaving - t * arriving) : 0);
}

static bool echo(const Ring *ring, FILE *to) {
    fprintf(to, "gradient:\nsmooth=%s\n", ring->smooth ? "yes" : "no");
    for (int index = 0; index < RING; index++) {
        if (ring->colors[index] >= 0) {
            fprintf(to, "index=%d color=%d\n", index, ring->colors[index]);
        }
    }
    return fputs("}\n", to) >= 0;
}

// If the line is `NAME {`, which begins an entry, cuts off the brace and returns the name. Otherwise returns NULL.
static const char *entry_name(Lines *lines) {
    char *const name = (char *)lines->at;
    char *end = strrchr(name, '{');
    if (!end || *name == ';' || end[1 + strspn(end + 1, " \t")]) {
        return NULL;
    }
    while (end > name && isblank((unsigned char)end[-1])) {
        end--;
    }
    *end = '\0';
    lines->at = end;
    return name;
}

// Moves past the line that begins the entry of this name.
static bool find_entry(Lines *lines, const char *wanted) {
    Names names = {0};
    do {
        const char *const name = entry_name(lines);
        if (name && strcmp(name, wanted) == 0) {
            return !lines->echo || fprintf(lines->echo, "%s {\n", name) > 0;
        }
        names_add_all(&names, (const char *const[]){name, NULL});
    } while (lines_next(lines));
    error_set(lines->error, STATUS_CONFIG, "%s has no gradient named `%.80s`", lines->path, wanted);
    names_suggest(&names, wanted, lines->error);
    return false;
}

void ugr_list(FileBytes *file, json_t *names) {
    Lines lines;
    if (lines_open(&lines, file, NULL, &(Error){0}) && lines_have(&lines, "gradient:")) {
        while (lines_next(&lines)) {
            const char *const name = entry_name(&lines);
            json_array_append_new(names, name ? json_string(name) : NULL);
        }
    }
}

bool ugr_read(Lines *lines, const char *name, bool cyclic, Palette *palette) {
    Ring ring = {.index = -1};
    memset(ring.colors, -1, sizeof ring.colors);
    if (name && !find_entry(lines, name)) {
        return false;
    }
    while (!lines_take(lines, "gradient:") && lines_next(lines)) {
        if (name && *lines->at == '}') {
            return LINES_FAIL(lines, "`%.80s` has no `gradient:`", name);
        }
    }
    while (!ring.ended) {
        char word[LONGEST_WORD];
        if ((!*lines->at || *lines->at == ';') && !lines_next(lines)) {
            return LINES_FAIL(lines, "the gradient is cut off");
        }
        if (*lines->at != ';') {
            read_word(lines, word);
            if (!read_setting(lines, word, &ring)) {
                return false;
            }
        }
    }
    bool has_color = false;
    for (int index = 0; index < RING; index++) {
        has_color |= ring.colors[index] >= 0;
    }
    for (; has_color && palette->count < RING + !cyclic; palette->count++) {
        palette->colors[palette->count] =
            pixel_round(channel_at(&ring, palette->count, 0), channel_at(&ring, palette->count, 8),
                        channel_at(&ring, palette->count, 16), CHANNEL_MAX);
    }
    return !lines->echo || echo(&ring, lines->echo);
}
