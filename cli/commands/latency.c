#include "analysis/timing/latency.h"

#include "analysis/usage/health.h"
#include "cli/output/delivery.h"
#include "cli/timing/periods.h"
#include "cli/views/columns.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"

enum {
    DEFAULT_ROWS = 10,
    FEW_PERIODS = 3, /* of each thread, when all threads are shown */
};

/* In the order of the choices of --sort. */
enum thread_order {
    BY_WORST_DELAY,
    BY_MEDIAN_DELAY,
    BY_P99_DELAY,
    BY_READY,
    BY_WAITING,
    BY_RUNNING,
};

static const char *const order_headings[] = {
    [BY_WORST_DELAY] = "Threads, by their worst ready delay",
    [BY_MEDIAN_DELAY] = "Threads, by their median ready delay",
    [BY_P99_DELAY] = "Threads, by the 99th percentile of their ready delays",
    [BY_READY] = "Threads, by their ready time",
    [BY_WAITING] = "Threads, by their waiting time",
    [BY_RUNNING] = "Threads, by their running time",
};

struct view {
    const struct latency *latency;
    const struct summary *summary;
    size_t limit;
    UT_array rows; /* struct row */
    enum thread_order order;
    const struct input_request *request;
};

static struct cell cell_percentile(const struct distribution *distribution, unsigned percent)
{
    return distribution->count > 0 ? cell_integer(distribution_percentile(distribution, percent))
                                   : UNKNOWN;
}

static const struct thread_timing *timing_at(const struct view *view, size_t index)
{
    return &view->latency
                ->threads[((const struct row *)array_at(&view->rows, index))->thread->life.index];
}

static void make_thread_row(struct table *table, size_t index, const void *context)
{
    const struct view *view = context;
    const struct thread_timing *timing = timing_at(view, index);
    const struct wait_total *usual =
        array_count(&timing->waits) ? array_first(&timing->waits) : NULL;
    bool is_split = view->latency->has_ready_records;
    /* If breaks have hidden all that a sum is made of, it is unknown rather than 0. */
    bool is_whole = !timing->has_left_out;
    cells_add_thread_label(table, timing->thread, false);
    TABLE_CELLS(table,
                cell_integer(thread_figures(view->summary->usage, timing->thread)->cpu_usage),
                cell_if(is_split && (timing->delays.count || timing->ready || is_whole),
                        cell_integer(timing->ready)),
                cell_if(is_split && (usual || is_whole), cell_integer(timing->waiting)),
                cell_if(timing->off_cpu || (is_split && is_whole), cell_integer(timing->off_cpu)),
                cell_count(timing->delays.count), cell_percentile(&timing->delays, 50),
                cell_percentile(&timing->delays, 99), cell_percentile(&timing->delays, 100),
                usual ? cell_wait_reason(usual->reason) : UNKNOWN,
                cell_command_line(view->request, timing->thread->process));
    struct table *waits = table_add_detail(table, table_create("wait_reasons"));
    TABLE_COLUMNS(waits, {NULL, "reason", COLUMN_TEXT}, {NULL, "count", COLUMN_COUNT},
                  {NULL, "total_ms", COLUMN_TIME});
    ARRAY_EACH (const struct wait_total, total, &timing->waits)
        TABLE_CELLS(waits, cell_wait_reason(total->reason), cell_count(total->count),
                    cell_integer(total->time));
}

static const char *lack_for_threads(const struct view *view, bool needs_ready_records)
{
    if (!view->summary->usage->has.cpu_usage)
        return "context switches";
    if (view->latency->left_out.count > 0)
        return "the switches that are missing";
    return needs_ready_records && !view->latency->has_ready_records ? "ReadyThread records" : NULL;
}

static const char *lack_for_drivers(const struct view *view)
{
    return view->summary->scope.machine->counts.interrupts > 0 ? NULL : "DPC and ISR records";
}

static void add_threads(const struct view *view, struct document *document)
{
    bool is_split = view->latency->has_ready_records;
    document_section(document, order_headings[view->order], array_count(&view->rows), view->limit,
                     lack_for_threads(view, false));
    struct table *table = document->csv_table = document_table(document, table_create("threads"));
    columns_add_thread_label(table);
    TABLE_COLUMNS(table, {"Running", "running_ms", COLUMN_TIME},
                  {is_split ? "Ready" : NULL, "ready_ms", COLUMN_TIME},
                  {is_split ? "Waiting" : NULL, "waiting_ms", COLUMN_TIME},
                  {is_split ? NULL : "Off CPU", "off_cpu_ms", COLUMN_TIME},
                  {NULL, "ready_delay.count", COLUMN_COUNT},
                  {"Delay: median", "ready_delay.median_ms", COLUMN_FINE_TIME},
                  {"99%", "ready_delay.p99_ms", COLUMN_FINE_TIME},
                  {"worst", "ready_delay.worst_ms", COLUMN_FINE_TIME},
                  {"Main wait", "main_wait_reason", COLUMN_TEXT},
                  column_command_line(view->request));
    table_make_rows(table, MIN(array_count(&view->rows), view->limit), make_thread_row, view);
    table_hide_if_empty(table);
}

static bool is_on_idle_cpu(const struct delay *delay)
{
    const struct thread *thread = delay->threads.largest[0].thread;
    return thread && process_is_idle(thread->process);
}

/* People also get its process, if that is not the delayed thread's own. */
static struct cell cell_other_thread(const struct delay *delay, const struct thread *thread,
                                     bool is_for_people)
{
    char *label = describe_thread(thread, true);
    if (!is_for_people || !thread || !thread->name || process_is_idle(thread->process) ||
        thread->process == delay->wait.thread->process)
        return cell_taking(label);
    struct cell cell = cell_format("%s %s", thread->process->name, label);
    free(label);
    return cell;
}

static struct cell cell_holder(const struct delay *delay, bool is_for_people)
{
    if (delay->interrupts.time * 2 > span_length(delay->span))
        return cell_text(holder_driver(delay->interrupts.largest)->name);
    return is_on_idle_cpu(delay)
               ? cell_text("nobody (idle CPU)")
               : cell_other_thread(delay, delay->threads.largest[0].thread, is_for_people);
}

static struct cell cell_waker(const struct delay *delay, bool is_for_people)
{
    const struct wait *wait = &delay->wait;
    if (wait->is_woken)
        return wait->is_woken_by_dpc ? cell_text("a DPC")
                                     : cell_other_thread(delay, wait->waker, is_for_people);
    if (!is_on_idle_cpu(delay))
        return cell_text("(preempted)");
    return cell_text(wait->cpu != wait->left_cpu ? "(changed CPU)" : "(yielded)");
}

static void add_delays(const struct view *view, struct document *document)
{
    document_section(document, "The worst ready delays (in brackets, TIDs)",
                     array_count(&view->latency->worst_delays), SIZE_MAX,
                     lack_for_threads(view, true));
    struct table *table = document_table(document, table_create("worst_delays"));
    TABLE_COLUMNS(table, {"At (s)", "time_ms", COLUMN_MOMENT},
                  {"Delay", "delay_ms", COLUMN_FINE_TIME}, {NULL, "cpu", COLUMN_ID},
                  {"CPU", "holder_cpu", COLUMN_ID});
    columns_add_thread_label(table);
    TABLE_COLUMNS(table, {"Held by", NULL, COLUMN_TEXT}, {NULL, "held_by", COLUMN_TEXT},
                  {NULL, "holder_tid", COLUMN_ID}, {NULL, "holder_ms", COLUMN_TIME},
                  {NULL, "driver", COLUMN_TEXT}, {NULL, "dpc_isr_ms", COLUMN_TIME},
                  {"Woken by", NULL, COLUMN_TEXT}, {NULL, "woken_by", COLUMN_TEXT},
                  {NULL, "waker_tid", COLUMN_ID});
    ARRAY_EACH (const struct delay, delay, &view->latency->worst_delays) {
        const struct driver *driver = holder_driver(delay->interrupts.largest);
        const struct holder *holder = delay->threads.largest;
        const struct wait *wait = &delay->wait;
        bool has_waker = wait->is_woken && !wait->is_woken_by_dpc;
        TABLE_CELLS(table, cell_integer(delay->span.start), cell_integer(span_length(delay->span)),
                    cell_count(wait->cpu), cell_count(delay->cpu));
        cells_add_thread_label(table, wait->thread, true);
        TABLE_CELLS(table, cell_holder(delay, true), cell_holder(delay, false),
                    cell_tid(holder->thread), cell_if(holder->thread, cell_integer(holder->time)),
                    cell_text(driver ? driver->name : NULL),
                    cell_if(view->summary->scope.machine->counts.interrupts,
                            cell_integer(delay->interrupts.time)),
                    cell_waker(delay, true), cell_waker(delay, false),
                    cell_tid(has_waker ? wait->waker : NULL));
    }
    table_hide_if_empty(table);
}

static int compare_drivers(const void *left, const void *right)
{
    const struct driver *a = left;
    const struct driver *b = right;
    int order = COMPARE(b->dpcs.time + b->isrs.time, a->dpcs.time + a->isrs.time);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : COMPARE(a->is_tracer, b->is_tracer);
}

static void explain_drivers(const UT_array *drivers, struct document *document)
{
    bool has_excess = false;
    ARRAY_EACH (const struct driver, driver, drivers) {
        has_excess |=
            driver->dpcs.worst > driver->dpcs.time || driver->isrs.worst > driver->isrs.time;
        document_framework(document, driver->name);
    }
    if (has_excess)
        document_say(document, "A worst DPC or ISR can exceed its driver's total: it is from start "
                               "to end, while the total leaves out others that interrupted it.");
}

static void add_drivers(const struct view *view, struct document *document)
{
    UT_array drivers = ARRAY_OF(struct driver);
    MAP_EACH (const struct driver, driver, &view->latency->drivers.all)
        array_append(&drivers, driver, driver->dpcs.count + driver->isrs.count > 0);
    array_sort(&drivers, compare_drivers);
    document_section(document, "Drivers, on the whole machine", array_count(&drivers), SIZE_MAX,
                     lack_for_drivers(view));
    struct table *table = document_table(document, table_create("drivers"));
    TABLE_COLUMNS(
        table, {"Driver", "name", COLUMN_TEXT}, {NULL, "is_tracer", COLUMN_FLAG},
        {"DPCs", "dpcs.count", COLUMN_COUNT}, {"DPC time", "dpcs.total_ms", COLUMN_FINE_TIME},
        {"Worst DPC", "dpcs.worst_ms", COLUMN_FINE_TIME}, {"ISRs", "isrs.count", COLUMN_COUNT},
        {"ISR time", "isrs.total_ms", COLUMN_FINE_TIME},
        {"Worst ISR", "isrs.worst_ms", COLUMN_FINE_TIME});
    ARRAY_EACH (const struct driver, driver, &drivers)
        TABLE_CELLS(table, cell_text(driver->name), cell_integer(driver->is_tracer),
                    cell_count(driver->dpcs.count), cell_integer(driver->dpcs.time),
                    cell_if(driver->dpcs.count, cell_integer(driver->dpcs.worst)),
                    cell_count(driver->isrs.count), cell_integer(driver->isrs.time),
                    cell_if(driver->isrs.count, cell_integer(driver->isrs.worst)));
    table_hide_if_empty(table);
    explain_drivers(&drivers, document);
    if (!view->summary->usage->has.cpu_usage)
        document->csv_table = table;
    array_free(&drivers);
}

static void add_stretches(const struct view *view, struct document *document)
{
    document_section(document,
                     "The longest unbroken stretches of DPCs and ISRs, on the whole machine",
                     array_count(&view->latency->drivers.worst), SIZE_MAX, lack_for_drivers(view));
    struct table *table = document_table(document, table_create("worst_stretches"));
    TABLE_COLUMNS(table, {"At (s)", "time_ms", COLUMN_MOMENT},
                  {"Length", "length_ms", COLUMN_FINE_TIME}, {"CPU", "cpu", COLUMN_ID},
                  {"Drivers", "drivers", COLUMN_TEXT}, {"Interrupted", "interrupted", COLUMN_TEXT},
                  {NULL, "interrupted_tid", COLUMN_ID});
    ARRAY_EACH (const struct stretch, stretch, &view->latency->drivers.worst) {
        char *names = NULL;
        for (size_t i = 0; i < COUNT_OF(stretch->drivers.largest); i++) {
            const struct driver *driver = holder_driver(&stretch->drivers.largest[i]);
            if (driver)
                text_append(&names, "%s%s", names ? ", " : "",
                            driver->is_tracer ? TRACER_LABEL : driver->name);
        }
        TABLE_CELLS(table, cell_integer(stretch->span.start),
                    cell_integer(span_length(stretch->span)), cell_count(stretch->cpu),
                    cell_taking(names), cell_thread(stretch->interrupted, false),
                    cell_tid(stretch->interrupted));
    }
    table_hide_if_empty(table);
}

static void note_missing_records(const struct view *view, struct diagnostics *diagnostics)
{
    const struct summary *summary = view->summary;
    note_unknown_waits(summary, view->latency->has_ready_records, diagnostics);
    if (summary->scope.machine->counts.interrupts == 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_NO_INTERRUPTS,
                        "no DPC or ISR records; add DPC+INTERRUPT to xperf's flags");
}

static int64_t rank_of(const struct view *view, const struct thread_timing *timing)
{
    static const unsigned percentiles[] = {
        [BY_WORST_DELAY] = 100, [BY_MEDIAN_DELAY] = 50, [BY_P99_DELAY] = 99};
    switch (view->order) {
    case BY_READY:
        return timing->ready;
    case BY_WAITING:
        return timing->waiting;
    case BY_RUNNING:
        return thread_figures(view->summary->usage, timing->thread)->cpu_usage;
    default:
        return timing->delays.count
                   ? distribution_percentile(&timing->delays, percentiles[view->order])
                   : -1;
    }
}

static void list_threads(struct view *view)
{
    EACH_THREAD (thread, view->summary->scope.machine) {
        const struct thread_timing *timing = &view->latency->threads[thread->life.index];
        if (timing->thread && view->summary->usage->has.cpu_usage &&
            (timing->off_cpu > 0 || thread_is_active(view->summary, thread))) {
            struct row *row = array_push(&view->rows);
            *row = row_of_thread(view->summary, thread);
            row->rank = rank_of(view, timing);
        }
    }
    rows_sort_by_rank(&view->rows);
}

static struct document *compose(struct input *input, const struct view *view,
                                const struct period_view *periods)
{
    note_missing_records(view, &input->diagnostics);
    struct document *document = input_document(input);
    document_say(document,
                 "Times in ms. A ready delay lasts from when a thread could run until it does.");
    document_periods(document, periods, lack_for_threads(view, false));
    add_threads(view, document);
    add_delays(view, document);
    add_drivers(view, document);
    add_stretches(view, document);
    document_command_lines(document, view->request, &view->rows, view->limit);
    document_left_out(document, view->latency->scope.machine, view->latency->left_out);
    return document;
}

static enum exit_code show_latency(struct input *input, const struct latency *latency,
                                   const struct arguments *arguments)
{
    struct error error;
    struct view view = {latency,
                        input->summary,
                        row_limit(arguments, input->selection.narrows ? 0 : DEFAULT_ROWS),
                        ARRAY_OF(struct row),
                        (enum thread_order)option_integer(arguments, OPTION_SORT, BY_WORST_DELAY),
                        input->request};
    if ((view.order == BY_READY || view.order == BY_WAITING) && !latency->has_ready_records)
        return input_fail(input,
                          &(struct error){ERROR_UNFIT,
                                          "--sort: without ReadyThread records, ready and waiting "
                                          "time are one figure; add DISPATCHER to xperf's flags"});
    struct period_view periods = period_view_create(latency, input->summary, view.limit);
    periods.is_for_page = is_for_page(arguments);
    struct profile_request names = {PROFILE_ROUTINES, .extras.routines = &periods.routines};
    list_threads(&view);
    enum exit_code code = input_profile(input, names, &error)
                              ? deliver(arguments, input->name, compose(input, &view, &periods))
                              : input_fail(input, &error);
    period_view_free(&periods);
    array_free(&view.rows);
    return code;
}

static enum exit_code find_latency(struct input *input, const struct arguments *arguments)
{
    const struct summary *summary = input->summary;
    struct error error = {ERROR_UNFIT,
                          "no context switches, DPCs or ISRs; record with: " RECORD_ALL_XPERF};
    if (!summary->usage->has.cpu_usage && summary->scope.machine->counts.interrupts == 0)
        return input_fail(input, &error);
    struct latency_limits limits = {
        worst_limit(arguments, DEFAULT_WORST),
        worst_limit(arguments, input->selection.narrows ? DEFAULT_WORST : FEW_PERIODS)};
    struct latency *latency = latency_create(&summary->scope, limits);
    enum exit_code code = input_replay(input, &latency->consumer, 1, &error)
                              ? show_latency(input, latency, arguments)
                              : input_fail(input, &error);
    latency_free(latency);
    return code;
}

const struct command latency_command = {
    .name = "latency",
    .usages = {"latency TRACE [OPTIONS]"},
    .summary = "Show why threads ran late: glitches, ready delays, and DPC and ISR time by driver",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(SORT) | TAKES(TOP) |
               TAKES(SHOW_COMMAND_LINES) | TAKES(SYMBOLS),
    .helps = {[OPTION_SORT] = "The order of the threads: by their ready delays, or by a total",
              [OPTION_TOP] =
                  ("Show N threads, or with 0 all, and the N worst periods, delays and stretches: "
                   "10, and at most 1,000")},
    .choices = {[OPTION_SORT] = "worst|median|p99|ready|waiting|running",
                [OPTION_FORMAT] = "text|json|csv|markdown|html"},
    .refusals = {[OPTION_EXCLUDE_DPC_ISR] =
                     "a late period's DPC and ISR time has a column of its own"},
    .examples = {{"Chase an audio glitch", "latency trace.etl --process audiodg.exe"},
                 {"Everything around one moment", "latency trace.etl --from 6.4s --to 6.6s"}},
    .needs = NEEDS_CODE,
    .work = find_latency,
};
