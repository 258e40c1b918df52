#include "cli/batch/batch.h"
#include "cli/columns.h"
#include "cli/console.h"
#include "cli/fit.h"

void result_note(struct batch_result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = text_vformat(format, arguments);
    va_end(arguments);
    text_append(&result->message, "%s%s", result->message ? "; " : "", note);
    free(note);
}

static void take_figures(struct batch_result *result, const struct subject *subject,
                         const struct arguments *arguments)
{
    const struct summary *summary = subject->summary;
    struct scale scale = scale_from(summary, arguments);
    UT_array rows = ARRAY_OF(struct row);
    rows_add_processes(&rows, summary);
    rows_sort(&rows, summary, &(struct arguments){&report_command});
    ARRAY_EACH (const struct row, row, &rows) {
        if (row->holds_idle && !selection_narrows(&subject->selection))
            continue;
        figures_add(&result->figures, row->figures);
        result->busiest = result->busiest ? result->busiest : text_copy(row->process->name);
    }
    array_free(&rows);
    result->has_figures = true;
    result->has = summary->has;
    /* A table leaves out small rows, so the sum of those that it has stands for the total. */
    if (selection_narrows(&subject->selection)) {
        result->has.weight &= !result->figures.lacks_weight;
        result->has.cpu_usage &= !result->figures.lacks_cpu_usage;
    }
    if (summary->request.excludes_dpc_isr && !option_is_set(arguments, OPTION_EXCLUDE_DPC_ISR))
        result_note(result, "it was saved with --exclude-dpc-isr");
    result->length = span_length(summary->range);
    result->whole = summary->has.cpu_usage ? scale.cpu_usage : scale.weight;
    ARRAY_EACH (const struct diagnostic, diagnostic, &summary->diagnostics.items) {
        if (diagnostic_is_fault(diagnostic) && result->status == STATUS_OK)
            result->status = STATUS_PARTIAL;
        if (diagnostic->kind != DIAGNOSTIC_NO_MATCH)
            continue;
        result_note(result, "%s", diagnostic->message);
        /* A gate must not pass for want of what it was told to judge. */
        if (option_is_set(arguments, OPTION_BUDGET))
            result->status = STATUS_UNFIT;
    }
}

void result_find(struct batch_result *result, const struct batch_job *job, const char *path,
                 const struct trace_options *options)
{
    const struct arguments *arguments = job->arguments;
    struct subject subject;
    struct error error;
    bool is_ready = option_is_set(arguments, OPTION_OUT_DIR)
                        ? store_open(&subject, path, arguments, options, &error)
                        : subject_open(&subject, path, arguments, options, &error) &&
                              fit_to_options(&subject, arguments, &error);
    *result =
        (struct batch_result){text_copy(subject.origin.file ? subject.origin.file : subject.name),
                              subject.origin.file != NULL, .diagnostics = NO_DIAGNOSTICS};
    if (is_ready && fit_to_batch(&subject, arguments, &error) && subject_select(&subject, &error)) {
        take_figures(result, &subject, arguments);
        budgets_check(job, &subject, result);
    } else {
        result->status = error.kind == ERROR_UNFIT ? STATUS_UNFIT : STATUS_ERROR;
        result->message = text_copy(error.message);
    }
    if (result->has_figures)
        diagnostics_add_all(&result->diagnostics, &subject.summary->diagnostics);
    subject_close(&subject);
}

void result_free(struct batch_result *result)
{
    free(result->file);
    free(result->message);
    free(result->busiest);
    free(result->spendings);
    diagnostics_free(&result->diagnostics);
}

enum exit_code result_exit_code(const struct batch_result *result, const struct batch_job *job)
{
    bool is_unfit =
        result->status == STATUS_UNFIT ||
        (result->status == STATUS_PARTIAL && option_is_set(job->arguments, OPTION_STRICT));
    for (size_t i = 0; result->spendings && i < array_count(&job->budgets); i++) {
        if (result->spendings[i].state == BUDGET_EXCEEDED)
            return EXIT_GATE_FAILED;
    }
    return result->status == STATUS_ERROR ? EXIT_ERROR : is_unfit ? EXIT_UNFIT : EXIT_DONE;
}
