// The parts of the report. The page is built in memory, so only its final write can fail.
#pragma once

#include "pipeline/record/record.h"

// html.c: text that stays text, in an element or an attribute; and a relative path as an address.
void html_text(FILE *page, const char *text);
void html_address(FILE *page, const char *path);

// thumbnail.c: an <img> that holds a small copy of a picture. False, with nothing written, if it is not a picture.
bool html_thumbnail(FILE *page, const char *path, int side);

// plot.c
typedef struct {
    int curve;
    double x, y;
    double error; // NaN if there is none.
} Mark;

typedef struct {
    const char *name;
    Mark *marks;
    int count;
} Plot;

// Plots that share their x and their curves. Starts as zeros but for the first two.
typedef struct {
    Pool *pool;
    const char *x_name;
    bool over_time; // It has lines alone, with no dots or bars.
    Plot *plots;
    int count;
    json_t *curves; // From a curve's label to its number.
} Figure;

enum { FIGURE_MOST_CURVES = 24 };

// The curve's number, or -1 if there are too many.
int figure_curve(Figure *figure, const char *label);
void figure_add(Figure *figure, const char *plot, Mark mark);
// Marks of one curve that share their x are pooled. Frees the figure.
void html_figure(FILE *page, Figure *figure, const char *heading);

// series.c
// Adds a table of `measure` as one curve of each plot. False if the file is another table, or none.
bool figure_add_series(Figure *figure, const char *path, const char *label);
// Adds a row's results at one x. A column's error is in the column of its name and _error.
void figure_add_row(Figure *figure, const char *label, double x, const char *const *names, const char *const *fields,
                    int count);
