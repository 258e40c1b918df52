/*
 * Processes and threads. Windows reuses IDs within seconds, so each is an ID and a lifetime. An ID
 * belongs to its latest lifetime until a new one starts, and before any record to the first one
 * that names it. The roster owns everything here, and nothing in it moves.
 */
#ifndef ANALYSIS_ROSTER_H
#define ANALYSIS_ROSTER_H

#include "analysis/account.h"
#include "analysis/hotspot.h"
#include "analysis/verdict.h"
#include "base/array.h"
#include "base/error.h"
#include "etl/event.h"

/* The facts that roster_apply() uses. */
#define ROSTER_FACTS                                                                  \
    (WANT_FACT(FACT_PROCESS) | WANT_FACT(FACT_THREAD) | WANT_FACT(FACT_THREAD_NAME) | \
     WANT_FACT(FACT_OWNER) | WANT_FACT(FACT_IMAGE) | WANT_FACT(FACT_CYCLES))

enum {
    ROSTER_MAX_LIFETIMES = 4 * 1000 * 1000,
    /* Windows keeps thread IDs dense, so few share a slot and few pages are ever touched. */
    ROSTER_RECENT_THREADS = 1 << 18,
};

struct lifetime {
    uint32_t id;
    uint32_t index;     /* in the roster's list of its kind */
    struct span tenure; /* when the ID means this one */
    bool is_recorded;   /* some record names it */
};

struct process {
    struct lifetime life; /* its ID is ID_UNKNOWN for the threads that no record names */
    char *name;
    struct process *parent; /* may be NULL */
    UT_array threads;       /* struct thread * */
    bool has_cycles;
    uint64_t cycles;
    struct image *images;

    bool is_selected;
    struct figures figures; /* the sum of its selected threads' */
    struct verdict verdict;
    UT_array hotspots[HOTSPOT_KINDS];
    struct bands bands; /* of its program, after programs_find_bands() */
};

struct thread {
    struct lifetime life;
    struct process *process; /* NULL, until the roster is finished, if no record names it */
    struct span tick_span;   /* between the two records that give its tick counts */
    struct account account;

    uint64_t ticks_at_start;
    uint64_t ticks_at_end;
    char *name; /* may be NULL */
    uint64_t start_address;
    int64_t start_address_time; /* of the record that gave it */
    char *start_module;         /* NULL if no known image holds the start address */
    uint64_t start_offset;
    char *start_function; /* "module!function", or NULL */

    bool is_selected;
    struct verdict verdict;
};

struct roster {
    UT_array processes; /* struct process * */
    UT_array threads;   /* struct thread * */
    struct process *idle;
    bool is_finished;
    struct holder *pids;
    struct holder *tids;
    struct thread *recent[ROSTER_RECENT_THREADS];
};

struct roster *roster_create(void);
void roster_free(struct roster *roster);

/* In time order. Ignores other kinds than ROSTER_FACTS. */
void roster_apply(struct roster *roster, const struct fact *fact);
/* False, with the reason, once the roster is past its limit. */
bool roster_check_size(const struct roster *roster, struct error *error);
/* After the last fact: gives each thread a process, and each process a name. */
void roster_finish(struct roster *roster);

/*
 * The lifetime that an ID has at a time. One that is new gets an unnamed lifetime, which in a
 * finished roster is in the Unknown process.
 */
struct process *roster_process(struct roster *roster, uint32_t pid, int64_t time);
struct thread *roster_find_thread(struct roster *roster, uint32_t tid, int64_t time);

/* For figures that come from elsewhere than events. Both make a new lifetime. */
struct process *roster_add_process(struct roster *roster, uint32_t pid, const char *name,
                                   int64_t start);
struct thread *roster_add_thread(struct roster *roster, struct process *process, uint32_t tid);

/* Thread IDs are multiples of 4. */
static inline struct thread **roster_recent_slot(struct roster *roster, uint32_t tid)
{
    return &roster->recent[tid / 4 % ROSTER_RECENT_THREADS];
}

static inline struct thread *roster_thread(struct roster *roster, uint32_t tid, int64_t time)
{
    struct thread *thread = *roster_recent_slot(roster, tid);
    bool is_hit = thread && thread->life.id == tid && span_holds(thread->life.tenure, time);
    return is_hit ? thread : roster_find_thread(roster, tid, time);
}

static inline bool process_is_idle(const struct process *process)
{
    return process && process->life.id == 0;
}

/* The lifetime that a TID has at a time if it is selected, and otherwise NULL. */
static inline struct thread *roster_selected(struct roster *roster, uint32_t tid, int64_t time,
                                             bool with_idle)
{
    struct thread *thread = roster_thread(roster, tid, time);
    return thread->is_selected && (with_idle || !process_is_idle(thread->process)) ? thread : NULL;
}

/* By index only as a last resort, since that depends on the order in which the CPUs were read. */
static inline int lifetime_compare(const struct lifetime *a, const struct lifetime *b)
{
    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return a->tenure.start != b->tenure.start ? COMPARE(a->tenure.start, b->tenure.start)
                                              : COMPARE(a->index, b->index);
}

/* As tables show it: -1 for ID_UNKNOWN. */
static inline int64_t lifetime_number(const struct lifetime *life)
{
    return life->id == ID_UNKNOWN ? -1 : (int64_t)life->id;
}

#endif
