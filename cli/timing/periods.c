#include "cli/timing/periods.h"

#include "cli/views/columns.h"
#include "cli/views/completeness.h"

#include <inttypes.h>

enum {
    LEAST_CAUSE_PERCENT = 20,
    CAUSE_WIDTH = 44, /* what a line of text has room for */
    HOLDERS = COUNT_OF(((struct holders){0}).largest),
};

struct period_line {
    const struct thread *thread;
    const struct period *period;
    size_t routines[HOLDERS]; /* for each of its holders that is a driver, an index in the view's */
};

static const char *const cause_keys[] = {
    [LATE_BY_OWN_WORK] = "own_work", [LATE_BY_WAKE_UP] = "late_wake_up",
    [LATE_BY_THREAD] = "thread",     [LATE_BY_DRIVER] = "driver",
    [LATE_BY_DELAY] = "ready_delay",
};

static const struct periods *periods_of(const struct period_view *view, const struct thread *thread)
{
    return &view->latency->threads[thread->life.index].periods;
}

static int64_t worst_lateness(const struct periods *periods)
{
    const struct period *worst = array_first(&periods->worst);
    return array_count(&periods->worst) > 0 ? worst->late : 0;
}

static void add_lines(struct period_view *view, const struct thread *thread)
{
    const struct periods *periods = periods_of(view, thread);
    ARRAY_EACH (const struct period, period, &periods->worst) {
        if (period != array_first(&periods->worst) && !periods_is_glitch(periods, period->late))
            return;
        struct period_line line = {thread, period};
        for (size_t i = 0; i < HOLDERS; i++) {
            const struct routine *routine = period->holders.largest[i].routine;
            line.routines[i] = array_count(&view->routines);
            if (routine)
                array_append(&view->routines,
                             &(struct asked_routine){routine->address, routine->time}, 1);
        }
        array_append(&view->lines, &line, 1);
    }
}

static size_t shown_count(const struct period_view *view)
{
    return MIN(array_count(&view->threads), view->limit);
}

static const struct thread *thread_shown(const struct period_view *view, size_t index)
{
    return ((const struct row *)array_at(&view->threads, index))->thread;
}

struct period_view period_view_create(const struct latency *latency, const struct summary *summary,
                                      size_t limit)
{
    struct period_view view = {latency, ARRAY_OF(struct row), limit, ARRAY_OF(struct period_line),
                               ARRAY_OF(struct asked_routine)};
    EACH_THREAD (thread, summary->scope.machine) {
        const struct periods *periods = periods_of(&view, thread);
        if (periods->period == 0)
            continue;
        struct row row = row_of_thread(summary, thread);
        /* A rank is an integer, so this is its lateness in billionths of its period. */
        row.rank =
            (int64_t)MIN(1e9 * (double)worst_lateness(periods) / (double)periods->period, 1e18);
        array_append(&view.threads, &row, 1);
    }
    rows_sort_by_rank(&view.threads);
    for (size_t i = 0; i < shown_count(&view); i++)
        add_lines(&view, thread_shown(&view, i));
    return view;
}

void period_view_free(struct period_view *view)
{
    array_free(&view->threads);
    array_free(&view->lines);
    array_free(&view->routines);
}

static void add_span_cells(struct table *table, struct span span)
{
    bool has_span = span_length(span) > 0;
    TABLE_CELLS(table, cell_if(has_span, cell_integer(span.start)),
                cell_if(has_span, cell_integer(span_length(span))));
}

static void add_threads(struct document *document, const struct period_view *view)
{
    struct table *table = document_table(document, table_create("periodic_threads"));
    columns_add_thread_label(table);
    TABLE_COLUMNS(table, {"Period", "period_ms", COLUMN_FINE_TIME},
                  {"Periods", "periods", COLUMN_COUNT},
                  {"Usual work", "usual_work_ms", COLUMN_FINE_TIME},
                  {"Usual loss", "usual_loss_ms", COLUMN_FINE_TIME},
                  {"Worst late", "worst_late_ms", COLUMN_FINE_TIME},
                  {NULL, "pause_from_ms", COLUMN_TIME}, {NULL, "longest_pause_ms", COLUMN_TIME},
                  {NULL, "unfinished_from_ms", COLUMN_TIME}, {NULL, "unfinished_ms", COLUMN_TIME});
    for (size_t i = 0; i < shown_count(view); i++) {
        const struct periods *periods = periods_of(view, thread_shown(view, i));
        bool is_measured = periods->works.count > 0;
        cells_add_thread_label(table, thread_shown(view, i), false);
        TABLE_CELLS(table, cell_integer(periods->period), cell_count(periods->works.count),
                    cell_if(is_measured, cell_integer(periods->usual_work)),
                    cell_if(is_measured, cell_integer(periods->usual_loss)),
                    cell_if(is_measured, cell_integer(worst_lateness(periods))));
        add_span_cells(table, periods->pause);
        add_span_cells(table, periods->unfinished);
    }
    table_hide_if_empty(table);
}

/* What may be a glitch, and yet has no line. Returns whether there is any. */
static bool mention_long_waits(struct document *document, const struct period_view *view)
{
    bool has_any = false;
    for (size_t i = 0; i < shown_count(view); i++) {
        const struct periods *periods = periods_of(view, thread_shown(view, i));
        char *label = describe_thread(thread_shown(view, i), true);
        if (span_length(periods->pause) > 0)
            document_say(document,
                         "%s's longest pause was %s, from %s. A pause does not count as late.",
                         label, show_ms(span_length(periods->pause)).text,
                         show_moment(periods->pause.start).text);
        if (span_length(periods->unfinished) > 0)
            document_say(document,
                         "%s had not finished its period from %s when the trace ended, %s later.",
                         label, show_moment(periods->unfinished.start).text,
                         show_ms(span_length(periods->unfinished)).text);
        has_any |= span_length(periods->pause) + span_length(periods->unfinished) > 0;
        free(label);
    }
    return has_any;
}

/* For programs only. People get the worst periods, which also give a cause. */
static void add_gaps(struct document *document, const struct period_view *view)
{
    struct table *table = document_table(document, table_create("periodic_gaps"));
    columns_add_thread_label(table);
    TABLE_COLUMNS(table, {NULL, "period_ms", COLUMN_FINE_TIME}, {NULL, "gap_ms", COLUMN_FINE_TIME},
                  {NULL, "late_ms", COLUMN_FINE_TIME}, {NULL, "end_ms", COLUMN_MOMENT});
    table_hide_from_people(table);
    for (size_t i = 0; i < shown_count(view); i++) {
        const struct periods *periods = periods_of(view, thread_shown(view, i));
        ARRAY_EACH (const struct period_gap, gap, &periods->longest_gaps) {
            int64_t late = span_length(gap->span) - periods->period;
            if (gap != array_first(&periods->longest_gaps) && !periods_is_glitch(periods, late))
                break;
            cells_add_thread_label(table, thread_shown(view, i), false);
            TABLE_CELLS(table, cell_integer(periods->period), cell_integer(span_length(gap->span)),
                        cell_integer(late), cell_integer(gap->span.end));
        }
    }
}

/* NULL for a thread, and for the tracer's interrupt, whose routine is of no interest. */
static const char *routine_at(const struct period_view *view, const struct period_line *line,
                              size_t holder)
{
    const struct driver *driver = holder_driver(&line->period->holders.largest[holder]);
    return driver && !driver->is_tracer
               ? routine_name(array_at(&view->routines, line->routines[holder]))
               : NULL;
}

static char *describe_holder(const struct holder *holder, const char *routine)
{
    const struct thread *thread = holder->thread;
    if (!thread)
        return text_copy(routine ? routine : TRACER_LABEL);
    char *text =
        text_format("%s %s%s(%" PRId64 ")", thread->process->name, thread->name ? thread->name : "",
                    thread->name ? " " : "", id_number(thread->life.id));
    if (holder->priority != PRIORITY_UNKNOWN)
        text_append(&text, ", priority %d", holder->priority);
    return text;
}

static char *describe_wake_up(const struct period *period)
{
    char *text = text_format("%s %s late", period->has_ready ? "woken" : "started",
                             show_ms(period->late_wake_up).text);
    char *waker = describe_thread(period->waker, true);
    if (waker)
        text_append(&text, " by %s", waker);
    free(waker);
    return text;
}

/* Takes over the cause. It goes on the last of the lines, an array of char *, if it fits there. */
static void add_cause(UT_array *lines, size_t width, char *cause)
{
    char **last = array_count(lines) > 0 ? array_at(lines, array_count(lines) - 1) : NULL;
    if (last && strlen(*last) + strlen("; ") + strlen(cause) <= width) {
        text_append(last, "; %s", cause);
        free(cause);
    } else {
        array_append(lines, &cause, 1);
    }
}

/* The main cause and any other large ones, in lines of up to `width`. There is at least one. */
static UT_array describe_causes(const struct period_view *view, const struct period_line *line,
                                size_t width)
{
    const struct period *period = line->period;
    int64_t least = MAX(period->late / 100 * LEAST_CAUSE_PERCENT, 1);
    bool is_held = period->cause == LATE_BY_THREAD || period->cause == LATE_BY_DRIVER;
    UT_array lines = ARRAY_OF(char *);
    if (period->cause == LATE_BY_OWN_WORK)
        add_cause(&lines, width,
                  text_copy(period->extra_work == 0 ? "on time"
                            : view->latency->scope.machine->counts.interrupts > 0
                                ? "its own work"
                                : "its own work, or DPCs and ISRs"));
    if (period->cause == LATE_BY_DELAY)
        add_cause(&lines, width,
                  text_copy(period->holders.time < least ? "ready, on an idle CPU"
                                                         : "many threads or drivers"));
    if (period->cause == LATE_BY_WAKE_UP || period->late_wake_up >= least)
        add_cause(&lines, width, describe_wake_up(period));
    for (size_t i = 0; i < HOLDERS; i++) {
        const struct holder *holder = &period->holders.largest[i];
        if (MIN(holder->time, period->extra_loss + period->late_wake_up) >= least ||
            (i == 0 && is_held))
            add_cause(&lines, width, describe_holder(holder, routine_at(view, line, i)));
    }
    return lines;
}

static void add_holders(struct table *table, const struct period_view *view,
                        const struct period_line *line)
{
    struct table *holders = table_add_detail(table, table_create("held_by"));
    TABLE_COLUMNS(holders, {NULL, "total_ms", COLUMN_TIME}, {NULL, "pid", COLUMN_ID},
                  {NULL, "name", COLUMN_TEXT}, {NULL, "tid", COLUMN_ID},
                  {NULL, "thread_name", COLUMN_TEXT}, {NULL, "priority", COLUMN_ID},
                  {NULL, "driver", COLUMN_TEXT}, {NULL, "routine", COLUMN_TEXT});
    for (size_t i = 0; i < HOLDERS && line->period->holders.largest[i].time > 0; i++) {
        const struct holder *holder = &line->period->holders.largest[i];
        const struct thread *thread = holder->thread;
        TABLE_CELLS(
            holders, cell_integer(holder->time), cell_pid(thread),
            cell_text(thread ? thread->process->name : NULL), cell_tid(thread),
            cell_text(thread ? thread->name : NULL),
            cell_if(thread && holder->priority != PRIORITY_UNKNOWN, cell_integer(holder->priority)),
            cell_text(thread ? NULL : holder_driver(holder)->name),
            cell_text(routine_at(view, line, i)));
    }
}

static void add_cells(struct table *table, const struct period_view *view,
                      const struct period_line *line, size_t width)
{
    const struct period *period = line->period;
    UT_array causes = describe_causes(view, line, width);
    cells_add_thread_label(table, line->thread, false);
    TABLE_CELLS(
        table, cell_integer(period->span.start), cell_integer(period->late),
        cell_integer(span_length(period->span)), cell_integer(period->work),
        cell_if(period->has_ready, cell_integer(period->ready)), cell_integer(period->preempted),
        cell_if(view->latency->scope.machine->counts.interrupts, cell_integer(period->interrupted)),
        cell_integer(period->extra_work),
        cell_if(period->wake_up.earlier[0] != NEVER, cell_integer(period->late_wake_up)),
        cell_tid(period->waker), cell_text(period->late > 0 ? cause_keys[period->cause] : NULL));
    ARRAY_EACH (char *, cause, &causes) {
        for (size_t i = 1; cause != array_first(&causes) && i < table_width(table); i++)
            TABLE_CELLS(table, BLANK);
        TABLE_CELLS(table, cell_taking(*cause));
    }
    array_free(&causes);
}

static struct table *start_lines(struct document *document, const char *key)
{
    struct table *table = document_table(document, table_create(key));
    columns_add_thread_label(table);
    /* This hides only the columns so far. For people, the heading names the thread. */
    table_hide_from_people(table);
    TABLE_COLUMNS(
        table, {"At (s)", "time_ms", COLUMN_MOMENT}, {"Late", "late_ms", COLUMN_FINE_TIME},
        {"Took", "took_ms", COLUMN_FINE_TIME}, {"Work", "work_ms", COLUMN_FINE_TIME},
        {"Ready", "ready_ms", COLUMN_FINE_TIME}, {"Preempted", "preempted_ms", COLUMN_FINE_TIME},
        {"DPC/ISR", "dpc_isr_ms", COLUMN_FINE_TIME}, {NULL, "extra_work_ms", COLUMN_FINE_TIME},
        {NULL, "late_wake_up_ms", COLUMN_FINE_TIME}, {NULL, "waker_tid", COLUMN_ID},
        {NULL, "cause", COLUMN_TEXT}, {"Cause", "explanation", COLUMN_TEXT});
    return table;
}

static void make_line(struct table *table, size_t index, const void *context)
{
    const struct period_view *view = context;
    add_cells(table, view, array_at(&view->lines, index), SIZE_MAX);
    add_holders(table, view, array_at(&view->lines, index));
}

/* Returns whether there are any. */
static bool add_lines_for_people(struct document *document, const struct period_view *view)
{
    const struct thread *thread = NULL;
    struct table *table = NULL;
    ARRAY_EACH (const struct period_line, line, &view->lines) {
        if (!periods_is_glitch(periods_of(view, line->thread), line->period->late))
            continue;
        if (line->thread != thread) {
            thread = line->thread;
            char *label = describe_thread(thread, false);
            document_heading(document, "The worst periods of %s", label);
            free(label);
            table = start_lines(document, NULL);
        }
        add_cells(table, view, line, view->is_for_page ? SIZE_MAX : CAUSE_WIDTH);
    }
    return thread != NULL;
}

static bool has_late_waker(const struct period_view *view)
{
    ARRAY_EACH (const struct period_line, line, &view->lines) {
        const struct period *period = line->period;
        if (period->cause == LATE_BY_WAKE_UP && period->waker &&
            periods_is_glitch(periods_of(view, line->thread), period->late))
            return true;
    }
    return false;
}

void document_periods(struct document *document, const struct period_view *view, const char *lack)
{
    size_t count = array_count(&view->threads);
    document_section(document, "Periodic threads", count, view->limit, lack);
    if (count == 0 && !lack)
        document_say(document, "A thread needs %d periods in the range to count as one.",
                     FEWEST_PERIODS);
    add_threads(document, view);
    add_gaps(document, view);
    struct table *all = start_lines(document, "worst_periods");
    table_hide_from_people(all);
    table_make_rows(all, array_count(&view->lines), make_line, view);
    bool has_lines = add_lines_for_people(document, view);
    if (has_lines)
        document_say(document,
                     "Took is from the wake-up to the end of the work, and is the sum of the next "
                     "four. Late is the time lost and the work beyond what is usual, with any late "
                     "wake-up.");
    bool has_long_waits = mention_long_waits(document, view);
    if ((has_long_waits && view->latency->has_ready_records) || has_late_waker(view))
        document_say(document, "\"etlcmp critical-path\" shows what a thread was waiting for.");
    if (!has_lines && array_count(&view->lines) > 0)
        document_say(document, "No %speriod was late by a twentieth of its length.",
                     has_long_waits ? "other " : "");
}

static int compare_glitches(const void *left, const void *right)
{
    const struct glitch *a = left;
    const struct glitch *b = right;
    int order = COMPARE(b->period->late, a->period->late);
    return order ? order : COMPARE(a->line, b->line);
}

static int compare_ranks(const void *left, const void *right)
{
    int order = COMPARE(((const struct glitch *)left)->rank, ((const struct glitch *)right)->rank);
    return order ? order : compare_glitches(left, right);
}

struct glitches glitches_find(const struct period_view *view)
{
    struct glitches glitches = {ARRAY_OF(struct glitch)};
    for (size_t i = 0; i < array_count(&view->lines); i++) {
        const struct period_line *line = array_at(&view->lines, i);
        const struct periods *periods = periods_of(view, line->thread);
        size_t rank = (size_t)(line->period - (const struct period *)array_first(&periods->worst));
        if (!periods_is_glitch(periods, line->period->late))
            continue;
        array_append(&glitches.worst, &(struct glitch){line->thread, line->period, i, rank}, 1);
        glitches.has_more |= rank + 1 == periods->limit;
    }
    glitches.has_more |= array_count(&glitches.worst) > MOST_GLITCHES;
    array_sort(&glitches.worst, compare_ranks);
    array_truncate(&glitches.worst, MOST_GLITCHES);
    array_sort(&glitches.worst, compare_glitches);
    return glitches;
}

char *glitch_describe_cause(const struct period_view *view, const struct glitch *glitch)
{
    UT_array lines = describe_causes(view, array_at(&view->lines, glitch->line), SIZE_MAX);
    char *cause = text_copy(*(char **)array_first(&lines));
    texts_free(&lines);
    return cause;
}
