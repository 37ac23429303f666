#include "stages/census/nights.h"

#include "stages/census/facts.h"
#include "stages/formats/csv.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

// One census. The soups of all the nights are numbered through, by seed and replica, and this night's from `offset`.
typedef struct {
    const RunTable *table;
    uint64_t seed, first, soups, offset;
} Night;

typedef struct {
    Night *all;
    int count;
} Nights;

static const json_t *kind_of(const RunTable *table) {
    return json_object_get(table->facts, "soups");
}

static Night night_of(const RunTable *table) {
    return (Night){table, strtoull(fact_text(table->facts, "soups", "seed"), NULL, 10),
                   (uint64_t)json_integer_value(json_object_get(kind_of(table), "first_replica")),
                   strtoull(fact_text(table->facts, "results", "soups"), NULL, 10), 0};
}

static int compare_nights(const void *a, const void *b) {
    const Night *const one = a;
    const Night *const other = b;
    return one->seed != other->seed ? (one->seed > other->seed) - (one->seed < other->seed)
                                    : (one->first > other->first) - (one->first < other->first);
}

static bool check_night(const Night *night, const Night *before, Error *error) {
    static const char *const members[][2] = {{"rule", "rule"},
                                             {"size", "size"},
                                             {"density", "density"},
                                             {"symmetry", "symmetry"},
                                             {"source", "name of the `random` stage, from which the soups follow"}};
    const RunTable *const table = night->table;
    if (night->soups == 0 || night->soups > INT64_MAX - night->offset) {
        return FAIL(error, STATUS_MALFORMED,
                    "the run.json beside %s does not say which soups were counted; run that census again first",
                    table->path);
    }
    if (before && !(json_object_get(kind_of(table), "seed") && json_object_get(kind_of(before->table), "seed"))) {
        return FAIL(error, STATUS_CONFIG, "cannot add %s to %s: only soups that come straight from `random` add up",
                    table->path, before->table->path);
    }
    for (int i = 0; before && i < COUNT(members); i++) {
        if (!json_equal(json_object_get(kind_of(table), members[i][0]),
                        json_object_get(kind_of(before->table), members[i][0]))) {
            return FAIL(error, STATUS_CONFIG, "cannot add %s to %s: they differ in their %s", table->path,
                        before->table->path, members[i][1]);
        }
    }
    return !before || before->seed != night->seed || before->first + before->soups <= night->first ||
           FAIL(error, STATUS_CONFIG, "cannot add %s to %s: both count replica %" PRIu64 " of the seed %" PRIu64,
                table->path, before->table->path, night->first, night->seed);
}

static bool add_row(Counts *counts, const Night *night, const CsvRow *row, int *most_samples) {
    uint64_t samples[MOST_LISTED_SOUPS];
    const char *const code = row->fields[COLUMN_CODE];
    char *end = NULL;
    Finding finding = {code, strtoull(row->fields[COLUMN_COUNT], &end, 10), samples, 0,
                       json_string_value(json_object_get(json_object_get(night->table->facts, "growth"), code))};
    bool good =
        !*end && finding.count > 0 && code[0] && code[strspn(code, "0123456789_abcdefghijklmnopqrstuvwxyz")] == '\0';
    for (end = (char *)row->fields[row->count - 1]; good && *end && finding.sample_count < MOST_LISTED_SOUPS;) {
        const char *const start = end;
        const uint64_t soup = strtoull(start, &end, 10) - night->first;
        good = end > start && soup < night->soups;
        samples[finding.sample_count++] = night->offset + soup;
    }
    *most_samples = MAX(*most_samples, row->count > COLUMN_SAMPLES ? finding.sample_count : 0);
    return good && finding.sample_count > 0 && (!counts || counts_add(counts, &finding));
}

// With no `counts`, it only checks the table and raises *most_samples. The table must have as many objects as run.json
// says, so that a file which has lost rows is refused.
static bool add_night(Counts *counts, const Night *night, int *most_samples, Error *error) {
    errno = 0;
    FILE *const file = fopen(night->table->path, "re");
    CsvRow row = {0};
    bool good = file && csv_read_row(file, &row) && (row.count == COLUMN_SAMPLES || row.count == COLUMN_SAMPLES + 1) &&
                strcmp(row.fields[COLUMN_COUNT], "count") == 0;
    const int columns = row.count;
    long missing_objects = strtol(fact_text(night->table->facts, "results", "distinct_objects"), NULL, 10);
    while (good && csv_read_row(file, &row)) {
        const bool is_blank = row.count == 1 && !row.fields[0][strspn(row.fields[0], " \t")];
        missing_objects -= !is_blank && strcmp(row.fields[COLUMN_CODE], UNSETTLED) != 0;
        good = is_blank || (row.count == columns && add_row(counts, night, &row, most_samples));
    }
    good = (good && missing_objects == 0 && errno != ENOMEM) ||
           FAIL(error, errno == ENOMEM ? STATUS_UNAVAILABLE : STATUS_MALFORMED, "cannot read %s: %s",
                night->table->path, errno ? strerror(errno) : "it is not as the census wrote it");
    csv_free(&row);
    return file && fclose(file) == 0 && good;
}

static bool write_sample(const void *context, uint64_t sample, Sink *sink) {
    const Nights *const nights = context;
    const Night *night = nights->all;
    for (int step = nights->count; step > 1; step -= step / 2) {
        night += night[step / 2].offset <= sample ? step / 2 : 0;
    }
    return sink_print(sink, "%" PRIu64 ":%" PRIu64, night->seed, night->first + sample - night->offset);
}

bool nights_add(const RunTable *tables, int count, Sink *sink, json_t **facts) {
    enum { USUAL_SAMPLES = 10 };
    const Nights nights = {malloc((size_t)count * sizeof(Night)), count};
    if (!nights.all) {
        return sink_fail(sink);
    }
    for (int i = 0; i < count; i++) {
        nights.all[i] = night_of(&tables[i]);
    }
    qsort(nights.all, (size_t)count, sizeof(Night), compare_nights);
    Counts counts = {.samples = USUAL_SAMPLES};
    uint64_t soups = 0;
    bool good = true;
    for (Night *night = nights.all; good && night < nights.all + count; soups += night++->soups) {
        night->offset = soups;
        good = check_night(night, night > nights.all ? night - 1 : NULL, sink->error) &&
               add_night(NULL, night, &counts.samples, sink->error);
    }
    for (int i = 0; good && i < count; i++) {
        good = add_night(&counts, &nights.all[i], &(int){0}, sink->error);
    }
    json_t *const kind = json_deep_copy(kind_of(tables));
    json_object_del(kind, "seed");
    *facts = facts_of_census(&counts, soups, kind);
    const CsvStyle style = {rule_has_names(fact_text(tables->facts, "soups", "rule")), write_sample, &nights};
    good = good && (*facts || sink_fail(sink)) && counts_write_csv(&counts, style, sink);
    counts_free(&counts);
    free(nights.all);
    return good;
}
