/*
 * Estimates the CPU time that each thread used and a measure missed. Where the other measure saw a
 * span, that gives the time. Where neither did, the thread is taken to have run at the rate that
 * it had in the rest of its life. docs/ci.md has the rules.
 */
#pragma once

#include "analysis/usage/usage.h"

/*
 * Fills in the `unseen` of every thread, process and total. It reads the trace again if neither
 * measure saw some CPU while others went on, and fails only if that does.
 */
bool unseen_estimate(struct usage *usage, const struct attribution *attribution,
                     struct trace *trace, struct error *error);

/* For a sum of a process's threads: any thread without a process may be one of them. */
void unseen_add_unowned(const struct usage *usage, const struct process *process,
                        struct unseen *unseen);

/* For a saved summary that lacks the estimates: makes them from its ledger and its totals. */
void unseen_estimate_from_totals(struct usage *usage);
