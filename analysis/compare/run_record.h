/*
 * One run of a workload, as a comparison or a budget takes it. It is the same whether it came from
 * a trace, a saved summary or tables, and it owns all that it holds.
 */
#pragma once

#include "analysis/compare/coverage.h"
#include "analysis/compare/host_table.h"
#include "analysis/stacks/profile.h"
#include "analysis/usage/summary.h"

enum detail_kind {
    DETAIL_MODULE = HOTSPOT_MODULE,
    DETAIL_FUNCTION = HOTSPOT_FUNCTION,
    DETAIL_ROLE,
    DETAIL_THREAD,
    DETAIL_KINDS,
    /* A thread can be named by where it starts, so each is listed again as named without symbols.
     */
    DETAIL_THREAD_WITHOUT_SYMBOLS = DETAIL_KINDS,
    DETAIL_LISTS
};

#define NO_ROLE "(no role)"

/* A module, a function, a role or a thread. Thread IDs differ from run to run, so none is kept. */
struct recorded_detail {
    char *name;
    struct figures figures;
};

/* Whether it is only an offset in its module. */
static inline bool function_is_unnamed(const char *name)
{
    return strncmp(name + strcspn(name, "!"), "!0x", strlen("!0x")) == 0;
}

/* One of the services that share a process. */
struct recorded_service {
    char *name;
    bool has_threads;
    struct figures figures; /* of those */
};

struct recorded_process {
    struct lifetime life;
    char *name;
    char *role;          /* may be NULL */
    char *selected_role; /* that again, or the one service of it that is selected */
    struct span alive;   /* within what was recorded of the range */
    bool is_selected;
    bool is_selected_by_role; /* and not by its name or PID */
    bool is_selected_in_part; /* only some of its services are */
    bool is_phase_locked;
    struct figures figures;    /* of its selected threads, if the selection splits it */
    struct figures unselected; /* of its other threads, if only some of its services are selected */
    struct figures of_all_services; /* like `figures`, but whichever of its services are selected */
    int64_t untagged;               /* as in struct group_usage */
    UT_array services;              /* struct recorded_service, if several share it */
    struct bands bands;             /* of its program */
    UT_array details[DETAIL_LISTS]; /* those that are selected and active */
};

struct run_record {
    char *name;
    char *host; /* may be NULL */
    struct hardware hardware;
    uint32_t os_build;
    int64_t interval;
    double steady_share; /* as in struct usage */

    struct coverage coverage;
    struct measures has;
    bool has_details[DETAIL_KINDS];
    double loss; /* the share of the trace that its faults affect */
    struct diagnostics diagnostics;
    bool is_summary;
    bool has_start_functions; /* for any of its selected threads */

    /* Without `has.unseen`, these two are the range's, and every process is alive throughout. */
    struct span recorded; /* the range, up to when the recording was stopped */
    int64_t recorded_length;
    bool ends_with_recording; /* and not where the user said */
    /* As in struct usage. */
    int64_t seen_length;
    int64_t unrecorded_length;
    struct span complete[MEASURES];
    int64_t unowned;

    struct figures busy; /* of every process that it holds, but Idle */
    struct bands busy_bands;
    struct percent_base percent_bases[PERCENT_OF_KINDS];
    UT_array processes; /* Idle, and all that are active or have a record */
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
/* Frees the processes, which take nearly all its memory. */
void run_record_drop_processes(struct run_record *record);
void run_record_free(struct run_record *record);

static inline bool recorded_process_is_idle(const struct recorded_process *process)
{
    return process->life.id == 0;
}

/* How much longer its phase may have been, as a share of what was recorded of it. */
static inline double run_record_left_out_share(const struct run_record *record)
{
    return (double)record->coverage.phase.left_out / (double)MAX(record->recorded_length, 1);
}

struct selected_total {
    struct figures figures;
    struct measures has;                    /* for this sum */
    const struct recorded_process *busiest; /* NULL if none of them is active */
};

/* The sum of the selected processes. Idle counts only if the selection names it. */
struct selected_total run_record_selected_total(const struct run_record *record);
