#include "analysis/usage/usage.h"

#include "analysis/usage/health.h"
#include "analysis/usage/sampling.h"
#include "analysis/usage/unseen.h"

#include <math.h>

struct usage *usage_create(const struct machine *machine)
{
    return NEW(struct usage, .machine = machine, .request.range = WHOLE_TRACE,
               .sampler.interval = machine->intervals.latest.interval,
               .accounts = ARRAY_OF(struct account), .verdicts = ARRAY_OF(struct verdict),
               .processes = ARRAY_OF(struct group_usage), .steady_share = NAN,
               .missed = {NO_SPANS, NO_SPANS}, .diagnostics = NO_DIAGNOSTICS,
               .stated_hotspots = NO_HOTSPOTS, .stated_spans = NO_SPANS,
               .stated_bands = ARRAY_OF(struct bands));
}

void usage_free(struct usage *usage)
{
    if (!usage)
        return;
    ARRAY_EACH (struct account, account, &usage->accounts)
        account_free(account);
    array_free(&usage->accounts);
    array_free(&usage->verdicts);
    array_free(&usage->processes);
    array_free(&usage->stated_bands);
    span_set_free(&usage->stated_spans);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        span_set_free(&usage->missed[measure]);
    hotspots_free(&usage->stated_hotspots);
    diagnostics_free(&usage->diagnostics);
    map_free(&usage->long_interrupts);
    free(usage);
}

struct figures *usage_edit_thread(struct usage *usage, const struct thread *thread)
{
    return &((struct account *)array_reach(&usage->accounts, thread->life.index))->figures;
}

struct verdict *usage_edit_verdict(struct usage *usage, const struct thread *thread)
{
    return array_reach(&usage->verdicts, thread->life.index);
}

struct group_usage *usage_edit_process(struct usage *usage, const struct process *process)
{
    return array_reach(&usage->processes, process->life.index);
}

void usage_finish_stated(struct usage *usage)
{
    usage->is_stated = true;
    array_reach(&usage->accounts, machine_thread_count(usage->machine) - 1);
    array_reach(&usage->verdicts, machine_thread_count(usage->machine) - 1);
    EACH_PROCESS (process, usage->machine) {
        const struct group_usage *stated = usage_edit_process(usage, process);
        if (!process_is_idle(process))
            figures_add(&usage->busy, &stated->figures);
    }
}

void usage_adjust(const struct usage *usage, struct figures *figures)
{
    if (!usage->has.tracer)
        figures->tracer = 0;
    if (usage->request.excludes_dpc_isr) {
        figures->cpu_usage -= figures->dpc_isr;
        figures->ledger.terms[TERM_DPC_ISR] = figures->dpc_isr;
    }
}

/* Tick time is the difference of two counts, so it is known only if the range holds both. */
static void count_ticks(const struct usage *usage, const struct thread *thread,
                        struct figures *figures)
{
    const struct trace_info *info = &usage->machine->info;
    struct span covered = span_clip(thread->tick_span, (struct span){0, info->duration});
    uint64_t ticks = thread->ticks_at_end - thread->ticks_at_start;
    figures->has_ticks = info->tick > 0 && thread->tick_span.end != ALL_TIME.end &&
                         ticks <= (uint64_t)(TIME_LIMIT / info->tick) &&
                         range_overlap(&usage->range, covered) == span_length(covered);
    figures->tick_time = figures->has_ticks ? (int64_t)ticks * info->tick : 0;
}

/* Where runs were not counted, so that a thread's period cannot be measured across it. */
static struct span_set find_uncounted(const struct attribution *attribution)
{
    const struct range *range = &attribution->range;
    struct span_set uncounted = NO_SPANS;
    span_set_add_all(&uncounted, &attribution->unswitched);
    for (size_t i = 1; i < range->count; i++)
        span_set_add(&uncounted, (struct span){range->spans[i - 1].end, range->spans[i].start});
    span_set_finish(&uncounted);
    return uncounted;
}

static void finish_thread(struct usage *usage, const struct thread *thread,
                          const struct span_set *uncounted)
{
    struct account *account = array_at(&usage->accounts, thread->life.index);
    struct verdict *verdict = usage_edit_verdict(usage, thread);
    usage_adjust(usage, &account->figures);
    count_ticks(usage, thread, &account->figures);
    if (!process_is_idle(thread->process) && usage->has.ledger)
        *verdict = verdict_on_thread(thread->life.id, &account->figures.ledger, account->phases,
                                     uncounted, usage->sampler);
    free(account->phases);
    account->phases = NULL;
}

static void sum_processes(struct usage *usage)
{
    EACH_PROCESS (process, usage->machine) {
        struct group_usage *sum = usage_edit_process(usage, process);
        *sum = usage_sum_threads(usage, process, NULL);
        EACH_THREAD_OF (thread, process) {
            if (process_is_shared(process) && !thread->service)
                sum->untagged += figures_time(thread_figures(usage, thread), &usage->has);
        }
        if (!process_is_idle(process))
            figures_add(&usage->busy, &sum->figures);
    }
}

struct usage *usage_of_accounts(struct attribution *attribution, struct trace *trace,
                                bool excludes_dpc_isr, const struct diagnostics *from_reader,
                                struct error *error)
{
    const struct machine *machine = attribution->machine;
    const struct trace_counts *counts = &machine->counts;
    struct usage *usage = usage_create(machine);
    usage->request = (struct usage_request){attribution->range, excludes_dpc_isr};
    usage->range = attribution->range;
    usage->range.bounds = span_clip(
        usage->range.bounds, (struct span){machine->info.range_start, machine->info.duration});
    usage->capacity = (double)range_length(&usage->range) * machine->info.cpus;
    usage->sampler = (struct sampler){intervals_usual(&machine->intervals, &usage->range),
                                      counts->jitter_sum / (int64_t)MAX(counts->steady_samples, 1)};
    usage->has = (struct measures){
        .count = counts->samples > 0,
        .weight = counts->samples > 0,
        .cpu_usage = counts->switches > 0,
        .dpc_isr = counts->interrupts > 0 && counts->switches > 0,
        .tracer = counts->has_sampling_isr,
        .ledger = counts->samples > 0 && counts->switches > 0,
        .sample_flags = counts->samples > 0 && !machine->info.is_text_export,
        .unseen = counts->samples > 0 || counts->switches > 0,
    };
    usage->agreement = attribution->agreement;
    usage->long_interrupts = attribution->long_interrupts;
    attribution->long_interrupts = MAP_OF(struct long_interrupts);
    usage->accounts = attribution->accounts;
    attribution->accounts = ARRAY_OF(struct account);
    struct span_set uncounted = find_uncounted(attribution);
    EACH_THREAD (thread, machine)
        finish_thread(usage, thread, &uncounted);
    span_set_free(&uncounted);
    sum_processes(usage);
    diagnostics_add_all(&usage->diagnostics, from_reader);
    usage->sampling = sampling_find(usage);
    if (usage->has.unseen && !unseen_estimate(usage, attribution, trace, error)) {
        usage_free(usage);
        return NULL;
    }
    health_check(usage);
    return usage;
}

struct group_usage usage_sum_threads(const struct usage *usage, const struct process *process,
                                     const struct selection *selection)
{
    struct group_usage sum = {0};
    struct verdict_group group = {0};
    EACH_THREAD_OF (thread, process) {
        if (selection && !selection_has_thread(selection, thread))
            continue;
        const struct figures *figures = thread_figures(usage, thread);
        figures_add(&sum.figures, figures);
        verdict_group_add(&group, &figures->ledger, thread_verdict(usage, thread));
    }
    unseen_add_unowned(usage, process, &sum.figures.unseen);
    if (!process_is_idle(process))
        sum.verdict = usage_judge_group(usage, &group, &sum.figures);
    return sum;
}

struct verdict usage_judge_group(const struct usage *usage, const struct verdict_group *group,
                                 const struct figures *sum)
{
    return usage->has.ledger ? verdict_on_group(group, usage->sampler)
                             : verdict_on_totals(sum, &usage->has, usage->sampler.interval);
}

bool usage_knows(const struct usage *usage, enum measure measure, struct span span, int64_t found)
{
    struct range recorded = usage_recorded(usage);
    struct range missed = span_set_range(&usage->missed[measure]);
    return found > 0 ||
           (usage->has.unseen && range_overlap(&missed, span) < range_overlap(&recorded, span));
}

double usage_estimate(const struct usage *usage, const struct thread *thread, uint64_t samples)
{
    const struct figures *figures = thread_figures(usage, thread);
    return figures->samples > 0
               ? (double)figures->cpu_usage * (double)samples / (double)figures->samples
               : 0;
}
