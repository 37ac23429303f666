#include "library/progress.h"

#include "pipeline/base/text.h"

bool progress_update(ProgressLine *line, const Progress *progress) {
    const double now = clock_seconds();
    const double seconds = now - line->began;
    if (!progress->note && (seconds < 0.25 || (progress->unit && line->first_seconds == 0))) {
        line->first_share = progress->share;
        line->first_seconds = seconds;
    }
    const double gained = progress->share - (progress->note ? 0 : line->first_share);
    if (seconds < 0.5 || now - line->shown_at < 0.2 || gained <= 0 || progress->share >= 1) {
        return false;
    }
    line->shown_at = now;
    if (progress->note) {
        snprintf(line->text, sizeof line->text, "of %s", progress->note);
        return true;
    }
    const double pace = gained / (seconds - line->first_seconds);
    char frames[64] = "";
    char rate[128] = "";
    if (progress->unit) {
        snprintf(rate, sizeof rate, "%.3g %s/s, %s%s", (double)progress->counted / seconds, progress->unit,
                 progress->status, progress->status[0] ? ", " : "");
    }
    if (progress->frames > 1) {
        snprintf(frames, sizeof frames, "frame %.0f of %d, ", floor(progress->share * progress->frames),
                 progress->frames);
        snprintf(rate, sizeof rate, "%.3g frames/s, ", pace * progress->frames);
    }
    if (progress->cell_updates > 0) {
        snprintf(rate, sizeof rate, "%.3g cells/s, ", progress->cell_updates / seconds);
    }
    snprintf(line->text, sizeof line->text, "%s%s%s left", frames, rate,
             seconds_text(ceil((1 - progress->share) / pace)).text);
    return true;
}
