/*
 * One run of a workload, as a comparison or a budget takes it. It is the same whether it came from
 * a trace, a saved summary or tables, and it owns all that it holds.
 */
#ifndef ANALYSIS_COMPARE_RUN_RECORD_H
#define ANALYSIS_COMPARE_RUN_RECORD_H

#include "analysis/compare/coverage.h"
#include "analysis/stacks/profile.h"
#include "analysis/usage/summary.h"

/* Thread IDs differ from run to run, so a thread is known by its name or by where it starts. */
struct recorded_thread {
    char *name;
    char *name_without_symbols;
    struct figures figures;
};

struct recorded_process {
    struct lifetime life;
    char *name;
    bool is_selected;
    bool is_phase_locked;
    struct figures figures; /* of its selected threads, if the selection names threads */
    struct bands bands;     /* of its program */
    /* These are empty unless it is selected. */
    UT_array threads; /* struct recorded_thread: those that are selected and active */
    UT_array hotspots[HOTSPOT_KINDS];
};

struct run_record {
    char *name;
    char *host; /* may be NULL */
    uint32_t cpus;
    uint32_t os_build;
    int64_t interval;

    struct coverage coverage;
    struct measures has;
    bool has_threads;
    bool has_hotspots[HOTSPOT_KINDS];
    double loss; /* the share of the trace that its faults affect */
    struct diagnostics diagnostics;

    struct figures busy; /* of every process that it holds, but Idle */
    struct bands busy_bands;
    struct percent_base percent_bases[PERCENT_OF_KINDS];
    UT_array
        processes; /* struct recorded_process: Idle, and all that are active or have a record */
};

/* What a record is made of. It copies what it needs. */
struct run_source {
    const char *name;
    const struct coverage *coverage;
    const struct summary *summary;
    const struct hotspots *hotspots;
    const struct profile *profile; /* for the names of threads' start functions; may be NULL */
    const struct diagnostics *diagnostics;
};

struct run_record *run_record_create(const struct run_source *source);
void run_record_free(struct run_record *record);

static inline bool recorded_process_is_idle(const struct recorded_process *process)
{
    return process->life.id == 0;
}

/* Whether a gate can rely on one of the measures, if it accepts the loss of so large a share. */
bool run_record_allows_gate(const struct run_record *record, bool judges_weight,
                            double allowed_loss);

struct selected_total {
    struct figures figures;
    struct measures has;                    /* for this sum */
    const struct recorded_process *busiest; /* NULL if none of them is active */
};

/* The sum of the selected processes. Idle counts only if the selection names it. */
struct selected_total run_record_selected_total(const struct run_record *record);

#endif
