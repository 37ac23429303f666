// The commands `run` and `report`.
#include "library/call.h"
#include "pipeline/base/text.h"
#include "pipeline/folder/folder.h"
#include "pipeline/report/report.h"

static bool run(Call *call) {
    const double began = clock_seconds();
    if (!call_open_source(call)) {
        return false;
    }
    const char *const folder = call_folder(call);
    Outcome outcome;
    if (!runtime_run(&call->runtime->core, &call->source, folder, !call->out, &outcome, call->error)) {
        return false;
    }
    if (call->source.sweep) {
        events_tell(call->runtime, GRIDLOOM_EVENT_SUMMARY, "Ran %d of %d jobs in %s; see %s", outcome.ran, outcome.jobs,
                    seconds_text(clock_seconds() - began).text, path_join(folder, SUMMARY_FILE).text);
    }
    fputs(folder, call->stream);
    return true;
}

bool gridloom_run(GridloomRuntime *runtime, const GridloomConfig *config, const char *out, GridloomBytes *folder,
                  GridloomError *error) {
    return call_run(&(Call){runtime, config, out, .result = folder}, run, error);
}

static bool report(Call *call) {
    const char *const *const folders = call->arguments;
    const int count = list_length(folders);
    if (count == 0 || (count > 1 && !call->out)) {
        return FAIL(call->error, STATUS_USAGE,
                    count ? "`report` adds up several folders only with --out, the folder for their sum"
                          : "`report` needs an output folder");
    }
    Warnings warnings = {0};
    const char *const folder = call->out ? call->out : folders[0];
    const bool written = call->out ? report_add(folders, count, folder, &warnings, call->error)
                                   : report_write(folder, &warnings, call->error);
    events_warn(call->runtime, &warnings, folder);
    warnings_free(&warnings);
    if (written) {
        events_tell(call->runtime, GRIDLOOM_EVENT_SUMMARY, "Wrote %s", path_join(folder, REPORT_FILE).text);
    }
    return written;
}

bool gridloom_report(GridloomRuntime *runtime, const char *const *folders, const char *out, GridloomError *error) {
    return call_run(&(Call){runtime, .out = out, .arguments = folders}, report, error);
}
