// From the rows of tables to the marks of plots.
#include "pipeline/report/page.h"
#include "stages/formats/csv.h"

#include <stdlib.h>

enum { MOST_MARKS = 1000 };

static double number_in(const char *field) {
    char *end = NULL;
    const double number = strtod(field, &end);
    return end > field && !*end ? number : (double)NAN;
}

static bool is_error(const char *name) {
    const char *const ending = strrchr(name, '_');
    return ending && strcmp(ending, "_error") == 0;
}

// The density tells as much as the population, except on a plane, whose tables have a box.
static bool is_plotted(const char *const *names, int count, int column) {
    static const char *const counters[] = {"frame", "step", "replica", "samples", "left", "top"};
    const char *const name = names[column];
    if (strcmp(name, "population") == 0) {
        return column + 2 < count && strcmp(names[column + 2], "left") == 0;
    }
    bool plotted = !is_error(name);
    for (int i = 0; i < COUNT(counters); i++) {
        plotted &= strcmp(name, counters[i]) != 0;
    }
    return plotted;
}

void figure_add_row(Figure *figure, CurveName name, double x, const char *const *names, const char *const *fields,
                    int count) {
    const int curve = figure_curve(figure, name);
    bool states_errors = false;
    for (int i = 0; i < count; i++) {
        states_errors |= is_error(names[i]);
    }
    for (int i = 0; i < count; i++) {
        const bool has_error =
            i + 1 < count && strncmp(names[i + 1], names[i], strlen(names[i])) == 0 && is_error(names[i + 1]);
        Mark mark = {curve, x, number_in(fields[i]), has_error ? number_in(fields[i + 1]) : (double)NAN,
                     has_error && !fields[i + 1][0] ? MARK_WITHHELD
                     : states_errors                ? MARK_PLAIN
                                                    : MARK_SAMPLE};
        if (is_plotted(names, count, i)) {
            figure_add(figure, names[i], mark);
        }
        if (strcmp(names[i], "xi") == 0 && name.size > 0) {
            mark.y /= name.size;
            mark.error /= name.size;
            figure_add(figure, SCALED_LENGTH, mark);
        }
    }
}

static void add_mean(Figure *figure, const CsvRow *head, int curve, int time, const double *sums, int64_t count) {
    for (int i = 0; count > 0 && i < head->count; i++) {
        if (is_plotted(head->fields, head->count, i)) {
            figure_add(figure, head->fields[i],
                       (Mark){curve, sums[time] / (double)count, sums[i] / (double)count, (double)NAN, MARK_PLAIN});
        }
    }
}

// A long table is drawn as the means of equal runs of frames, over all replicas. Time is the step, unless no lattice
// led to the table.
static void add_means(Figure *figure, FILE *file, const CsvRow *head, int curve) {
    CsvRow row = {0};
    const off_t start = ftello(file);
    int64_t rows = 0;
    bool has_steps = false;
    for (; csv_read_row(file, &row); rows++) {
        has_steps |= row.count > 1 && number_in(row.fields[1]) > 0;
    }
    fseeko(file, start, SEEK_SET);
    figure->x_name = has_steps ? "step" : "frame";
    double sums[CSV_MAX_FIELDS] = {0};
    int64_t count = 0;
    for (double frame = 0; csv_read_row(file, &row) && row.count == head->count; count++) {
        if (count > (rows - 1) / MOST_MARKS && number_in(row.fields[0]) != frame) {
            add_mean(figure, head, curve, has_steps, sums, count);
            count = 0;
        }
        frame = number_in(row.fields[0]);
        for (int i = 0; i < row.count; i++) {
            sums[i] = (count ? sums[i] : 0) + number_in(row.fields[i]);
        }
    }
    add_mean(figure, head, curve, has_steps, sums, count);
    csv_free(&row);
}

static bool is_correlation(const CsvRow *head) {
    return head->count == 4 && strcmp(head->fields[3], "correlation") == 0;
}

static void add_correlations(Figure *figure, FILE *file, const char *label) {
    CsvRow row = {0};
    const off_t start = ftello(file);
    csv_seek_last_row(file);
    const long last = csv_read_row(file, &row) ? strtol(row.fields[0], NULL, 10) : 0;
    fseeko(file, start, SEEK_SET);
    while (csv_read_row(file, &row) && row.count == 4) {
        const unsigned long frame = strtoul(row.fields[0], NULL, 10);
        char step[64];
        snprintf(step, sizeof step, "step %.20s", row.fields[1]);
        if (frame == (unsigned long)last || (!label && (frame & (frame - 1)) == 0)) {
            figure_add(figure, "correlation",
                       (Mark){figure_curve(figure, (CurveName){.label = label ? label : step}),
                              number_in(row.fields[2]), number_in(row.fields[3]), (double)NAN, MARK_PLAIN});
        }
    }
    csv_free(&row);
}

bool figures_add_table(Figure *over_time, Figure *correlations, const char *path, const char *label, bool is_of_job) {
    FILE *const file = fopen(path, "rbe");
    CsvRow head = {0};
    const bool found =
        file && csv_read_row(file, &head) && (is_correlation(&head) || strcmp(head.fields[0], "frame") == 0);
    if (found && is_correlation(&head)) {
        add_correlations(correlations, file, is_of_job ? label : NULL);
    } else if (found) {
        const int curve = figure_curve(over_time, (CurveName){.label = label});
        if (curve < FIGURE_MOST_CURVES) {
            add_means(over_time, file, &head, curve);
        }
    }
    csv_free(&head);
    if (file) {
        fclose(file);
    }
    return found;
}
