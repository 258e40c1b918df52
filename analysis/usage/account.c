#include "analysis/usage/account.h"

#include "analysis/usage/verdict.h"

/* The runs that end after the latest sample so far, counted for both outcomes. */
struct late_runs {
    int64_t latest_sample;
    struct ledger if_more_samples;
    struct ledger if_no_more;
};

ALWAYS_INLINE void add_to_ledger(struct ledger *ledger, struct sampled_run run, struct span sampled,
                                 int64_t interval)
{
    int64_t covered = span_length(span_clip(run.span, sampled));
    if (covered > 0)
        run_cut(&run, MIN(run.span.end, sampled.end), sampled.start, interval);
    int64_t samplable = covered - run.silent;

    ledger->terms[TERM_EDGES] -= run.span.end - run.span.start - covered;
    ledger->terms[TERM_SILENT] -= run.silent;
    ledger->terms[TERM_PLACEMENT] += run.sample_weight - samplable;
    ledger->samplable += samplable;
    ledger->whole_runs += is_whole_run(samplable, interval);
    ledger->silences += run.silences;
    ledger->longest_silence = MAX(ledger->longest_silence, run.longest_silence);
    ledger->variance += run_variance(samplable, interval);
    /* The division is slow, so it is skipped once the chance is practically 1. */
    if (ledger->hit_chance < 1 - 1e-12)
        ledger->hit_chance +=
            (1 - ledger->hit_chance) * (double)MIN(samplable, interval) / (double)interval;
}

void account_resolve_late_runs(struct account *account, int64_t latest_sample)
{
    const struct late_runs *late = account->late_runs;
    if (!late)
        return;
    ledger_add(&account->figures.ledger,
               late->latest_sample == latest_sample ? &late->if_no_more : &late->if_more_samples);
    free(account->late_runs);
    account->late_runs = NULL;
}

void account_add_run(struct account *account, const struct sampled_run *run, struct span sampled,
                     int64_t interval)
{
    struct figures *figures = &account->figures;
    int64_t length = run->span.end - run->span.start;
    figures->runs++;
    figures->cpu_usage += length;
    figures->longest_run = MAX(figures->longest_run, length);

    if (account->late_runs && account->late_runs->latest_sample != sampled.end)
        account_resolve_late_runs(account, sampled.end);
    struct ledger *ledger = &figures->ledger;
    if (run->span.end > sampled.end) {
        if (!account->late_runs)
            account->late_runs = memory_alloc(1, sizeof *account->late_runs);
        account->late_runs->latest_sample = sampled.end;
        add_to_ledger(&account->late_runs->if_no_more, *run, sampled, interval);
        ledger = &account->late_runs->if_more_samples;
    }
    add_to_ledger(ledger, *run, (struct span){sampled.start, ALL_TIME.end}, interval);
}

void account_free(struct account *account)
{
    free(account->phases);
    free(account->late_runs);
    free(account->windows.times);
    free(account->unswitched_windows.times);
}
