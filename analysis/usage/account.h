/*
 * A thread's or a CPU's figures while they are being counted.
 *
 * Run time after the trace's last sample goes in another ledger term than run time before it, and
 * which sample is the last is known only at the end. So a run that ends after the latest sample so
 * far is counted both ways, until it is clear whether another sample follows.
 */
#pragma once

#include "analysis/model/intervals.h"
#include "analysis/usage/bands.h"
#include "analysis/usage/figures.h"
#include "analysis/usage/phase_lock.h"

/* Starts zeroed. */
struct account {
    struct figures figures;
    struct late_runs *late_runs;
    struct phase_evidence *phases;
    struct usage_windows windows;
    struct usage_windows unswitched_windows; /* of its Weight at the edges and in breaks */
    int64_t skipped; /* the time without Weight just before its samples, but for pauses */
    int64_t late;    /* the same, where it is too short to be a whole sample's */
};

/* The part of a run in one span of the range. Its samples cut it into pieces. */
struct sampled_run {
    struct span span;
    int64_t last_cut;      /* its last sample; its start if it had none */
    int64_t sample_weight; /* of all its samples, whichever thread they name */
    int64_t silent;        /* these three cover the pieces before `last_cut` */
    uint64_t silences;
    int64_t longest_silence;
};

/* Ends a piece of the run at `time`. No piece begins before the trace's first sample. */
static inline void run_cut(struct sampled_run *run, int64_t time, int64_t first_sample,
                           int64_t interval)
{
    int64_t piece = time - MAX(run->last_cut, first_sample);
    run->last_cut = time;
    if (!is_within_interval(piece, interval)) {
        run->silent += piece - interval;
        run->silences++;
        run->longest_silence = MAX(run->longest_silence, piece);
    }
}

/* `sampled` goes from the trace's first sample to the latest that is known. */
void account_add_run(struct account *account, const struct sampled_run *run, struct span sampled,
                     int64_t interval);
/* Given the trace's last sample, this completes `figures`. */
void account_resolve_late_runs(struct account *account, int64_t latest_sample);
void account_free(struct account *account);
