#include "pipeline/plan/quotes.h"

#include "pipeline/config/phrases.h"

// A top-level setting, or an option of a stage.
struct Quoted {
    const Option *option;
    const OptionValue *value; // The plan's own, which a probe may still change.
    const Value *stated;
    const struct Quoted *next;
};

static bool find_option(Plan *plan, const char *key, Quoted *found) {
    const Config *const config = plan->config;
    const char *const dot = strchr(key, '.');
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(key, "."), key);
    const StageConfig *const stage = dot ? config_stage_named(config, name) : NULL;
    Names names = {0};
    if (dot && !stage) {
        for (int i = 0; i < config->stage_count; i++) {
            names_add(&names, config->stages[i].name);
        }
        error_set(plan->error, STATUS_CONFIG, "no stage is named `%s`", name);
        names_suggest(&names, name, plan->error);
        return false;
    }
    const Option *const table = dot ? stage->stage->options : SETTINGS;
    const int row = option_row(table, dot ? dot + 1 : key);
    if (row < 0) {
        names_add_all(&names, dot ? NULL : (const char *const[]){"frame", "step", NULL});
        config_add_option_names(&names, table);
        error_set(plan->error, STATUS_CONFIG, "there is no `%s` to fill in", key);
        names_suggest(&names, dot ? dot + 1 : key, plan->error);
        return false;
    }
    *found = dot ? (Quoted){&table[row], &stage->options[row], stage->values[row], NULL}
                 : (Quoted){&table[row], &config->options[row], config->values[row], NULL};
    if (dot && found->option->provisional) {
        plan->stages[stage - config->stages]->is_probe_quoted = true;
    }
    return found->value->present ||
           FAIL(plan->error, STATUS_CONFIG, "`%s` has no value of its own to fill in; state one", key);
}

static void remember(Node *node, Quoted found) {
    for (const Quoted *known = node->quoted; known; known = known->next) {
        if (known->value == found.value) {
            return;
        }
    }
    found.next = node->quoted;
    node->quoted = memcpy(pool_take(&node->plan->pool, sizeof found), &found, sizeof found);
}

static bool quote_numbers(const Task *task, const Option *option, const Curve *curve, Quote *quote) {
    if (option->type == OPTION_COMPLEX) {
        const bool good = curve_exact(curve, task->frame, &quote->number, task->error);
        quote->form = option->flags & OPTION_OFTEN_REAL && mpfr_zero_p(quote->number.im) ? QUOTE_REAL : QUOTE_COMPLEX;
        return good;
    }
    quote->form = curve->width > 1 ? QUOTE_PAIR : QUOTE_REAL;
    for (int part = 0; part < curve->width; part++) {
        Wide number;
        if (!curve_number(curve, task->frame, part, &number, task->error)) {
            return false;
        }
        exact_set_wide(part ? quote->number.im : quote->number.re,
                       curve->is_integer ? wide_of(round(wide_real(number))) : number);
    }
    return true;
}

// A file is quoted by its name alone, which is all that a stored config keeps of its path.
static const char *text_of(const Task *task, const Quoted *quoted, Pool *pool) {
    const Option *const option = quoted->option;
    const OptionValue *const value = quoted->value;
    if (value->folder) {
        return option_file_name(pool, option, quoted->stated);
    }
    if (value->curve) {
        return option_value_text(pool, option, value, task->frame, task->error);
    }
    return option->type == OPTION_BOOLEAN   ? (value->word ? "true" : "false")
           : option->type == OPTION_CHOICES ? tree_text(pool, quoted->stated)
           : value->text                    ? value->text
                                            : option->choices[value->word];
}

bool quotes_get(const Task *task, const char *key, Quote *quote) {
    Node *const node = task->node;
    Quoted found;
    if (!find_option(node->plan, key, &found)) {
        return false;
    }
    const Option *const option = found.option;
    const Curve *const curve = found.value->curve;
    quote->is_animated = curve && curve->is_animated;
    if (quote->is_described_only) {
        remember(node, found);
        return true;
    }
    if (curve && curve->yield == YIELDS_NUMBERS && option->type != OPTION_NUMBERS) {
        return quote_numbers(task, option, curve, quote);
    }
    if (option->type == OPTION_SEED || option->provisional) {
        quote->form = QUOTE_REAL;
        mpfr_set_ui(quote->number.re, option->provisional ? (uint64_t)option->provisional : found.value->word,
                    MPFR_RNDN);
        return true;
    }
    pool_free(&node->quote_pool);
    quote->form = QUOTE_TEXT;
    quote->text = text_of(task, &found, &node->quote_pool);
    return quote->text;
}

bool quotes_lattice_clock(const Task *task, Clock *clock) {
    const Node *const node = task->node;
    for (ptrdiff_t i = node->config - node->plan->config->stages - 1; i >= 0; i--) {
        const Node *const earlier = node->plan->stages[i];
        if (node_has_schedule(earlier)) {
            *clock = earlier->task.schedule.clock;
            clock->offset += earlier->task.step_offset;
            return true;
        }
    }
    return false;
}

Digest quotes_add_to_key(Digest key, const Node *node) {
    for (const Quoted *quoted = node->quoted; quoted; quoted = quoted->next) {
        key = digest_join(key, option_digest(quoted->option, quoted->value));
        key = quoted->value->folder ? digest_join(key, digest_of_text(basename(quoted->value->text))) : key;
    }
    return key;
}
