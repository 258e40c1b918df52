#include "analysis/timing/interrupt_exclusion.h"

/* DPC and ISR time between two cuts. Adding it up keeps memory from growing with the events. */
struct pending_time {
    int64_t time; /* of some of it */
    int64_t next_cut;
    int64_t length;
};

struct interrupt_exclusion {
    const struct usage *usage;
    struct consumer analysis;
    struct exclusion_handlers handlers;
    UT_array *pending; /* by CPU: struct pending_time, since its last switch */
};

/* Only the CPU's next switch shows whether there is a run to take this from. */
static void add_pending(void *context, uint16_t cpu, struct span span)
{
    struct interrupt_exclusion *exclusion = context;
    UT_array *pending = &exclusion->pending[cpu];
    RANGE_EACH_PART (part, &exclusion->usage->request.range, span) {
        for (int64_t time = part.start, cut; time < part.end; time = cut) {
            cut = exclusion->handlers.next_cut(exclusion->analysis.context, time);
            struct pending_time *last =
                array_count(pending) ? array_at(pending, array_count(pending) - 1) : NULL;
            if (!last || last->next_cut != cut)
                *(last = array_push(pending)) = (struct pending_time){time, cut};
            last->length += MIN(cut, part.end) - time;
        }
    }
}

static void take_span(void *context, const struct cpu_span *span)
{
    struct interrupt_exclusion *exclusion = context;
    UT_array *pending = &exclusion->pending[span->run.cpu];
    if (span->kind == SPAN_RUN) {
        exclusion->analysis.run(exclusion->analysis.context, &span->run);
        ARRAY_EACH (const struct pending_time, item, pending)
            exclusion->handlers.exclude(exclusion->analysis.context, span->run.thread, item->time,
                                        item->length);
    }
    array_truncate(pending, 0);
}

static void exclude_from_earlier_run(void *context, const struct run *run)
{
    struct interrupt_exclusion *exclusion = context;
    RANGE_EACH_PART (part, &exclusion->usage->request.range, run->span) {
        for (int64_t time = part.start, cut; time < part.end; time = cut) {
            cut = exclusion->handlers.next_cut(exclusion->analysis.context, time);
            exclusion->handlers.exclude(exclusion->analysis.context, run->thread, time,
                                        MIN(cut, part.end) - time);
        }
    }
}

static void pass_on_sample(void *context, const struct sample *sample)
{
    const struct interrupt_exclusion *exclusion = context;
    exclusion->analysis.sample(exclusion->analysis.context, sample);
}

static void pass_on_finish(void *context)
{
    const struct interrupt_exclusion *exclusion = context;
    if (exclusion->analysis.finish)
        exclusion->analysis.finish(exclusion->analysis.context);
}

struct interrupt_exclusion *interrupt_exclusion_create(const struct usage *usage,
                                                       struct consumer *consumer,
                                                       struct exclusion_handlers handlers)
{
    if (!usage->request.excludes_dpc_isr)
        return NULL;
    struct interrupt_exclusion *exclusion =
        NEW(struct interrupt_exclusion, usage, *consumer, handlers,
            memory_alloc(usage->machine->info.cpus, sizeof(UT_array)));
    for (size_t cpu = 0; cpu < usage->machine->info.cpus; cpu++)
        exclusion->pending[cpu] = ARRAY_OF(struct pending_time);
    *consumer = (struct consumer){exclusion,
                                  .sample = pass_on_sample,
                                  .span = take_span,
                                  .interrupted_run = exclude_from_earlier_run,
                                  .interrupted_span = add_pending,
                                  .finish = pass_on_finish};
    return exclusion;
}

void interrupt_exclusion_free(struct interrupt_exclusion *exclusion)
{
    if (!exclusion)
        return;
    for (size_t cpu = 0; cpu < exclusion->usage->machine->info.cpus; cpu++)
        array_free(&exclusion->pending[cpu]);
    free(exclusion->pending);
    free(exclusion);
}
