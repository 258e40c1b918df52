/* The ends of all the spans cut time into pieces. Each span is then the sum of a row of pieces. */
#include "analysis/timing/span_usage.h"

struct cut {
    int64_t time;
    struct span_times times; /* since the cut before it; after the replay, since the first cut */
};

static size_t series_count(const struct span_usage *spans)
{
    return machine_process_count(spans->usage->machine) + 1;
}

static UT_array *cuts_of(const struct span_usage *spans, const struct process *process)
{
    return &spans->series[process ? process->life.index : series_count(spans) - 1];
}

/* The index of the first cut that is later than `time`. */
static size_t cut_after(const UT_array *cuts, int64_t time)
{
    size_t index;
    FIND_FIRST(index, array_count(cuts), ((const struct cut *)array_at(cuts, index))->time > time);
    return index;
}

static void add_to_series(UT_array *cuts, int64_t time, enum measure measure, int64_t amount)
{
    size_t index = cut_after(cuts, time);
    if (index < array_count(cuts))
        ((struct cut *)array_at(cuts, index))->times.of[measure] += amount;
}

static void add_at(const struct span_usage *spans, const struct process *process, int64_t time,
                   enum measure measure, int64_t amount)
{
    add_to_series(cuts_of(spans, process), time, measure, amount);
    if (!process_is_idle(process))
        add_to_series(cuts_of(spans, NULL), time, measure, amount);
}

static void add_sample(void *context, const struct sample *sample)
{
    add_at(context, sample->thread->process, sample->time, MEASURE_WEIGHT, sample->weight);
}

static void add_usage(UT_array *cuts, struct span part)
{
    for (size_t i = cut_after(cuts, part.start); i < array_count(cuts) && part.start < part.end;
         i++) {
        struct cut *cut = array_at(cuts, i);
        cut->times.of[MEASURE_CPU_USAGE] += MIN(cut->time, part.end) - part.start;
        part.start = cut->time;
    }
}

static void add_run(void *context, const struct run *run)
{
    const struct span_usage *spans = context;
    RANGE_EACH_PART (part, &spans->usage->request.range, run->span) {
        add_usage(cuts_of(spans, run->thread->process), part);
        if (!process_is_idle(run->thread->process))
            add_usage(cuts_of(spans, NULL), part);
    }
}

/* The machine's series has the cuts of all the others. */
static int64_t next_cut(void *context, int64_t time)
{
    const UT_array *cuts = cuts_of(context, NULL);
    size_t index = cut_after(cuts, time);
    return index < array_count(cuts) ? ((const struct cut *)array_at(cuts, index))->time
                                     : INT64_MAX;
}

static void exclude(void *context, const struct thread *thread, int64_t time, int64_t length)
{
    add_at(context, thread->process, time, MEASURE_CPU_USAGE, -length);
}

static void add_up(void *context)
{
    const struct span_usage *spans = context;
    for (size_t series = 0; series < series_count(spans); series++) {
        struct span_times sum = {0};
        ARRAY_EACH (struct cut, cut, &spans->series[series]) {
            for (enum measure measure = 0; measure < MEASURES; measure++)
                sum.of[measure] += cut->times.of[measure];
            cut->times = sum;
        }
    }
}

struct span_usage *span_usage_create(const struct usage *usage)
{
    struct span_usage *spans = NEW(struct span_usage, .usage = usage);
    spans->consumer =
        (struct consumer){spans, .sample = add_sample, .run = add_run, .finish = add_up};
    spans->exclusion = interrupt_exclusion_create(usage, &spans->consumer,
                                                  (struct exclusion_handlers){next_cut, exclude});
    spans->series = memory_alloc(series_count(spans), sizeof *spans->series);
    for (size_t i = 0; i < series_count(spans); i++)
        spans->series[i] = ARRAY_OF(struct cut);
    return spans;
}

void span_usage_free(struct span_usage *spans)
{
    if (!spans)
        return;
    for (size_t i = 0; i < series_count(spans); i++)
        array_free(&spans->series[i]);
    free(spans->series);
    interrupt_exclusion_free(spans->exclusion);
    free(spans);
}

void span_usage_add(struct span_usage *spans, const struct process *process, struct span span)
{
    const struct cut ends[] = {{span.start}, {span.end}};
    array_append(cuts_of(spans, NULL), ends, COUNT_OF(ends));
    if (process)
        array_append(cuts_of(spans, process), ends, COUNT_OF(ends));
}

static int compare_cuts(const void *left, const void *right)
{
    return COMPARE(((const struct cut *)left)->time, ((const struct cut *)right)->time);
}

void span_usage_prepare(struct span_usage *spans)
{
    for (size_t i = 0; i < series_count(spans); i++)
        array_sort(&spans->series[i], compare_cuts);
}

struct span_times span_usage_of(const struct span_usage *spans, const struct process *process,
                                struct span span)
{
    const UT_array *cuts = cuts_of(spans, process);
    const struct cut *start = array_at(cuts, cut_after(cuts, span.start) - 1);
    const struct cut *end = array_at(cuts, cut_after(cuts, span.end) - 1);
    struct span_times times;
    for (enum measure measure = 0; measure < MEASURES; measure++)
        times.of[measure] = end->times.of[measure] - start->times.of[measure];
    return times;
}
