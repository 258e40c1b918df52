/*
 * Processes and threads. Windows reuses IDs within seconds, so each is an ID and a lifetime. An ID
 * belongs to its latest lifetime until a new one starts, and before any record to the first one
 * that names it, unless that is a thread's start record. The table owns everything here, and
 * nothing in it moves.
 */
#pragma once

#include "analysis/model/address_map.h"
#include "base/error.h"

#define PROCESS_FACTS                                                                 \
    (WANT_FACT(FACT_PROCESS) | WANT_FACT(FACT_THREAD) | WANT_FACT(FACT_THREAD_NAME) | \
     WANT_FACT(FACT_OWNER) | WANT_FACT(FACT_IMAGE) | WANT_FACT(FACT_CYCLES) |         \
     WANT_FACT(FACT_SERVICE))

enum {
    SYSTEM_PID = 4,
    MAX_SERVICES = 1000, /* in one process; Windows has a few hundred in all */
    MAX_LIFETIMES = 4 * 1000 * 1000,
    /* Windows keeps thread IDs dense, so few share a slot and few pages are ever touched. */
    RECENT_THREADS = 1 << 18,
};

struct lifetime {
    uint32_t id;
    uint32_t index;   /* in the table's list of its kind, and so in every array of results */
    struct span span; /* when the ID means this one */
    bool is_recorded; /* some process or thread record names it */
};

struct service {
    char *name;
    uint32_t tag;
    bool has_threads; /* some thread's record carries its tag */
};

struct process {
    struct lifetime life; /* its ID is ID_UNKNOWN for the threads that no record names */
    char *name;
    char *role;         /* see roles.h; may be NULL */
    char *command_line; /* NULL if it is unknown, or the table keeps none */
    UT_array services;  /* struct service */
    const struct process
        *parent;           /* the lifetime of its parent's ID, or NULL; see process_parent() */
    struct span alive;     /* between its start and end records; open where there is none */
    UT_array threads;      /* struct thread * */
    bool is_parent_gone;   /* it ended before the trace, and `parent` only has its ID */
    uint8_t first_stage;   /* enum fact_stage, of its first record */
    uint32_t first_record; /* that record's place among all processes' first ones */
    bool has_exit_code;
    uint32_t exit_code;
    bool has_cycles;
    uint64_t cycles;
    struct address_map *code; /* Idle's has the kernel's images */
};

struct thread {
    struct lifetime life;
    struct process *process; /* NULL, until the table is finished, if no record names it */
    struct span alive;       /* like a process's */
    struct span tick_span;   /* between the two records that give its tick counts */
    uint64_t ticks_at_start;
    uint64_t ticks_at_end;
    char *name; /* may be NULL */
    uint32_t service_tag;
    const char *service; /* its process owns the name; may be NULL */
    uint64_t start_address;
    int64_t start_address_time; /* of the record that gave it */
    char *start_module;         /* NULL if no known image holds the start address */
    uint64_t start_offset;
    char *start_function; /* "module!function" if the file gives it, and otherwise NULL */
};

struct process_table {
    UT_array processes; /* struct process * */
    UT_array threads;   /* struct thread * */
    struct process *idle;
    uint32_t recorded_processes;
    bool keeps_command_lines;
    int64_t shortest_life_with_code; /* if `code` keeps history */
    bool lacks_roles;                /* it is from a file that does not give them */
    struct code_store code;
    struct map pids; /* each ID's lifetimes */
    struct map tids;
    struct thread *recent[RECENT_THREADS]; /* a cache, by recent_slot() */
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments form a declaration. */
#define EACH_THREAD_OF(name, process) \
    ARRAY_EACH_POINTER (const struct thread, name, &(process)->threads)

/* Thread IDs are multiples of 4. */
static inline size_t recent_slot(uint32_t tid)
{
    return tid / 4 % RECENT_THREADS;
}

/* Building the table. It starts zeroed. */
void process_table_start(struct process_table *table, bool keeps_code);
void process_table_free(struct process_table *table);
/* Facts must come in time order. It ignores all but PROCESS_FACTS and CODE_FACTS. */
void process_table_apply(struct process_table *table, const struct fact *fact);
/* The lifetime that a TID has at a time. A TID that is new gets one, without a process. */
struct thread *process_table_note_thread(struct process_table *table, uint32_t tid, int64_t time);
/* For figures that come without events. Both make a new lifetime. */
struct process *process_table_add_process(struct process_table *table, uint32_t pid,
                                          const char *name, int64_t start);
struct thread *process_table_add_thread(struct process_table *table, struct process *process,
                                        uint32_t tid);
/* Takes over the name. Returns the process's own, or NULL past the limit. */
const char *process_add_service(struct process *process, struct service service);
/* False, with the reason, once the table is past its limit. */
bool process_table_check_size(const struct process_table *table, struct error *error);
/* After the last fact: gives each thread a process, and each process a name and its role. */
void process_table_finish(struct process_table *table);

/* The lifetime that an ID has at a time, or NULL if the table does not have the ID. */
const struct process *process_at(const struct process_table *table, uint32_t pid, int64_t time);
const struct thread *thread_search(const struct process_table *table, uint32_t tid, int64_t time);

/* NULL unless the cache has it. */
static inline const struct thread *thread_cached(const struct process_table *table, uint32_t tid,
                                                 int64_t time)
{
    const struct thread *thread = table->recent[recent_slot(tid)];
    return thread && thread->life.id == tid && span_holds(thread->life.span, time) ? thread : NULL;
}

static inline const struct thread *thread_at(const struct process_table *table, uint32_t tid,
                                             int64_t time)
{
    const struct thread *thread = thread_cached(table, tid, time);
    return thread ? thread : thread_search(table, tid, time);
}

static inline bool process_is_idle(const struct process *process)
{
    return process && process->life.id == 0;
}

/* A process without a record or a thread is only an ID that some other record mentioned. */
static inline bool process_exists(const struct process *process)
{
    return process->life.is_recorded || array_count(&process->threads) > 0;
}

/* NULL if the trace does not have it. */
static inline const struct process *process_parent(const struct process *process)
{
    return process->is_parent_gone ? NULL : process->parent;
}

/* Whether it hosts several services, so that each is only some of its threads. */
static inline bool process_is_shared(const struct process *process)
{
    return array_count(&process->services) > 1;
}

/* Its service if that shares a process, and otherwise the process's role. May be NULL. */
static inline const char *thread_role(const struct thread *thread)
{
    return thread->service && process_is_shared(thread->process) ? thread->service
                                                                 : thread->process->role;
}

/* Whether it stands for the threads that no record gives a process. */
static inline bool process_is_unowned(const struct process *process)
{
    /* A summary table can have names without PIDs. */
    return process->life.id == ID_UNKNOWN && strcmp(process->name, "Unknown") == 0;
}

/* By index only as a last resort, since that depends on the order in which the CPUs were read. */
static inline int lifetime_compare(const struct lifetime *a, const struct lifetime *b)
{
    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return a->span.start != b->span.start ? COMPARE(a->span.start, b->span.start)
                                          : COMPARE(a->index, b->index);
}

/* By process, and then by thread. */
static inline int thread_compare(const struct thread *a, const struct thread *b)
{
    return a->process != b->process ? lifetime_compare(&a->process->life, &b->process->life)
                                    : lifetime_compare(&a->life, &b->life);
}

/* An ID as tables show it: -1 for ID_UNKNOWN. */
static inline int64_t id_number(uint32_t id)
{
    return id == ID_UNKNOWN ? -1 : (int64_t)id;
}
