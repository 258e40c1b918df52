/* What trend says as a gate. */
#include "cli/trend/view.h"

#define WHOLE_HISTORY "The history"

static char *explain_latest(const struct trend_view *view, const struct series *series)
{
    const struct history_run *latest = group_latest(series->group);
    char *reason = latest->omission ? explain_run_omission(view, latest) : NULL;
    ARRAY_EACH (const struct series_run, omitted, &series->omitted) {
        if (omitted->run == latest)
            reason = explain_series_omission(series, omitted);
    }
    if (!reason)
        return text_format("It is not in the latest run, %s; select only what every run has.",
                           latest->name);
    char *text = text_format("The latest run, %s, is left out: %s.", latest->name, reason);
    free(reason);
    return text;
}

/* In ms where --min sets it. */
static struct shown show_threshold(const struct trend_view *view, const struct alarm *alarm)
{
    double share = view->history->request.rule.share;
    return alarm->threshold > share * (1 + 1e-9)
               ? show_time(alarm->threshold * alarm->level)
               : show_format("%s%%", show_number(100 * share, 1).text);
}

/* To follow "the last". */
static struct shown show_last_runs(size_t count)
{
    return count == 1 ? show_format("run") : show_many(count, "run");
}

static char *explain_recent_change(const struct series *series, struct shown size,
                                   struct shown threshold)
{
    const struct alarm *alarm = &series->alarm;
    const struct trend *trend = &series->trend;
    const struct history_run *first = run_at(series, alarm->change->first);
    size_t odd_runs = trend_trailing_odd_runs(trend);
    char *tags = tags_describe(&first->labels.tags);
    char *text = text_format("%s changed by %s", tracked_name(series->group->tracked), size.text);
    if (alarm->changes > 1)
        text_append(&text, " in %zu changes, of which the largest is", alarm->changes);
    if (alarm->change->is_drift)
        text_append(&text, " in the recent part of a drift");
    else
        text_append(&text, " at %s%s%s%s", first->name, tags ? " (" : "", tags ? tags : "",
                    tags ? ")" : "");
    text_append(&text, ", against a threshold of %s.", threshold.text);
    if (odd_runs > 0 && trend_residual(trend, trend_length(trend) - 1) < 0)
        text_append(&text, " It is lower again in the last %s, which is too few to count.",
                    show_last_runs(odd_runs).text);
    free(tags);
    return text;
}

static char *explain_slow_host(const struct trend_view *view, const struct series *series,
                               struct shown size)
{
    const struct history_run *first = run_at(series, series->alarm.first);
    char *host = host_label(view->history, first->host);
    char *text =
        text_format("The last %zu runs on %s, from %s, are slow, the latest by %s. That may be "
                    "the host's doing, or the build's.",
                    series->alarm.runs, host, first->name, size.text);
    free(host);
    return text;
}

char *explain_alarm(const struct trend_view *view, const struct series *series)
{
    const struct alarm *alarm = &series->alarm;
    struct shown size = show_change(series, alarm->level, alarm->size);
    struct shown threshold = show_threshold(view, alarm);
    struct shown recent =
        show_last_runs(MIN(view->history->request.recent, array_count(&series->used)));
    switch (alarm->reason) {
    case ALARM_STEADY:
        return text_format("The level has not changed by over %s in the last %s.", threshold.text,
                           recent.text);
    case ALARM_CHANGE:
        return explain_recent_change(series, size, threshold);
    case ALARM_TOO_FEW_RUNS:
        return text_format(
            "There are too few runs to tell: %zu on %s, not counting odd ones. It takes "
            "%d, and more than one on some host.",
            array_count(&series->used) - series->trend.odd_count,
            show_many(series->trend.host_count, "host").text, FEWEST_RUNS);
    case ALARM_HOST_SWAP:
        return text_format(
            "The level moved by %s at %s, where a change cannot be told apart from a "
            "host swap. Record three more runs on an earlier host, or give --any-host if the "
            "hosts are alike.",
            size.text, run_at(series, alarm->first)->name);
    case ALARM_SLOW_MORE_OFTEN:
        return text_format(
            "Of the last %s, %zu are odd and slow. That is more often than before, by "
            "more than chance allows.",
            recent.text, alarm->runs);
    case ALARM_UNCONFIRMED:
        return text_format("Over the last %s, %s%s, it is %s against its level. It takes more "
                           "runs to tell a lasting change from odd runs; record more.",
                           show_last_runs(alarm->runs).text, alarm->runs > 1 ? "from " : "",
                           run_at(series, alarm->first)->name, size.text);
    case ALARM_ONE_HOST:
        return explain_slow_host(view, series, size);
    case ALARM_TOO_NOISY:
        return text_format(
            "The runs are too few or too noisy to tell: the last %zu could hide a rise of "
            "%s, which is over twice the threshold of %s. Record more, or give a larger "
            "--recent.",
            alarm->runs, size.text, threshold.text);
    case ALARM_UNRECORDED:
        return text_format(
            "The latest recordings are shorter, or missed more of its work. Allowing for "
            "that, it could have risen by %s, which is over twice the threshold of %s. "
            "If only their length differs, give --per-second or --total.",
            size.text, threshold.text);
    case ALARM_LATEST_LEFT_OUT:
        return explain_latest(view, series);
    default:
        return text_copy("It is in none of the recent runs, so it is not judged.");
    }
}

static void explain_group(char **text, const struct trend_view *view,
                          const struct history_group *group)
{
    const struct history_run *run = group->lacks_selected;
    if (group->runs_used == 0 && group->value)
        text_append(text, "No run with %s=%s can be used. ", view->history->request.group_tag,
                    group->value);
    else if (group->runs_used == 0)
        text_append(text, "No run can be used. ");
    for (size_t i = 0; run && i < array_count(&run->record->diagnostics.items); i++) {
        const struct diagnostic *diagnostic = array_at(&run->record->diagnostics.items, i);
        if (diagnostic->kind == DIAGNOSTIC_NO_MATCH)
            text_append(text, "In the latest run, %s, %s. ", run->name, diagnostic->message);
    }
}

/* What is wrong apart from any one series. NULL if nothing is. */
static char *explain_history(const struct trend_view *view)
{
    const struct history *history = view->history;
    char *text = NULL;
    MAP_EACH (const struct history_group, group, &history->groups)
        explain_group(&text, view, group);
    if (history->unplaced) {
        char *reason = explain_run_omission(view, history->unplaced);
        text_append(&text, "%s may be the latest run, and is left out: %s; mend or remove it. ",
                    history->unplaced->name, reason);
        free(reason);
    }
    if (diagnostics_have(&history->diagnostics, DIAGNOSTIC_MISSING_RESULTS))
        text_append(&text, "Some results are missing, as the warnings say. ");
    if (text)
        text[strlen(text) - 1] = '\0';
    return text;
}

/* For a JUnit case. A burst score is not a time, so it gives 0. */
static double latest_time(const struct series *series)
{
    size_t count = array_count(&series->used);
    return count > 0 && series->group->tracked != TRACKED_BURST_SCORE
               ? series_at(series, count - 1)->value
               : 0;
}

void trend_add_verdicts(const struct trend_view *view, struct document *document)
{
    ARRAY_EACH_POINTER (const struct series, series, &view->history->series) {
        enum outcome_kind outcome = series->alarm.outcome;
        char *label = series_label(view, series);
        document_case(document,
                      outcome && view->is_gate ? case_of_outcome(outcome, true) : CASE_SKIPPED,
                      label,
                      view->is_gate ? explain_alarm(view, series)
                                    : text_copy("Without --fail-over this is no gate."),
                      latest_time(series));
        free(label);
    }
    char *text = explain_history(view);
    if (!text)
        return;
    document_case(document, case_of_outcome(OUTCOME_UNFIT, view->is_gate), WHOLE_HISTORY,
                  text_copy(text), 0);
    document_item(document, text_format(WHOLE_HISTORY "%s", view->is_gate ? ": unfit" : ""), text);
}

enum exit_code trend_fail_gate(const struct trend_view *view)
{
    enum outcome_kind outcome = view->is_gate ? view->history->outcome : OUTCOME_UNFIT;
    char *reason = outcome == OUTCOME_UNFIT ? explain_history(view) : NULL;
    char *label = NULL;
    ARRAY_EACH_POINTER (const struct series, series, &view->history->series) {
        if (!reason && series->alarm.outcome == outcome) {
            reason = explain_alarm(view, series);
            label = series_label(view, series);
        }
    }
    enum exit_code code = gate_fail(outcome, label ? label : "the history",
                                    reason ? reason : "No recent run has what is selected.");
    free(reason);
    free(label);
    return code;
}
