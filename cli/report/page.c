#include "cli/report/page.h"

enum {
    MOST_BUCKETS = 2000,
    MOST_PERIODS = 10 * MOST_FOLLOWED_THREADS, /* of all threads together */
};

/* Only a thread with enough runs can be periodic. If too many have, the busiest are followed. */
static void start_latency(struct page *page, const struct summary *summary)
{
    const struct machine *machine = summary->scope.machine;
    UT_array rows = ARRAY_OF(struct row);
    EACH_THREAD (thread, machine) {
        if (selection_includes(summary->scope.selection, thread, false) &&
            thread_figures(summary->usage, thread)->runs >= FEWEST_PERIODS - 1)
            *(struct row *)array_push(&rows) = row_of_thread(summary, thread);
    }
    rows_sort(&rows, summary, SORT_CPU_USAGE);
    page->threads_not_followed =
        MAX(array_count(&rows), MOST_FOLLOWED_THREADS) - MOST_FOLLOWED_THREADS;
    array_truncate(&rows, MOST_FOLLOWED_THREADS);
    page->followed = *summary->scope.selection;
    page->followed.threads = memory_alloc(machine_thread_count(machine), sizeof(bool));
    ARRAY_EACH (const struct row, row, &rows)
        page->followed.threads[row->thread->life.index] = true;
    page->latency = latency_create(
        &(struct scope){machine, &page->followed, summary->scope.range},
        (struct latency_limits){0, MIN(MOST_PERIODS / MAX(array_count(&rows), 1), MOST_GLITCHES)});
    array_free(&rows);
}

struct page *page_create(const struct report *report)
{
    const struct summary *summary = report->summary;
    struct page *page = NEW(struct page, report,
                            timeline_create(summary, timeline_width_for(summary, MOST_BUCKETS)),
                            .phase_table = NO_PHASES, .phases = ARRAY_OF(struct phase_summary));
    page->breakdown = breakdown_create(page->timeline, report->programs);
    if (summary->usage->has.cpu_usage)
        start_latency(page, summary);
    return page;
}

void page_free(struct page *page)
{
    if (!page)
        return;
    if (page->latency)
        latency_free(page->latency);
    free(page->followed.threads);
    array_free(&page->glitches.worst);
    period_view_free(&page->periods);
    breakdown_free(page->breakdown);
    timeline_free(page->timeline);
    phase_summaries_free(&page->phases);
    phase_table_free(&page->phase_table);
    free(page->why_no_phases);
    free(page);
}

/* This runs as the replay ends, because the profile then has to name the drivers' routines. */
static void list_periods(void *context)
{
    struct page *page = context;
    page->periods = period_view_create(page->latency, page->report->summary, SIZE_MAX);
    page->glitches = glitches_find(&page->periods);
}

void page_add_consumers(struct page *page, UT_array *consumers)
{
    array_append(consumers,
                 LIST_OF(struct consumer, page->timeline->consumer, page->breakdown->consumer));
    if (page->latency)
        array_append(consumers, LIST_OF(struct consumer, page->latency->consumer,
                                        {page, .finish = list_periods}));
}

struct profile_extras page_profile_extras(struct page *page)
{
    return (struct profile_extras){.routines = &page->periods.routines,
                                   .labeller = page->breakdown->labeller};
}

static void add_phase_event(void *context, const struct named_event *event)
{
    phase_table_add(context, event);
}

/* The page is of use without them, so a failure is only mentioned. */
static void read_phases(struct page *page, struct input *input)
{
    struct error error;
    if (input_read_catalog(input, &error) &&
        named_events_read(input->trace, input->catalog, add_phase_event, &page->phase_table,
                          &error) &&
        phase_table_pair(&page->phase_table, &error))
        page->phases = phase_summaries_create(&page->phase_table, &input->summary->scope, false);
    else
        page->why_no_phases = text_copy(error.message);
}

void page_finish(struct page *page, struct input *input)
{
    breakdown_finish(page->breakdown, input->summary->usage->has.weight ? input->profile : NULL,
                     &page_limits);
    /* Phases take two more passes, which most traces can do without. */
    if (input->summary->scope.machine->has_start_events)
        read_phases(page, input);
}
