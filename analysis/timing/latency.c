#include "analysis/timing/latency.h"

#include "analysis/timing/worst.h"

enum {
    REMEMBERED_RUNS = 128,
    LONGEST_PERIODS = 3,
    FEWEST_PERIODS = 16,
};

struct lane {
    struct switch_chain chain;
    const struct thread *running; /* NULL if unknown */
    size_t count;
    struct past_run {
        struct span span;
        const struct thread *thread;
    } runs[REMEMBERED_RUNS];
};

struct tracker {
    struct latency *latency;
    struct summary *summary;
    size_t limit;
    struct lane *lanes;
    int64_t latest_break; /* no span that it may lie in is believed */
};

static struct thread_timing *timing_of(const struct tracker *tracker, uint32_t tid, int64_t time)
{
    UT_array *threads = &tracker->latency->threads;
    const struct thread *thread =
        tid == ID_UNKNOWN ? NULL : roster_selected(tracker->summary->roster, tid, time, false);
    if (!thread)
        return NULL;
    while (array_count(threads) <= thread->life.index)
        *(struct thread_timing *)array_push(threads) =
            (struct thread_timing){.waits = ARRAY_OF(struct wait_total),
                                   .longest_periods = ARRAY_OF(struct span),
                                   .woke_at = NEVER};
    struct thread_timing *timing = array_at(threads, thread->life.index);
    timing->thread = thread;
    return timing;
}

static void find_holder(const struct lane *lane, struct delay *delay)
{
    size_t count = 0;
    while (count < MIN(lane->count, REMEMBERED_RUNS) &&
           lane->runs[(lane->count - 1 - count) % REMEMBERED_RUNS].span.end > delay->span.start)
        count++;
    for (size_t i = 1; i <= count; i++) {
        const struct thread *thread = lane->runs[(lane->count - i) % REMEMBERED_RUNS].thread;
        int64_t held = 0;
        for (size_t j = i; j <= count; j++) {
            const struct past_run *run = &lane->runs[(lane->count - j) % REMEMBERED_RUNS];
            held += run->thread == thread ? span_length(span_clip(run->span, delay->span)) : 0;
        }
        if (held > delay->held) {
            delay->holder = thread;
            delay->held = held;
        }
    }
}

static void add_delay(const struct tracker *tracker, struct thread_timing *timing,
                      const struct event *event)
{
    struct latency *latency = tracker->latency;
    struct delay delay = {{timing->ready_at, event->time},
                          timing->thread,
                          event->cpu,
                          .was_preempted = !timing->is_woken,
                          .is_woken_by_dpc = timing->is_woken_by_dpc,
                          .waker = timing->waker};
    timing->ready += span_length(span_clip(delay.span, tracker->summary->request.range));
    if (!span_holds(tracker->summary->request.range, event->time))
        return;
    distribution_add(&timing->delays, span_length(delay.span));
    if (span_length(delay.span) > 0 &&
        worst_admits(&latency->worst_delays, tracker->limit, delay.span)) {
        find_holder(&tracker->lanes[event->cpu], &delay);
        delay.interrupts = drivers_during(&latency->drivers, event->cpu, delay.span);
        worst_offer(&latency->worst_delays, tracker->limit, &delay);
    }
}

static void add_wait(const struct tracker *tracker, struct thread_timing *timing, int64_t time)
{
    struct span range = tracker->summary->request.range;
    int64_t length = span_length(span_clip(
        (struct span){timing->left_at, timing->state == PRESENCE_READY ? timing->ready_at : time},
        range));
    struct wait_total *total = array_first(&timing->waits);
    timing->waiting += timing->state == PRESENCE_READY ? length : 0;
    if (length == 0 && !span_holds(range, time))
        return;
    while (total != array_end(&timing->waits) && total->reason != timing->reason)
        total++;
    total = total != array_end(&timing->waits) ? total : array_push(&timing->waits);
    *total = (struct wait_total){timing->reason, total->count + 1, total->time + length};

    struct span period = {timing->woke_at, time};
    if (period.start > tracker->latest_break && span_holds(range, period.start) &&
        span_holds(range, time)) {
        distribution_add(&timing->periods, span_length(period));
        worst_offer(&timing->longest_periods, LONGEST_PERIODS, &period);
    }
}

static void switch_in(const struct tracker *tracker, struct thread_timing *timing,
                      const struct event *event)
{
    bool was_off = (timing->state == PRESENCE_READY || timing->state == PRESENCE_WAITING) &&
                   timing->left_at > tracker->latest_break;
    if (was_off)
        timing->off_cpu += span_length(span_clip((struct span){timing->left_at, event->time},
                                                 tracker->summary->request.range));
    if (was_off && timing->has_waited)
        add_wait(tracker, timing, event->time);
    if (timing->state == PRESENCE_READY && timing->ready_at > tracker->latest_break)
        add_delay(tracker, timing, event);
    timing->woke_at = timing->has_waited ? event->time : timing->woke_at;
    timing->state = PRESENCE_RUNNING;
    timing->is_woken = false;
}

static void switch_out(struct thread_timing *timing, const struct event *event)
{
    timing->has_waited = !thread_state_is_ready(event->context_switch.old_state);
    timing->reason = event->context_switch.old_wait_reason;
    timing->left_at = timing->ready_at = event->time;
    /* Another CPU can wake a thread just before it has finished going to sleep. */
    timing->is_woken = timing->is_woken && timing->has_waited && timing->state == PRESENCE_RUNNING;
    timing->state = timing->has_waited && !timing->is_woken ? PRESENCE_WAITING : PRESENCE_READY;
}

static void add_switch(struct tracker *tracker, const struct event *event)
{
    struct lane *lane = &tracker->lanes[event->cpu];
    const struct switch_event *change = &event->context_switch;
    enum span_kind kind = chain_judge(&lane->chain, event);
    if (kind == SPAN_RUN)
        lane->runs[lane->count++ % REMEMBERED_RUNS] =
            (struct past_run){{lane->chain.start, event->time}, lane->running};
    if (kind == SPAN_BREAK)
        tracker->latest_break = event->time - 1;
    struct thread_timing *timing =
        timing_of(tracker, change->old_tid, kind == SPAN_RUN ? lane->chain.start : event->time);
    if (timing)
        switch_out(timing, event);
    if ((timing = timing_of(tracker, change->new_tid, event->time)))
        switch_in(tracker, timing, event);
    chain_follow(&lane->chain, event);
    lane->running = change->new_tid == ID_UNKNOWN
                        ? NULL
                        : roster_thread(tracker->summary->roster, change->new_tid, event->time);
}

static void add_ready(const struct tracker *tracker, const struct event *event)
{
    struct thread_timing *timing = timing_of(tracker, event->ready.tid, event->time);
    tracker->latency->has_ready_records = true;
    if (!timing || timing->state == PRESENCE_READY)
        return;
    timing->is_woken = true;
    timing->is_woken_by_dpc = event->ready.from_dpc;
    timing->waker = event->cpu == CPU_UNKNOWN ? NULL : tracker->lanes[event->cpu].running;
    timing->ready_at = event->time;
    timing->left_at = timing->state == PRESENCE_UNSEEN ? event->time : timing->left_at;
    timing->state = timing->state == PRESENCE_RUNNING ? PRESENCE_RUNNING : PRESENCE_READY;
}

static int compare_waits(const void *left, const void *right)
{
    const struct wait_total *a = left;
    const struct wait_total *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->reason, b->reason);
}

bool latency_measure(struct latency *latency, struct summary *summary, struct trace *trace,
                     size_t limit, struct error *error)
{
    struct tracker tracker = {latency, summary, limit,
                              memory_alloc(summary->trace.cpus, sizeof(struct lane)), NEVER};
    struct batch batch;
    enum trace_step step;
    *latency = (struct latency){false, ARRAY_OF(struct thread_timing), ARRAY_OF(struct delay)};
    drivers_start(&latency->drivers, summary, limit);
    trace_begin(trace, ACCOUNTED_EVENTS | WANT_EVENT(EVENT_READY), ORDER_TIME);
    while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        for (size_t i = 0; i < batch.event_count; i++) {
            const struct event *event = &batch.events[i];
            if (event->kind == EVENT_SWITCH)
                add_switch(&tracker, event);
            else if (event->kind == EVENT_READY)
                add_ready(&tracker, event);
            else if (event->kind == EVENT_GAP)
                tracker.lanes[event->cpu].chain.is_broken = true;
            else
                drivers_add(&latency->drivers, event, tracker.lanes[event->cpu].running);
        }
    }
    if (step == TRACE_END)
        summary_add_later_diagnostics(summary, trace);
    drivers_finish(&latency->drivers);
    ARRAY_EACH (struct thread_timing, timing, &latency->threads)
        array_sort(&timing->waits, compare_waits);
    free(tracker.lanes);
    return step == TRACE_END;
}

void latency_free(struct latency *latency)
{
    ARRAY_EACH (struct thread_timing, timing, &latency->threads) {
        distribution_free(&timing->delays);
        distribution_free(&timing->periods);
        array_free(&timing->waits);
        array_free(&timing->longest_periods);
    }
    array_free(&latency->threads);
    array_free(&latency->worst_delays);
    drivers_free(&latency->drivers);
}

int64_t timing_period(const struct thread_timing *timing)
{
    const struct distribution *periods = &timing->periods;
    int64_t median = periods->count >= FEWEST_PERIODS ? distribution_percentile(periods, 50) : 0;
    uint64_t near =
        distribution_count_within(periods, (struct span){median - median / 5, median + median / 5});
    return near * 4 >= periods->count * 3 ? median : 0;
}
