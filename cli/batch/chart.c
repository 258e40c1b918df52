/* The data behind the charts of a batch: one for each budget or, without any, one of the totals. */
#include "cli/batch/batch.h"
#include "cli/page/chart_data.h"

#include <math.h>

enum {
    MOST_BARS = 40
};

struct bar {
    const struct batch_result *result;
    enum problem problem;
    double value; /* in ms or percent; NAN if it is unknown */
};

/* Those with a problem come first, so that none is left out for being small. */
static int compare_bars(const void *left, const void *right)
{
    const struct bar *a = left;
    const struct bar *b = right;
    int order = COMPARE(b->problem, a->problem);
    order = order ? order : COMPARE(fmax(b->value, -1), fmax(a->value, -1));
    /* Without switches there is no CPU Usage to go by. */
    order = order ? order : COMPARE(b->result->figures.weight, a->result->figures.weight);
    return order ? order : COMPARE(a->result, b->result);
}

static void write_bar(struct json_writer *json, const struct batch_job *job, const struct bar *bar,
                      bool with_weight)
{
    const struct batch_result *result = bar->result;
    json_open(json, NULL, "{");
    chart_text(json, "name", result->file);
    if (isfinite(bar->value))
        chart_number(json, "value", bar->value);
    if (with_weight && result->has.weight)
        chart_time(json, "weight", (double)result->figures.weight);
    if (bar->problem != PROBLEM_NONE) {
        chart_text(json, "state", problem_state(bar->problem));
        chart_text(json, "result", problem_name(bar->problem, job));
    }
    json_close(json, "}");
}

/* Takes over the bars. `budget` may be NULL. */
static void add_chart(struct document *document, const struct batch_job *job, UT_array *bars,
                      const struct budget *budget, const char *title)
{
    size_t count = array_count(bars);
    struct json_writer json = chart_start();
    array_sort(bars, compare_bars);
    array_truncate(bars, MOST_BARS);
    json_open(&json, "rows", "[");
    ARRAY_EACH (const struct bar, bar, bars)
        write_bar(&json, job, bar, !budget);
    json_close(&json, "]");
    chart_text(&json, "unit", budget && budget->is_percent ? "%" : " ms");
    if (budget)
        chart_number(&json, "limit",
                     budget->is_percent ? budget->percent : to_milliseconds(budget->time));
    chart_finish(&json, document, title, "bars");
    if (count > MOST_BARS)
        document_say(document,
                     "The chart has %d of %zu traces: those with a problem, and then the busiest.",
                     MOST_BARS, count);
    array_free(bars);
}

static void chart_totals(struct document *document, const struct batch_job *job)
{
    UT_array bars = ARRAY_OF(struct bar);
    ARRAY_EACH (const struct batch_result, result, &job->results)
        *(struct bar *)array_push(&bars) =
            (struct bar){result, result_problem(result, job),
                         result->has.cpu_usage ? to_milliseconds(result->figures.cpu_usage) : NAN};
    add_chart(document, job, &bars, NULL, "CPU use in each trace");
}

/* Of this budget alone, whatever became of the others. */
static enum problem problem_with(const struct batch_result *result,
                                 const struct budget_result *used)
{
    if (used->state == BUDGET_WITHIN)
        return result->status == STATUS_PARTIAL ? PROBLEM_DAMAGED : PROBLEM_NONE;
    return used->state == BUDGET_EXCEEDED ? PROBLEM_OVER_BUDGET : PROBLEM_UNFIT;
}

static void chart_budget(struct document *document, const struct batch_job *job, size_t index)
{
    const struct budget *budget = array_at(&job->gate.budgets, index);
    UT_array bars = ARRAY_OF(struct bar);
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        const struct budget_result *used = result->budgets ? &result->budgets[index] : NULL;
        struct bar bar = {result, result_problem(result, job), NAN};
        if (used && used->has_time)
            bar.value = budget->is_percent ? used->percent : to_milliseconds(used->time);
        if (used)
            bar.problem = problem_with(result, used);
        array_append(&bars, &bar, 1);
    }
    char *title = text_format("Each trace against the budget %s", budget_text(job, index));
    add_chart(document, job, &bars, budget, title);
    free(title);
}

void batch_add_charts(struct document *document, const struct batch_job *job)
{
    for (size_t i = 0; i < array_count(&job->gate.budgets); i++)
        chart_budget(document, job, i);
    if (!batch_is_gate(job))
        chart_totals(document, job);
}
