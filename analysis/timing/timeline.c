#include "analysis/timing/timeline.h"

/* Of there being any false alarm in a whole timeline. */
#define FALSE_ALARM_RATE 0.005

struct lane {
    int64_t last_sample;
    struct switch_chain chain;
};

struct builder {
    struct timeline *timeline;
    struct summary *summary;
    const struct timeline_request *request;
    struct lane *lanes;
};

int64_t timeline_width_for(const struct summary *summary, size_t most_buckets)
{
    int64_t width = 10 * MICROSECOND;
    for (int step = 0; span_length(summary->range) > width * (int64_t)most_buckets; step++)
        width = step % 3 == 1 ? width / 2 * 5 : width * 2;
    return width;
}

struct span timeline_bucket_span(const struct timeline *timeline, size_t bucket)
{
    int64_t start = timeline->range.start + (int64_t)bucket * timeline->width;
    return span_clip((struct span){start, start + timeline->width}, timeline->range);
}

/* What lies just outside the trace's stated span goes in the nearest bucket. */
static size_t bucket_at(const struct timeline *timeline, int64_t time)
{
    size_t bucket = (size_t)(MAX(time - timeline->range.start, 0) / timeline->width);
    return MIN(bucket, timeline->count - 1);
}

static void bucket_add(struct bucket *total, const struct bucket *part)
{
    total->samples += part->samples;
    total->weight += part->weight;
    total->cpu_usage += part->cpu_usage;
    total->variance += part->variance;
}

static void book(const struct builder *builder, const struct thread *thread, size_t bucket,
                 struct bucket part)
{
    const struct timeline *timeline = builder->timeline;
    bucket_add(&timeline->buckets[bucket], &part);
    for (size_t i = 0; i < builder->request->process_count; i++) {
        if (builder->request->processes[i] == thread->process)
            bucket_add(&timeline->buckets[(i + 1) * timeline->count + bucket], &part);
    }
}

static const struct thread *chosen_thread(const struct builder *builder, uint32_t tid, int64_t time)
{
    return roster_selected(builder->summary->roster, tid, time, builder->request->with_idle);
}

static void add_run(const struct builder *builder, uint32_t tid, struct span run)
{
    const struct timeline *timeline = builder->timeline;
    const struct thread *thread = chosen_thread(builder, tid, run.start);
    int64_t interval = interval_at(&builder->summary->intervals, run.end);
    run = span_clip(run, builder->summary->request.range);
    for (size_t bucket = bucket_at(timeline, run.start); thread && run.start < run.end; bucket++) {
        int64_t end = bucket + 1 < timeline->count
                          ? MIN(timeline_bucket_span(timeline, bucket).end, run.end)
                          : run.end;
        int64_t length = end - run.start;
        double variance =
            run_variance(length, interval) +
            jitter_variance(&(struct ledger){.whole_runs = is_whole_run(length, interval)},
                            builder->summary->sampler);
        book(builder, thread, bucket, (struct bucket){.cpu_usage = length, .variance = variance});
        run.start = end;
    }
}

static void add_event(const struct builder *builder, const struct event *event)
{
    const struct summary *summary = builder->summary;
    struct lane *lane = &builder->lanes[event->cpu];
    if (event->kind == EVENT_SAMPLE) {
        const struct thread *thread = chosen_thread(builder, event->sample.tid, event->time);
        int64_t weight = sample_weight(lane->last_sample, event->time,
                                       interval_at(&summary->intervals, event->time));
        lane->last_sample = event->time;
        if (thread && span_holds(summary->request.range, event->time))
            book(builder, thread, bucket_at(builder->timeline, event->time),
                 (struct bucket){1, weight});
    } else if (event->kind == EVENT_SWITCH) {
        if (chain_judge(&lane->chain, event) == SPAN_RUN)
            add_run(builder, lane->chain.tid, (struct span){lane->chain.start, event->time});
        chain_follow(&lane->chain, event);
    } else {
        lane->chain.is_broken = true;
    }
}

/* Tests the buckets that no smaller window has accounted for, and marks them with the gap's sign.
 */
static void test_window(const struct timeline *timeline, int *signs, size_t first, size_t end,
                        int64_t interval)
{
    struct bucket sum = {0};
    for (size_t i = first; i < end; i++) {
        if (!signs[i])
            bucket_add(&sum, &timeline->buckets[i]);
    }
    int64_t gap = sum.weight - sum.cpu_usage;
    /* A sample's Weight spills across a bucket's edge, which is worth up to one interval. */
    if (llabs(gap) <= interval ||
        placement_odds(gap, sum.variance, interval) * 2 * (double)timeline->count >=
            FALSE_ALARM_RATE)
        return;
    for (size_t i = first; i < end; i++)
        signs[i] = signs[i] ? signs[i] : COMPARE(gap, 0);
}

static void find_divergences(struct timeline *timeline, int64_t interval)
{
    int *signs = memory_alloc(timeline->count, sizeof *signs);
    for (size_t size = 1; size < 2 * timeline->count; size *= 2) {
        for (size_t first = 0; first < timeline->count; first += size)
            test_window(timeline, signs, first, MIN(first + size, timeline->count), interval);
    }
    struct divergence *open = NULL;
    for (size_t i = 0; i < timeline->count; i++) {
        struct span span = timeline_bucket_span(timeline, i);
        if (!signs[i])
            continue;
        if (!open || signs[i] != signs[i - 1]) {
            open = array_push(&timeline->divergences);
            open->span.start = span.start;
        }
        open->span.end = span.end;
        timeline->buckets[i].diverges = true;
        bucket_add(&open->sum, &timeline->buckets[i]);
    }
    free(signs);
}

bool timeline_build(struct timeline *timeline, struct summary *summary, struct trace *trace,
                    const struct timeline_request *request, struct error *error)
{
    int64_t count = MAX((span_length(summary->range) + request->width - 1) / request->width, 1);
    *timeline = (struct timeline){summary->range, request->width, (size_t)count,
                                  .divergences = ARRAY_OF(struct divergence)};
    if (count > MAX_BUCKETS)
        return error_set(error, ERROR_USAGE, "--bucket is too short: the limit is %d buckets",
                         MAX_BUCKETS);
    timeline->buckets =
        memory_alloc(timeline->count * (request->process_count + 1), sizeof(struct bucket));
    struct builder builder = {timeline, summary, request,
                              memory_alloc(summary->trace.cpus, sizeof(struct lane))};
    for (uint32_t cpu = 0; cpu < summary->trace.cpus; cpu++)
        builder.lanes[cpu].last_sample = NEVER;

    struct batch batch;
    enum trace_step step;
    trace_begin(trace, WANT_EVENT(EVENT_SAMPLE) | WANT_EVENT(EVENT_SWITCH), ORDER_PER_CPU);
    while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        for (size_t i = 0; i < batch.event_count; i++)
            add_event(&builder, &batch.events[i]);
    }
    free(builder.lanes);
    if (summary->has.ledger)
        find_divergences(timeline, summary->sampler.interval);
    return step == TRACE_END;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->buckets);
    array_free(&timeline->divergences);
}
