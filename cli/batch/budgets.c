#include "analysis/health.h"
#include "cli/batch/batch.h"
#include "cli/output/numbers.h"
#include "cli/values.h"

#include <math.h>

bool budgets_parse(struct batch_job *job, struct error *error)
{
    for (size_t i = 0; i < option_count(job->arguments, OPTION_BUDGET); i++) {
        struct budget *budget = array_push(&job->budgets);
        const char *text = budget->text = option_texts(job->arguments, OPTION_BUDGET)[i];
        const char *equals = strrchr(text, '=');
        const char *limit = equals ? equals + 1 : text;
        budget->pattern = equals ? text_format("%.*s", (int)(equals - text), text) : NULL;
        budget->is_percent = strchr(limit, '%') != NULL;
        if (!(budget->is_percent ? parse_percent(limit, &budget->percent, error)
                                 : parse_duration(limit, &budget->time, error)))
            return error_locate(error, "--budget");
    }
    return true;
}

void budgets_free(struct batch_job *job)
{
    ARRAY_EACH (struct budget, budget, &job->budgets)
        free(budget->pattern);
    array_free(&job->budgets);
}

/* False if no process matches. */
static bool add_up(const struct subject *subject, const char *pattern, struct figures *sum)
{
    bool is_found = false;
    ARRAY_EACH (struct process *, entry, &subject->summary->roster->processes) {
        const struct process *process = *entry;
        /* --thread leaves no figures in the processes that it passes over. */
        if (subject->selection.thread_count > 0 && !process->is_selected)
            continue;
        if ((process->life.is_recorded || figures_show_activity(&process->figures)) &&
            selection_matches_process(pattern, process->name, lifetime_number(&process->life))) {
            figures_add(sum, &process->figures);
            is_found = true;
        }
    }
    return is_found;
}

static struct spending check(const struct budget *budget, const struct subject *subject,
                             bool is_sound, struct batch_result *result)
{
    const struct summary *summary = subject->summary;
    struct figures figures = budget->pattern ? (struct figures){0} : result->figures;
    if ((budget->pattern && !add_up(subject, budget->pattern, &figures)) ||
        (!summary->has.cpu_usage && figures.weight == 0)) {
        result_note(result, "%s matches no process with a figure", budget->text);
        return (struct spending){BUDGET_UNFIT, NAN, NAN};
    }
    int64_t time = summary->has.cpu_usage ? figures.cpu_usage : figures.weight;
    struct spending spending = {BUDGET_WITHIN, (double)time,
                                result->whole > 0 ? 100 * (double)time / result->whole
                                                  : (double)NAN};
    if (!is_sound || (budget->is_percent && isnan(spending.percent))) {
        spending.state = BUDGET_UNFIT;
        result_note(result, "%s cannot be judged: %s", budget->text,
                    is_sound ? "the range is unknown" : "the trace is damaged or incomplete");
    } else if (budget->is_percent ? spending.percent > budget->percent : time > budget->time) {
        char *amount = budget->is_percent ? text_format("%.2f%%", spending.percent)
                                          : text_copy(show_ms(time).text);
        spending.state = BUDGET_EXCEEDED;
        result_note(result, "%s is exceeded, at %s", budget->text, amount);
        free(amount);
    } else if (summary->has.cpu_usage && figures.lacks_cpu_usage) {
        result_note(result, "%s covers a process whose CPU Usage is unknown", budget->text);
        return (struct spending){BUDGET_UNFIT, NAN, NAN};
    }
    return spending;
}

void budgets_check(const struct batch_job *job, const struct subject *subject,
                   struct batch_result *result)
{
    const struct summary *summary = subject->summary;
    bool is_sound = health_allows_gate(summary, !summary->has.cpu_usage,
                                       option_percent(job->arguments, OPTION_ALLOW_LOSS, 0) / 100);
    result->spendings = memory_alloc(array_count(&job->budgets), sizeof *result->spendings);
    for (size_t i = 0; i < array_count(&job->budgets); i++) {
        result->spendings[i] = check(array_at(&job->budgets, i), subject, is_sound, result);
        if (result->spendings[i].state == BUDGET_UNFIT)
            result->status = STATUS_UNFIT;
    }
    if (!summary->has.cpu_usage && array_count(&job->budgets) > 0)
        result_note(result, "judged on Weight, for want of context switches");
}
