// Words what a run reports, as events for the runtime's listener.
#include "library/call.h"
#include "pipeline/base/text.h"

#include <inttypes.h>

void events_tell(const GridloomRuntime *runtime, GridloomEvent event, const char *format, ...) {
    if (runtime->listener) {
        char text[2 * PATH_MAX];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        runtime->listener(runtime->context, event, text, 0);
    }
}

static void on_progress(void *context, const Progress *progress) {
    GridloomRuntime *const runtime = context;
    if (runtime->listener && progress_update(&runtime->progress, progress)) {
        runtime->listener(runtime->context, GRIDLOOM_EVENT_PROGRESS, runtime->progress.text, progress->share);
    }
}

static void on_warning(void *runtime, const char *text) {
    events_tell(runtime, GRIDLOOM_EVENT_WARNING, "%s", text);
}

void events_warn(GridloomRuntime *runtime, Warnings *warnings, const char *subject) {
    warnings_drain(warnings, subject, on_warning, runtime);
}

// Whether the job writes to a folder of its own, so that what it does is worth telling.
static bool is_told(const Job *job) {
    return job->folder && !job->in_sweep && !job->options.dry;
}

static bool on_job_start(void *context, const Job *job) {
    GridloomRuntime *const runtime = context;
    events_tell(runtime, GRIDLOOM_EVENT_START, "%s", job->reason);
    if (job->in_sweep && (runtime->is_verbose || job->options.timed)) {
        events_tell(runtime, GRIDLOOM_EVENT_DETAIL, "Running %s: %s", job->folder, job->reason);
    } else if (is_told(job) && runtime->is_verbose) {
        events_tell(runtime, GRIDLOOM_EVENT_DETAIL, "Not up to date: %s", job->reason);
    }
    if (job->remedy && is_told(job)) {
        events_tell(runtime, GRIDLOOM_EVENT_SUMMARY, "Hint: this GPU is slow at doubles; %s is many times faster on it",
                    job->remedy);
    }
    if (!job->in_sweep) {
        runtime->progress = (ProgressLine){.began = clock_seconds()};
    }
    return true;
}

static void tell_time(const GridloomRuntime *runtime, const char *name, double seconds, const char *more) {
    events_tell(runtime, GRIDLOOM_EVENT_DETAIL, "  %-22s %10.3f ms%s", name, 1e3 * seconds, more);
}

static void tell_timings(const GridloomRuntime *runtime, const Job *job) {
    const Plan *const plan = &job->plan;
    const Device *const device = job->device;
    events_tell(runtime, GRIDLOOM_EVENT_DETAIL, "On %s, with %s of buffers in %d strip%s:", device->name,
                bytes_text(plan->bytes).text, plan->strips, plan->strips == 1 ? "" : "s");
    double total = 0;
    for (int i = 0; i < plan->count; i++) {
        const Node *const node = plan->order[i];
        Error more = {0};
        if (node->cell_updates > 0 && node->seconds > 0) {
            error_append(&more, ", %.4g cells/s", node->cell_updates / node->seconds);
        }
        if (node->host_seconds >= 1e-4) {
            error_append(&more, ", after %.3f ms on the host", 1e3 * node->host_seconds);
        }
        if (node_is_adapter(node)) {
            error_append(&more, " %s", node->stage->name);
        }
        tell_time(runtime, node->task.name, node->seconds, more.message);
        total += node->seconds;
    }
    tell_time(runtime, "all stages", total, "");
    tell_time(runtime, "starting the device", device->start_seconds, "");
    tell_time(runtime, "encoding and writing", job->report.write_seconds, "");
    events_tell(runtime, GRIDLOOM_EVENT_DETAIL, "  %-22s %10" PRIu64 " bytes", "host to device", device->bytes_up);
    events_tell(runtime, GRIDLOOM_EVENT_DETAIL, "  %-22s %10" PRIu64 " bytes", "device to host", device->bytes_down);
}

static void tell_outcome(const GridloomRuntime *runtime, Job *job) {
    const RunReport *const report = &job->report;
    if (report->first_frame > 0) {
        events_tell(runtime, GRIDLOOM_EVENT_SUMMARY, "Went on from frame %d", report->first_frame);
    }
    if (report->ending) {
        events_tell(runtime, GRIDLOOM_EVENT_SUMMARY, "%s", record_text(report->ending, "message"));
    }
    for (int i = 0; i < job->plan.count; i++) {
        const Node *const node = job->plan.order[i];
        const char *const files =
            node_is_output(node) ? job_files(job, node, job->store.frames, job->options.shard) : NULL;
        const bool is_new = job->store.holdings[i].is_joined || (job->device && need_is_any(job->needs[i]));
        if (files) {
            events_tell(runtime, GRIDLOOM_EVENT_SUMMARY, "%s %s", is_new ? "Wrote" : "Up to date:", files);
        }
    }
    if (job->device) {
        events_tell(runtime, GRIDLOOM_EVENT_SUMMARY, "Done in %s on %s",
                    seconds_text(clock_seconds() - job->began).text, job->device->name);
    }
}

static void on_job_end(void *runtime, Job *job, const Error *error) {
    if (error) {
        events_tell(runtime, GRIDLOOM_EVENT_FAILURE, "%s", error->message);
        return;
    }
    if (job->device && job->options.timed) {
        tell_timings(runtime, job);
    }
    if (is_told(job)) {
        tell_outcome(runtime, job);
    }
}

Listener events_listener(GridloomRuntime *runtime) {
    return (Listener){on_progress, on_warning, on_job_start, on_job_end, runtime};
}
