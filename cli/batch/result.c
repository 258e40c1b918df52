/* One file's line in a batch, from its run record. */
#include "analysis/usage/programs.h"
#include "cli/batch/batch.h"
#include "cli/input/mismatch.h"

void result_note(struct batch_result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = text_vformat(format, arguments);
    va_end(arguments);
    if (result->message && text_ends_with(result->message, "."))
        result->message[strlen(result->message) - 1] = '\0';
    text_append(&result->message, "%s%s", result->message ? "; " : "", note);
    free(note);
}

static void take_record(struct batch_result *result, const struct batch_job *job,
                        const struct run_record *record)
{
    struct selected_total total = run_record_selected_total(record);
    result->has = total.has;
    result->figures = total.figures;
    result->busiest = total.busiest ? text_copy(total.busiest->name) : NULL;
    result->busiest_role = total.busiest ? text_copy(total.busiest->selected_role) : NULL;
    result->length = record->coverage.length;
    result->whole = budget_percent_base(&job->gate, record);
    result->budgets = memory_alloc(array_count(&job->gate.budgets), sizeof *result->budgets);
    result->status = budget_gate_judge(&job->gate, record, result->budgets);
    diagnostics_add_all(&result->diagnostics, &record->diagnostics);

    if (record->coverage.excludes_dpc_isr && !job->request.asked.excludes_dpc_isr)
        result_note(result, "it was saved with --exclude-dpc-isr");
    if (record->coverage.has_range && !job->request.asked.has_range)
        result_note(result, "it was saved with %s, so it is not of the whole trace",
                    record->coverage.range_text ? record->coverage.range_text : "a range");
    ARRAY_EACH (const struct diagnostic, diagnostic, &record->diagnostics.items) {
        if (diagnostic->kind == DIAGNOSTIC_NO_MATCH || diagnostic->kind == DIAGNOSTIC_REPLACED_TAG)
            result_note(result, "%s", diagnostic->message);
    }
    budgets_explain(job, record, result);
}

static void name_busiest_program(struct batch_result *result, const struct summary *summary)
{
    struct programs *programs = programs_create(summary);
    const struct program *busiest = programs_find_busiest(programs);
    if (busiest) {
        result->busiest_program = text_copy(busiest->first->name);
        result->instances = busiest->active_count;
    }
    programs_free(programs);
}

/* NULL if the input cannot serve. */
static struct run_record *record_of(struct input *input, const struct batch_job *job,
                                    struct batch_result *result, struct error *error)
{
    /* The summaries that batch saves all have the range that it was given. */
    bool needs_whole_trace = batch_is_gate(job) && !input->source.file;
    enum mismatch mismatch =
        coverage_check_alone(&input->coverage, &job->request.asked, needs_whole_trace);
    if (!mismatch_check(mismatch, &input->coverage, NULL, error) || !input_select(input, error) ||
        !hottest_find(result, job, input, error))
        return NULL;
    return run_record_create(&(struct run_source){input->name, &input->coverage, input->summary,
                                                  &NO_HOTSPOTS, NULL, &input->diagnostics});
}

void result_find(struct batch_result *result, const struct batch_job *job, const char *path)
{
    struct input input;
    struct error error;
    enum store_outcome stored = STORE_NOT_NEEDED;
    bool is_open = option_is_set(job->arguments, OPTION_OUT_DIR)
                       ? store_open(&input, path, job, &stored, &error)
                       : input_open(&input, path, &job->request, &error);
    *result = (struct batch_result){text_copy(input.source.file ? input.source.file : input.name),
                                    run_labels_copy(&input.labels), input.source.file != NULL,
                                    .stored = stored, .diagnostics = NO_DIAGNOSTICS};
    struct run_record *record = is_open ? record_of(&input, job, result, &error) : NULL;
    if (record)
        name_busiest_program(result, input.summary);
    input_close(&input);
    if (record && !tags_include(&result->labels.tags, &job->request.tags))
        result_note(result, "a summary keeps the tags that it was saved with");
    if (record) {
        take_record(result, job, record);
    } else {
        result->status = error.kind == ERROR_UNFIT ? STATUS_UNFIT : STATUS_ERROR;
        result->message = text_copy(error.message);
    }
    run_record_free(record);
}

void result_free(struct batch_result *result)
{
    free(result->file);
    run_labels_free(&result->labels);
    free(result->message);
    free(result->busiest);
    free(result->busiest_role);
    free(result->busiest_program);
    free(result->budgets);
    free(result->hottest);
    diagnostics_free(&result->diagnostics);
}

enum exit_code result_exit_code(const struct batch_result *result, const struct batch_job *job)
{
    if (budget_gate_state(&job->gate, result->status, result->budgets) == BUDGET_EXCEEDED)
        return EXIT_GATE_FAILED;
    if (result->status == STATUS_ERROR)
        return EXIT_ERROR;
    bool is_unfit =
        result->status == STATUS_UNFIT ||
        (result->status == STATUS_PARTIAL && option_is_set(job->arguments, OPTION_STRICT));
    return is_unfit ? EXIT_UNFIT : EXIT_DONE;
}
