#include "analysis/timing/latency.h"

#include "analysis/timing/worst.h"

/* Starts the thread's entry if it is new. NULL for a thread that is not selected. */
static struct thread_timing *timing_of(struct latency *latency, const struct thread *thread)
{
    if (!selection_includes(latency->scope.selection, thread, false))
        return NULL;
    struct thread_timing *timing = &latency->threads[thread->life.index];
    if (!timing->thread) {
        *timing = (struct thread_timing){thread, .waits = ARRAY_OF(struct wait_total)};
        periods_start(&timing->periods, latency->limits.periods);
    }
    return timing;
}

static struct delay delay_on(const struct latency *latency, const struct wait *wait, uint16_t cpu,
                             int64_t start)
{
    struct span span = {start, wait->span.end};
    return (struct delay){span, *wait, cpu, recent_runs_holders(&latency->runs, cpu, span),
                          drivers_during(&latency->drivers, cpu, span)};
}

static bool is_busy_thread(const struct holder *holder)
{
    return holder->thread && !process_is_idle(holder->thread->process);
}

/* A preempted thread mostly stays in its CPU's queue, until an idle CPU takes it from there. */
static struct delay find_delay(const struct latency *latency, const struct wait *wait)
{
    if (wait->start == WAIT_PREEMPTED && wait->left_cpu != wait->cpu) {
        struct delay delay = delay_on(latency, wait, wait->left_cpu, wait->ready_at);
        if (is_busy_thread(delay.threads.largest))
            return delay;
    }
    return delay_on(latency, wait, wait->cpu, wait->ready_at);
}

/* The threads' times include the DPCs and ISRs in their runs, so they are cut to what is left. */
static struct holders holders_of(const struct delay *delay)
{
    struct holders holders = delay->interrupts;
    for (size_t i = 0; i < COUNT_OF(delay->threads.largest); i++) {
        const struct holder *thread = &delay->threads.largest[i];
        int64_t time = MIN(thread->time, span_length(delay->span) - holders.time);
        if (is_busy_thread(thread) && time > 0)
            holders_add(&holders, thread, time);
    }
    return holders;
}

static bool has_totals(const struct latency *latency)
{
    return latency->limits.delays > 0;
}

/* Sets `holders` to those who caused the delay. */
static void add_delay(struct latency *latency, struct thread_timing *timing,
                      const struct wait *wait, struct holders *holders)
{
    struct span span = {wait->ready_at, wait->span.end};
    timing->ready += range_overlap(&latency->scope.range, span);
    if (!range_holds(&latency->scope.range, span.end))
        return;
    if (has_totals(latency))
        distribution_add(&timing->delays, span_length(span));
    if (span_length(span) == 0)
        return;
    struct delay delay = find_delay(latency, wait);
    if (has_totals(latency))
        worst_offer(&latency->worst_delays, latency->limits.delays, &delay);
    *holders = holders_of(&delay);
}

/*
 * DPCs and ISRs can put off the timer that wakes a thread. Without a ReadyThread record its run is
 * the first sign of its wake-up, which threads of a higher priority can put off too.
 */
static struct holders held_before_wake_up(const struct latency *latency, const struct wait *wait)
{
    if (wait->has_ready_delay)
        return wait->wake_cpu == CPU_UNKNOWN
                   ? (struct holders){0}
                   : drivers_up_to(&latency->drivers, wait->wake_cpu, wait->ready_at);
    int64_t since = recent_runs_outranked_since(&latency->runs, wait->cpu);
    if (since == wait->span.end)
        return drivers_up_to(&latency->drivers, wait->cpu, since);
    struct delay outranked = delay_on(latency, wait, wait->cpu, since);
    struct holders before = drivers_up_to(&latency->drivers, wait->cpu, since);
    struct holders holders = holders_of(&outranked);
    holders.time = span_length(outranked.span);
    holders_add_all(&holders, &before, INT64_MAX);
    return holders;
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
    struct wait_holders holders = {0};
    if (wait->is_known && wait->start == WAIT_BLOCKED) {
        if (has_totals(latency))
            add_blocked_time(&latency->scope, timing, wait);
        holders.before_wake_up = held_before_wake_up(latency, wait);
    }
    if (wait->has_ready_delay)
        add_delay(latency, timing, wait, &holders.in_delay);
    periods_add_wait(&timing->periods, &latency->scope, wait, &holders);
}

static void add_run(void *context, const struct run *run)
{
    struct latency *latency = context;
    struct thread_timing *timing = timing_of(latency, run->thread);
    if (timing)
        periods_add_run(&timing->periods, &latency->scope, run, &latency->interrupts[run->cpu]);
}

static void add_interrupt(void *context, const struct interrupt *interrupt)
{
    struct latency *latency = context;
    const struct routine *routine = drivers_add(&latency->drivers, interrupt);
    /* Idle has no periods, and is what most DPCs and ISRs interrupt. */
    if (selection_includes(latency->scope.selection, interrupt->interrupted, false))
        holders_add(&latency->interrupts[interrupt->cpu], &(struct holder){.routine = routine},
                    interrupt->since_switch);
}

static void add_switch(void *context, const struct logged_switch *logged)
{
    struct latency *latency = context;
    /* A thread gets an entry even if none of its waits ends in the trace. */
    timing_of(latency, logged->old_thread);
    timing_of(latency, logged->new_thread);
    recent_runs_add(&latency->runs, logged);
    latency->interrupts[logged->cpu] = (struct holders){0};
}

static void note_wake(void *context, const struct wake *wake)
{
    struct latency *latency = context;
    latency->has_ready_records = true;
    timing_of(latency, wake->thread); /* it gets an entry even if it never runs */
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
    for (size_t i = 0; i < machine_thread_count(latency->scope.machine); i++) {
        array_sort(&latency->threads[i].waits, compare_waits);
        distribution_settle(&latency->threads[i].delays);
        if (latency->threads[i].thread)
            periods_finish(&latency->threads[i].periods, &latency->scope,
                           latency->threads[i].thread);
    }
}

struct latency *latency_create(const struct scope *scope, struct latency_limits limits)
{
    struct latency *latency = NEW(
        struct latency, .scope = *scope, .limits = limits,
        .threads = memory_alloc(machine_thread_count(scope->machine), sizeof(struct thread_timing)),
        .worst_delays = ARRAY_OF(struct delay), .runs = recent_runs_create(scope->machine),
        .interrupts = memory_alloc(scope->machine->info.cpus, sizeof(struct holders)));
    latency->consumer =
        (struct consumer){latency,          .run = add_run,    .interrupt = add_interrupt,
                          .wait = add_wait, .wake = note_wake, .logged_switch = add_switch,
                          .finish = finish};
    drivers_start(&latency->drivers, scope, limits.delays);
    return latency;
}

void latency_free(struct latency *latency)
{
    for (size_t i = 0; i < machine_thread_count(latency->scope.machine); i++) {
        struct thread_timing *timing = &latency->threads[i];
        if (!timing->thread)
            continue;
        distribution_free(&timing->delays);
        array_free(&timing->waits);
        periods_free(&timing->periods);
    }
    free(latency->threads);
    recent_runs_free(&latency->runs);
    free(latency->interrupts);
    array_free(&latency->worst_delays);
    drivers_free(&latency->drivers);
    free(latency);
}
