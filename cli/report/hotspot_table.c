/* --by module, --by function and --by line. */
#include "cli/output/numbers.h"
#include "cli/report/report.h"
#include "cli/saved/keys.h"
#include "cli/views/completeness.h"

#include <inttypes.h>

static void add_columns(struct table *table, const struct report *report, enum hotspot_kind kind,
                        const char *name_key)
{
    const char *heading = kind == HOTSPOT_MODULE ? "Module" : "Function";
    TABLE_COLUMNS(table, {heading, kind == HOTSPOT_LINE ? "function" : name_key, COLUMN_TEXT});
    if (kind == HOTSPOT_LINE)
        TABLE_COLUMNS(table, {"Line", NULL, COLUMN_TEXT}, {NULL, "file", COLUMN_TEXT},
                      {NULL, "line", COLUMN_ID});
    TABLE_COLUMNS(
        table, {"Count", "samples", COLUMN_COUNT, .is_optional = true},
        {"Weight", "weight_ms", COLUMN_TIME},
        {"sd", "weight_sd_ms", COLUMN_TIME, .is_optional = true},
        {NULL, "weight_percent", COLUMN_NUMBER},
        {"%", "percent", COLUMN_NUMBER, .is_last_in_csv = true},
        {NULL, "inclusive_samples", COLUMN_COUNT},
        {"Inclusive", "inclusive_weight_ms", COLUMN_TIME},
        {"Incl. sd", "inclusive_weight_sd_ms", COLUMN_TIME, .is_optional = true},
        {"Incl. %", "inclusive_percent", COLUMN_NUMBER, .is_last_in_csv = true},
        {report->hotspots->has_estimates ? "Est. CPU" : NULL, "estimated_cpu_ms", COLUMN_TIME},
        {NULL, "inclusive_estimated_cpu_ms", COLUMN_TIME});
}

/* Some hotspots, and whether any is Idle's. That is no part of the busy time. */
struct spot_sum {
    struct hotspot spot;
    bool holds_idle;
};

static void add_to_sum(struct spot_sum *sum, const struct hotspot *spot,
                       const struct process *process)
{
    hotspot_add(&sum->spot, spot);
    sum->holds_idle |= process_is_idle(process);
}

static struct cell cell_share(const struct report *report, int64_t weight, bool holds_idle)
{
    if (holds_idle && report->code_scale.percent_of == PERCENT_OF_BUSY)
        return UNKNOWN;
    return cell_percent((double)weight, scale_base(&report->code_scale).weight);
}

static void add_line(struct table *table, const struct hotspot *spot, bool is_sum)
{
    const char *path = spot->file ? spot->file->path : NULL;
    char *label = path ? text_copy(text_base_name(path)) : NULL;
    if (spot->line)
        text_append(&label, ":%" PRIu32, spot->line);
    TABLE_CELLS(table, is_sum ? BLANK : cell_taking(label), cell_text(path),
                cell_if(spot->line, cell_count(spot->line)));
}

static void add_cells(struct table *table, const struct report *report, enum hotspot_kind kind,
                      const struct hotspot *spot, bool holds_idle, bool is_sum)
{
    const struct summary *summary = report->summary;
    bool has_inclusive = report->hotspots->has_inclusive_weight;
    TABLE_CELLS(table, cell_text(spot->name));
    if (kind == HOTSPOT_LINE)
        add_line(table, spot, is_sum);
    TABLE_CELLS(table, cell_if(summary->usage->has.count, cell_count(spot->samples)),
                cell_integer(spot->weight),
                is_sum ? BLANK
                       : cell_if(summary->usage->has.count && spot->samples,
                                 cell_integer(sampling_error(spot->weight, spot->samples))),
                cell_percent((double)spot->weight, scale_base(&report->scale).weight),
                cell_share(report, spot->weight, holds_idle));
    if (is_sum)
        TABLE_CELLS(table, BLANK, BLANK, BLANK, BLANK);
    else
        TABLE_CELLS(table, cell_if(has_inclusive, cell_count(spot->inclusive_samples)),
                    cell_if(has_inclusive, cell_integer(spot->inclusive_weight)),
                    cell_if(has_inclusive, cell_integer(sampling_error(spot->inclusive_weight,
                                                                       spot->inclusive_samples))),
                    cell_if(has_inclusive, cell_share(report, spot->inclusive_weight, holds_idle)));
    TABLE_CELLS(table, cell_if(report->hotspots->has_estimates, cell_integer(spot->estimate)),
                cell_if(report->hotspots->has_estimates && has_inclusive && !is_sum,
                        cell_integer(spot->inclusive_estimate)));
}

/* Takes over the name. */
static void add_sum(struct table *table, const struct report *report, enum hotspot_kind kind,
                    struct spot_sum sum, char *name)
{
    sum.spot.name = name;
    add_cells(table, report, kind, &sum.spot, sum.holds_idle, true);
    table->footer_rows++;
    free(name);
}

struct table *report_hotspot_table(const struct report *report, const struct hotspots *hotspots,
                                   const struct process *process, enum hotspot_kind kind,
                                   size_t limit)
{
    const UT_array *spots = hotspots_of(hotspots, process, kind);
    struct table *table = table_create(hotspot_keys[kind]);
    struct spot_sum rest = {0};
    add_columns(table, report, kind, "name");
    for (size_t i = 0; i < array_count(spots); i++) {
        if (i < limit)
            add_cells(table, report, kind, array_at(spots, i), process_is_idle(process), false);
        else
            add_to_sum(&rest, array_at(spots, i), process);
    }
    if (array_count(spots) > limit)
        add_sum(table, report, kind, rest,
                text_format("%s more", show_count(array_count(spots) - limit).text));
    return table;
}

struct spot_row {
    const struct hotspot *spot;
    const struct process *process;
    int64_t rank;
    bool is_by_name;
};

static int compare_spot_rows(const void *left, const void *right)
{
    const struct spot_row *a = left;
    const struct spot_row *b = right;
    int order = a->is_by_name ? strcmp(a->spot->name, b->spot->name) : COMPARE(b->rank, a->rank);
    order = order ? order : hotspot_compare(a->spot, b->spot);
    return order ? order : lifetime_compare(&a->process->life, &b->process->life);
}

static int64_t rank_of(enum sort_key key, const struct spot_row *row)
{
    switch (key) {
    case SORT_INCLUSIVE:
        return row->spot->inclusive_weight;
    case SORT_COUNT:
        return (int64_t)row->spot->samples;
    case SORT_PID:
        return -(int64_t)row->process->life.id;
    case SORT_CPU_USAGE:
        return row->spot->estimate;
    default:
        return row->spot->weight;
    }
}

void report_add_hotspot_details(const struct report *report, const struct hotspots *hotspots,
                                const struct process *process, struct table *table)
{
    /* Modules come with functions, so that a saved summary can stand in for the trace in a diff. */
    enum hotspot_kind last = report->options.hotspot_kind;
    for (enum hotspot_kind kind = 0; last != HOTSPOT_KINDS && kind <= last; kind++)
        table_add_detail(
            table, report_hotspot_table(report, hotspots, process, kind, report->options.limit));
}

static void list_rows(const struct report *report, enum hotspot_kind kind, UT_array *rows)
{
    ARRAY_EACH (const struct row, process, &report->processes) {
        ARRAY_EACH (const struct hotspot, spot,
                    hotspots_of(report_shown_hotspots(report), process->process, kind)) {
            struct spot_row row = {spot, process->process,
                                   .is_by_name = report->options.sort == SORT_NAME};
            row.rank = rank_of(report->options.sort, &row);
            array_append(rows, &row, 1);
        }
    }
    array_sort(rows, compare_spot_rows);
}

static void mention_missing_lines(const struct profile *profile, struct document *document)
{
    uint64_t count = 0;
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        const struct frame *frame = stack_leaf(stack)->frame;
        count += frame->function->is_named && frame->line == 0 ? stack->count : 0;
    }
    if (count > 0)
        document_say(document,
                     "No PDB gives a line for %s in named functions; each such function has a row "
                     "without one.",
                     show_many(count, "sample").text);
}

static void introduce(const struct report *report, struct document *document)
{
    char *scale = report->options.is_percent_of_given
                      ? scale_describe(&report->code_scale)
                      : weight_scale_describe((int64_t)scale_base(&report->code_scale).weight,
                                              &report->input->coverage.selected);
    document_say(document, "Times in ms. %s", scale);
    free(scale);
    document_say(document, "Weight is by the sampled address, Inclusive by the whole stack, and sd "
                           "is their sampling error.");
    if (report->hotspots->has_estimates)
        document_say(document,
                     "Est. CPU shares out each thread's exact CPU Usage as its samples fall.");
    document_merging(document, &report->merging);
    if (report->profile)
        document_stack_coverage(document, report->profile,
                                report->options.hotspot_kind == HOTSPOT_MODULE ? GROUP_ALL
                                                                               : GROUP_NONE);
    if (report->profile && report->options.hotspot_kind == HOTSPOT_LINE)
        mention_missing_lines(report->profile, document);
}

static void add_footer(struct table *table, const struct report *report, struct spot_sum sum,
                       char *name)
{
    cells_add_name_alone(table, NULL);
    TABLE_CELLS(table, BLANK, BLANK);
    add_sum(table, report, report->options.hotspot_kind, sum, name);
}

/* The process or the merged program that all rows are of, or NULL. */
static const struct process *only_process(const struct report *report)
{
    const struct process *only = NULL;
    ARRAY_EACH (const struct row, row, &report->processes) {
        const struct process *process = merged_process(&report->merging, row->process);
        if (only && process != only)
            return NULL;
        only = process;
    }
    return only;
}

void report_add_hotspots(const struct report *report, struct document *document)
{
    enum hotspot_kind kind = report->options.hotspot_kind;
    UT_array rows = ARRAY_OF(struct spot_row);
    size_t limit = report->options.limit;
    struct spot_sum rest = {0};
    struct spot_sum unattributed = {0};
    struct spot_sum total = {0};
    const struct process *only = only_process(report);
    list_rows(report, kind, &rows);
    introduce(report, document);
    if (only) {
        char *label = merged_label(&report->merging, only);
        document_heading(document, "%s", label);
        free(label);
    }
    struct table *table = document->csv_table = document_table(document, table_create(NULL));
    columns_add_merged(table);
    TABLE_COLUMNS(table, {only ? NULL : "Process", NULL, COLUMN_TEXT});
    add_columns(table, report, kind, kind == HOTSPOT_MODULE ? "module" : "function");
    for (size_t i = 0; i < array_count(&rows); i++) {
        const struct spot_row *row = array_at(&rows, i);
        add_to_sum(&total, row->spot, row->process);
        if (i >= limit) {
            add_to_sum(&rest, row->spot, row->process);
            continue;
        }
        cells_add_merged(table, &report->merging, row->process);
        TABLE_CELLS(table, cell_taking(merged_label(&report->merging, row->process)));
        add_cells(table, report, kind, row->spot, process_is_idle(row->process), false);
    }
    ARRAY_EACH (const struct row, process, &report->processes)
        unattributed.spot.estimate +=
            report->hotspots->has_estimates
                ? process_unattributed_time(report->summary, process->process)
                : 0;
    total.spot.estimate += unattributed.spot.estimate;
    if (array_count(&rows) > limit)
        add_footer(table, report, rest,
                   text_format("%s more", show_count(array_count(&rows) - limit).text));
    if (unattributed.spot.estimate > 0) {
        add_footer(table, report, unattributed, text_copy("Unattributed"));
        document_say(document,
                     "Unattributed is the time of threads that ran but were never sampled.");
    }
    add_footer(table, report, total, text_copy("Total"));
    if (report->options.least_merged == MERGE_EVERY_PROGRAM)
        document_table(document, report_program_table(report));
    array_free(&rows);
}
