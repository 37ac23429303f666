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

// The density tells as much as the population, except on a plane, whose tables have a box.
static bool is_plotted(const char *const *names, int count, int column) {
    static const char *const counters[] = {"frame", "step", "samples", "left", "top"};
    const char *const name = names[column];
    if (strcmp(name, "population") == 0) {
        return column + 2 < count && strcmp(names[column + 2], "left") == 0;
    }
    const char *const ending = strrchr(name, '_');
    bool plotted = !ending || strcmp(ending, "_error") != 0;
    for (int i = 0; i < COUNT(counters); i++) {
        plotted &= strcmp(name, counters[i]) != 0;
    }
    return plotted;
}

void figure_add_row(Figure *figure, const char *label, double x, const char *const *names, const char *const *fields,
                    int count) {
    const int curve = figure_curve(figure, label);
    for (int i = 0; i < count; i++) {
        const bool has_error =
            i + 1 < count && strncmp(names[i + 1], names[i], strlen(names[i])) == 0 && !is_plotted(names, count, i + 1);
        if (is_plotted(names, count, i)) {
            figure_add(figure, names[i],
                       (Mark){curve, x, number_in(fields[i]), has_error ? number_in(fields[i + 1]) : (double)NAN});
        }
    }
}

// A long table is drawn as the means of equal runs of rows. Time is the step, unless no lattice led to the table.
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
    for (int64_t done = 1; csv_read_row(file, &row) && row.count == head->count; done++) {
        for (int i = 0; i < row.count; i++) {
            sums[i] = (count ? sums[i] : 0) + number_in(row.fields[i]);
        }
        if (++count <= (rows - 1) / MOST_MARKS && done < rows) {
            continue;
        }
        for (int i = 0; i < row.count; i++) {
            if (is_plotted(head->fields, head->count, i)) {
                figure_add(figure, head->fields[i],
                           (Mark){curve, sums[has_steps] / (double)count, sums[i] / (double)count, (double)NAN});
            }
        }
        count = 0;
    }
    csv_free(&row);
}

bool figure_add_series(Figure *figure, const char *path, const char *label) {
    FILE *const file = fopen(path, "rbe");
    CsvRow head = {0};
    const bool is_series = file && csv_read_row(file, &head) && strcmp(head.fields[0], "frame") == 0;
    if (is_series && figure_curve(figure, label) >= 0) {
        add_means(figure, file, &head, figure_curve(figure, label));
    }
    csv_free(&head);
    if (file) {
        fclose(file);
    }
    return is_series;
}
