#include "analysis/breakdown/breakdown.h"

static uint16_t bucket_at(const struct breakdown *breakdown, int64_t time)
{
    return (uint16_t)timeline_bucket_at(breakdown->timeline, time);
}

/* NULL for a thread that has no part. */
ALWAYS_INLINE struct part_sum *sum_of_thread(struct breakdown *breakdown,
                                             const struct thread *thread, size_t bucket)
{
    uint32_t part = breakdown->thread_parts[thread->life.index];
    return part ? split_sum(&breakdown->splits[SPLIT_BY_THREAD], part, 0, (uint16_t)bucket) : NULL;
}

static void add_samples(void *context, const struct sample_sum *samples)
{
    struct part_sum *sum =
        sum_of_thread(context, samples->thread, bucket_at(context, samples->time));
    if (sum) {
        sum->samples += (uint32_t)samples->samples;
        sum->weight += samples->weight;
    }
}

static void add_sample(void *context, const struct sample *sample)
{
    add_samples(context, &(struct sample_sum){sample->thread, sample->time, 1, sample->weight});
}

static struct span span_to_sum(void *context, int64_t time)
{
    const struct breakdown *breakdown = context;
    return timeline_bucket_span(breakdown->timeline, bucket_at(breakdown, time));
}

static void add_cpu_usage(struct breakdown *breakdown, const struct thread *thread, size_t bucket,
                          int64_t length)
{
    struct part_sum *sum = sum_of_thread(breakdown, thread, bucket);
    if (sum)
        sum->cpu_usage += length;
}

static void add_run(void *context, const struct run *run)
{
    struct breakdown *breakdown = context;
    TIMELINE_EACH_PIECE (piece, breakdown->timeline, run->span)
        add_cpu_usage(breakdown, run->thread, piece.bucket, span_length(piece.span));
}

static int64_t next_cut(void *context, int64_t time)
{
    const struct breakdown *breakdown = context;
    return timeline_next_bucket_start(breakdown->timeline, time);
}

static void exclude(void *context, const struct thread *thread, int64_t time, int64_t length)
{
    add_cpu_usage(context, thread, bucket_at(context, time), -length);
}

static uint64_t label_sample(void *context, const struct sample *sample)
{
    return bucket_at(context, sample->time);
}

static void add_stack(void *context, const struct labelled_samples *samples)
{
    struct breakdown *breakdown = context;
    const struct selection *selection = breakdown->timeline->summary->scope.selection;
    const struct thread *thread = samples->stack->thread;
    if (!selection_counts(selection, thread))
        return;
    struct part_sum *sum =
        split_sum(&breakdown->splits[SPLIT_BY_STACK], samples->stack->index,
                  breakdown->thread_parts[thread->life.index], (uint16_t)samples->label);
    sum->samples += (uint32_t)samples->count;
    sum->weight += samples->weight;
}

static int compare_threads(const void *left, const void *right)
{
    return thread_compare(*(const struct thread *const *)left,
                          *(const struct thread *const *)right);
}

/* In order of IDs, since indexes depend on the order in which the CPUs were read. */
static UT_array list_threads(const struct summary *summary)
{
    UT_array threads = ARRAY_OF(const struct thread *);
    EACH_THREAD (thread, summary->scope.machine) {
        if (selection_has_thread(summary->scope.selection, thread) &&
            thread_is_active(summary, thread))
            array_append(&threads, &thread, 1);
    }
    array_sort(&threads, compare_threads);
    return threads;
}

static void add_thread_parts(struct breakdown *breakdown, const struct programs *programs)
{
    struct split *split = &breakdown->splits[SPLIT_BY_THREAD];
    UT_array threads = list_threads(programs->summary);
    struct map parts = MAP_OF(uint32_t); /* by the address of a program or a process */
    ARRAY_EACH_POINTER (const struct thread, thread, &threads) {
        const struct process *process = thread->process;
        const struct program *program = programs->of_process[process->life.index];
        uint32_t *of_program = map_get(&parts, &program, sizeof(void *));
        uint32_t *of_process = map_get(&parts, &process, sizeof(void *));
        /* Idle is never folded, since it would then pass for work. */
        int64_t peak = process_is_idle(process) ? INT64_MAX : 0;
        if (!*of_program)
            *of_program =
                split_add_part(split, (struct part){PART_PROGRAM, 0, {.program = program}, peak});
        if (!*of_process)
            *of_process = split_add_part(
                split, (struct part){PART_PROCESS, *of_program, {.process = process}, peak});
        breakdown->thread_parts[thread->life.index] =
            split_add_part(split, (struct part){PART_THREAD, *of_process, {.thread = thread}});
    }
    map_free(&parts);
    array_free(&threads);
}

struct breakdown *breakdown_create(const struct timeline *timeline, const struct programs *programs)
{
    const struct usage *usage = timeline->summary->usage;
    struct breakdown *breakdown =
        NEW(struct breakdown, .timeline = timeline, .stride = 1,
            .splits = {split_create(), split_create(), split_create()},
            .thread_parts = memory_alloc(machine_thread_count(usage->machine), sizeof(uint32_t)));
    add_thread_parts(breakdown, programs);
    breakdown->labeller = (struct sample_labeller){breakdown, label_sample, add_stack};
    breakdown->consumer =
        (struct consumer){breakdown, .sample = add_sample, .span_to_sum = span_to_sum,
                          .idle_sum = add_samples, .run = add_run};
    breakdown->exclusion = interrupt_exclusion_create(
        usage, &breakdown->consumer, (struct exclusion_handlers){next_cut, exclude});
    return breakdown;
}

void breakdown_free(struct breakdown *breakdown)
{
    if (!breakdown)
        return;
    interrupt_exclusion_free(breakdown->exclusion);
    for (enum split_kind kind = 0; kind < SPLIT_KINDS; kind++)
        split_free(&breakdown->splits[kind]);
    tree_top_free(&breakdown->top);
    call_tree_free(breakdown->calls);
    free(breakdown->thread_parts);
    free(breakdown);
}

size_t breakdown_bucket_count(const struct breakdown *breakdown)
{
    return (breakdown->timeline->count + breakdown->stride - 1) / breakdown->stride;
}

struct span breakdown_bucket_span(const struct breakdown *breakdown, size_t bucket)
{
    size_t first = bucket * breakdown->stride;
    size_t last = MIN(first + breakdown->stride, breakdown->timeline->count) - 1;
    return (struct span){timeline_bucket_span(breakdown->timeline, first).start,
                         timeline_bucket_span(breakdown->timeline, last).end};
}

/*
 * A split of code has a sum for each thread, so with many threads it would stay long however far
 * its code was folded. The code of small threads therefore goes to their processes too.
 */
void breakdown_fold(struct breakdown *breakdown, enum split_kind kind)
{
    split_fold(&breakdown->splits[kind]);
    if (breakdown->splits[kind].least_peak <= breakdown->least_owner_peak)
        return;
    breakdown->least_owner_peak = breakdown->splits[kind].least_peak;
    for (enum split_kind code = SPLIT_BY_STACK; code < SPLIT_KINDS; code++) {
        ARRAY_EACH (struct part_sum, sum, &breakdown->splits[code].sums)
            sum->owner = split_part_reaching(&breakdown->splits[SPLIT_BY_THREAD], sum->owner,
                                             breakdown->least_owner_peak);
        split_merge(&breakdown->splits[code]);
    }
}

static bool is_over_limit(const struct breakdown *breakdown, enum split_kind kind,
                          const struct breakdown_limits *limits)
{
    return array_count(&breakdown->splits[kind].sums) > limits->sums[kind];
}

static size_t find_widest_stride(const struct breakdown *breakdown, size_t fewest_buckets)
{
    size_t stride = 1;
    while ((breakdown->timeline->count + stride - 1) / stride / 2 >= fewest_buckets)
        stride *= 2;
    return stride;
}

void breakdown_finish(struct breakdown *breakdown, const struct profile *profile,
                      const struct breakdown_limits *limits)
{
    size_t widest_stride = find_widest_stride(breakdown, limits->fewest_buckets);
    split_merge(&breakdown->splits[SPLIT_BY_THREAD]);
    if (profile)
        breakdown_name_code(breakdown, profile, limits->frames, widest_stride);
    for (enum split_kind kind = 0; kind < SPLIT_KINDS; kind++) {
        while (is_over_limit(breakdown, kind, limits) && breakdown->stride < widest_stride) {
            breakdown->stride *= 2;
            for (enum split_kind each = 0; each < SPLIT_KINDS; each++)
                split_halve_buckets(&breakdown->splits[each]);
        }
    }
    for (enum split_kind kind = 0; kind < SPLIT_KINDS; kind++) {
        split_find_peaks(&breakdown->splits[kind]);
        /* What the top of the tree leaves out is folded already. */
        if (kind == SPLIT_BY_STACK && breakdown->top.largest_cut > 0)
            breakdown->splits[kind].least_peak = (int64_t)breakdown->top.largest_cut + 1;
        while (is_over_limit(breakdown, kind, limits))
            breakdown_fold(breakdown, kind);
    }
}
