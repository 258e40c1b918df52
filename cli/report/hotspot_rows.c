#include "cli/report/hotspot_rows.h"

#include "cli/saved/keys.h"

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
    struct shown name;
    struct hotspot spot;
    bool holds_idle;
};

static void add_to_sum(struct spot_sum *sum, const struct spot_row *row)
{
    hotspot_add(&sum->spot, row->spot);
    sum->holds_idle |= process_is_idle(row->process);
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

struct spot_table {
    const struct report *report;
    enum hotspot_kind kind;
    bool is_main;
    struct spot_sum sums[3];
    size_t count; /* of the rows, which the sums follow */
    struct spot_row rows[];
};

static void make_row(struct table *table, size_t index, const void *context)
{
    const struct spot_table *all = context;
    const struct merging *merging = &all->report->merging;
    if (index < all->count) {
        const struct spot_row *row = &all->rows[index];
        if (all->is_main) {
            cells_add_merged(table, merging, row->process);
            TABLE_CELLS(table, cell_taking(merged_label(merging, row->process)));
        }
        add_cells(table, all->report, all->kind, row->spot, process_is_idle(row->process), false);
        return;
    }
    const struct spot_sum *sum = &all->sums[index - all->count];
    struct hotspot spot = sum->spot;
    spot.name = sum->name.text;
    if (all->is_main) {
        cells_add_name_alone(table, NULL);
        TABLE_CELLS(table, BLANK, BLANK);
    }
    add_cells(table, all->report, all->kind, &spot, sum->holds_idle, true);
}

/* Returns how many there are. */
static size_t list_sums(const struct spot_list *list, struct spot_sum *sums)
{
    struct spot_sum rest = {
        show_format("%s more", show_count(list->count - MIN(list->count, list->limit)).text)};
    struct spot_sum total = {{"Total"}, {.estimate = list->unattributed}};
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        add_to_sum(&total, &list->rows[i]);
        if (i >= list->limit)
            add_to_sum(&rest, &list->rows[i]);
    }
    if (list->count > list->limit)
        sums[count++] = rest;
    if (list->unattributed > 0)
        sums[count++] = (struct spot_sum){{"Unattributed"}, {.estimate = list->unattributed}};
    if (list->is_main)
        sums[count++] = total;
    return count;
}

struct table *spot_table_create(const struct report *report, const struct spot_list *list)
{
    size_t count = MIN(list->count, list->limit);
    struct spot_table *all = memory_alloc(1, sizeof *all + count * sizeof *all->rows);
    *all = (struct spot_table){report, list->kind, list->is_main, .count = count};
    for (size_t i = 0; i < count; i++)
        all->rows[i] = list->rows[i];

    struct table *table = table_create(list->is_main ? NULL : hotspot_keys[list->kind]);
    if (list->is_main) {
        columns_add_merged(table);
        TABLE_COLUMNS(table, {list->shows_processes ? "Process" : NULL, NULL, COLUMN_TEXT});
    }
    add_columns(table, report, list->kind,
                !list->is_main                 ? "name"
                : list->kind == HOTSPOT_MODULE ? "module"
                                               : "function");
    table->owned = all;
    table->rows_left_out = list->count - count;
    table->footer_rows = list_sums(list, all->sums);
    table_make_rows(table, count + table->footer_rows, make_row, all);
    return table;
}
