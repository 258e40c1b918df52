#include "cli/diff/diff.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/page/states.h"
#include "cli/views/columns.h"

#include <math.h>

enum {
    DEFAULT_ROWS = 15,
    PAGE_ROWS = 200,
    DETAILED_PROGRAMS = 3,
    DETAIL_ROWS = 5,
    PAGE_DETAIL_ROWS = 15,
};

static struct cell time_if(bool is_known, double time)
{
    return cell_if(is_known, cell_time(time));
}

/* Whether it is on both sides, and so neither appeared nor vanished. */
static bool is_on_both_sides(const struct compared_row *row)
{
    return row->runs_with_it[SIDE_BASE] > 0 && row->runs_with_it[SIDE_NEW] > 0;
}

static const char *presence_of(const struct compared_row *row)
{
    return row->runs_with_it[SIDE_BASE] == 0  ? "appeared"
           : row->runs_with_it[SIDE_NEW] == 0 ? "vanished"
                                              : "both";
}

/* Programs get the means of all the runs, and under "judged" what people get: those without the
 * outliers. */
static void add_change_columns(struct table *table, const char *heading)
{
    TABLE_COLUMNS(table, {heading, NULL, COLUMN_TEXT}, {NULL, "name", COLUMN_TEXT},
                  {NULL, "presence", COLUMN_TEXT}, {NULL, "base_ms", COLUMN_TIME},
                  {NULL, "new_ms", COLUMN_TIME}, {NULL, "change_ms", COLUMN_TIME_CHANGE},
                  {NULL, "change_percent", COLUMN_PERCENT_CHANGE},
                  {"Base", "judged.base_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {"New", "judged.new_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {"Change", "judged.change_ms", COLUMN_TIME_CHANGE, .is_last_in_csv = true},
                  {"%", "judged.change_percent", COLUMN_PERCENT_CHANGE, .is_last_in_csv = true},
                  {NULL, "judged.base_runs", COLUMN_COUNT, .is_last_in_csv = true},
                  {NULL, "judged.new_runs", COLUMN_COUNT, .is_last_in_csv = true});
}

static void add_means(struct table *table, bool is_known, const struct estimate *estimate)
{
    TABLE_CELLS(table, time_if(is_known, estimate->means[SIDE_BASE]),
                time_if(is_known, estimate->means[SIDE_NEW]), time_if(is_known, estimate->change));
}

static void add_change_cells(struct table *table, const struct compared_row *row,
                             enum measure measure)
{
    const struct estimate *estimates[] = {&row->overall[measure], &row->estimates[measure]};
    bool is_known = !row->lacks[measure];
    TABLE_CELLS(table, cell_text(row->name), cell_text(row->program ? row->program : row->name),
                cell_text(presence_of(row)));
    for (size_t i = 0; i < COUNT_OF(estimates); i++) {
        add_means(table, is_known, estimates[i]);
        TABLE_CELLS(table, cell_if(is_known, cell_percent(estimates[i]->change,
                                                          estimates[i]->means[SIDE_BASE])));
    }
    for (enum side side = 0; side < SIDES; side++)
        TABLE_CELLS(table, cell_count(design_runs_on(row->design, side)));
}

static bool has_details(const struct comparison *comparison, const struct compared_row *program,
                        enum detail_kind kind)
{
    return comparison->has_details[kind] && (kind != DETAIL_ROLE || program->has_roles);
}

static struct table *detail_table(const struct comparison *comparison,
                                  const struct compared_row *program, enum detail_kind kind,
                                  size_t limit)
{
    static const char *const keys[] = {"modules", "functions", "roles", "threads"};
    static const char *const headings[] = {"Module (Weight)", "Function (Weight)", "Role",
                                           "Thread"};
    enum measure measure = comparison_detail_measure(comparison, kind);
    struct table *table = table_create(keys[kind]);
    add_change_columns(table, headings[kind]);
    TABLE_COLUMNS(table,
                  {measure == MEASURE_WEIGHT ? "Sampling sd" : NULL, "sampling_sd_ms", COLUMN_TIME},
                  {"", NULL, COLUMN_TEXT});
    size_t count = MIN(array_count(&program->details[kind]), limit);
    table->rows_left_out = array_count(&program->details[kind]) - count;
    for (size_t i = 0; i < count; i++) {
        const struct compared_row *row =
            *(struct compared_row **)array_at(&program->details[kind], i);
        double error = compared_sampling_error(row);
        bool is_noise = measure == MEASURE_WEIGHT && row->rank < 2 * error;
        add_change_cells(table, row, measure);
        TABLE_CELLS(table, time_if(measure == MEASURE_WEIGHT, error),
                    is_noise                 ? cell_text("within noise")
                    : !is_on_both_sides(row) ? cell_text(presence_of(row))
                                             : BLANK);
    }
    return table;
}

static struct table *band_table(const struct compared_row *row)
{
    struct bands bands[] = {compared_bands(row, SIDE_BASE), compared_bands(row, SIDE_NEW), {true}};
    struct table *table = table_create("band_changes");
    TABLE_COLUMNS(table, {"% of time at a core's", "side", COLUMN_TEXT});
    columns_add_bands(table);
    for (size_t band = 0; band < BANDS; band++)
        bands[SIDES].shares[band] = bands[SIDE_NEW].shares[band] - bands[SIDE_BASE].shares[band];
    for (size_t i = 0; i < COUNT_OF(bands) && bands[SIDE_BASE].is_known && bands[SIDE_NEW].is_known;
         i++) {
        TABLE_CELLS(table, cell_text(i == SIDE_BASE ? "base" : i == SIDE_NEW ? "new" : "change"));
        cells_add_bands(table, &bands[i]);
    }
    table_hide_if_empty(table);
    return table;
}

static void add_program_columns(struct table *table, const struct comparison *comparison)
{
    bool shows_weight =
        comparison->measure == MEASURE_CPU_USAGE && comparison->has[QUANTITY_WEIGHT];
    add_change_columns(table, "Process");
    TABLE_COLUMNS(table, {NULL, "judged.lower_bound_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {NULL, "judged.upper_bound_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {NULL, "judged.threshold_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {NULL, "lower_bound_ms", COLUMN_TIME}, {NULL, "upper_bound_ms", COLUMN_TIME},
                  {NULL, "threshold_ms", COLUMN_TIME}, {NULL, "runs_needed", COLUMN_COUNT},
                  {shows_weight ? "W. base" : NULL, NULL, COLUMN_TIME},
                  {shows_weight ? "W. new" : NULL, NULL, COLUMN_TIME},
                  {shows_weight ? "W. change" : NULL, NULL, COLUMN_TIME_CHANGE},
                  {NULL, "weight.base_ms", COLUMN_TIME}, {NULL, "weight.new_ms", COLUMN_TIME},
                  {NULL, "weight.change_ms", COLUMN_TIME_CHANGE},
                  {NULL, "weight.sampling_sd_ms", COLUMN_TIME}, {NULL, "verdict", COLUMN_TEXT},
                  {NULL, "explanation", COLUMN_TEXT}, {"Verdict", NULL, COLUMN_TEXT},
                  {NULL, "base_unseen_ms", COLUMN_TIME}, {NULL, "new_unseen_ms", COLUMN_TIME},
                  {NULL, "second_look_ms", COLUMN_TIME}, {NULL, "role", COLUMN_TEXT},
                  {NULL, "outliers", COLUMN_COUNT, .is_last_in_csv = true},
                  {NULL, "is_slow_more_often", COLUMN_FLAG, .is_last_in_csv = true},
                  {.attribute = STATE_ATTRIBUTE});
}

static void add_bounds(struct table *table, const struct compared_row *row, bool has_bounds,
                       const struct judgement *judgement)
{
    TABLE_CELLS(table, time_if(has_bounds, judgement->lower), time_if(has_bounds, judgement->upper),
                time_if(row->judgement.outcome != OUTCOME_NOT_JUDGED, judgement->threshold));
}

static void add_program_cells(struct table *table, const struct comparison *comparison,
                              const struct compared_row *row)
{
    const struct estimate *judged = &row->estimates[comparison->measure];
    const struct estimate *weight = &row->overall[MEASURE_WEIGHT];
    const struct judgement *judgement = &row->judgement;
    const char *verdict = outcome_name(judgement->outcome);
    char *text = diff_explain(comparison, row);
    bool has_weight = comparison->has[QUANTITY_WEIGHT] && !row->lacks[QUANTITY_WEIGHT];
    bool is_known = !row->lacks[comparison->measure];
    add_change_cells(table, row, comparison->measure);
    add_bounds(table, row, judged->has_error && is_known, judgement);
    add_bounds(table, row, row->overall[comparison->measure].has_error && is_known,
               &row->overall_judgement);
    TABLE_CELLS(table,
                cell_if(verdict && judgement->runs_needed, cell_count(judgement->runs_needed)));
    add_means(table, has_weight, &row->estimates[QUANTITY_WEIGHT]);
    TABLE_CELLS(table, has_weight ? time_if(true, weight->means[SIDE_BASE]) : ABSENT,
                time_if(has_weight, weight->means[SIDE_NEW]), time_if(has_weight, weight->change),
                time_if(has_weight, compared_sampling_error(row)), cell_text(verdict),
                cell_taking(text),
                verdict                  ? cell_text(verdict)
                : !is_on_both_sides(row) ? cell_text(presence_of(row))
                                         : BLANK);
    struct estimate unseen = compared_unseen(comparison, row, comparison->measure);
    TABLE_CELLS(table, time_if(comparison->has_unseen, unseen.means[SIDE_BASE]),
                time_if(comparison->has_unseen, unseen.means[SIDE_NEW]),
                row->obstacles && !row->is_missing ? time_if(true, row->obstacles->second_look)
                                                   : UNKNOWN,
                cell_text(row->role), row->outliers ? cell_count(row->outliers->count) : UNKNOWN,
                cell_if(row->outliers, cell_integer(compared_is_slow_more_often(row))),
                cell_text(outcome_state(judgement->outcome)));
}

static void add_own_details(struct table *table, const struct comparison *comparison,
                            const struct compared_row *row)
{
    table_add_detail(table, band_table(row));
    if (row->judgement.outcome != OUTCOME_NOT_JUDGED)
        table_add_detail(table, diff_run_table(comparison, row));
}

static void make_program_row(struct table *table, size_t index, const void *context)
{
    const struct diff *diff = context;
    const struct comparison *comparison = diff->comparison;
    const struct compared_row *row = index < array_count(&diff->rows)
                                         ? *(struct compared_row **)array_at(&diff->rows, index)
                                         : comparison->total;
    add_program_cells(table, comparison, row);
    if (!is_for_page(diff->arguments) && !option_is(diff->arguments, OPTION_FORMAT, "json"))
        return;
    for (size_t i = 0; i < DETAIL_KINDS && row != comparison->total; i++) {
        enum detail_kind kind = (i + DETAIL_ROLE) % DETAIL_KINDS;
        if (has_details(comparison, row, kind))
            table_add_detail(table, detail_table(comparison, row, kind,
                                                 is_for_page(diff->arguments)
                                                     ? row_limit(diff->arguments, PAGE_DETAIL_ROWS)
                                                     : SIZE_MAX));
    }
    add_own_details(table, comparison, row);
}

void diff_add_tables(struct diff *diff, struct document *document)
{
    const struct comparison *comparison = diff->comparison;
    size_t limit =
        row_limit(diff->arguments, is_for_page(diff->arguments) ? PAGE_ROWS : DEFAULT_ROWS);
    ARRAY_EACH (struct compared_row *, row, &comparison->programs) {
        if (array_count(&diff->rows) < limit || (*row)->is_selected)
            array_append(&diff->rows, row, 1);
    }
    struct table *total = document_table(document, record_create("total"));
    add_program_columns(total, comparison);
    add_program_cells(total, comparison, comparison->total);
    add_own_details(total, comparison, comparison->total);
    table_hide_from_people(total);

    struct table *table = document_table(document, table_create("processes"));
    add_program_columns(table, comparison);
    table_make_rows(table, array_count(&diff->rows) + 1, make_program_row, diff);
    /* CSV has no other place for the total. */
    table->footer_rows = !option_is(diff->arguments, OPTION_FORMAT, "csv");
    table->omits_rest = true;
    document->csv_table = table;
    table->rows_left_out = array_count(&comparison->programs) - array_count(&diff->rows);
    if (table->rows_left_out > 0)
        document_say(document, "Left out: %s with smaller changes; --top 0 shows all.",
                     show_many(table->rows_left_out, "process").text);
}

static void add_part(struct document *document, struct table *table)
{
    table->key = NULL;
    table_hide_if_empty(table);
    document_table(document, table);
}

void diff_add_total_bands(const struct diff *diff, struct document *document)
{
    if (diff->comparison->judges_selection)
        return;
    struct table *table = band_table(diff->comparison->total);
    if (table_height(table) > 0)
        document_heading(document, "How bursty the total is");
    add_part(document, table);
}

void diff_add_details(const struct diff *diff, struct document *document)
{
    const struct comparison *comparison = diff->comparison;
    size_t limit = row_limit(diff->arguments, DETAIL_ROWS);
    size_t left_out = 0;
    size_t shown = 0;
    ARRAY_EACH (struct compared_row *, entry, &comparison->programs) {
        const struct compared_row *row = *entry;
        bool matters =
            comparison->judges_selection ? row->is_selected : row->rank > row->judgement.threshold;
        /* Services that are selected together in one host have no details of their own. */
        bool is_bare = row->program && array_count(&row->details[DETAIL_THREAD]) == 0;
        if (!matters || row->is_missing || is_bare || shown++ >= DETAILED_PROGRAMS)
            continue;
        document_heading(document, "The largest changes in %s", row->name);
        for (size_t i = 0; i < DETAIL_KINDS; i++) {
            enum detail_kind kind = (i + DETAIL_ROLE) % DETAIL_KINDS;
            if (!has_details(comparison, row, kind))
                continue;
            struct table *table = detail_table(comparison, row, kind, limit);
            left_out += table->rows_left_out;
            add_part(document, table);
        }
        add_part(document, band_table(row));
    }
    if (left_out > 0)
        document_say(document, "Left out of the largest changes: %s; --top 0 shows all.",
                     show_many(left_out, "smaller row").text);
    if (shown > 0 && comparison->has[QUANTITY_WEIGHT] && !comparison->has_details[DETAIL_FUNCTION])
        document_say(document, "To see modules and functions too, compare the traces, or summaries "
                               "from: etlcmp TRACE --by function --format json");
}
