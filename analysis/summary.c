#include "analysis/summary.h"

#include "analysis/health.h"
#include "analysis/stacks/code_map.h"

enum {
    MAX_MARKS = 100 * 1000
};

#define SUMMARY_FACTS \
    (ROSTER_FACTS | WANT_FACT(FACT_INTERVAL) | WANT_FACT(FACT_MARK) | WANT_FACT(FACT_HOST))

struct summary *summary_create_empty(int64_t interval)
{
    struct summary *summary = memory_alloc(1, sizeof *summary);
    summary->request.range = ALL_TIME;
    summary->sampler.interval = interval;
    summary->marks = ARRAY_OF(struct mark);
    summary->roster = roster_create();
    summary->diagnostics = NO_DIAGNOSTICS;
    intervals_start(&summary->intervals, interval);
    return summary;
}

void summary_free(struct summary *summary)
{
    if (!summary)
        return;
    ARRAY_EACH (struct mark, mark, &summary->marks)
        free(mark->text);
    array_free(&summary->marks);
    intervals_free(&summary->intervals);
    roster_free(summary->roster);
    code_map_free(summary->code);
    diagnostics_free(&summary->diagnostics);
    free((char *)summary->trace.member);
    free(summary->host);
    free(summary);
}

static void apply_fact(struct summary *summary, const struct fact *fact)
{
    if (fact->kind == FACT_INTERVAL)
        intervals_set(&summary->intervals, fact->time, fact->interval.new_interval);
    else if (fact->kind == FACT_MARK && array_count(&summary->marks) == MAX_MARKS)
        summary->marks_left_out++;
    else if (fact->kind == FACT_MARK)
        array_append(&summary->marks, &(struct mark){fact->time, text_decode(fact->name)}, 1);
    else if (fact->kind == FACT_HOST && !summary->host && fact->name.size > 0)
        summary->host = text_decode(fact->name);
    else
        roster_apply(summary->roster, fact);
    if (summary->code)
        code_map_apply(summary->code, summary->roster, fact);
}

/* Without `by_cpu` this is the first pass, which also takes in the facts. */
static enum trace_step count_pass(struct summary *summary, struct trace *trace,
                                  const struct cpu_accounts *by_cpu, struct census *census,
                                  struct error *error)
{
    struct accountant *accountant = accountant_create(
        trace_info(trace), summary->roster, &summary->intervals, summary->request.range, by_cpu);
    struct batch batch;
    enum trace_step step;
    uint32_t facts = SUMMARY_FACTS | (summary->code ? CODE_FACTS : 0) |
                     (summary->request.counts_records ? WANT_RECORD_COUNTS : 0);
    trace_begin(trace, ACCOUNTED_EVENTS | (by_cpu ? 0 : facts), ORDER_PER_CPU);
    while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        for (size_t i = 0; i < batch.fact_count && !by_cpu; i++)
            apply_fact(summary, &batch.facts[i]);
        accountant_add(accountant, &batch);
        if (!roster_check_size(summary->roster, error)) {
            step = TRACE_FAILED;
            break;
        }
    }
    *census = accountant_finish(accountant);
    accountant_free(accountant);
    return step;
}

static void close_account(const struct summary *summary, struct account *account)
{
    struct figures *figures = &account->figures;
    account_close(account, summary->census.sampled.end);
    if (!summary->has.tracer)
        figures->tracer = 0;
    if (summary->request.excludes_dpc_isr) {
        figures->cpu_usage -= figures->dpc_isr;
        figures->ledger.terms[TERM_DPC_ISR] = figures->dpc_isr;
    }
}

/* Two counts cannot be cut to a range, so the range must hold all that they cover. */
static void count_ticks(const struct summary *summary, struct thread *thread)
{
    struct figures *figures = &thread->account.figures;
    struct span covered = span_clip(thread->tick_span, (struct span){0, summary->trace.duration});
    int64_t tick = summary->trace.tick;
    uint64_t ticks = thread->ticks_at_end - thread->ticks_at_start;
    figures->has_ticks = tick > 0 && thread->tick_span.end != ALL_TIME.end &&
                         ticks <= (uint64_t)(TIME_LIMIT / tick) &&
                         span_length(span_clip(covered, summary->range)) == span_length(covered);
    figures->tick_time = figures->has_ticks ? (int64_t)ticks * tick : 0;
}

static void close_threads(struct summary *summary)
{
    ARRAY_EACH (struct thread *, entry, &summary->roster->threads) {
        struct thread *thread = *entry;
        struct account *account = &thread->account;
        close_account(summary, account);
        count_ticks(summary, thread);
        if (!process_is_idle(thread->process)) {
            figures_add(&summary->busy, &account->figures);
            if (summary->has.ledger)
                thread->verdict = verdict_on_thread(thread->life.id, &account->figures.ledger,
                                                    account->phases, summary->sampler);
        }
        account_trim(account);
    }
}

static void finish(struct summary *summary, const struct trace *trace)
{
    const struct census *census = &summary->census;
    summary->trace = *trace_info(trace);
    summary->trace.member = text_copy(summary->trace.member);
    summary->range = span_clip(summary->request.range, (struct span){0, summary->trace.duration});
    summary->sampler.interval = intervals_usual(&summary->intervals, summary->range);
    summary->sampler.jitter = census->unsteadiness / (int64_t)MAX(census->steady_samples, 1);
    summary->capacity = (double)span_length(summary->range) * summary->trace.cpus;
    summary->has = (struct measures){
        .count = census->samples > 0,
        .weight = census->samples > 0,
        .cpu_usage = census->switches > 0,
        .dpc_isr = census->interrupts > 0 && census->switches > 0,
        /* A driver's ISR is around a sample only as often as it is running. */
        .tracer = census->enclosed_samples > census->samples - census->samples / 10,
        .ledger = census->samples > 0 && census->switches > 0,
    };
    roster_finish(summary->roster);
    close_threads(summary);
    summary_total_processes(summary);
    trace_add_diagnostics(trace, &summary->diagnostics);
    health_check(summary);
}

struct summary *summary_create(struct trace *trace, const struct summary_request *request,
                               struct error *error)
{
    for (;;) {
        struct summary *summary = summary_create_empty(trace_info(trace)->interval);
        summary->request = *request;
        summary->code = request->keeps_code ? code_map_create() : NULL;
        enum trace_step step = count_pass(summary, trace, NULL, &summary->census, error);
        if (step == TRACE_END) {
            finish(summary, trace);
            return summary;
        }
        summary_free(summary);
        if (step == TRACE_FAILED)
            return NULL;
    }
}

void summary_add_later_diagnostics(struct summary *summary, const struct trace *trace)
{
    struct diagnostics later = NO_DIAGNOSTICS;
    trace_add_diagnostics(trace, &later);
    ARRAY_EACH (const struct diagnostic, diagnostic, &later.items) {
        if (!diagnostics_have(&summary->diagnostics, diagnostic->kind))
            diagnostics_add(&summary->diagnostics,
                            diagnostic_is_fault(diagnostic) ? DIAGNOSTIC_DAMAGED_DETAILS
                                                            : diagnostic->kind,
                            "%s", diagnostic->message);
    }
    diagnostics_free(&later);
}

void summary_total_processes(struct summary *summary)
{
    ARRAY_EACH (struct process *, entry, &summary->roster->processes) {
        struct process *process = *entry;
        struct jury jury = {0};
        process->figures = (struct figures){0};
        ARRAY_EACH (struct thread *, thread, &process->threads) {
            if (!(*thread)->is_selected)
                continue;
            figures_add(&process->figures, &(*thread)->account.figures);
            jury_add(&jury, &(*thread)->account.figures.ledger, &(*thread)->verdict);
        }
        if (!process_is_idle(process))
            process->verdict = summary->has.ledger
                                   ? jury_decide(&jury, summary->sampler)
                                   : verdict_on_totals(&process->figures, &summary->has,
                                                       summary->sampler.interval);
    }
}

struct figures summary_selected_figures(const struct summary *summary)
{
    struct figures total = {0};
    ARRAY_EACH (struct process *, process, &summary->roster->processes) {
        if ((*process)->is_selected)
            figures_add(&total, &(*process)->figures);
    }
    return total;
}

struct figures *summary_by_cpu(struct summary *summary, struct trace *trace, bool with_idle,
                               struct error *error)
{
    uint32_t cpus = summary->trace.cpus;
    struct account *accounts = memory_alloc(cpus + 1, sizeof *accounts);
    struct figures *figures = NULL;
    struct census census;
    if (count_pass(summary, trace, &(struct cpu_accounts){accounts, with_idle}, &census, error) ==
        TRACE_END) {
        figures = memory_alloc(cpus, sizeof *figures);
        for (uint32_t cpu = 0; cpu < cpus; cpu++) {
            close_account(summary, &accounts[cpu]);
            figures[cpu] = accounts[cpu].figures;
        }
    }
    for (uint32_t i = 0; i <= cpus; i++)
        account_free(&accounts[i]);
    free(accounts);
    return figures;
}
