/* A history as JSON, and its changes as CSV. */
#include "cli/trend/view.h"
#include "cli/views/labels.h"

static const char *const tracked_keys[] = {"cpu_usage", "weight", "burst_score"};
static const char *const mover_keys[] = {"modules", "functions", "programs"};

/* What the rows of a table under one series are made from. */
struct series_context {
    const struct trend_view *view;
    const struct series *series;
};

static bool is_csv(const struct trend_view *view)
{
    return option_is(view->arguments, OPTION_FORMAT, "csv");
}

static struct cell cell_value(const struct series *series, double value)
{
    return cell_real(value_as_shown(series, value));
}

static struct cell cell_run(const struct series *series, size_t observation)
{
    return cell_text(run_at(series, observation)->name);
}

static struct table *mover_table(const struct causes *causes, enum mover_kind kind)
{
    struct table *table = table_create(mover_keys[kind]);
    TABLE_COLUMNS(table, {NULL, "name", COLUMN_TEXT}, {NULL, "program", COLUMN_TEXT},
                  {NULL, "before_ms", COLUMN_TIME}, {NULL, "after_ms", COLUMN_TIME},
                  {NULL, "change_ms", COLUMN_TIME_CHANGE});
    ARRAY_EACH (const struct mover, mover, &causes->movers[kind])
        TABLE_CELLS(table, cell_text(mover->name), cell_text(mover->program),
                    cell_time(mover->times[SIDE_BASE]), cell_time(mover->times[SIDE_NEW]),
                    cell_time(mover_change(mover)));
    return table;
}

static void add_change_columns(struct table *table, bool for_csv)
{
    TABLE_COLUMNS(
        table, {NULL, for_csv ? "name" : NULL, COLUMN_TEXT},
        {NULL, for_csv ? "group" : NULL, COLUMN_TEXT},
        {NULL, for_csv ? "measure" : NULL, COLUMN_TEXT}, {NULL, "kind", COLUMN_TEXT},
        {NULL, "first_run", COLUMN_TEXT}, {NULL, "last_run_before", COLUMN_TEXT},
        {NULL, "change_percent", COLUMN_PERCENT_CHANGE},
        {NULL, "lower_bound_percent", COLUMN_PERCENT_CHANGE},
        {NULL, "upper_bound_percent", COLUMN_PERCENT_CHANGE}, {NULL, "before", COLUMN_NUMBER},
        {NULL, "after", COLUMN_NUMBER}, {NULL, "place.certainty_percent", COLUMN_NUMBER},
        {NULL, "place.earliest_run", COLUMN_TEXT}, {NULL, "place.latest_run", COLUMN_TEXT},
        {NULL, "last_run_of_drift", COLUMN_TEXT}, {NULL, "explanation", COLUMN_TEXT},
        {NULL, for_csv ? "tags_before" : NULL, COLUMN_TEXT});
    columns_add_labels(table, false, for_csv);
}

static void add_change_row(struct table *table, const struct trend_view *view,
                           const struct shown_change *shown)
{
    const struct series *series = shown->series;
    const struct change *change = shown->change;
    const UT_array *tags_before = &run_at(series, change->last_before)->labels.tags;
    bool is_step = !change->is_drift;
    TABLE_CELLS(table, cell_text(series->name), cell_text(series->group->value),
                cell_text(tracked_keys[series->group->tracked]),
                cell_text(is_step ? "step" : "drift"), cell_run(series, change->first),
                cell_run(series, change->last_before),
                cell_real(change_percent(series, change, change->size)),
                cell_real(change_percent(series, change, change->size - change->margin)),
                cell_real(change_percent(series, change, change->size + change->margin)),
                cell_value(series, level_before(series, change)),
                cell_value(series, level_after(series, change)),
                is_step ? cell_real(100 * change->certainty) : ABSENT,
                cell_if(is_step, cell_run(series, change->earliest)),
                cell_if(is_step, cell_run(series, change->latest)),
                cell_if(!is_step, cell_run(series, change->last)),
                cell_taking(explain_change(view, shown)), cell_taking(tags_describe(tags_before)));
    cells_add_labels(table, &run_at(series, change->first)->labels);
    table_add_detail(table, tags_record(tags_before))->key = "tags_before";
    for (enum mover_kind kind = 0; kind < MOVER_KINDS; kind++) {
        if (shown->causes.has_movers[kind])
            table_add_detail(table, mover_table(&shown->causes, kind));
    }
}

static void make_any_change_row(struct table *table, size_t index, const void *context)
{
    const struct trend_view *view = context;
    add_change_row(table, view, array_at(&view->changes, index));
}

static void make_change_row(struct table *table, size_t index, const void *context)
{
    const struct series_context *of = context;
    add_change_row(table, of->view, trend_changes_of(of->view, of->series).first + index);
}

static void make_swap_row(struct table *table, size_t index, const void *context)
{
    const struct series_context *of = context;
    const struct host_swap *swap = array_at(&of->series->trend.swaps, index);
    TABLE_CELLS(table, cell_run(of->series, swap->first), cell_run(of->series, swap->last_before),
                cell_real(size_percent(swap->size)), cell_integer(swap->is_notable),
                cell_taking(explain_swap(of->view, of->series, swap)));
}

static void make_host_row(struct table *table, size_t index, const void *context)
{
    const struct series_context *of = context;
    const struct trend *trend = &of->series->trend;
    TABLE_CELLS(table, cell_taking(host_label(of->view->history, host_at(of->series, index))),
                cell_value(of->series, trend_host_level(trend, index)));
}

static void make_used_row(struct table *table, size_t index, const void *context)
{
    const struct series *series = ((const struct series_context *)context)->series;
    const struct observation *observation = trend_at(&series->trend, index);
    TABLE_CELLS(table, cell_run(series, index), cell_value(series, series_at(series, index)->value),
                cell_value(series, trend_usual(&series->trend, observation->host, index)),
                cell_integer(observation->is_odd));
}

static void make_omitted_row(struct table *table, size_t index, const void *context)
{
    const struct series_context *of = context;
    const struct series_run *omitted = array_at(&of->series->omitted, index);
    TABLE_CELLS(table, cell_text(omitted->run->name),
                cell_taking(explain_series_omission(of->series, omitted)));
}

static struct table *add_detail(struct table *table, const char *key, struct series_context of,
                                size_t rows, row_maker *make_row)
{
    struct table *detail = table_add_detail(table, table_create(key));
    detail->owned = NEW(struct series_context, of.view, of.series);
    table_make_rows(detail, rows, make_row, detail->owned);
    return detail;
}

static void add_series_details(struct table *table, struct series_context of)
{
    const struct series *series = of.series;
    struct table *detail =
        add_detail(table, "changes", of, trend_changes_of(of.view, series).count, make_change_row);
    add_change_columns(detail, false);
    detail = add_detail(table, "host_swaps", of, array_count(&series->trend.swaps), make_swap_row);
    TABLE_COLUMNS(detail, {NULL, "first_run", COLUMN_TEXT}, {NULL, "last_run_before", COLUMN_TEXT},
                  {NULL, "difference_percent", COLUMN_PERCENT_CHANGE},
                  {NULL, "is_beyond_noise", COLUMN_FLAG}, {NULL, "explanation", COLUMN_TEXT});
    detail = add_detail(table, "hosts", of, series->trend.host_count, make_host_row);
    TABLE_COLUMNS(detail, {NULL, "name", COLUMN_TEXT}, {NULL, "level", COLUMN_NUMBER});
    detail = add_detail(table, "runs", of, array_count(&series->used), make_used_row);
    TABLE_COLUMNS(detail, {NULL, "file", COLUMN_TEXT}, {NULL, "value", COLUMN_NUMBER},
                  {NULL, "level", COLUMN_NUMBER}, {NULL, "is_odd", COLUMN_FLAG});
    detail = add_detail(table, "left_out", of, array_count(&series->omitted), make_omitted_row);
    TABLE_COLUMNS(detail, {NULL, "file", COLUMN_TEXT}, {NULL, "reason", COLUMN_TEXT});
}

static void make_series_row(struct table *table, size_t index, const void *context)
{
    const struct trend_view *view = context;
    const struct series *series = *(struct series **)array_at(&view->history->series, index);
    TABLE_CELLS(table, cell_text(series->name), cell_text(series->group->value),
                cell_text(tracked_keys[series->group->tracked]),
                cell_real(size_percent(series->trend.noise)), cell_count(series_absences(series)),
                cell_if(trend_is_long_enough(&series->trend),
                        cell_count(array_count(&series->trend.changes))),
                cell_if(view->is_gate, cell_text(outcome_name(series->alarm.outcome))),
                cell_if(view->is_gate, cell_taking(explain_alarm(view, series))));
    add_series_details(table, (struct series_context){view, series});
}

static void make_run_row(struct table *table, size_t index, const void *context)
{
    const struct trend_view *view = context;
    const struct history_run *run = array_at(&view->history->runs, index);
    TABLE_CELLS(table, cell_text(run->name), cell_taking(text_decode(text_as_raw(run->path))),
                cell_integer(!run->omission),
                run->omission ? cell_taking(explain_run_omission(view, run)) : UNKNOWN);
    cells_add_labels(table, &run->labels);
}

/* A file with only its headings must not be taken for a steady history. */
static void note_what_csv_lacks(const struct history *history, struct diagnostics *diagnostics)
{
    size_t swaps = 0;
    size_t short_series = 0;
    size_t left_out = history_left_out(history);
    ARRAY_EACH_POINTER (const struct series, series, &history->series) {
        swaps += array_count(&series->trend.swaps);
        short_series += !trend_is_long_enough(&series->trend);
        left_out += array_count(&series->omitted);
    }
    char *text = NULL;
    if (swaps > 0)
        text_append(&text, "%s, where no change can be seen; ", show_many(swaps, "host swap").text);
    if (short_series > 0)
        text_append(&text, "%zu series with too few runs to look for changes; ", short_series);
    if (left_out > 0)
        text_append(&text, "%s left out; ", show_many(left_out, "run").text);
    if (text)
        diagnostics_add(diagnostics, DIAGNOSTIC_NOT_IN_CSV,
                        "CSV has only the changes, and not these: %s--format json has them", text);
    free(text);
}

void trend_add_data(const struct trend_view *view, struct document *document)
{
    const struct history *history = view->history;
    if (is_csv(view)) {
        note_what_csv_lacks(history, &document->diagnostics);
        document->csv_table = document_table(document, table_create("changes"));
        add_change_columns(document->csv_table, true);
        table_make_rows(document->csv_table, array_count(&view->changes), make_any_change_row,
                        view);
        return;
    }
    struct table *record = document_table(document, record_create(""));
    record_add(record, NULL, "verdict", COLUMN_TEXT,
               cell_if(view->is_gate, cell_text(outcome_name(history->outcome))));
    record_add(record, NULL, "per_second", COLUMN_FLAG,
               cell_integer(history->request.is_per_second));
    record_add(record, NULL, "group_by", COLUMN_TEXT, cell_text(history->request.group_tag));
    record_add(record, NULL, "recent", COLUMN_COUNT, cell_count(history->request.recent));

    struct table *table = document_table(document, table_create("series"));
    TABLE_COLUMNS(table, {NULL, "name", COLUMN_TEXT}, {NULL, "group", COLUMN_TEXT},
                  {NULL, "measure", COLUMN_TEXT}, {NULL, "noise_percent", COLUMN_NUMBER},
                  {NULL, "runs_without_it", COLUMN_COUNT}, {NULL, "changes_found", COLUMN_COUNT},
                  {NULL, "verdict", COLUMN_TEXT}, {NULL, "explanation", COLUMN_TEXT});
    table_make_rows(table, array_count(&history->series), make_series_row, view);

    table = document_table(document, table_create("runs"));
    TABLE_COLUMNS(table, {NULL, "file", COLUMN_TEXT}, {NULL, "path", COLUMN_TEXT},
                  {NULL, "is_used", COLUMN_FLAG}, {NULL, "reason", COLUMN_TEXT});
    columns_add_labels(table, false, false);
    table_make_rows(table, array_count(&history->runs), make_run_row, view);
}
