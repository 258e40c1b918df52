#include "analysis/account.h"

ALWAYS_INLINE void book_run(struct ledger *ledger, struct sampled_run run, struct span sampled,
                            int64_t interval)
{
    struct span covered = span_clip(run.span, sampled);
    if (span_length(covered) > 0)
        run_cut(&run, covered.end, sampled.start, interval);
    int64_t exposed = span_length(covered) - run.silent;

    ledger->terms[TERM_EDGES] -= span_length(run.span) - span_length(covered);
    ledger->terms[TERM_SILENT] -= run.silent;
    ledger->terms[TERM_PLACEMENT] += run.sample_weight - exposed;
    ledger->exposed += exposed;
    ledger->whole_runs += is_whole_run(exposed, interval);
    ledger->silences += run.silences;
    ledger->longest_silence = GREATER(ledger->longest_silence, run.longest_silence);
    ledger->variance += run_variance(exposed, interval);
    if (ledger->hit_chance < 1)
        ledger->hit_chance +=
            (1 - ledger->hit_chance) * (double)LESSER(exposed, interval) / (double)interval;
}

void account_add_run(struct account *account, const struct sampled_run *run, struct span sampled,
                     int64_t interval)
{
    struct figures *figures = &account->figures;
    struct run_ledgers *ledgers = &account->runs;
    figures->runs++;
    figures->cpu_usage += span_length(run->span);
    figures->longest_run = GREATER(figures->longest_run, span_length(run->span));

    ledgers->has_forked = ledgers->has_forked && ledgers->latest_sample == sampled.end;
    if (!ledgers->has_forked && run->span.end > sampled.end) {
        ledgers->if_no_more = ledgers->if_more_samples;
        ledgers->latest_sample = sampled.end;
        ledgers->has_forked = true;
    }
    if (ledgers->has_forked)
        book_run(&ledgers->if_no_more, *run, sampled, interval);
    book_run(&ledgers->if_more_samples, *run, (struct span){sampled.start, ALL_TIME.end}, interval);
}

void account_close(struct account *account, int64_t last_sample)
{
    const struct run_ledgers *ledgers = &account->runs;
    bool was_last = ledgers->has_forked && ledgers->latest_sample == last_sample;
    ledger_add(&account->figures.ledger,
               was_last ? &ledgers->if_no_more : &ledgers->if_more_samples);
}

void account_free(struct account *account)
{
    account_trim(account);
    free(account->windows.times);
}

void account_trim(struct account *account)
{
    free(account->phases);
    account->phases = NULL;
}
