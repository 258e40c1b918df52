/*
 * What every reader yields, whatever the file's format. Times are those of base/clock.h.
 *
 * An event happened on one CPU, and there are millions of them. A fact says who or what
 * something is, holds for all CPUs, and is rare.
 */
#pragma once

#include "base/clock.h"
#include "etl/cursor.h"

enum event_kind {
    EVENT_SAMPLE,
    EVENT_SWITCH,
    EVENT_INTERRUPT, /* a DPC or an ISR, at its end */
    EVENT_READY,
    EVENT_STACK,
    EVENT_STACK_KEY, /* gives the frames of a key, for its uses since it was last defined */
    EVENT_GAP,       /* this CPU's events may be missing between its last one and its next */
    EVENT_KINDS
};

/* Stands for a thread or process that the record does not name. */
#define ID_UNKNOWN UINT32_MAX

/* Windows says where a sample fell, even if it logs no DPC or ISR records. */
enum sample_flag {
    SAMPLE_IN_DPC = 1,
    SAMPLE_IN_ISR = 2,
};

struct sample_event {
    uint64_t address;
    uint32_t tid;
    uint8_t flags; /* enum sample_flag */
};

/* The kernel's own numbers. */
enum thread_state {
    THREAD_READY = 1,
    THREAD_RUNNING = 2,
    THREAD_STANDBY = 3,
    THREAD_WAITING = 5,
    THREAD_DEFERRED_READY = 7,
    THREAD_STATE_UNKNOWN = 255,
};

/* Whether a thread that is switched out in this state could have gone on running. */
static inline bool thread_state_is_ready(uint8_t state)
{
    return state == THREAD_READY || state == THREAD_RUNNING || state == THREAD_STANDBY ||
           state == THREAD_DEFERRED_READY;
}

/* DelayExecution and WrDelayExecution. */
static inline bool wait_reason_is_sleep(uint8_t reason)
{
    return reason == 4 || reason == 11;
}

/* FreePage, PageIn, their Wr twins, WrVirtualMemory, WrPageOut and WrPhysicalFault. */
static inline bool wait_reason_is_paging(uint8_t reason)
{
    return reason == 1 || reason == 2 || reason == 8 || reason == 9 || reason == 18 ||
           reason == 19 || reason == 39;
}

enum {
    WAIT_REASON_UNKNOWN = 255,
    PRIORITY_UNKNOWN = -1,
};

struct switch_event {
    uint32_t new_tid; /* ID_UNKNOWN for a compact switch with no next one to name it */
    uint32_t old_tid;
    int8_t new_priority;
    int8_t old_priority;
    uint8_t old_state; /* enum thread_state */
    uint8_t old_wait_reason;
};

enum interrupt_kind {
    INTERRUPT_ISR,
    INTERRUPT_DPC,
    INTERRUPT_TIMER_DPC,
    INTERRUPT_THREADED_DPC,
    /* These two have no length. Inside its own ISR or DPC, the driver framework (WDF) names the
     * routine of the driver that it is running. */
    INTERRUPT_FRAMEWORK_ISR,
    INTERRUPT_FRAMEWORK_DPC,
};

struct interrupt_event {
    int64_t start; /* never after the event's time */
    uint64_t routine;
};

struct ready_event {
    uint32_t tid;       /* the thread made ready */
    uint32_t waker_tid; /* ID_UNKNOWN unless the record names it; it is running on this CPU */
    int8_t reason;
    int8_t increment;
    bool from_dpc;
};

enum stack_part {
    STACK_FRAMES,     /* a kernel part, a user part or a whole stack */
    STACK_KERNEL_KEY, /* a kernel part, by key */
    STACK_USER_KEY,   /* a user part, by key */
};

/* A text export's name for some code. A part that the export did not know is empty. */
struct code_name {
    struct raw_text module;
    struct raw_text function;
    bool is_in_kernel; /* set only for a frame that was logged without its address */
};

/* For EVENT_STACK_KEY, only `key` and the frames are set. */
struct stack_event {
    int64_t event_time; /* with `tid`, names the event that the stack belongs to */
    uint32_t pid;
    uint32_t tid;
    enum stack_part part;
    uint32_t frame_count;
    uint64_t key;
    const uint64_t *frames;              /* leaf first; 0 where a text export gives a name alone */
    const struct code_name *frame_names; /* NULL unless it is from a text export */
};

/* The CPU of an event that a text export logs without one: a stack, or a ReadyThread. */
#define CPU_UNKNOWN UINT16_MAX

struct event {
    int64_t time;
    uint16_t cpu;           /* below the trace's CPU count, or CPU_UNKNOWN */
    uint8_t kind;           /* enum event_kind */
    uint8_t interrupt_kind; /* enum interrupt_kind; outside the union, to keep events small */
    uint8_t vector;         /* of an ISR */
    union {
        struct sample_event sample;
        struct switch_event context_switch;
        struct interrupt_event interrupt;
        struct ready_event ready;
        const struct stack_event *stack;
    };
};

enum fact_kind {
    FACT_PROCESS,
    FACT_THREAD,
    FACT_THREAD_NAME,
    FACT_OWNER, /* a thread's PID, from any other record; in a text export, with its name */
    FACT_IMAGE,
    FACT_INTERVAL,
    FACT_MARK,
    FACT_HOST,
    FACT_CPU_MODEL,
    FACT_SAMPLER_ON, /* the session's settings include samples */
    FACT_CYCLES,
    FACT_PDB,
    FACT_METHOD,
    FACT_MANAGED_MODULE,
    FACT_SYMBOL, /* a text export's name for a sampled address, a routine or a thread's start */
    FACT_SERVICE,
    FACT_PROVIDER_EVENT, /* these three are read by etl/providers/ */
    FACT_MANIFEST_CHUNK,
    FACT_EVENT_INFO,
    FACT_KINDS
};

enum fact_stage {
    STAGE_START, /* created, loaded or set */
    STAGE_END,
    STAGE_START_RUNDOWN, /* listed as existing when the recording began */
    STAGE_END_RUNDOWN,   /* listed as existing when it ended */
};

struct process_fact {
    uint32_t parent_pid;
    uint32_t exit_code;
    bool has_exit_code;
};

struct thread_fact {
    uint32_t tid;
    uint32_t service_tag; /* 0 if it works for no service */
    bool has_ticks;
    uint64_t ticks; /* kernel and user clock ticks so far */
    uint64_t start_address;
};

struct image_fact {
    uint64_t base;
    uint64_t size;
    uint32_t checksum;
    uint32_t date_stamp;
};

struct interval_fact {
    int64_t new_interval; /* both are positive */
    int64_t old_interval;
};

struct pdb_fact {
    uint64_t image_base;
    uint8_t guid[GUID_SIZE];
    uint32_t age;
};

struct method_fact {
    uint64_t module_id;
    uint64_t start;
    uint32_t size;
    bool is_jitted;
};

/* A record from a provider other than the kernel's own logger, with its payload not yet decoded. */
struct provider_event {
    uint8_t provider[GUID_SIZE];
    uint8_t activity[GUID_SIZE]; /* zeros if it has none */
    uint32_t pid;
    uint32_t tid;
    uint16_t id;
    uint16_t task;
    uint8_t version;
    uint8_t opcode;
    uint8_t pointer_size;
    struct bytes provider_item; /* TraceLogging's extended items; either may be empty */
    struct bytes schema_item;
    struct bytes payload;
};

/*
 * `name` is a process's image name, a thread's name, an image's or a managed module's path, a
 * mark's text, the name of the host, its CPU model, a PDB, a method or a service, or a symbol's
 * function.
 */
struct fact {
    int64_t time;
    uint8_t kind;  /* enum fact_kind */
    uint8_t stage; /* enum fact_stage */
    uint32_t pid;
    struct raw_text name;
    /*
     * A method's class, a symbol's module, a process's command line, or where a thread starts as
     * "module!function".
     */
    struct raw_text scope;
    union {
        struct process_fact process;
        struct thread_fact thread; /* FACT_THREAD, FACT_THREAD_NAME and FACT_OWNER */
        struct image_fact image;
        struct interval_fact interval;
        uint64_t cycles; /* of the process's whole life */
        struct pdb_fact pdb;
        struct method_fact method;
        uint64_t module_id; /* FACT_MANAGED_MODULE */
        uint64_t address;   /* FACT_SYMBOL */
        uint32_t service_tag;
        const struct provider_event *provider_event;
    };
};

/* Bits of the `wanted` mask, which says what a pass needs. EVENT_GAP is always delivered. */
#define WANT_EVENT(kind) (UINT32_C(1) << (kind))
#define WANT_FACT(kind) (UINT32_C(1) << (EVENT_KINDS + (kind)))
/* For trace_count_records(). It makes the pass slower. */
#define WANT_RECORD_COUNTS (UINT32_C(1) << 30)
/* Allows a reader to leave out the stacks of thread 0, which are most of a quiet machine's. */
#define WANT_NO_IDLE_STACKS (UINT32_C(1) << 29)
#define ALL_FACTS (WANT_FACT(FACT_KINDS) - WANT_FACT(0))
#define WANT_ALL (WANT_FACT(FACT_KINDS) - 1)
