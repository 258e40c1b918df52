#include "analysis/timing/latency.h"

#include "analysis/timing/worst.h"

enum {
    REMEMBERED_RUNS = 128,
    LONGEST_PERIODS = 3,
    FEWEST_PERIODS = 16,
};

struct recent_runs {
    size_t count; /* of all so far */
    struct run ring[REMEMBERED_RUNS];
};

/* Starts the thread's entry if it is new. NULL for a thread that is not selected. */
static struct thread_timing *timing_of(struct latency *latency, const struct thread *thread)
{
    if (!selection_includes(latency->scope.selection, thread, false))
        return NULL;
    struct thread_timing *timing = &latency->threads[thread->life.index];
    if (!timing->thread)
        *timing =
            (struct thread_timing){thread, .waits = ARRAY_OF(struct wait_total),
                                   .longest_periods = ARRAY_OF(struct span), .woke_at = NEVER};
    return timing;
}

/* 0 is the latest. */
static const struct run *run_before(const struct recent_runs *runs, size_t age)
{
    return &runs->ring[(runs->count - 1 - age) % REMEMBERED_RUNS];
}

static void find_holder(const struct recent_runs *runs, struct delay *delay)
{
    size_t count = 0;
    while (count < MIN(runs->count, REMEMBERED_RUNS) &&
           run_before(runs, count)->span.end > delay->span.start)
        count++;
    for (size_t i = 0; i < count; i++) {
        const struct thread *thread = run_before(runs, i)->thread;
        int64_t held = 0;
        for (size_t j = i; j < count; j++) {
            if (run_before(runs, j)->thread == thread)
                held += span_length(span_clip(run_before(runs, j)->span, delay->span));
        }
        if (held > delay->held) {
            delay->holder = thread;
            delay->held = held;
        }
    }
}

static void add_delay(struct latency *latency, struct thread_timing *timing,
                      const struct wait *wait)
{
    struct span span = {wait->ready_at, wait->span.end};
    timing->ready += range_overlap(&latency->scope.range, span);
    if (!range_holds(&latency->scope.range, span.end))
        return;
    distribution_add(&timing->delays, span_length(span));
    if (span_length(span) > 0 && worst_admits(&latency->worst_delays, latency->limit, span)) {
        struct delay delay = {span, *wait,
                              .interrupts = drivers_during(&latency->drivers, wait->cpu, span)};
        find_holder(&latency->cpus[wait->cpu], &delay);
        worst_offer(&latency->worst_delays, latency->limit, &delay);
    }
}

static void add_period(const struct scope *scope, struct thread_timing *timing, struct span period)
{
    if (period.start == NEVER || !range_holds(&scope->range, period.end) ||
        range_overlap(&scope->range, period) < span_length(period) ||
        breaks_overlap(&scope->machine->breaks, period))
        return;
    distribution_add(&timing->periods, span_length(period));
    worst_offer(&timing->longest_periods, LONGEST_PERIODS, &period);
}

static void add_blocked_time(const struct scope *scope, struct thread_timing *timing,
                             const struct wait *wait)
{
    struct span blocked = {wait->span.start,
                           wait->has_ready_delay ? wait->ready_at : wait->span.end};
    int64_t length = range_overlap(&scope->range, blocked);
    if (wait->has_ready_delay)
        timing->waiting += length;
    if (length == 0 && !range_holds(&scope->range, wait->span.end))
        return;
    const struct wait_total *totals = array_first(&timing->waits);
    size_t at = 0;
    while (at < array_count(&timing->waits) && totals[at].reason != wait->reason)
        at++;
    struct wait_total *total = array_reach(&timing->waits, at);
    total->reason = wait->reason;
    total->count++;
    total->time += length;
    add_period(scope, timing, (struct span){timing->woke_at, wait->span.end});
}

static void add_wait(void *context, const struct wait *wait)
{
    struct latency *latency = context;
    struct thread_timing *timing = timing_of(latency, wait->thread);
    if (!timing)
        return;
    timing->has_left_out |= left_out_add(&latency->left_out, wait, &latency->scope.range);
    if (wait->is_known)
        timing->off_cpu += range_overlap(&latency->scope.range, wait->span);
    if (wait->is_known && wait->start == WAIT_BLOCKED)
        add_blocked_time(&latency->scope, timing, wait);
    if (wait->has_ready_delay)
        add_delay(latency, timing, wait);
    if (wait->start == WAIT_BLOCKED)
        timing->woke_at = wait->span.end;
}

static void add_run(void *context, const struct run *run)
{
    struct recent_runs *runs = &((struct latency *)context)->cpus[run->cpu];
    runs->ring[runs->count++ % REMEMBERED_RUNS] = *run;
}

static void add_interrupt(void *context, const struct interrupt *interrupt)
{
    drivers_add(&((struct latency *)context)->drivers, interrupt);
}

/* These two give a thread an entry even if none of its waits ends in the trace. */
static void note_switch(void *context, const struct logged_switch *logged)
{
    timing_of(context, logged->old_thread);
    timing_of(context, logged->new_thread);
}

static void note_wake(void *context, const struct wake *wake)
{
    struct latency *latency = context;
    latency->has_ready_records = true;
    timing_of(latency, wake->thread);
}

static int compare_waits(const void *left, const void *right)
{
    const struct wait_total *a = left;
    const struct wait_total *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->reason, b->reason);
}

static void finish(void *context)
{
    struct latency *latency = context;
    drivers_finish(&latency->drivers);
    for (size_t i = 0; i < machine_thread_count(latency->scope.machine); i++)
        array_sort(&latency->threads[i].waits, compare_waits);
}

struct latency *latency_create(const struct scope *scope, size_t limit)
{
    struct latency *latency = NEW(
        struct latency, .scope = *scope, .limit = limit,
        .threads = memory_alloc(machine_thread_count(scope->machine), sizeof(struct thread_timing)),
        .worst_delays = ARRAY_OF(struct delay),
        .cpus = memory_alloc(scope->machine->info.cpus, sizeof(struct recent_runs)));
    latency->consumer =
        (struct consumer){latency,          .run = add_run,    .interrupt = add_interrupt,
                          .wait = add_wait, .wake = note_wake, .logged_switch = note_switch,
                          .finish = finish};
    drivers_start(&latency->drivers, scope, limit);
    return latency;
}

void latency_free(struct latency *latency)
{
    for (size_t i = 0; i < machine_thread_count(latency->scope.machine); i++) {
        struct thread_timing *timing = &latency->threads[i];
        if (!timing->thread)
            continue;
        array_free(&timing->delays.bins);
        array_free(&timing->periods.bins);
        array_free(&timing->waits);
        array_free(&timing->longest_periods);
    }
    free(latency->threads);
    free(latency->cpus);
    array_free(&latency->worst_delays);
    drivers_free(&latency->drivers);
    free(latency);
}

int64_t timing_period(const struct thread_timing *timing)
{
    const struct distribution *periods = &timing->periods;
    int64_t median = periods->count >= FEWEST_PERIODS ? distribution_percentile(periods, 50) : 0;
    uint64_t near =
        distribution_count_within(periods, (struct span){median - median / 5, median + median / 5});
    return near * 4 >= periods->count * 3 ? median : 0;
}
