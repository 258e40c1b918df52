#include "analysis/findings/busy_threads.h"

#include "analysis/model/recorders.h"

static int compare_busy(const void *left, const void *right)
{
    const struct busy_thread *a = left;
    const struct busy_thread *b = right;
    if (a->busy.length != b->busy.length)
        return COMPARE(b->busy.length, a->busy.length);
    if (a->busy.time_around != b->busy.time_around)
        return COMPARE(b->busy.time_around, a->busy.time_around);
    return lifetime_compare(&a->thread->life, &b->thread->life);
}

/* Its `thread` is NULL if the process has none. */
static struct busy_thread busiest_of(const struct summary *summary, const struct process *process)
{
    struct busy_thread busiest = {0};
    size_t count = 0;
    EACH_THREAD_OF (thread, process) {
        const struct figures *figures = thread_figures(summary->usage, thread);
        if (figures->cpu_usage + figures->weight < LEAST_BUSY_TIME ||
            !selection_includes(summary->scope.selection, thread, false))
            continue;
        struct band_counter counter = {summary->usage->range};
        thread_add_windows(&counter, summary->usage, thread);
        struct busy_thread found = {thread, band_counter_busy(&counter, BUSY_SHARE),
                                    .modules = ARRAY_OF(struct module_weight)};
        /* A stretch of two seconds can fill just one window, and part of each neighbour. */
        if (found.busy.length < LEAST_BUSY_LENGTH && found.busy.time_around < LEAST_BUSY_LENGTH)
            continue;
        if (count++ == 0 || compare_busy(&found, &busiest) < 0)
            busiest = found;
    }
    busiest.busy_in_process = count;
    return busiest;
}

static void add_sample(void *context, const struct sample *sample)
{
    const struct busy_threads *all = context;
    ARRAY_EACH (const struct busy_thread, one, &all->threads) {
        if (one->thread == sample->thread && span_holds(one->busy.longest, sample->time))
            all->profile->consumer.sample(all->profile->consumer.context, sample);
    }
}

struct busy_threads *busy_threads_create(const struct summary *summary, size_t limit)
{
    struct busy_threads *all = NEW(struct busy_threads, .threads = ARRAY_OF(struct busy_thread));
    EACH_PROCESS (process, summary->scope.machine) {
        struct busy_thread busiest = busiest_of(summary, process);
        if (busiest.thread && (summary->scope.selection->narrows || !process_is_recorder(process)))
            array_append(&all->threads, &busiest, 1);
    }
    array_sort(&all->threads, compare_busy);
    for (size_t i = limit; i < array_count(&all->threads); i++)
        all->left_out += ((const struct busy_thread *)array_at(&all->threads, i))->busy_in_process;
    array_truncate(&all->threads, limit);
    if (array_count(&all->threads) == 0 || !summary->usage->has.weight)
        return all;
    all->profile = profile_create(&summary->scope, PROFILE_ADDRESSES, false);
    all->consumer = (struct consumer){all, .sample = add_sample, .ignores_idle = true};
    ARRAY_EACH (const struct busy_thread, one, &all->threads)
        all->consumer.samples_until = MAX(all->consumer.samples_until, one->busy.longest.end);
    return all;
}

static int compare_modules(const void *left, const void *right)
{
    const struct module_weight *a = left;
    const struct module_weight *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->module, b->module);
}

static void add_up_modules(struct busy_thread *one, const struct profile *profile)
{
    struct map weights = MAP_OF(struct module_weight);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        if (stack->thread != one->thread)
            continue;
        struct module_weight *sum = map_get_text(&weights, stack_leaf(stack)->module);
        *sum = (struct module_weight){stack_leaf(stack)->module, sum->weight + stack->amount};
        one->weight += stack->amount;
    }
    /* If most of its samples are missing, those that are left may be of anything. */
    int64_t least = range_overlap(&profile->scope.range, one->busy.longest) / 2;
    for (const struct module_weight *sum = map_first(&weights); sum && one->weight >= least;
         sum = map_next(sum))
        array_append(&one->modules, sum, 1);
    array_sort(&one->modules, compare_modules);
    map_free(&weights);
}

void busy_threads_finish(struct busy_threads *all)
{
    if (!all->profile)
        return;
    /* There is nothing to report without stacks or symbols. */
    struct diagnostics none = NO_DIAGNOSTICS;
    profile_finish(all->profile, NULL, &none);
    ARRAY_EACH (struct busy_thread, one, &all->threads)
        add_up_modules(one, all->profile);
    diagnostics_free(&none);
}

void busy_threads_free(struct busy_threads *all)
{
    ARRAY_EACH (struct busy_thread, one, &all->threads)
        array_free(&one->modules);
    array_free(&all->threads);
    profile_free(all->profile);
    free(all);
}
