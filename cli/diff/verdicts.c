/* What diff says in words. */
#include "cli/diff/diff.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/page/states.h"
#include "cli/views/obstacles.h"

#include <math.h>

enum {
    FEW_ROWS = 3
};

static void explain_noise(char **text, const struct compared_row *row,
                          const struct estimate *estimate)
{
    const struct judgement *judgement = &row->judgement;
    if (!estimate->has_error) {
        text_append(text, " With one run a side, run-to-run noise is unknown.");
        return;
    }
    text_append(text, " The 95%% bounds are %s and %s.", show_time_change(judgement->lower).text,
                show_time_change(judgement->upper).text);
    if (judgement->runs_needed)
        text_append(text, " That is too noisy to judge: it would take about %s a side.",
                    show_many(judgement->runs_needed, "run").text);
    else if (judgement->is_too_noisy)
        text_append(text, " That is too noisy to judge with any likely number of runs.");
}

static char *explain_lacking_selection(const struct comparison *comparison)
{
    const struct run_record *run = comparison->lacks_selected;
    char *text = NULL;
    for (size_t i = 0; run && i < array_count(&run->diagnostics.items); i++) {
        const struct diagnostic *diagnostic = array_at(&run->diagnostics.items, i);
        if (diagnostic->kind == DIAGNOSTIC_NO_MATCH)
            text_append(&text, "In %s, %s. ", run->name, diagnostic->message);
    }
    text_append(&text,
                "The gate cannot pass without all that it was told to judge; select only what "
                "every run has.");
    return text;
}

static char *explain_missing(const struct comparison *comparison, const struct compared_row *row)
{
    size_t first = 0;
    size_t count = 0;
    for (size_t run = comparison->added; run-- > 0;) {
        if (comparison_uses(comparison, run) && compared_is_missing(comparison, row, run)) {
            first = run;
            count++;
        }
    }
    char *text =
        text_format("It %s%s in %s", row->presences[first].is_present ? "has no " : "is not",
                    row->presences[first].is_present ? measure_name(comparison->measure) : "",
                    comparison->runs[first]->name);
    if (count > 1)
        text_append(&text, " or in %s", show_many(count - 1, "other run").text);
    text_append(&text, ", so it cannot be judged; select only what every run has.");
    return text;
}

static char *explain_obstacles(const struct comparison *comparison, const struct compared_row *row)
{
    char *second_look =
        text_format("Allowing for that, the change is %s, which is over twice the threshold.",
                    show_time_change(row->obstacles->second_look).text);
    char *text = obstacles_explain(row->obstacles, comparison->measure, second_look, 0);
    free(second_look);
    return text;
}

/* A regression stays one, but the base's own unseen time is a reason to look again. */
static void explain_unseen_base(char **text, const struct comparison *comparison,
                                const struct compared_row *row)
{
    double more = -compared_unseen(comparison, row, comparison->measure).change;
    if (more > row->estimates[comparison->measure].change / 4)
        text_append(
            text,
            " But the base's recording missed about %s more of its work than the new one did.",
            show_time(more).text);
}

static void explain_slow_runs(char **text, const struct comparison *comparison,
                              const struct compared_row *row)
{
    if (compared_is_slow_more_often(row))
        text_append(
            text,
            " The new side is slow more often than chance allows, in %zu of %zu runs against "
            "the base's %zu of %zu, so no run is set aside and it cannot pass.",
            row->outliers->slow[SIDE_NEW], comparison->runs_used[SIDE_NEW],
            row->outliers->slow[SIDE_BASE], comparison->runs_used[SIDE_BASE]);
}

static char *explain_outcome(const struct comparison *comparison, const struct compared_row *row)
{
    const struct estimate *estimate = &row->estimates[comparison->measure];
    if (row->judgement.outcome == OUTCOME_NOT_JUDGED)
        return NULL;
    if (obstacles_prevent_judging(row->obstacles))
        return explain_obstacles(comparison, row);
    if (row->is_missing)
        return explain_missing(comparison, row);
    char *text = text_format("%s changed by %s", measure_name(comparison->measure),
                             show_time_change(estimate->change).text);
    if (estimate->means[SIDE_BASE] > 0)
        text_append(&text, " (%s)",
                    show_percent_change(100 * estimate->change / estimate->means[SIDE_BASE]).text);
    text_append(&text, ", against a threshold of %s.", show_time(row->judgement.threshold).text);
    bool is_blocked =
        row->judgement.outcome == OUTCOME_UNFIT && obstacles_prevent_passing(row->obstacles);
    if (row->judgement.outcome < OUTCOME_UNFIT &&
        row->obstacles->second_look - estimate->change > row->judgement.threshold / 2)
        text_append(&text,
                    " Allowing for the work that the new side did not record, it is about %s.",
                    show_time_change(row->obstacles->second_look).text);
    if (!is_blocked || row->judgement.is_too_noisy)
        explain_noise(&text, row, estimate);
    if (is_blocked) {
        char *obstacles = explain_obstacles(comparison, row);
        text_append(&text, " %s", obstacles);
        free(obstacles);
    }
    if (row->judgement.outcome == OUTCOME_REGRESSION)
        explain_unseen_base(&text, comparison, row);
    diff_name_outliers(&text, comparison, row);
    explain_slow_runs(&text, comparison, row);
    return text;
}

static const char *cause_of_difference(const struct comparison *comparison,
                                       const struct compared_row *row)
{
    static const char *const causes[TERMS] = {
        [TERM_EDGES] = "the samples and the switches cover different spans",
        [TERM_LOST] = "switches were lost",
        [TERM_OWNERSHIP] = "samples and switches name different threads",
        [TERM_SILENT] = "a CPU was stalled or asleep, and logged no samples",
        [TERM_DPC_ISR] = "DPC and ISR time, which only Weight includes, changed",
        [TERM_PLACEMENT] = "the samples fell differently over its runs",
    };
    enum term largest = compared_main_term(comparison, row);
    if (!comparison->has_ledger)
        return "of something that only the events could show";
    if (largest == TERM_PLACEMENT && compared_is_phase_locked(row))
        return "a thread is phase-locked to the sampler";
    return causes[largest];
}

static char *explain_measures(const struct comparison *comparison, const struct compared_row *row)
{
    if (!compared_measures_disagree(comparison, row) ||
        (row->obstacles && obstacles_prevent_judging(row->obstacles)))
        return NULL;
    const char *advice = "Go by CPU Usage: the difference is in the measuring, not in the work.";
    if (!comparison->has_ledger)
        advice = "Compare the traces to see which to believe.";
    else if (compared_usage_missed_work(comparison, row))
        advice = "CPU Usage has part of the work wrong, so Weight is nearer to the real change.";
    return text_format("Weight changed by %s but CPU Usage by %s, mostly because %s. %s",
                       show_time_change(row->estimates[QUANTITY_WEIGHT].change).text,
                       show_time_change(row->estimates[QUANTITY_CPU_USAGE].change).text,
                       cause_of_difference(comparison, row), advice);
}

char *diff_explain(const struct comparison *comparison, const struct compared_row *row)
{
    char *text = explain_outcome(comparison, row);
    char *measures = explain_measures(comparison, row);
    if (measures)
        text_append(&text, "%s%s", text ? " " : "", measures);
    free(measures);
    return text;
}

enum exit_code diff_fail_gate(const struct comparison *comparison)
{
    const struct compared_row *row = comparison->judges_selection ? NULL : comparison->total;
    ARRAY_EACH (struct compared_row *, program, &comparison->programs) {
        if (!row && (*program)->judgement.outcome == comparison->outcome)
            row = *program;
    }
    char *reason = row ? explain_outcome(comparison, row) : explain_lacking_selection(comparison);
    enum exit_code code = gate_fail(comparison->outcome, row ? row->name : "the selection", reason);
    free(reason);
    return code;
}

static const struct compared_row *grown_most(const UT_array *rows, enum measure measure)
{
    ARRAY_EACH_POINTER (const struct compared_row, row, rows) {
        if (row->estimates[measure].change > 0 && !row->lacks[measure])
            return row;
    }
    return NULL;
}

/* The function that grew most or, if that is little of the program's growth, the module. */
static void name_growth(char **text, const struct comparison *comparison,
                        const struct compared_row *program)
{
    double least = program->estimates[comparison->measure].change / 4;
    const struct compared_row *row = grown_most(&program->details[DETAIL_FUNCTION], MEASURE_WEIGHT);
    if (!row || row->estimates[MEASURE_WEIGHT].change < least)
        row = grown_most(&program->details[DETAIL_MODULE], MEASURE_WEIGHT);
    if (!row || row->estimates[MEASURE_WEIGHT].change < least)
        return;
    double change = row->estimates[MEASURE_WEIGHT].change;
    text_append(text, " In %s, %s grew most, by %s of Weight%s.", program->name, row->name,
                show_time(change).text,
                change < 2 * compared_sampling_error(row) ? ", which may be sampling error" : "");
}

static void name_cause(char **text, const struct comparison *comparison,
                       const struct compared_row *row)
{
    if (row == comparison->total) {
        row = grown_most(&comparison->programs, comparison->measure);
        if (!row)
            return;
        text_append(text, " Of the processes, %s grew most, by %s.", row->name,
                    show_time(row->estimates[comparison->measure].change).text);
    }
    name_growth(text, comparison, row);
}

/* Returns whether there was anything to say. */
static bool add_verdict(const struct diff *diff, const struct compared_row *row,
                        struct document *document)
{
    enum outcome_kind outcome = row->judgement.outcome;
    const struct comparison *comparison = diff->comparison;
    char *text = diff_explain(comparison, row);
    if (outcome != OUTCOME_NOT_JUDGED && comparison->added > SIDES)
        diff_list_values(&text, comparison, row);
    if (outcome != OUTCOME_NOT_JUDGED)
        document_case(document, case_of_outcome(outcome, diff->is_gate), row->name, text_copy(text),
                      row->is_missing ? 0 : row->estimates[comparison->measure].means[SIDE_NEW]);
    if (!text)
        return false;
    if (outcome == OUTCOME_REGRESSION && is_for_page(diff->arguments))
        name_cause(&text, comparison, row);
    document_item(document,
                  text_format("%s: %s", row->name, outcome ? outcome_name(outcome) : "not judged"),
                  text);
    document_attribute(document, STATE_ATTRIBUTE, text_copy(outcome_state(outcome)));
    return true;
}

void diff_add_verdicts(const struct diff *diff, struct document *document)
{
    const struct comparison *comparison = diff->comparison;
    size_t others = 0;
    if (!comparison->judges_selection)
        add_verdict(diff, comparison->total, document);
    ARRAY_EACH (struct compared_row *, row, &comparison->programs) {
        if ((*row)->is_selected)
            add_verdict(diff, *row, document);
        else if (others < FEW_ROWS && !comparison->judges_selection)
            others += add_verdict(diff, *row, document);
    }
    if (comparison->lacks_selected || comparison->rows_judged == 0) {
        document_case(document, CASE_ERROR, "The selection", explain_lacking_selection(comparison),
                      0);
        document_item(document, text_copy("The selection: unfit"),
                      explain_lacking_selection(comparison));
    }
}
