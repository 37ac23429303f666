#include "stages/formats/patterns/rule.h"

#include "stages/option.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char DIGITS[] = "0123456789";

enum { SURVIVE, BORN, STATES, PARTS };

// In lower case and with no spaces, and with a few names spelled out.
static RuleText tidy(const char *text) {
    static const char *const names[][2] = {
        {"life", "b3/s23"}, {"conway", "b3/s23"}, {"highlife", "b36/s23"}, {"seeds", "b2/s"}};
    RuleText rule = {{0}};
    for (int length = 0; *text && *text != ':' && length < RULE_TEXT_BYTES - 1; text++) {
        if (!isspace((unsigned char)*text)) {
            rule.text[length++] = (char)(*text == '_' ? '/' : tolower((unsigned char)*text));
        }
    }
    for (int i = 0; i < COUNT(names); i++) {
        if (strcmp(rule.text, names[i][0]) == 0) {
            snprintf(rule.text, sizeof rule.text, "%s", names[i][1]);
        }
    }
    return rule;
}

// Finds the digits of each part. A part is known by its letter, or else by its position.
static bool split(const char *text, const char **parts) {
    bool lettered = false;
    bool separate = true;
    for (int position = 0;; position++) {
        // Straight after a digit, `c` would be one of the letters of a non-totalistic rule.
        const int named = *text == 's'                                 ? SURVIVE
                          : *text == 'b'                               ? BORN
                          : separate && (*text == 'c' || *text == 'g') ? STATES
                                                                       : -1;
        const int part = named >= 0 ? named : position;
        if (part >= PARTS || parts[part] || (named < 0 && (!separate || (lettered && part != STATES)))) {
            return false;
        }
        lettered |= named >= 0;
        parts[part] = text += named >= 0;
        text += strspn(text, DIGITS);
        if (!*text) {
            return parts[BORN] || (lettered && parts[SURVIVE]);
        }
        separate = *text == '/';
        text += separate;
    }
}

static unsigned counts_of(const char *digits) {
    unsigned counts = 0;
    for (; digits && isdigit((unsigned char)*digits); digits++) {
        counts |= 1U << (*digits - '0');
    }
    return counts;
}

bool rule_parse(const char *text, Rule *rule, Error *error) {

    const int shown = (int)MIN(strcspn(text, ":"), 80);
    RuleText tidied = tidy(text);
    const size_t length = strlen(tidied.text);
    char *const last = &tidied.text[length - (length > 0)];
    *rule = (Rule){.neighborhood = *last == 'v'   ? NEIGHBORS_VON_NEUMANN
                                   : *last == 'h' ? NEIGHBORS_HEXAGONAL
                                                  : NEIGHBORS_MOORE};
    if (rule->neighborhood != NEIGHBORS_MOORE) {
        *last = '\0';
    }
    const char *parts[PARTS] = {0};
    if (length == RULE_TEXT_BYTES - 1 || !split(tidied.text, parts)) {
        return FAIL(error, STATUS_CONFIG,
                    "cannot run the rule `%.*s`: only rules that count neighbours can be run, such as B3/S23, B2/S34H "
                    "or B2/S/C3",
                    shown, text);
    }
    rule->born = counts_of(parts[BORN]);
    rule->survive = counts_of(parts[SURVIVE]);
    if ((rule->born | rule->survive) >> (neighborhood_size(rule->neighborhood) + 1)) {
        return FAIL(error, STATUS_CONFIG, "the rule `%.*s` counts more than the %d neighbours that a cell has", shown,
                    text, neighborhood_size(rule->neighborhood));
    }
    const long states = parts[STATES] ? strtol(parts[STATES], NULL, 10) : 2;
    if (states < 2 || states > MAX_STATES) {
        return FAIL(error, STATUS_CONFIG, "the rule `%.*s` must have from 2 to %d states", shown, text, MAX_STATES);
    }
    rule->states = (int)states;
    return true;
}

const char *rule_grid(const char *text) {
    const char *const colon = strchr(text, ':');
    return colon ? colon + 1 : NULL;
}

bool grid_parse(const char *text, Grid *grid, Error *error) {
    const RuleText tidied = tidy(text);
    const char kind = tidied.text[0];
    char *end = NULL;
    const long width = strtol(tidied.text + 1, &end, 10);
    const long height = *end == ',' ? strtol(end + 1, &end, 10) : width;
    if ((kind != 't' && kind != 'p') || *end || MIN(width, height) < 1 || MAX(width, height) > MAX_SIDE) {
        return FAIL(
            error, STATUS_CONFIG,
            "cannot run the bounded grid `%.40s`: only a finite plane (P) or torus (T) with no shift can be run", text);
    }
    *grid = (Grid){kind == 't', {(int)width, (int)height}};
    return true;
}

static void spell_counts(unsigned counts, char *digits) {
    for (int n = 0; n <= 8; n++) {
        if (counts >> n & 1) {
            *digits++ = DIGITS[n];
        }
    }
}

RuleText rule_text(Rule rule, const Grid *grid) {
    static const char *const suffixes[] = {
        [NEIGHBORS_MOORE] = "", [NEIGHBORS_VON_NEUMANN] = "V", [NEIGHBORS_HEXAGONAL] = "H"};
    char born[10] = "";
    char survive[10] = "";
    spell_counts(rule.born, born);
    spell_counts(rule.survive, survive);
    char counts[40];
    if (rule.states > 2) {
        snprintf(counts, sizeof counts, "%s/%s/%d", survive, born, rule.states);
    } else {
        snprintf(counts, sizeof counts, "B%s/S%s", born, survive);
    }
    RuleText result;
    const int length = snprintf(result.text, sizeof result.text, "%s%s", counts, suffixes[rule.neighborhood]);
    if (grid) {
        snprintf(result.text + length, sizeof result.text - (size_t)length, ":%c%d,%d", grid->wrap ? 'T' : 'P',
                 grid->size.width, grid->size.height);
    }
    return result;
}
