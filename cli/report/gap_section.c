/* What goes under the table: explanations and, with --explain, the ledger and the other clocks. */
#include "analysis/model/recorders.h"
#include "analysis/usage/sampling.h"
#include "cli/output/numbers.h"
#include "cli/report/report.h"
#include "cli/views/explanation.h"

enum {
    FEW_ROWS = 3,
    MOST_ROWS = 6,
    NOTABLE_GAP_PERCENT = 5, /* of the row's time */
    NOTABLE_ROW_PERCENT = 1, /* of the busy time */
};

static bool is_beyond_chance(const struct row *row)
{
    return row->verdict && row->verdict->kind > VERDICT_CHANCE;
}

static void add_explanation(const struct report *report, const struct row *row,
                            struct document *document)
{
    const struct figures *figures = row->figures;
    char *text = explain_gap(report->summary, row);
    if (!text)
        return;
    char *title = report_row_label_in_full(report, row);
    if (report->summary->usage->has.cpu_usage)
        text_append(&title, "   CPU Usage %s", show_ms(figures->cpu_usage).text);
    text_append(&title, "   Weight %s", show_ms(figures->weight).text);
    if (figures->cpu_usage > 0)
        text_append(
            &title, "   %s",
            show_percent_change(100 * (double)figures_gap(figures) / (double)figures->cpu_usage)
                .text);
    document_item(document, title, text);
}

static bool was_asked_for(const struct report *report, const struct row *row)
{
    if (row->kind == ROW_SUM || report->options.explains_all)
        return row->kind != ROW_SUM;
    if (report->summary->scope.selection->splits_processes && report->options.is_nested)
        return row->kind == ROW_THREAD;
    if (row->kind == ROW_PROGRAM)
        return report->summary->scope.selection->narrows &&
               array_count(&report->program_rows) <= MOST_ROWS;
    return row->kind == ROW_PROCESS && report->summary->scope.selection->narrows &&
           array_count(&report->processes) <= MOST_ROWS;
}

/* A verdict other than chance matters even in a row that is too small to be shown. */
static void list_candidates(const struct report *report, UT_array *candidates)
{
    UT_array processes = rows_of_processes(report->summary, false);
    UT_array threads = ARRAY_OF(struct row);
    ARRAY_EACH (const struct row, process, &processes) {
        if (report->options.kind == ROW_PROCESS && !was_asked_for(report, process))
            array_append(candidates, process, 1);
        array_truncate(&threads, 0);
        rows_add_threads(&threads, report->summary, process->process);
        ARRAY_EACH (const struct row, thread, &threads) {
            bool differs_from_process = is_beyond_chance(thread) && !is_beyond_chance(process);
            if ((report->options.kind == ROW_THREAD || differs_from_process) &&
                !was_asked_for(report, thread))
                array_append(candidates, thread, 1);
        }
    }
    if (report->options.kind == ROW_PROGRAM) {
        UT_array programs = rows_of_programs(report->programs);
        ARRAY_KEEP_IF(struct row, row, &programs, !was_asked_for(report, row));
        array_append(candidates, array_first(&programs), array_count(&programs));
        array_free(&programs);
    }
    array_free(&processes);
    array_free(&threads);
}

/* Unless they are selected, these two are not what the user came for. */
static bool is_overhead(const struct report *report, const struct row *row)
{
    return !report->summary->scope.selection->narrows &&
           (row->holds_idle || process_is_recorder(row->process));
}

static int64_t larger_measure(const struct figures *figures)
{
    return MAX(figures->weight, figures->cpu_usage);
}

static bool has_notable_gap(const struct report *report, const struct row *row)
{
    int64_t time = larger_measure(row->figures);
    return time >= larger_measure(&report->summary->usage->busy) / 100 * NOTABLE_ROW_PERCENT &&
           llabs(figures_gap(row->figures)) >= time / 100 * NOTABLE_GAP_PERCENT;
}

/* First the verdicts other than chance, then the busiest row, and then the notable gaps. */
static void rank_candidates(const struct report *report, UT_array *candidates)
{
    ARRAY_KEEP_IF(struct row, row, candidates, !is_overhead(report, row));
    rows_sort(candidates, report->summary, SORT_DEFAULT);
    /* With a selection, the busiest row has its explanation already. */
    const struct row *busiest =
        report->summary->scope.selection->narrows && array_count(&report->processes) <= MOST_ROWS
            ? NULL
            : array_first(candidates);
    ARRAY_EACH (struct row, row, candidates) {
        int64_t gap = llabs(figures_gap(row->figures)) / 2;
        if (is_beyond_chance(row))
            row->rank = INT64_MAX / 2 + gap;
        else if (row == busiest)
            row->rank = INT64_MAX / 2 - 1;
        else
            row->rank = has_notable_gap(report, row) ? gap : -1;
    }
    ARRAY_KEEP_IF(struct row, row, candidates, row->rank >= 0);
    rows_sort_by_rank(candidates);
}

static void explain_those_that_matter(const struct report *report, struct document *document)
{
    UT_array candidates = ARRAY_OF(struct row);
    list_candidates(report, &candidates);
    rank_candidates(report, &candidates);
    size_t explained = 0;
    uint64_t left_out = 0;
    ARRAY_EACH (const struct row, row, &candidates) {
        bool is_explained = explained < (is_beyond_chance(row) ? MOST_ROWS : FEW_ROWS);
        if (is_explained)
            add_explanation(report, row, document);
        explained += is_explained;
        left_out += !is_explained && is_beyond_chance(row);
    }
    if (left_out > 0)
        document_say(document, "%s had a verdict other than chance; --explain --top 0 covers all.",
                     show_many(left_out, "more row").text);
    array_free(&candidates);
}

static void add_ledger(const struct report *report, struct document *document)
{
    document_heading(document, "The gap ledger");
    document_say(document, "The six terms add up to the gap. Placement is judged against the sd "
                           "that chance would give it.");
    struct table *table = document_table(document, table_create(NULL));
    TABLE_COLUMNS(table, {report_row_heading(report), NULL, COLUMN_TEXT},
                  {"Gap", NULL, COLUMN_TIME_CHANGE});
    for (size_t term = 0; term < TERMS; term++)
        TABLE_COLUMNS(table, {term_headings[term], NULL, COLUMN_TIME_CHANGE});
    TABLE_COLUMNS(table, {"Chance sd", NULL, COLUMN_TIME});
    ARRAY_EACH (const struct row, row, &report->rows) {
        TABLE_CELLS(table, cell_taking(report_row_label(report, row)),
                    cell_integer(figures_gap(row->figures)));
        for (size_t term = 0; term < TERMS; term++)
            TABLE_CELLS(table, cell_integer(row->figures->ledger.terms[term]));
        TABLE_CELLS(table, cell_integer(ledger_chance_sd(&row->figures->ledger)));
    }
}

static void add_clocks(const struct report *report, struct document *document)
{
    const struct measures *has = &report->summary->usage->has;
    document_heading(document, "Interrupts and the other clocks");
    document_say(document, WHY_TICKS_DIFFER);
    document_say(document, WHY_CYCLES_DIFFER);
    struct table *table = document_table(document, table_create(NULL));
    TABLE_COLUMNS(table, {report_row_heading(report), NULL, COLUMN_TEXT},
                  {"Drivers' DPC/ISR", NULL, COLUMN_TIME}, {"Tracer", NULL, COLUMN_TIME},
                  {"DPC/ISR samples", NULL, COLUMN_COUNT}, {"Tick time", NULL, COLUMN_TIME},
                  {"CPU Usage in span", NULL, COLUMN_TIME}, {"Cycles", NULL, COLUMN_COUNT});
    ARRAY_EACH (const struct row, row, &report->rows) {
        const struct figures *figures = row->figures;
        TABLE_CELLS(
            table, cell_taking(report_row_label(report, row)),
            cell_if(has->dpc_isr, cell_integer(figures->dpc_isr - figures->tracer)),
            cell_if(has->dpc_isr && has->tracer, cell_integer(figures->tracer)),
            cell_if(has->sample_flags, cell_count(figures->dpc_samples + figures->isr_samples)),
            cell_if(figures->has_ticks, cell_integer(figures->tick_time)),
            cell_if(figures->has_ticks && has->cpu_usage, cell_integer(figures->tick_usage)),
            row->kind != ROW_PROCESS
                ? BLANK
                : cell_if(row->process->has_cycles, cell_count(row->process->cycles)));
    }
}

/* Its row is the first, so a large gap there needs a word. */
static void mention_idle_gap(const struct report *report, struct document *document)
{
    const struct usage *usage = report->summary->usage;
    const struct figures *idle = usage_idle(usage);
    if (report->summary->scope.selection->narrows || !figures_have_gap(idle, &usage->has) ||
        llabs(figures_gap(idle)) <= larger_measure(idle) / 100 * NOTABLE_GAP_PERCENT)
        return;
    bool sleeps = usage->sampling == SAMPLING_AWAKE && figures_gap(idle) < 0;
    document_say(document, "%s; --process Idle explains its gap.",
                 sleeps ? "Idle lacks Weight because a sleeping CPU logs no samples"
                        : "Idle's two measures differ");
}

/* With switches, Idle's own explanation covers this. */
static void explain_sleep(const struct usage *usage, struct document *document)
{
    double share = sampling_sleep_share(usage);
    if (share > 0)
        document_item(
            document, text_format("Without samples: %.0f%% of the machine", 100 * share),
            text_copy(
                "A CPU in low-power sleep logs no samples, so that time was most likely sleep. "
                "It is idle time that Idle's Weight and the total lack; other processes' "
                "Weight is not affected."));
}

void report_add_explanations(const struct report *report, struct document *document)
{
    bool explains_all = report->options.explains_all;
    explain_sleep(report->summary->usage, document);
    ARRAY_EACH (const struct row, row, &report->rows) {
        if (was_asked_for(report, row) && figures_show_activity(row->figures))
            add_explanation(report, row, document);
    }
    if (!explains_all) {
        explain_those_that_matter(report, document);
        mention_idle_gap(report, document);
    }
    if (explains_all && report->summary->usage->has.ledger)
        add_ledger(report, document);
    if (explains_all && report->input->trace)
        add_clocks(report, document);
}
