#include "pipeline/config/migrate.h"

#include "pipeline/config/literal.h"
#include "pipeline/config/motion.h"
#include "pipeline/config/option.h"
#include "pipeline/config/pace.h"
#include "pipeline/config/placeholders.h"

#include <strings.h>

typedef struct {
    Config *config;
    StageConfig *stage;
    Error *error;
} Migration;

// -1 if the stage has no such option.
static int row_of(const Migration *migration, const char *option) {
    return option_row(migration->stage->stage->options, option);
}

static const Value *stated(const Migration *migration, const char *option) {
    const int row = row_of(migration, option);
    return row < 0 ? NULL : migration->stage->values[row];
}

static bool says(const Migration *migration, const char *option, const char *text) {
    return stated(migration, option) && strcasecmp(stated(migration, option)->text, text) == 0;
}

static const Value *scalar(const Migration *migration, const char *text) {
    return tree_scalar(&migration->config->pool, migration->stage->place->origin, text);
}

static void put(const Migration *migration, const char *option, const Value *value) {
    migration->stage->values[row_of(migration, option)] = value;
}

// Where the stage has the option and leaves it out.
static void put_default(const Migration *migration, const char *option, const char *text) {
    if (row_of(migration, option) >= 0 && !stated(migration, option)) {
        put(migration, option, scalar(migration, text));
    }
}

static bool saves_as(const Migration *migration, const char *format) {
    const Value *const path = stated(migration, "path");
    const char *const dot = path ? strrchr(path->text, '.') : NULL;
    return says(migration, "format", format) || (dot && strcasecmp(dot + 1, format) == 0);
}

static const Value *without_geometric_ease(const Migration *migration, const Value *value) {
    if (!tree_has_key(value, "ease")) {
        return value;
    }
    Value *const copy = tree_copy(&migration->config->pool, value);
    for (int i = 0; i < value->count; i++) {
        copy->entries[i].value = without_geometric_ease(migration, value->entries[i].value);
    }
    const Value *const ease = map_value(value, "ease");
    if (ease && strcmp(ease->text, "smooth") == 0 && !map_value(value, "geometric")) {
        tree_add(&migration->config->pool, copy, "geometric", scalar(migration, "false"));
    }
    return copy;
}

// In format 1 a centre had covered the share of its way that the span had of its net change, within 0 and 1.
static bool share_of_net_change(const Reading *reading, Stretch stretch, Wide *share) {
    const int frames[] = {stretch.first, stretch.last, reading->frame};
    Wide spans[COUNT(frames)];
    *share = stretch_signed_share(&stretch);
    if (reading->frame <= stretch.first || reading->frame >= stretch.last) {
        return true;
    }
    for (int i = 0; i < COUNT(frames); i++) {
        if (!pacer_at(reading, frames[i], &spans[i])) {
            return false;
        }
    }
    const Wide change = wide_subtract(spans[1], spans[0]);
    stretch.backward = false;
    stretch.share = wide_of((double)(reading->frame - stretch.first) / (stretch.last - stretch.first));
    if (change.mantissa != 0) {
        const Wide done = wide_divide(wide_subtract(spans[2], spans[0]), change);
        const Wide left = wide_divide(wide_subtract(spans[1], spans[2]), change);
        stretch.backward = wide_less(left, done);
        stretch.share = wide_clamp(stretch.backward ? left : done, wide_of(0), wide_of(1));
    }
    *share = stretch_signed_share(&stretch);
    return true;
}

// Gives the motion a `share` with a key for each frame, unless its pace is the same today in all of them.
static bool add_shares(const Reading *reading, const Option *option, const Value *motion, Value *copy) {
    Pool *const pool = reading->pool;
    const int frames = reading->timeline->frames;
    Wide *const shares = pool_take(pool, (size_t)frames * sizeof *shares);
    bool differ = false;
    for (Reading now = *reading; now.frame < frames; now.frame++) {
        Stretch stretch;
        if (!motion_stretch(&now, option, motion, &stretch) ||
            !share_of_net_change(&now, stretch, &shares[now.frame])) {
            return false;
        }
        differ |= wide_subtract(shares[now.frame], stretch_signed_share(&stretch)).mantissa != 0;
    }
    if (differ) {
        Value *const keys = tree_empty(pool, motion, VALUE_MAP, frames);
        for (int frame = 0; frame < frames; frame++) {
            tree_add(pool, keys, pool_print(pool, "%d", frame),
                     tree_scalar(pool, motion->origin, literal_number(pool, shares[frame])));
        }
        Value *const share = tree_empty(pool, motion, VALUE_MAP, 1);
        tree_add(pool, share, "keys", keys);
        tree_add(pool, copy, "share", share);
    }
    return true;
}

// NULL after an error. `is_motion` is false for the mapping of a motion's keys, which may look like one.
static const Value *with_shares(const Reading *reading, const Option *option, const Value *value, bool is_motion) {
    Value *const copy = tree_copy(reading->pool, value);
    for (int i = 0; i < value->count; i++) {
        const Entry entry = value->entries[i];
        const char *const key = entry.key ? entry.key->text : "";
        if (entry.value->count > 0 && strcmp(key, "share") != 0 &&
            !(copy->entries[i].value = with_shares(reading, option, entry.value,
                                                   value_is_motion(entry.value) && strcmp(key, "keys") != 0))) {
            return NULL;
        }
    }
    return !is_motion || !motion_is_paced(value) || add_shares(reading, option, value, copy) ? copy : NULL;
}

static bool keep_net_pace(const Migration *migration) {
    Config *const config = migration->config;
    const StageConfig *const stage = migration->stage;
    const int row = row_of(migration, "center");
    const Value *const center = stated(migration, "center");
    if (!center || center->count == 0 || config->settings.frames > MAX_MOVING_FRAMES) {
        return true;
    }
    Timeline timeline = {.pool = &config->pool, .frames = (int)config->settings.frames};
    const Reading all = {.pool = &config->pool,
                         .zoom = {1, 1},
                         .timeline = &timeline,
                         .stage_key = stage_random_key(stage->name, config->settings.seed),
                         .error = migration->error};
    const Option *const option = &stage->stage->options[row];
    const Reading own = option_reading(&all, stage->stage->options, stage->values, row);
    const Value *const paced = option_read(&own, option, center, &(Complex){0})
                                   ? with_shares(&own, option, center, value_is_motion(center))
                                   : NULL;
    timeline_free(&timeline);
    put(migration, "center", paced);
    return paced;
}

// A line for each default that has changed since format 1.
static bool migrate_stage(const Migration *migration) {
    const Value *const path = stated(migration, "path");
    const Value *const span = stated(migration, "span");
    if (!stated(migration, "precision") || says(migration, "precision", "auto")) {
        put_default(migration, "deep_below", "1e-13");
    }
    put_default(migration, "profile", "ignore");
    if (saves_as(migration, "webm") || saves_as(migration, "gif")) {
        put_default(migration, "background", "black");
    }
    if (path && path_starts_at_home(path->text) && migration->stage->stage->gives == KIND_NONE) {
        put(migration, "path", scalar(migration, pool_print(&migration->config->pool, "./%s", path->text)));
    }
    if (span) {
        put(migration, "span", without_geometric_ease(migration, span));
    }
    return !span || span->count == 0 || keep_net_pace(migration);
}

bool config_migrate(Config *config, Error *error) {
    bool good = true;
    for (int i = 0; good && config->settings.version < CONFIG_VERSION && i < config->stage_count; i++) {
        good = migrate_stage(&(Migration){config, &config->stages[i], error});
    }
    config->settings.version = CONFIG_VERSION;
    config->values[option_row(SETTINGS, "version")] = NULL;
    return good;
}
