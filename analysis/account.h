/*
 * Figures while they are being counted.
 *
 * A run after the trace's last sample belongs to another term than one before it, and which
 * sample is the last is known only at the end. So runs that pass the latest sample so far are
 * booked both ways, until it shows whether another follows.
 */
#ifndef ANALYSIS_ACCOUNT_H
#define ANALYSIS_ACCOUNT_H

#include "analysis/bands.h"
#include "analysis/figures.h"
#include "analysis/measures.h"
#include "analysis/phase.h"

/* Starts zeroed. */
struct account {
    struct figures figures;
    struct late_runs *late_runs;
    struct phase_evidence *phases;
    struct usage_windows windows;
};

/* A finished run, with the samples that fell inside it. */
struct sampled_run {
    struct span span;      /* clipped to the range */
    int64_t last_cut;      /* its last sample; its start if it had none */
    int64_t sample_weight; /* of them all, whichever thread they name */
    int64_t silent;        /* these three cover the pieces before `last_cut` */
    uint64_t silences;
    int64_t longest_silence;
};

/* Ends a piece of the run at `time`. None begins before the trace's first sample. */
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

/* `sampled` is the batch's, from the first sample to the latest. */
void account_add_run(struct account *account, const struct sampled_run *run, struct span sampled,
                     int64_t interval);
/* Completes `figures`, given the trace's last sample. */
void account_close(struct account *account, int64_t last_sample);
/* Drops the phase evidence, once it has been judged. */
void account_trim(struct account *account);
void account_free(struct account *account);

#endif
