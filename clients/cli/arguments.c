#include "clients/cli/arguments.h"

#include "stages/names.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TASKS = 1000000 };
// The flags that go to the runtime: with their values, or as `true`.
enum { RUNTIME_FLAG = 'r' };

const char USAGE[] =
    "Usage:\n"
    "  gridloom run CONFIG [KEY=VALUE ...]    render a config, or a PNG that gridloom wrote\n"
    "  gridloom check CONFIG [KEY=VALUE ...]  validate it; print the plan, its memory and its files\n"
    "  gridloom preview CONFIG [KEY=VALUE ...] [--port N]\n"
    "                                         explore and change it in a browser, at the address that is printed\n"
    "  gridloom verify PNG|FOLDER             compute again, and compare with what is on disk\n"
    "  gridloom report FOLDER                 write FOLDER/index.html, with pictures, plots and tables\n"
    "  gridloom report FOLDER... --out FOLDER add up the censuses of several runs, in one table and one page\n"
    "  gridloom submit CONFIG --tasks N [KEY=VALUE ...] [-- SBATCH_OPTION ...]\n"
    "                                         run as a Slurm job array\n"
    "  gridloom stages [TYPE]                 list the stages, or one stage's options; --markdown gives all\n"
    "  gridloom schema                        print a JSON Schema for editors\n"
    "\n"
    "KEY is a top-level key or STAGE.OPTION, and VALUE is YAML: size=1920x1080 julia.c=-0.8+0.156i\n"
    "\n"
    "Options:\n"
    "  --out FOLDER             by default outputs/, the config's name and each override; {date} is today\n"
    "  --backend auto|cuda|cpu  auto takes the one that is faster for the work; the results are the same\n"
    "  --device N               which GPU, counted from 0\n"
    "  --threads N              host threads; by default one for each core\n"
    "  --memory SIZE            a cap on buffers, such as 256M; larger pictures are computed in strips\n"
    "  --shard K/N              do jobs, or else frames, K, K + N, ... (from 0); shards share one folder\n"
    "  --checkpoint SECONDS     how often to save the state; by default 300, and at a signal\n"
    "  --force                  compute again what is up to date\n"
    "  --timings                print each stage's time and the bytes to and from the device; implies --force\n"
    "  --as PATH                read the config as if it lay at PATH, where its inputs are\n"
    "  --quiet, --verbose       say nothing but errors; say what is done even off a terminal\n"
    "  --help, --version\n";

static const struct option FLAGS[] = {
    {"out", required_argument, NULL, 'o'},
    {"backend", required_argument, NULL, RUNTIME_FLAG},
    {"device", required_argument, NULL, RUNTIME_FLAG},
    {"threads", required_argument, NULL, RUNTIME_FLAG},
    {"memory", required_argument, NULL, RUNTIME_FLAG},
    {"shard", required_argument, NULL, RUNTIME_FLAG},
    {"checkpoint", required_argument, NULL, RUNTIME_FLAG},
    {"tasks", required_argument, NULL, 'n'},
    {"port", required_argument, NULL, 'p'},
    {"as", required_argument, NULL, 'a'},
    {"force", no_argument, NULL, RUNTIME_FLAG},
    {"timings", no_argument, NULL, RUNTIME_FLAG},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {"markdown", no_argument, NULL, 'M'},
    {0},
};

static bool read_count(const char *flag, const char *text, int least, int most, int *count, GridloomError *error) {
    char *end = NULL;
    const double number = strtod(text, &end);
    if (end == text || *end || !(number >= least && number <= most) || number != (int)number) {
        return client_fail(error, GRIDLOOM_USAGE, "%s takes a whole number from %d to %d, not `%s`", flag, least, most,
                           text);
    }
    *count = (int)number;
    return true;
}

static bool add_option(const Arguments *arguments, const char *name, const char *value, GridloomError *error) {
    const char **end = arguments->options;
    while (*end) {
        end++;
    }
    char *word = NULL;
    *end = asprintf(&word, "%s=%s", name, value) < 0 ? NULL : word;
    return *end || client_fail(error, GRIDLOOM_UNAVAILABLE, "gridloom: out of memory");
}

// `name` is the flag's long name, and `word` is the flag as it was typed.
static bool read_flag(Arguments *arguments, int flag, const char *name, const char *word, GridloomError *error) {
    switch (flag) {
    case RUNTIME_FLAG:
        return add_option(arguments, name, optarg ? optarg : "true", error);
    case 'o':
        arguments->out = optarg;
        return optarg[0] || client_fail(error, GRIDLOOM_USAGE, "--out needs a folder's name");
    case 'n':
        return read_count("--tasks", optarg, 1, MOST_TASKS, &arguments->tasks, error);
    case 'p':
        return read_count("--port", optarg, 0, UINT16_MAX, &arguments->port, error);
    case 'a':
        arguments->config.path = optarg;
        return true;
    case 'M':
        arguments->markdown = true;
        return true;
    case 'q':
    case 'v':
        arguments->talk = flag == 'q' ? TALK_QUIET : TALK_VERBOSE;
        return true;
    case ':':
        return client_fail(error, GRIDLOOM_USAGE, "%s needs a value", word);
    default:
        return client_fail(
            error, GRIDLOOM_USAGE,
            "there is no option %s; see gridloom --help. A config's values are set as KEY=VALUE, with no "
            "dashes or spaces",
            word);
    }
}

static bool read_command(Arguments *arguments, const char *word, GridloomError *error) {
    Names names = {0};
    names_add_all(&names, (const char *const[]){"run", "check", "preview", "verify", "submit", "report", "stages",
                                                "schema", "help", NULL});
    const int index = names_find(&names, word);
    if (index < 0) {
        Error advice = {0};
        names_suggest(&names, word, &advice);
        return client_fail(error, GRIDLOOM_USAGE, "there is no command `%s`%s", word, advice.message);
    }
    arguments->command = (Command)index;
    return true;
}

// `words` ends with NULL. Its last `passed_on_count` words came after `--`.
static bool read_operands(Arguments *arguments, int count, const char **words, int passed_on_count,
                          GridloomError *error) {
    if (count == 0) {
        return client_fail(error, GRIDLOOM_USAGE, "a command is needed\n%s", USAGE);
    }
    if (!read_command(arguments, words[0], error)) {
        return false;
    }
    const Command command = arguments->command;
    if ((command == COMMAND_SUBMIT) != (arguments->tasks > 0)) {
        return client_fail(error, GRIDLOOM_USAGE,
                           arguments->tasks ? "--tasks is an option of `submit`" : "`submit` needs --tasks N");
    }
    if (arguments->port && command != COMMAND_PREVIEW) {
        return client_fail(error, GRIDLOOM_USAGE, "--port is an option of `preview`");
    }
    if (count < 2 && command <= COMMAND_REPORT) {
        static const char *const subjects[] = {
            [COMMAND_VERIFY] = "a PNG or an output folder", [COMMAND_REPORT] = "an output folder"};
        return client_fail(error, GRIDLOOM_USAGE, "`%s` needs %s; see gridloom --help", words[0],
                           subjects[command] ? subjects[command] : "a config");
    }
    if (command > COMMAND_REPORT && count > (command == COMMAND_SCHEMA ? 1 : 2)) {
        return client_fail(error, GRIDLOOM_USAGE, "`%s` has too many arguments", words[0]);
    }
    if (command == COMMAND_SUBMIT) {
        const int first = count - passed_on_count < 2 ? 2 : count - passed_on_count;
        memcpy(arguments->passed_on, words + first, (size_t)(count - first) * sizeof *words);
        words[first] = NULL;
    }
    arguments->operands = words + 1;
    arguments->config.file = words[1];
    arguments->config.overrides = count > 1 ? words + 2 : NULL;
    return true;
}

bool arguments_parse(Arguments *arguments, int count, char **words, GridloomError *error) {
    *arguments = (Arguments){.options = calloc((size_t)count + 2, sizeof(char *)),
                             .passed_on = calloc((size_t)count + 1, sizeof(char *))};
    if (!arguments->options || !arguments->passed_on) {
        return client_fail(error, GRIDLOOM_UNAVAILABLE, "gridloom: out of memory");
    }
    // Count the words after `--` now. getopt moves all operands to the end, but keeps those words last.
    int passed_on_count = 0;
    for (int i = count - 1; i > 0; i--) {
        passed_on_count = strcmp(words[i], "--") == 0 ? count - 1 - i : passed_on_count;
    }
    for (int flag = 0, row = 0; (flag = getopt_long(count, words, ":hqv", FLAGS, &row)) != -1;) {
        if (flag == 'h' || flag == 'V') {
            arguments->command = flag == 'h' ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        }
        const char short_flag[] = {'-', (char)optopt, '\0'};
        const bool is_short = flag == '?' && strncmp(words[optind - 1], "--", 2) != 0;
        if (!read_flag(arguments, flag, FLAGS[row].name, is_short ? short_flag : words[optind - 1], error)) {
            return false;
        }
    }
    return (arguments->talk != TALK_VERBOSE || add_option(arguments, "verbose", "true", error)) &&
           read_operands(arguments, count - optind, (const char **)words + optind, passed_on_count, error);
}

void arguments_free(Arguments *arguments) {
    for (const char **word = arguments->options; word && *word; word++) {
        free((char *)*word);
    }
    free(arguments->options);
    free(arguments->passed_on);
}
