#include "tests/support/lattices.h"

#include "stages/formats/csv.h"

const char *pattern_stage_for(Array cells) {
    FILE *const file = fopen("start.rle", "w");
    for (int i = 0; i < cells.width * cells.height; i++) {
        const int state = cells.cells[i];
        if (state > 24) {
            fputc('p' + (state - 25) / 24, file);
        }
        fputc(state ? 'A' + (state - 1) % 24 : '.', file);
        fputs((i + 1) % cells.width ? "" : "$\n", file);
    }
    fputc('!', file);
    fclose(file);
    return "{type: pattern, path: start.rle, at: [0, 0]}";
}

static int live_neighbors(Array cells, Neighborhood neighborhood, bool wrap, int x, int y) {
    int count = 0;
    for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
            const bool counts = neighborhood == NEIGHBORS_MOORE       ? i || j
                                : neighborhood == NEIGHBORS_HEXAGONAL ? i != -j
                                                                      : !i != !j;
            if (counts && (wrap || rect_holds((Rect){0, 0, cells.width, cells.height}, x + i, y + j))) {
                count += cells.cells[modulo(y + j, cells.height) * cells.width + modulo(x + i, cells.width)] == 1;
            }
        }
    }
    return count;
}

Array plain_life(Array cells, Rule rule, bool wrap, int steps) {
    for (; steps > 0; steps--) {
        const Array next = array_new(KIND_CELLS, cells.width, cells.height);
        for (int at = 0; at < cells.width * cells.height; at++) {
            const int count = live_neighbors(cells, rule.neighborhood, wrap, at % cells.width, at / cells.width);
            const int state = cells.cells[at];
            const bool lives = state <= 1 && (state ? rule.survive : rule.born) >> count & 1;
            next.cells[at] = (uint8_t)(lives ? 1 : state ? (state + 1) % rule.states : 0);
        }
        cells = next;
    }
    return cells;
}

Rule random_rule(int kind, int states) {
    static const unsigned counts[] = {0x1ff, 0x1f, 0x7f};
    Rule rule = kind == 3 ? CONWAY_RULE : kind == 4 ? MAJORITY_RULE : (Rule){.neighborhood = (Neighborhood)kind};
    if (kind < 3) {
        rule.born = random_word() & counts[kind];
        rule.survive = random_word() & counts[kind];
    }
    rule.states = states;
    return rule;
}

int population(Array cells) {
    int count = 0;
    for (int i = 0; i < cells.width * cells.height; i++) {
        count += cells.cells[i] == 1;
    }
    return count;
}

const char *cells_text(Array cells) {
    const char *text = "";
    for (int i = 0; i < cells.width * cells.height; i++) {
        text =
            TEXT("%s%s%c", text, i > 0 && i % cells.width == 0 ? "/" : "", cells.cells[i] ? '0' + cells.cells[i] : '.');
    }
    return text;
}

double csv_number(const char *path, int row, int column) {
    const char *at = read_text(path);
    for (int skipped = 0; skipped < row + 1 + column; skipped++) {
        at = strchr(at, skipped <= row ? '\n' : ',');
        CHECK(at && at[1], "%s has no row %d with a column %d", path, row, column);
        at++;
    }
    char *end = NULL;
    const double number = strtod(at, &end);
    return end == at || *at == '\n' ? (double)NAN : number;
}

int csv_rows(const char *path) {
    int lines = 0;
    for (const char *at = read_text(path); *at; at++) {
        lines += *at == '\n';
    }
    return lines - 1;
}

double csv_named(const char *path, int row, const char *name) {
    FILE *const file = fopen(path, "r");
    CsvRow line = {0};
    CHECK(file && csv_read_row(file, &line), "%s is missing", path);
    int column = 0;
    while (column < line.count && strcmp(line.fields[column], name) != 0) {
        column++;
    }
    for (int i = 0; i <= row; i++) {
        CHECK(csv_read_row(file, &line) && column < line.count, "%s has no `%s` in row %d", path, name, row);
    }
    const double number = line.fields[column][0] ? strtod(line.fields[column], NULL) : (double)NAN;
    csv_free(&line);
    fclose(file);
    return number;
}
