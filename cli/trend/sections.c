/* A history for people: a table of its series, then what there is to say of each. */
#include "cli/output/delivery.h"
#include "cli/trend/view.h"
#include "cli/views/header.h"
#include "cli/views/labels.h"

enum {
    FEW_SERIES = 5, /* of more, only those with something to tell get a section */
    MOST_CHARTS = 20,
    MOST_MOVERS = 5,
    MOST_NAMED = 8,
    LEFT_OUT_ROWS = 10,
};

static void make_series_row(struct table *table, size_t index, const void *context)
{
    const struct trend_view *view = context;
    const struct series *series = *(struct series **)array_at(&view->history->series, index);
    const struct trend *trend = &series->trend;
    size_t runs = trend_length(trend);
    size_t changes = array_count(&trend->changes);
    const struct change *latest = changes > 0 ? array_at(&trend->changes, changes - 1) : NULL;
    TABLE_CELLS(table, cell_taking(series_label(view, series)), cell_count(runs),
                cell_count(trend->odd_count),
                runs > 0 ? cell_real(value_as_shown(series, series_at(series, runs - 1)->value))
                         : UNKNOWN,
                cell_real(size_percent(trend->noise)),
                cell_if(trend_is_long_enough(trend), cell_count(changes)),
                latest ? cell_real(change_percent(series, latest, latest->size)) : BLANK,
                latest ? cell_date(run_at(series, latest->first)->labels.start_filetime) : BLANK,
                cell_text(outcome_name(series->alarm.outcome)));
}

static void say_units(const struct trend_view *view, struct document *document)
{
    const struct history *history = view->history;
    bool has[TRACKED_KINDS] = {0};
    MAP_EACH (const struct history_group, group, &history->groups)
        has[group->tracked] = true;
    if (has[TRACKED_BURST_SCORE])
        document_say(document, "Burst scores, from 100 to 800. Dates are in UTC.");
    else
        document_say(document, "%s in ms%s%s. Dates are in UTC.",
                     tracked_name(has[TRACKED_CPU_USAGE] ? TRACKED_CPU_USAGE : TRACKED_WEIGHT),
                     history->request.is_per_second ? " per second" : "",
                     has[TRACKED_CPU_USAGE] && has[TRACKED_WEIGHT]
                         ? ", or Weight where most runs have no switches"
                         : "");
    if (has[TRACKED_CPU_USAGE] && view->request.asked.excludes_dpc_isr)
        document_say(document, RUNS_EXCLUDE_DPC_ISR);
}

static void add_series_table(const struct trend_view *view, struct document *document)
{
    struct table *table = document_table(document, table_create(NULL));
    TABLE_COLUMNS(table, {"Series", NULL, COLUMN_TEXT}, {"Runs", NULL, COLUMN_COUNT},
                  {"Odd", NULL, COLUMN_COUNT}, {"Latest run", NULL, COLUMN_NUMBER},
                  {"Noise %", NULL, COLUMN_NUMBER}, {"Changes", NULL, COLUMN_COUNT},
                  {"Latest change", NULL, COLUMN_PERCENT_CHANGE}, {"Since", NULL, COLUMN_TEXT},
                  {view->is_gate ? "Verdict" : NULL, NULL, COLUMN_TEXT});
    table_make_rows(table, array_count(&view->history->series), make_series_row, view);
}

static void say_how_many_more(char **text, size_t count, size_t named)
{
    if (count > named)
        text_append(text, ", and %s more that JSON lists", show_count(count - named).text);
}

static void say_hosts(char **text, const struct trend_view *view, const struct series *series)
{
    const struct trend *trend = &series->trend;
    for (size_t host = 0; host < MIN(trend->host_count, MOST_NAMED); host++) {
        char *label = host_label(view->history, host_at(series, host));
        text_append(text, "%s%s on %s", host > 0 ? ", " : "The level is now ",
                    show_value(series, trend_host_level(trend, host)).text, label);
        free(label);
    }
    say_how_many_more(text, trend->host_count, MOST_NAMED);
    text_append(text, "%s", trend->host_count > 0 ? ". " : "");
}

static void say_odd_runs(char **text, const struct series *series)
{
    const struct trend *trend = &series->trend;
    size_t named = 0;
    for (size_t run = trend_length(trend); run-- > 0 && named < MOST_NAMED;) {
        if (trend_at(trend, run)->is_odd)
            text_append(text, "%s%s (%s)", named++ > 0 ? ", " : "Odd runs, the latest first: ",
                        run_at(series, run)->name,
                        show_change(series, trend_usual(trend, trend_at(trend, run)->host, run),
                                    trend_residual(trend, run))
                            .text);
    }
    say_how_many_more(text, trend->odd_count, named);
    text_append(text, "%s", named > 0 ? ". " : "");
}

static void say_about_runs(const struct trend_view *view, const struct series *series,
                           struct document *document)
{
    char *text = text_copy("");
    say_hosts(&text, view, series);
    say_odd_runs(&text, series);
    if (series_absences(series) > 0)
        text_append(&text, "It is missing from %s. ",
                    show_many(series_absences(series), "run").text);
    if (!trend_is_long_enough(&series->trend))
        text_append(&text, "There are too few runs to look for changes. ");
    else if (array_count(&series->trend.changes) == 0)
        text_append(&text, "No lasting change was found. ");
    document_say(document, "%.*s", (int)strlen(text) - 1, text);
    free(text);
}

static void add_movers(const struct causes *causes, struct document *document)
{
    static const char *const kinds[] = {"module (Weight)", "function (Weight)", "program"};
    struct table *table = document_table(document, table_create(NULL));
    size_t left_out = 0;
    TABLE_COLUMNS(table, {"What moved, in the mean of the hosts", NULL, COLUMN_TEXT},
                  {"Kind", NULL, COLUMN_TEXT}, {"Before", NULL, COLUMN_TIME},
                  {"After", NULL, COLUMN_TIME}, {"Change", NULL, COLUMN_TIME_CHANGE});
    for (size_t i = 0; i < MOVER_KINDS; i++) {
        enum mover_kind kind = (i + MOVER_PROGRAM) % MOVER_KINDS;
        size_t count = array_count(&causes->movers[kind]);
        left_out += count - MIN(count, MOST_MOVERS);
        for (size_t place = 0; place < MIN(count, MOST_MOVERS); place++) {
            const struct mover *mover = array_at(&causes->movers[kind], place);
            TABLE_CELLS(table,
                        mover->program ? cell_format("%s in %s", mover->name, mover->program)
                                       : cell_text(mover->name),
                        cell_text(kinds[kind]), cell_time(mover->times[SIDE_BASE]),
                        cell_time(mover->times[SIDE_NEW]), cell_time(mover_change(mover)));
        }
    }
    table_hide_if_empty(table);
    if (left_out > 0)
        document_say(document, "JSON lists %s more that moved.", show_count(left_out).text);
    else if (table_height(table) == 0 && causes->has_movers[MOVER_MODULE])
        document_say(document, "No module or function moved by more than its noise.");
}

static void add_change(const struct trend_view *view, const struct shown_change *shown,
                       struct document *document)
{
    const struct change *change = shown->change;
    document_item(
        document,
        text_format(
            change->is_drift ? "A slow drift of %s, from %s" : "A step of %s at %s",
            show_change(shown->series, level_before(shown->series, change), change->size).text,
            run_at(shown->series, change->first)->name),
        explain_change(view, shown));
    add_movers(&shown->causes, document);
}

static void add_events(const struct trend_view *view, const struct series *series,
                       struct document *document)
{
    struct change_list changes = trend_changes_of(view, series);
    size_t earlier = array_count(&series->trend.changes) - changes.count;
    size_t swaps = array_count(&series->trend.swaps);
    size_t earlier_swaps = swaps - MIN(swaps, row_limit(view->arguments, TREND_CHANGES));
    if (earlier + earlier_swaps > 0)
        document_say(document, "Left out: %s and %s from earlier on; --top 0 shows all.",
                     show_many(earlier, "change").text, show_many(earlier_swaps, "host swap").text);
    for (size_t i = 0; i < changes.count; i++)
        add_change(view, &changes.first[i], document);
    for (size_t i = earlier_swaps; i < swaps; i++) {
        const struct host_swap *swap = array_at(&series->trend.swaps, i);
        document_item(document, text_format("A host swap at %s", run_at(series, swap->first)->name),
                      explain_swap(view, series, swap));
    }
}

static void add_section(const struct trend_view *view, const struct series *series, bool has_chart,
                        struct document *document)
{
    char *label = series_label(view, series);
    bool is_page = is_for_page(view->arguments);
    has_chart &= trend_length(&series->trend) > 0;
    /* A page's chart brings its heading. */
    if (is_page && has_chart)
        trend_add_chart(view, series, label, document);
    else
        document_heading(document, "%s", label);
    if (!is_page && has_chart)
        trend_add_plot(view, series, document);
    say_about_runs(view, series, document);
    add_events(view, series, document);
    if (view->is_gate && series->alarm.outcome)
        document_item(document, text_format("%s: %s", label, outcome_name(series->alarm.outcome)),
                      explain_alarm(view, series));
    free(label);
}

/* Lower is sooner. */
enum interest {
    INTEREST_REGRESSION,
    INTEREST_UNFIT,
    INTEREST_CHANGED,
    INTEREST_NONE,
};

static enum interest interest_of(const struct trend_view *view, const struct series *series)
{
    if (view->is_gate && series->alarm.outcome >= OUTCOME_UNFIT)
        return series->alarm.outcome == OUTCOME_UNFIT ? INTEREST_UNFIT : INTEREST_REGRESSION;
    return array_count(&series->trend.changes) + array_count(&series->trend.swaps) > 0
               ? INTEREST_CHANGED
               : INTEREST_NONE;
}

static void add_series_sections(const struct trend_view *view, struct document *document)
{
    const UT_array *all = &view->history->series;
    size_t quiet_limit = is_for_page(view->arguments) ? MOST_CHARTS : FEW_SERIES;
    size_t shown = 0;
    for (enum interest interest = 0; interest <= INTEREST_NONE; interest++) {
        ARRAY_EACH_POINTER (const struct series, series, all) {
            if (interest_of(view, series) == interest &&
                (interest != INTEREST_NONE || array_count(all) <= quiet_limit))
                add_section(view, series, shown++ < MOST_CHARTS, document);
        }
    }
    if (MIN(shown, MOST_CHARTS) < array_count(all))
        document_item(document, text_copy("The other series"),
                      text_format("%s have no chart here; select them with --process.",
                                  show_count(array_count(all) - MIN(shown, MOST_CHARTS)).text));
}

/* Frees the reason. */
static void say_omission(struct document *document, const struct history_run *run, char *reason)
{
    document_say(document, "%s: %s.", run->name, reason);
    free(reason);
}

static void add_left_out(const struct trend_view *view, struct document *document)
{
    const struct history *history = view->history;
    size_t limit = row_limit(view->arguments, LEFT_OUT_ROWS);
    size_t count = history_left_out(history);
    size_t shown = 0;
    ARRAY_EACH_POINTER (const struct series, series, &history->series)
        count += array_count(&series->omitted);
    if (count > 0)
        document_heading(document, "Runs that are left out");
    for (size_t i = array_count(&history->runs); i-- > 0;) {
        const struct history_run *run = array_at(&history->runs, i);
        if (run->omission && shown++ < limit)
            say_omission(document, run, explain_run_omission(view, run));
    }
    ARRAY_EACH_POINTER (const struct series, series, &history->series) {
        for (size_t i = array_count(&series->omitted); i-- > 0 && shown++ < limit;) {
            const struct series_run *omitted = array_at(&series->omitted, i);
            say_omission(document, omitted->run, explain_series_omission(series, omitted));
        }
    }
    if (count > limit)
        document_say(document, "There are %s more; --top 0 shows all.",
                     show_count(count - limit).text);
}

static void mention_weight(const struct trend_view *view, struct document *document)
{
    ARRAY_EACH (const struct shown_change, shown, &view->changes) {
        const UT_array *movers = shown->causes.movers;
        if (shown->series->group->tracked == TRACKED_CPU_USAGE &&
            array_count(&movers[MOVER_MODULE]) + array_count(&movers[MOVER_FUNCTION]) > 0) {
            document_item(document, text_copy("Modules and functions are measured by Weight"),
                          text_copy("That comes from samples, so their changes need not add up to "
                                    "the change in CPU Usage. To see why the two differ, give the "
                                    "runs on either side to \"etlcmp diff\"."));
            return;
        }
    }
}

static void suggest_details(const struct trend_view *view, struct document *document)
{
    ARRAY_EACH (const struct shown_change, shown, &view->changes) {
        if (!shown->causes.has_movers[MOVER_MODULE] &&
            array_count(&shown->causes.runs[SIDE_NEW]) > 0) {
            document_item(
                document, text_copy("To see the modules and functions that moved"),
                text_copy("Record samples too, and save the summaries with --by function."));
            return;
        }
    }
}

void trend_add_sections(const struct trend_view *view, struct document *document)
{
    if (array_count(&view->history->series) > 0) {
        say_units(view, document);
        if (!is_for_page(view->arguments))
            document_say(document, "In a chart, * is a run or the mean of some, o an odd run, ^ a "
                                   "step, ~ a drift, and | a host swap.");
        add_series_table(view, document);
    }
    trend_add_verdicts(view, document);
    add_series_sections(view, document);
    mention_weight(view, document);
    suggest_details(view, document);
    add_left_out(view, document);
}
