/* --by module, --by function and --by line. */
#include "cli/report/hotspot_rows.h"
#include "cli/views/completeness.h"

struct table *report_hotspot_table(const struct report *report, const struct hotspots *hotspots,
                                   const struct process *process, enum hotspot_kind kind,
                                   size_t limit)
{
    UT_array rows = ARRAY_OF(struct spot_row);
    ARRAY_EACH (const struct hotspot, spot, hotspots_of(hotspots, process, kind))
        array_append(&rows, &(struct spot_row){spot, process}, 1);
    struct table *table = spot_table_create(
        report, &(struct spot_list){kind, array_first(&rows), array_count(&rows), limit});
    array_free(&rows);
    return table;
}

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

static bool is_listed(const struct report *report, const struct row *process)
{
    return !process->holds_idle || report->options.has_idle_code;
}

static void list_rows(const struct report *report, enum hotspot_kind kind, UT_array *rows)
{
    ARRAY_EACH (const struct row, process, &report->processes) {
        if (!is_listed(report, process))
            continue;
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

static char *describe_code_scale(const struct report *report)
{
    if (report->options.is_percent_of_given)
        return scale_describe(&report->code_scale);
    return weight_scale_describe((int64_t)scale_base(&report->code_scale).weight,
                                 &report->input->coverage.selected);
}

void report_mention_code_scale(const struct report *report, struct document *document)
{
    char *scale = describe_code_scale(report);
    document_say(document, "A row's modules and functions have a scale of their own. %s", scale);
    free(scale);
}

static void introduce(const struct report *report, struct document *document)
{
    char *scale = describe_code_scale(report);
    document_say(document, "Times in ms. %s%s", scale,
                 report->options.is_percent_of_given && !report->options.has_idle_code
                     ? " Idle is left out."
                     : "");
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

/* The process or the merged program that all rows are of, or NULL. */
static const struct process *only_process(const struct report *report)
{
    const struct process *only = NULL;
    ARRAY_EACH (const struct row, row, &report->processes) {
        const struct process *process = merged_process(&report->merging, row->process);
        if (!is_listed(report, row))
            continue;
        if (only && process != only)
            return NULL;
        only = process;
    }
    return only;
}

static int64_t unattributed_time(const struct report *report)
{
    int64_t time = 0;
    ARRAY_EACH (const struct row, row, &report->processes)
        time +=
            is_listed(report, row) ? process_unattributed_time(report->summary, row->process) : 0;
    return report->hotspots->has_estimates ? time : 0;
}

void report_add_hotspots(const struct report *report, struct document *document)
{
    enum hotspot_kind kind = report->options.hotspot_kind;
    UT_array rows = ARRAY_OF(struct spot_row);
    const struct process *only = only_process(report);
    list_rows(report, kind, &rows);
    introduce(report, document);
    if (only) {
        char *label = merged_label(&report->merging, only);
        /* On a page, a heading would end the section that a selection replaces. */
        if (report->options.is_page)
            document_say(document, "%s", label);
        else
            document_heading(document, "%s", label);
        free(label);
    }
    struct spot_list list = {kind,
                             array_first(&rows),
                             array_count(&rows),
                             report->options.limit,
                             .is_main = true,
                             .shows_processes = !only,
                             .unattributed = unattributed_time(report)};
    document->csv_table = document_table(document, spot_table_create(report, &list));
    if (list.unattributed > 0)
        document_say(document,
                     "Unattributed is the time of threads that ran but were never sampled.");
    if (report->options.least_merged == MERGE_EVERY_PROGRAM)
        document_table(document, report_program_table(report));
    array_free(&rows);
}
