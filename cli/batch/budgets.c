/* Budgets as the user gives them, and their results in words. */
#include "cli/batch/batch.h"
#include "cli/options/values.h"
#include "cli/output/numbers.h"
#include "cli/views/obstacles.h"

#include <math.h>

bool budgets_parse(struct batch_job *job, struct error *error)
{
    job->gate = (struct budget_gate){ARRAY_OF(struct budget), percent_of_from(job->arguments),
                                     option_percent(job->arguments, OPTION_ALLOW_LOSS, 0) / 100};
    for (size_t i = 0; i < option_count(job->arguments, OPTION_BUDGET); i++) {
        struct budget *budget = array_push(&job->gate.budgets);
        const char *text = budget_text(job, i);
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
    ARRAY_EACH (struct budget, budget, &job->gate.budgets)
        free(budget->pattern);
    array_free(&job->gate.budgets);
}

static void explain_obstacles(const struct batch_job *job, size_t index,
                              const struct run_record *record, struct batch_result *result)
{
    const struct budget *budget = array_at(&job->gate.budgets, index);
    struct obstacles obstacles = budget_obstacles(&job->gate, budget, record);
    char *second_look = text_format("Allowing for that, it comes to %s, which is over the budget.",
                                    show_ms(llround(obstacles.second_look)).text);
    char *text =
        obstacles_explain(&obstacles, best_measure(&record->has), second_look, budget->time);
    result_note(result, "%s cannot be judged. %s", budget_text(job, index), text);
    free(second_look);
    free(text);
}

void budgets_explain(const struct batch_job *job, const struct run_record *record,
                     struct batch_result *result)
{
    static const char *const reasons[] = {
        [UNFIT_NO_MATCH] = "matches no process with a figure",
        [UNFIT_UNKNOWN_RANGE] = "cannot be judged: the range is unknown",
        [UNFIT_UNKNOWN_USAGE] = "covers a process whose CPU Usage is unknown",
        [UNFIT_NOT_HELD] =
            "cannot be judged: the summary holds only some processes; save it without --process",
    };
    for (size_t i = 0; i < array_count(&job->gate.budgets); i++) {
        const struct budget *budget = array_at(&job->gate.budgets, i);
        const struct budget_result *used = &result->budgets[i];
        if (used->reason == UNFIT_OBSTACLES)
            explain_obstacles(job, i, record, result);
        else if (used->state == BUDGET_UNFIT)
            result_note(result, "%s %s", budget_text(job, i), reasons[used->reason]);
        else if (used->state == BUDGET_EXCEEDED && budget->is_percent)
            result_note(result, "%s is exceeded, at %.2f%%", budget_text(job, i), used->percent);
        else if (used->state == BUDGET_EXCEEDED)
            result_note(result, "%s is exceeded, at %s", budget_text(job, i),
                        show_ms(used->time).text);
    }
    if (!record->has.cpu_usage && array_count(&job->gate.budgets) > 0)
        result_note(result, "judged on Weight, for want of context switches");
}
