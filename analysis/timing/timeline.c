#include "analysis/timing/timeline.h"

/* The chance of any false alarm in a whole timeline. */
#define FALSE_ALARM_RATE 0.005

enum {
    UNKNOWN_GAP = 2 /* in place of the sign of a bucket that lacks a measure */
};

int64_t timeline_width_for(const struct summary *summary, size_t most_buckets)
{
    int64_t width = 10 * MICROSECOND;
    /* The steps are 10, 20, 50, 100 and so on. */
    for (int step = 0; span_length(summary->usage->range.bounds) > width * (int64_t)most_buckets;
         step++)
        width = step % 3 == 1 ? width / 2 * 5 : width * 2;
    return width;
}

struct span timeline_bucket_span(const struct timeline *timeline, size_t bucket)
{
    int64_t start = timeline->span.start + (int64_t)bucket * timeline->width;
    return span_clip((struct span){start, start + timeline->width}, timeline->span);
}

bool timeline_knows(const struct timeline *timeline, size_t bucket, enum measure measure)
{
    const struct bucket *sums = &timeline->buckets[bucket];
    return usage_knows(timeline->summary->usage, measure, timeline_bucket_span(timeline, bucket),
                       measure == MEASURE_WEIGHT ? (int64_t)sums->samples : sums->cpu_usage);
}

bool timeline_knows_gap(const struct timeline *timeline, size_t bucket)
{
    return timeline->summary->usage->has.ledger &&
           timeline_knows(timeline, bucket, MEASURE_WEIGHT) &&
           timeline_knows(timeline, bucket, MEASURE_CPU_USAGE);
}

size_t timeline_bucket_at(const struct timeline *timeline, int64_t time)
{
    size_t bucket = (size_t)(MAX(time - timeline->span.start, 0) / timeline->width);
    return MIN(bucket, timeline->count - 1);
}

int64_t timeline_next_bucket_start(const struct timeline *timeline, int64_t time)
{
    size_t bucket = timeline_bucket_at(timeline, time);
    return bucket + 1 < timeline->count ? timeline_bucket_span(timeline, bucket).end : INT64_MAX;
}

struct timeline_piece timeline_first_piece(const struct timeline *timeline, struct span span)
{
    struct timeline_piece piece = {range_first_part(&timeline->summary->scope.range, span)};
    if (piece.span.start >= piece.span.end)
        return piece;
    piece.bucket = timeline_bucket_at(timeline, piece.span.start);
    if (piece.bucket + 1 < timeline->count)
        piece.span.end = MIN(piece.span.end, timeline_bucket_span(timeline, piece.bucket).end);
    return piece;
}

static void bucket_add(struct bucket *total, const struct bucket *part)
{
    total->samples += part->samples;
    total->weight += part->weight;
    total->cpu_usage += part->cpu_usage;
    total->excluded += part->excluded;
    total->variance += part->variance;
}

static bool counts(const struct timeline *timeline, const struct thread *thread)
{
    return selection_counts(timeline->summary->scope.selection, thread);
}

static void add_sample(void *context, const struct sample *sample)
{
    struct timeline *timeline = context;
    if (counts(timeline, sample->thread))
        bucket_add(&timeline->buckets[timeline_bucket_at(timeline, sample->time)],
                   &(struct bucket){1, sample->weight});
}

static void add_run(void *context, const struct run *run)
{
    struct timeline *timeline = context;
    const struct usage *usage = timeline->summary->usage;
    if (!counts(timeline, run->thread))
        return;
    int64_t interval = interval_at(&usage->machine->intervals, run->span.end);
    TIMELINE_EACH_PIECE (piece, timeline, run->span) {
        int64_t length = span_length(piece.span);
        double variance =
            run_variance(length, interval) +
            jitter_variance(&(struct ledger){.whole_runs = is_whole_run(length, interval)},
                            usage->sampler);
        bucket_add(&timeline->buckets[piece.bucket],
                   &(struct bucket){.cpu_usage = length, .variance = variance});
    }
}

static int64_t next_cut(void *context, int64_t time)
{
    return timeline_next_bucket_start(context, time);
}

static void exclude(void *context, const struct thread *thread, int64_t time, int64_t length)
{
    struct timeline *timeline = context;
    if (!counts(timeline, thread))
        return;
    struct bucket *bucket = &timeline->buckets[timeline_bucket_at(timeline, time)];
    bucket->cpu_usage -= length;
    bucket->excluded += length;
}

/*
 * Adds up the window's buckets that no smaller window has marked. If their gap is beyond chance, it
 * marks them with its sign.
 */
static void test_window(const struct timeline *timeline, int *signs, size_t first, size_t end)
{
    int64_t interval = timeline->summary->usage->sampler.interval;
    struct bucket sum = {0};
    for (size_t i = first; i < end; i++) {
        if (!signs[i])
            bucket_add(&sum, &timeline->buckets[i]);
    }
    /* Weight still has the excluded time, which would otherwise mark every busy bucket. */
    int64_t gap = sum.weight - sum.cpu_usage - sum.excluded;
    /* A sample's Weight spills across a bucket's edge, which is worth up to one interval. */
    if (llabs(gap) <= interval ||
        placement_odds(gap, sum.variance, interval) * 2 * (double)timeline->count >=
            FALSE_ALARM_RATE)
        return;
    for (size_t i = first; i < end; i++) {
        if (!signs[i])
            signs[i] = COMPARE(gap, 0);
    }
}

static void find_divergences(void *context)
{
    struct timeline *timeline = context;
    if (!timeline->summary->usage->has.ledger)
        return;
    int *signs = memory_alloc(timeline->count, sizeof *signs);
    for (size_t i = 0; i < timeline->count; i++)
        signs[i] = timeline_knows_gap(timeline, i) ? 0 : UNKNOWN_GAP;
    for (size_t size = 1; size < 2 * timeline->count; size *= 2) {
        for (size_t first = 0; first < timeline->count; first += size)
            test_window(timeline, signs, first, MIN(first + size, timeline->count));
    }
    struct divergence *open = NULL;
    for (size_t i = 0; i < timeline->count; i++) {
        struct span span = timeline_bucket_span(timeline, i);
        if (!signs[i] || signs[i] == UNKNOWN_GAP)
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

struct timeline *timeline_create(const struct summary *summary, int64_t width)
{
    struct span span = summary->usage->range.bounds;
    int64_t count = MAX((span_length(span) + width - 1) / width, 1);
    if (count > MAX_BUCKETS)
        return NULL;
    struct timeline *timeline =
        NEW(struct timeline, summary, width, span, (size_t)count,
            memory_alloc((size_t)count, sizeof(struct bucket)), ARRAY_OF(struct divergence));
    timeline->consumer = (struct consumer){timeline, .sample = add_sample, .run = add_run,
                                           .ignores_idle = !summary->scope.selection->names_idle,
                                           .finish = find_divergences};
    timeline->exclusion = interrupt_exclusion_create(
        summary->usage, &timeline->consumer, (struct exclusion_handlers){next_cut, exclude});
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    interrupt_exclusion_free(timeline->exclusion);
    free(timeline->buckets);
    array_free(&timeline->divergences);
    free(timeline);
}
