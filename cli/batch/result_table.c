#include "cli/batch/batch.h"
#include "cli/output/delivery.h"
#include "cli/page/states.h"
#include "cli/views/header.h"
#include "cli/views/labels.h"
#include "cli/views/rows.h"

static const char *const status_names[] = {"ok", "partial", "unfit", "error"};
static const char *const budget_names[] = {"within", "unfit", "exceeded"};

static struct table *budget_table(const struct batch_job *job, const struct batch_result *result)
{
    struct table *table = table_create("budgets");
    TABLE_COLUMNS(table, {"Budget", "budget", COLUMN_TEXT}, {"Used", "used_ms", COLUMN_TIME},
                  {"Used %", "used_percent", COLUMN_NUMBER}, {"Verdict", "verdict", COLUMN_TEXT});
    for (size_t i = 0; result->budgets && i < array_count(&job->gate.budgets); i++) {
        const struct budget_result *used = &result->budgets[i];
        TABLE_CELLS(table, cell_text(budget_text(job, i)),
                    cell_if(used->has_time, cell_integer(used->time)), cell_real(used->percent),
                    cell_text(budget_names[used->state]));
    }
    return table;
}

static const char *gate_of(const struct batch_job *job, const struct batch_result *result)
{
    enum budget_state state = budget_gate_state(&job->gate, result->status, result->budgets);
    return batch_is_gate(job) ? budget_names[state] : NULL;
}

static struct cell shown_busiest(const struct batch_result *result)
{
    if (result->instances > 1)
        return cell_taking(program_label(result->busiest_program, result->instances));
    if (!result->busiest_program)
        return UNKNOWN;
    bool is_busiest_process = strcmp(result->busiest, result->busiest_program) == 0;
    return cell_taking(
        name_with_role(result->busiest_program, is_busiest_process ? result->busiest_role : NULL));
}

static const struct batch_result *listed_at(const struct batch_job *job, size_t index)
{
    return *(const struct batch_result **)array_at(&job->listed, index);
}

static void make_row(struct table *table, size_t index, const void *context)
{
    const struct batch_job *job = context;
    const struct batch_result *result = listed_at(job, index);
    const struct figures *figures = &result->figures;
    TABLE_CELLS(
        table, cell_text(result->file), cell_text(problem_name(result_problem(result, job), job)),
        cell_text(problem_state(result_problem(result, job))),
        cell_text(status_names[result->status]),
        cell_if(result->length > 0, cell_integer(result->length)),
        cell_if(result->has.weight, cell_integer(figures->weight)),
        cell_if(result->has.cpu_usage, cell_integer(figures->cpu_usage)),
        cell_if(result->has.cpu_usage, cell_percent((double)figures->cpu_usage, result->whole)),
        shown_busiest(result), cell_text(result->busiest), cell_text(gate_of(job, result)),
        cell_text(result->message), cell_text(result->busiest_role),
        cell_text(result->busiest_program),
        cell_if(result->busiest_program, cell_count(result->instances)));
    if (batch_names_code(job))
        TABLE_CELLS(table, cell_text(result->hottest),
                    cell_if(result->hottest, cell_integer(result->hottest_weight)));
    cells_add_labels(table, &result->labels);
    char *reasons = is_for_page(job->arguments) ? result_reasons(result) : NULL;
    if (reasons)
        table_add_note(table, reasons);
    table_add_detail(table, budget_table(job, result));
    table_add_detail(table, table_of_diagnostics(&result->diagnostics));
}

static void make_label_row(struct table *table, size_t index, const void *context)
{
    const struct batch_result *result = listed_at(context, index);
    TABLE_CELLS(table, cell_text(result->file));
    cells_add_labels(table, &result->labels);
}

/* Text has no room for these beside the figures. */
static void add_label_table(struct document *document, const struct batch_job *job)
{
    struct table *table = document_table(document, table_create(NULL));
    TABLE_COLUMNS(table, {"File", NULL, COLUMN_TEXT});
    columns_add_labels(table, true, false);
    table_make_rows(table, array_count(&job->listed), make_label_row, job);
    table_hide_if_empty(table);
}

static void mention_left_out(struct document *document, size_t count)
{
    record_add(document_table(document, record_create("")), NULL, "results_left_out", COLUMN_COUNT,
               cell_count(count));
    if (count > 0)
        document_say(document, "Left out: %s without a problem; --top 0 shows all.",
                     show_many(count, "trace").text);
}

/* Without a budget nothing is judged, so nothing passes. */
static enum case_result case_of(const struct batch_job *job, enum exit_code code)
{
    if (code == EXIT_DONE)
        return batch_is_gate(job) ? CASE_PASSED : CASE_SKIPPED;
    return code == EXIT_GATE_FAILED ? CASE_FAILED : CASE_ERROR;
}

void batch_add_results(struct document *document, const struct batch_job *job)
{
    static const char *const wholes[PERCENT_OF_KINDS] = {"machine", "range on one core",
                                                         "busy time", "selection"};
    char *whose = selector_describe(&job->request.asked.selected);
    document_say(document, "Times in ms, for %s. Percentages are of the %s.", whose,
                 wholes[job->gate.percent_of]);
    free(whose);
    if (job->request.asked.excludes_dpc_isr)
        document_say(document, RUNS_EXCLUDE_DPC_ISR);
    struct table *table = document->csv_table = document_table(document, table_create("results"));
    /* People get one column for the status and the gate, in the words that the title counts by. */
    TABLE_COLUMNS(
        table, {"File", "file", COLUMN_TEXT}, {"Result", NULL, COLUMN_TEXT},
        {.attribute = STATE_ATTRIBUTE}, {NULL, "status", COLUMN_TEXT},
        {"Length", "length_ms", COLUMN_TIME, .is_optional = true},
        {"Weight", "weight_ms", COLUMN_TIME}, {"CPU Usage", "cpu_usage_ms", COLUMN_TIME},
        {"% CPU Usage", "cpu_usage_percent", COLUMN_NUMBER}, {"Busiest program", NULL, COLUMN_TEXT},
        {NULL, "busiest_process", COLUMN_TEXT}, {NULL, "gate", COLUMN_TEXT},
        {NULL, "message", COLUMN_TEXT}, {NULL, "busiest_process_role", COLUMN_TEXT},
        {NULL, "busiest_program", COLUMN_TEXT}, {NULL, "busiest_program_instances", COLUMN_COUNT});
    if (job->hotspot_kind == HOTSPOT_MODULE)
        TABLE_COLUMNS(table, {"Hottest module", "hottest_module", COLUMN_TEXT},
                      {"Its Weight", "hottest_module_weight_ms", COLUMN_TIME});
    if (job->hotspot_kind == HOTSPOT_FUNCTION)
        TABLE_COLUMNS(table, {"Hottest function", "hottest_function", COLUMN_TEXT},
                      {"Its Weight", "hottest_function_weight_ms", COLUMN_TIME});
    bool is_text = option_is(job->arguments, OPTION_FORMAT, "text");
    columns_add_labels(table, !is_text, option_is(job->arguments, OPTION_FORMAT, "csv"));
    table_make_rows(table, array_count(&job->listed), make_row, job);
    table->rows_left_out = array_count(&job->results) - array_count(&job->listed);
    mention_left_out(document, table->rows_left_out);
    if (is_text)
        add_label_table(document, job);
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        enum exit_code code = result_exit_code(result, job);
        char *reason = result_reasons(result);
        const char *state = code == EXIT_GATE_FAILED ? "over budget" : status_names[result->status];
        document_case(document, case_of(job, code), result->file,
                      text_format("%s%s%s", state, reason ? ": " : "", reason ? reason : ""),
                      (double)figures_time(&result->figures, &result->has));
        if (reason && !is_for_page(job->arguments))
            document_item(
                document,
                text_format("%s: %s", result->file, problem_name(result_problem(result, job), job)),
                text_copy(reason));
        free(reason);
    }
    bool is_strict = option_is_set(job->arguments, OPTION_STRICT);
    ARRAY_EACH (const struct diagnostic, diagnostic, &document->diagnostics.items) {
        if (diagnostic->kind == DIAGNOSTIC_MISSING_RESULTS)
            document_case(document, batch_is_gate(job) || is_strict ? CASE_ERROR : CASE_SKIPPED,
                          diagnostic->message, text_format("unfit: %s", diagnostic->message), 0);
    }
}
