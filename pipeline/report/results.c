// A sweep's summary as a figure: against one swept number, with a curve for each value of the other keys.
#include "pipeline/config/scalar.h"
#include "pipeline/folder/folder.h"
#include "pipeline/report/page.h"
#include "stages/formats/csv.h"

#include <stdlib.h>

static const char *value_of(const json_t *job, const char *key) {
    return record_text(json_object_get(job, "values"), key);
}

static bool is_size(const char *key) {
    const char *const dot = strrchr(key, '.');
    return strcmp(dot ? dot + 1 : key, "size") == 0;
}

// With `without`, the seed is left out too, and so is the size if `without_size`.
static const char *label_of(Pool *pool, const json_t *keys, const json_t *job, const char *without, bool without_size) {
    const char *label = "";
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *const key = json_string_value(json_array_get(keys, i));
        if (key && value_of(job, key)[0] && !(without_size && is_size(key)) &&
            !(without && (strcmp(key, without) == 0 || strcmp(key, "seed") == 0))) {
            label = pool_print(pool, "%s%s%s=%s", label, label[0] ? " " : "", key, value_of(job, key));
        }
    }
    return label;
}

const char *job_label(Pool *pool, const json_t *record, const json_t *job, bool with_seed) {
    return label_of(pool, json_object_get(record, "keys"), job, with_seed ? NULL : "", false);
}

// A size counts as its width.
static bool number_of(const json_t *job, const char *key, double *number) {
    const char *const text = value_of(job, key);
    return scalar_number(text, number) || scalar_size(text, number, &(double){0}) ||
           (is_size(key) && text[0] == '[' && (*number = strtod(text + 1, NULL)) > 0);
}

// Zero unless all are numbers.
static size_t count_values(const json_t *jobs, const char *key) {
    json_t *const seen = pool_require(json_object());
    bool numbers = true;
    for (size_t job = 0; numbers && job < json_array_size(jobs); job++) {
        numbers = number_of(json_array_get(jobs, job), key, &(double){0});
        json_object_set_new(seen, value_of(json_array_get(jobs, job), key), json_null());
    }
    const size_t count = numbers ? json_object_size(seen) : 0;
    json_decref(seen);
    return count;
}

// Of the sizes, or of the others: the swept number that has the most values, or "".
static const char *choose_key(const json_t *record, bool size) {
    const json_t *const keys = json_object_get(record, "keys");
    const char *best = "";
    size_t most = 2;
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *const key = json_string_value(json_array_get(keys, i));
        const size_t count = key && strcmp(key, "seed") != 0 && is_size(key) == size
                                 ? count_values(json_object_get(record, "jobs"), key)
                                 : 0;
        if (count >= most) {
            most = count;
            best = key;
        }
    }
    return best;
}

void figure_add_results(Figure *figure, const json_t *record, const char *folder) {
    const json_t *const keys = json_object_get(record, "keys");
    const json_t *const jobs = json_object_get(record, "jobs");
    const char *const size_key = choose_key(record, true);
    const char *const other_key = choose_key(record, false);
    figure->x_name = other_key[0] ? other_key : size_key;
    FILE *const file = figure->x_name[0] ? fopen(path_join(folder, SUMMARY_FILE).text, "rbe") : NULL;
    if (!file) {
        return;
    }
    const int first = 2 + (int)json_array_size(keys);
    CsvRow head = {0};
    CsvRow row = {0};
    csv_read_row(file, &head);
    for (size_t i = 0;
         i < json_array_size(jobs) && csv_read_row(file, &row) && row.count == head.count && row.count > first; i++) {
        const json_t *const job = json_array_get(jobs, i);
        CurveName name = {label_of(figure->pool, keys, job, figure->x_name, false),
                          label_of(figure->pool, keys, job, figure->x_name, true), 0};
        double x = 0;
        number_of(job, figure->x_name, &x);
        number_of(job, size_key, &name.size);
        figure_add_row(figure, name, x, head.fields + first, row.fields + first, row.count - first);
    }
    csv_free(&head);
    csv_free(&row);
    fclose(file);
}
