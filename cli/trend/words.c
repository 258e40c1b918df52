/* What trend says of its series, runs, hosts and changes. */
#include "cli/trend/view.h"
#include "cli/views/labels.h"
#include "cli/views/obstacles.h"

#define OTHER_LENGTH 0.05 /* a smaller change in the recordings' length is not mentioned */

const char *tracked_name(enum tracked tracked)
{
    return tracked == TRACKED_BURST_SCORE ? "The burst score"
                                          : measure_name(tracked_measure(tracked));
}

char *series_label(const struct trend_view *view, const struct series *series)
{
    return series->group->value
               ? text_format("%s [%s=%s]", series->name, view->history->request.group_tag,
                             series->group->value)
               : text_copy(series->name);
}

char *host_label(const struct history *history, size_t host)
{
    const struct history_host *found = array_at(&history->hosts, host);
    if (!found->hardware)
        return text_copy("any host");
    char *label = text_copy(found->name ? found->name : "any host");
    if (!found->name || found->has_namesake) {
        text_append(&label, " with ");
        hardware_describe(&label, found->hardware);
    }
    return label;
}

struct shown show_value(const struct series *series, double value)
{
    return series->group->tracked == TRACKED_BURST_SCORE
               ? show_number(value, 0)
               : show_time(value_as_shown(series, value) * (double)MILLISECOND);
}

double size_percent(double size)
{
    return 100 * expm1(size);
}

struct shown show_change(const struct series *series, double level, double size)
{
    return is_no_time(series, level) ? show_time_change(level * expm1(size))
                                     : show_percent_change(size_percent(size));
}

static struct shown show_size(double size)
{
    return show_format("%s%%", show_signed(size_percent(size), 1).text);
}

char *explain_run_omission(const struct trend_view *view, const struct history_run *run)
{
    switch (run->omission) {
    case OMISSION_FAILED:
        return text_copy(run->failure);
    case OMISSION_NO_START_TIME:
        return text_copy("it has no start time, so its place in the history is unknown");
    case OMISSION_NO_TAG:
        return text_format("it has no tag %s", view->history->request.group_tag);
    case OMISSION_REPEATED:
        return text_format("it is the same run as %s", run->other->name);
    case OMISSION_NO_MEASURE:
        return text_format("it has no %s",
                           run->record->has.cpu_usage ? "samples" : "context switches");
    case OMISSION_NO_LENGTH:
        return text_copy("its length is unknown, which --per-second needs");
    case OMISSION_OTHER_OPTIONS:
        return text_format(
            "its selection, its range or its DPC and ISR time is not as in the latest "
            "run, %s",
            run->other->name);
    default: {
        char *text = text_copy(run->obstacle);
        if (run->omission == OMISSION_LOSS) {
            text_append(&text, "; to use it all the same, give");
            loss_allowance_describe(&text, run->record->loss);
        }
        return text;
    }
    }
}

char *explain_series_omission(const struct series *series, const struct series_run *omitted)
{
    enum tracked tracked = series->group->tracked;
    if (omitted->omission == OMISSION_NO_FIGURE)
        return text_format("it has no %s for %s",
                           tracked == TRACKED_BURST_SCORE ? "burst score" : tracked_name(tracked),
                           series->name);
    return text_format("%s missed about %s of the work of %s",
                       measure_name(tracked_measure(tracked)), show_time(omitted->unseen).text,
                       series->name);
}

static void name_run(char **text, const struct history_run *run)
{
    char *date = cell_date(run->labels.start_filetime).text;
    char *tags = tags_describe(&run->labels.tags);
    text_append(text, "%s (%s%s%s%s%s)", run->name, date, run->labels.host ? ", " : "",
                run->labels.host ? run->labels.host : "", tags ? ", " : "", tags ? tags : "");
    free(date);
    free(tags);
}

static void explain_place(char **text, const struct series *series, const struct change *change)
{
    if (change->is_drift) {
        text_append(text, " It is spread over about %s, up to ",
                    show_many(change->last - change->last_before, "run").text);
        name_run(text, run_at(series, change->last));
        text_append(text, ", so no one run is its cause.");
        return;
    }
    if (change->certainty >= 0.995)
        text_append(text, " Its place is over 99%% sure");
    else
        text_append(text, " Its place is %.0f%% sure", 100 * change->certainty);
    if (change->earliest < change->latest)
        text_append(text, "; at 95%%, the first run after it is one of those from %s to %s",
                    run_at(series, change->earliest)->name, run_at(series, change->latest)->name);
    text_append(text, ".");
}

static void explain_recordings(char **text, const struct trend_view *view,
                               const struct causes *causes)
{
    if (causes->builds[SIDE_NEW])
        text_append(text, " Windows went from build %u to %u around then.",
                    (unsigned)causes->builds[SIDE_BASE], (unsigned)causes->builds[SIDE_NEW]);
    if (fabs(causes->length_share) > OTHER_LENGTH && !view->history->request.is_per_second)
        text_append(text,
                    " The recordings' length changed too, by %s, which --per-second allows for.",
                    show_percent_change(100 * causes->length_share).text);
}

char *explain_change(const struct trend_view *view, const struct shown_change *shown)
{
    const struct series *series = shown->series;
    const struct change *change = shown->change;
    char *host_name = host_label(view->history, run_at(series, change->first)->host);
    char *text = text_format("%s went from %s to %s on %s", tracked_name(series->group->tracked),
                             show_value(series, level_before(series, change)).text,
                             show_value(series, level_after(series, change)).text, host_name);
    if (!is_no_time(series, level_before(series, change)))
        text_append(&text, ": %s, with a 95%% interval of %s to %s", show_size(change->size).text,
                    show_size(change->size - change->margin).text,
                    show_size(change->size + change->margin).text);
    text_append(&text, ". The last run before it is ");
    name_run(&text, run_at(series, change->last_before));
    text_append(&text, ", and the first %s is ", change->is_drift ? "in it" : "after it");
    name_run(&text, run_at(series, change->first));
    text_append(&text, ".");
    explain_place(&text, series, change);
    explain_recordings(&text, view, &shown->causes);
    free(host_name);
    return text;
}

char *explain_swap(const struct trend_view *view, const struct series *series,
                   const struct host_swap *swap)
{
    char *before = host_label(view->history, run_at(series, swap->last_before)->host);
    char *after = host_label(view->history, run_at(series, swap->first)->host);
    char *text =
        text_format("%s is from %s, and ", run_at(series, swap->last_before)->name, before);
    name_run(&text, run_at(series, swap->first));
    text_append(&text,
                " from %s. No host has runs on both sides, so a change here cannot be told apart "
                "from the host swap. The level moves by %s%s. To tell, record three more runs on "
                "an earlier host.",
                after, show_size(swap->size).text,
                swap->is_notable ? "" : ", which is within noise");
    free(before);
    free(after);
    return text;
}
