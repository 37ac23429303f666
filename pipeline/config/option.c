#include "pipeline/config/option.h"

#include "pipeline/config/motion.h"
#include "pipeline/config/numbers.h"
#include "pipeline/config/placeholders.h"
#include "pipeline/config/scalar.h"

#include "pipeline/text.h"

#include <strings.h>

enum { LONGEST_FILE_NAME = 240 };

int option_row(const Option *table, const char *name) {
    for (int row = 0; table[row].name; row++) {
        if (strcmp(table[row].name, name) == 0) {
            return row;
        }
    }
    return -1;
}

bool option_is_text(const Option *option) {
    return option->type == OPTION_TEXT || option->type == OPTION_INPUT_PATH || option->type == OPTION_OUTPUT_PATH;
}

bool option_names_file(const Option *option, const Value *value) {
    const bool palette = option->type == OPTION_COLORS && option->choices && value && strchr(value->text, '.');
    return palette || (option->type == OPTION_INPUT_PATH && value && value->text[0]);
}

bool option_names_sequence(const Option *option, const Value *value) {
    return option->type == OPTION_INPUT_PATH && !(option->flags & OPTION_FIXED) && strstr(value->text, PLACE_FRAME);
}

const char *option_file_name(Pool *pool, const Option *option, const Value *value) {
    const char *const name = basename(value->text);
    const bool loses_frame = option_names_sequence(option, value) && !strstr(name, PLACE_FRAME);
    return pool_print(pool, "%s%s", loses_frame ? PLACE_FRAME "-" : "", name);
}

const char *option_file(Pool *pool, const Option *option, const Value *value, int frame) {
    const char *path = value->origin->is_stored ? option_file_name(pool, option, value) : value->text;
    const bool at_home = starts_with(path, "~/");
    const char *const folder = path[0] == '/' ? "" : at_home ? home_folder() : value->origin->folder;
    path += at_home;
    return pool_print(pool, "%s%s", folder,
                      frame >= 0 && option_names_sequence(option, value) ? path_expand(path, frame, NULL).text : path);
}

static int find_choice(const Option *option, const Value *value) {
    for (int i = 0; option->choices && option->choices[i]; i++) {
        if (strcasecmp(option->choices[i], value->text) == 0) {
            return i;
        }
    }
    return -1;
}

static bool read_choice(const Reading *reading, const Option *option, const Value *value, int *choice) {
    *choice = find_choice(option, value);
    return *choice >= 0 || reading_refuse(reading, option, value);
}

static bool mix_color(const Reading *reading, const Option *option, const Stretch *stretch, void *from,
                      const void *to) {
    if (stretch->share.mantissa > 0) {
        *(Pixel *)from = pixel_mix(*(Pixel *)from, *(const Pixel *)to, wide_real(stretch->share));
    }
    return !stretch->geometric ||
           FAIL_AT(stretch->place, reading->error, "`%s` is a colour, and cannot ease geometrically", option->name);
}

static bool read_color(const Reading *reading, const Option *option, const Value *value, void *color) {
    if (value_is_motion(value)) {
        return motion_read(reading, option, value, &(Mover){read_color, mix_color}, color);
    }
    const Option one = {.name = option->name, .type = OPTION_COLOR};
    return scalar_color(value->text, color) || reading_refuse(reading, &one, value);
}

static bool mix_colors(const Reading *reading, const Option *option, const Stretch *stretch, void *from,
                       const void *to) {
    Ramp *const ramp = &((Colors *)from)->list;
    const Ramp *const other = &((const Colors *)to)->list;
    bool good =
        (ramp->count > 0 && ramp->count == other->count) ||
        FAIL_AT(stretch->place, reading->error, "`%s` can move only between lists of as many colours", option->name);
    for (int i = 0; good && i < ramp->count; i++) {
        good = mix_color(reading, option, stretch, &ramp->colors[i], &other->colors[i]);
    }
    return good;
}

static bool read_colors(const Reading *reading, const Option *option, const Value *value, void *result) {
    if (value_is_motion(value)) {
        return motion_read(reading, option, value, &(Mover){read_colors, mix_colors}, result);
    }
    Colors *const colors = result;
    *colors = (Colors){.choice = -1};
    if (option_names_file(option, value)) {
        colors->path = option_file(reading->pool, option, value, 0);
        return true;
    }
    if (value->kind != VALUE_LIST) {
        return read_choice(reading, option, value, &colors->choice);
    }
    bool good = (value->count >= 1 && value->count <= RAMP_MAX_COLORS) || reading_refuse(reading, option, value);
    for (; good && colors->list.count < value->count; colors->list.count++) {
        const int index = colors->list.count;
        const Reading part = reading_of_part(reading, index);
        good = read_color(&part, option, value->entries[index].value, &colors->list.colors[index]);
    }
    return good;
}

// Without `.` or doubled slashes, so that two paths to one file are equal.
static bool read_output_path(const Reading *reading, const Option *option, const Value *value, const char **path) {
    const char *at = value->text;
    char *const tidy = pool_take(reading->pool, strlen(at) + 1);
    char *end = tidy;
    bool leaves = *at == '/';
    size_t length = 0;
    for (; *at; at += length + strspn(at + length, "/")) {
        length = strcspn(at, "/");
        leaves |= length == 2 && strncmp(at, "..", 2) == 0;
        if (length > LONGEST_FILE_NAME) {
            return FAIL_AT(value, reading->error, "a name in `%s` is longer than %d bytes", option->name,
                           LONGEST_FILE_NAME);
        }
        if (length != 1 || *at != '.') {
            end = mempcpy(end, at, length + (at[length] == '/'));
        }
    }
    if (leaves) {
        return FAIL_AT(value, reading->error, "`%.200s` leaves the output folder; choose that folder with --out",
                       value->text);
    }
    if (path_starts_at_home(value->text)) {
        return FAIL_AT(
            value, reading->error,
            "`%.200s` lies within the output folder, where ~ is not the home folder; choose that folder with --out",
            value->text);
    }
    // A file that is named - must not pass for standard output.
    *path = strcmp(tidy, "-") == 0 && value->text[0] != '-' ? "./-" : tidy;
    return (end > tidy && end[-1] != '/') || reading_refuse(reading, option, value);
}

static bool read_text(const Reading *reading, const Option *option, const Value *value, const char **text) {
    if (!value->text[0]) {
        return reading_refuse(reading, option, value);
    }
    if (option->type != OPTION_TEXT && strlen(value->text) >= PATH_MAX) {
        return FAIL_AT(value, reading->error, "`%s` is longer than %d bytes", option->name, PATH_MAX - 1);
    }
    if (option->type == OPTION_OUTPUT_PATH) {
        return read_output_path(reading, option, value, text);
    }
    if (option_names_sequence(option, value)) {
        reading->timeline->moved = true;
    }
    *text = option->type == OPTION_TEXT ? value->text : option_file(reading->pool, option, value, reading->frame);
    return true;
}

bool option_read(const Reading *reading, const Option *option, const Value *value, void *member) {
    switch (option->type) {
    case OPTION_SEED:
        return scalar_whole(value->text, member) || reading_refuse(reading, option, value);
    case OPTION_BOOLEAN:
        return scalar_boolean(value->text, member) || reading_refuse(reading, option, value);
    case OPTION_CHOICE:
        return read_choice(reading, option, value, member);
    case OPTION_COLOR:
        return read_color(reading, option, value, member);
    case OPTION_COLORS:
        return read_colors(reading, option, value, member);
    case OPTION_TEXT:
    case OPTION_INPUT_PATH:
    case OPTION_OUTPUT_PATH:
        return read_text(reading, option, value, member);
    case OPTION_INTEGER:
        *(int64_t *)member = -1 - find_choice(option, value);
        return *(int64_t *)member < 0 || numbers_read(reading, option, value, member);
    default:
        return numbers_read(reading, option, value, member);
    }
}

Reading option_reading(const Reading *reading, const Option *table, const Value *const *values, int row) {
    Reading own = reading_of_option(reading, &table[row]);
    if (table[row].paced_by) {
        const int pacer = option_row(table, table[row].paced_by);
        own.pacer = (Stated){&table[pacer], values[pacer]};
    }
    return own;
}

bool options_read(const Reading *reading, const Option *table, const Value *const *values, Rows *rows, void *options) {
    static const Origin defaults = {.name = "the default", .folder = ""};
    const Rows wanted = *rows;
    *rows = 0;
    for (int i = 0; table[i].name; i++) {
        const char *const fallback = table[i].fallback;
        if (!(wanted >> i & 1) || !(values[i] || fallback)) {
            continue;
        }
        const Value *const value =
            values[i] ? values[i] : tree_parse(reading->pool, &defaults, fallback, strlen(fallback), reading->error);
        const Reading own = option_reading(reading, table, values, i);
        if (!value || !option_read(&own, &table[i], value, (char *)options + table[i].offset)) {
            return false;
        }
        if (reading->timeline) {
            *rows |= (Rows)reading->timeline->moved << i;
            reading->timeline->moved = false;
        }
    }
    return true;
}
