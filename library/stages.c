// `gridloom stages`: writes help and the Markdown reference from the stages' own descriptions and option tables.
#include "library/call.h"
#include "pipeline/config/config.h"
#include "pipeline/config/phrases.h"
#include "stages/registry.h"

static void print_options(FILE *out, Pool *pool, const Option *table, const char *prefix) {
    for (const Option *option = table; option->name; option++) {
        fprintf(out, "  %-12s %s\n  %-12s Takes %s.", pool_print(pool, "%s%s", prefix, option->name), option->help, "",
                option_accepts(pool, option));
        if (option->fallback) {
            fprintf(out, " Default: %s.", option->fallback);
        }
        fputs(option->flags & OPTION_REQUIRED ? " Required.\n" : "\n", out);
        if (option->members) {
            print_options(out, pool, option->members, pool_print(pool, "%s.NAME.", option->name));
        }
    }
}

static const char *input_help(const Input *input) {
    return input->help ? input->help : "By default, the nearest earlier stage that gives anything";
}

static const char *input_accepts(Pool *pool, const Input *input) {
    const char *phrase = "";
    for (unsigned kind = KIND_CELLS; kind <= KIND_IMAGE; kind *= 2) {
        phrase = input->kinds & kind
                     ? pool_print(pool, "%s%s%s", phrase, phrase[0] ? " or " : "", kind_name((Kind)kind))
                     : phrase;
    }
    return pool_print(pool, "%sa stage or a port that gives %s%s",
                      input->most_names ? pool_print(pool, "a mapping of up to %d names, each to ", input->most_names)
                                        : "",
                      phrase, input->optional ? "; optional" : "");
}

static bool has_named_ports(const Stage *stage) {
    return stage->ports[0].help;
}

static void print_stage(FILE *out, Pool *pool, const Stage *stage) {
    fprintf(out, "%s: %s.\n", stage->name, stage->summary);
    if (stage->notes) {
        fprintf(out, "\n%s\n", stage->notes);
    }
    for (const Input *input = stage->inputs; input < stage->inputs + MAX_INPUTS && input->name; input++) {
        fprintf(out, "%s  %-12s %s\n  %-12s Takes %s.\n", input == stage->inputs ? "\nInputs:\n" : "", input->name,
                input_help(input), "", input_accepts(pool, input));
    }
    for (int i = 0; has_named_ports(stage) && i < MAX_PORTS && stage->ports[i].name; i++) {
        fprintf(out, "%s  %-12s %s. Gives %s.\n", i ? "" : "\nPorts, which a later stage reads as NAME.PORT:\n",
                stage->ports[i].name, stage->ports[i].help, kind_name((Kind)stage->ports[i].kinds));
    }
    fputs("\nOptions:\n", out);
    print_options(out, pool, stage->options, "");
    fprintf(out, "\nExample:\n%s", stage->example);
}

static void put_cell(FILE *out, const char *text) {
    fputc(' ', out);
    for (; *text; text++) {
        fputs(*text == '|' ? "\\|" : (char[]){*text, '\0'}, out);
    }
    fputs(" |", out);
}

static void put_row(FILE *out, const char *name, const char *help, const char *accepts, const char *fallback) {
    fprintf(out, "| `%s` |", name);
    put_cell(out, help);
    put_cell(out, accepts);
    put_cell(out, fallback);
    fputc('\n', out);
}

static void put_options(FILE *out, Pool *pool, const Option *table, const char *prefix) {
    for (const Option *option = table; option->name; option++) {
        put_row(out, pool_print(pool, "%s%s", prefix, option->name), option->help, option_accepts(pool, option),
                option->flags & OPTION_REQUIRED ? "required"
                : option->fallback              ? pool_print(pool, "`%s`", option->fallback)
                                                : "");
        if (option->members) {
            put_options(out, pool, option->members, pool_print(pool, "%s.NAME.", option->name));
        }
    }
}

static void put_table(FILE *out, Pool *pool, const Input *inputs, const Option *table) {
    fputs("\n| Key | Meaning | Takes | Default |\n|---|---|---|---|\n", out);
    for (int i = 0; inputs && i < MAX_INPUTS && inputs[i].name; i++) {
        put_row(out, inputs[i].name, input_help(&inputs[i]), input_accepts(pool, &inputs[i]), "");
    }
    put_options(out, pool, table, "");
}

static void put_ports(FILE *out, const Stage *stage) {
    fputs("\n| Port | Meaning | Gives |\n|---|---|---|\n", out);
    for (const Port *port = stage->ports; port < stage->ports + MAX_PORTS && port->name; port++) {
        fprintf(out, "| `%s` |", port->name);
        put_cell(out, port->help);
        put_cell(out, kind_name((Kind)port->kinds));
        fputc('\n', out);
    }
}

static void put_reference(FILE *out, Pool *pool) {
    fputs("# Stages\n\n`make docs` writes this page from the stages' own tables. [Configs](config.md) tells how values "
          "are written.\n\n",
          out);
    for (const Stage *const *stage = STAGES; *stage; stage++) {
        fprintf(out, "[%s](#%s)%s\n", (*stage)->name, (*stage)->name, stage[1] ? "," : "");
    }
    fputs("\n## Top-level keys\n\nBesides `stages` and `sweep`:\n", out);
    put_table(out, pool, NULL, SETTINGS);
    for (const Stage *const *each = STAGES; *each; each++) {
        const Stage *const stage = *each;
        fprintf(out, "\n## %s\n\n%s.", stage->name, stage->summary);
        if (stage_has_ports(stage) && !has_named_ports(stage) && count_bits(stage->ports[0].kinds) == 1) {
            fprintf(out, " Gives %s.", kind_name((Kind)stage->ports[0].kinds));
        }
        fprintf(out, "\n%s%s%s", stage->notes ? "\n" : "", stage->notes ? stage->notes : "", stage->notes ? "\n" : "");
        put_table(out, pool, stage->inputs, stage->options);
        if (has_named_ports(stage)) {
            put_ports(out, stage);
        }
        fprintf(out, "\n```yaml\n%s```\n", stage->example);
    }
}

typedef struct {
    const char *type;
    bool as_markdown;
} Question;

static bool describe(Call *call) {
    const Question *const question = call->arguments;
    FILE *const out = call->stream;
    Pool *const pool = &call->source.pool;
    const Stage *const stage = question->type ? config_find_type(question->type, call->error) : NULL;
    if (question->type && !stage) {
        call->error->status = STATUS_USAGE;
        return false;
    }
    if (stage) {
        print_stage(out, pool, stage);
    } else if (question->as_markdown) {
        put_reference(out, pool);
    } else {
        fputs("Stages (`gridloom stages TYPE` tells more):\n", out);
        for (const Stage *const *each = STAGES; *each; each++) {
            fprintf(out, "  %-12s %s\n", (*each)->name, (*each)->summary);
        }
        fputs("\nTop-level keys, besides `stages`:\n", out);
        print_options(out, pool, SETTINGS, "");
    }
    return true;
}

bool gridloom_stages(const char *type, bool as_markdown, GridloomBytes *text, GridloomError *error) {
    return call_run(&(Call){.arguments = &(Question){type, as_markdown}, .result = text}, describe, error);
}
