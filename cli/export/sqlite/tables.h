/* What the files that fill the tables share. */
#pragma once

#include "cli/export/sqlite/database.h"
#include "cli/input/input.h"

struct sql_export {
    struct database *database;
    struct input *input;
    const struct scope *scope;

    /* By index: whether some row refers to it. It then gets a row even if it is not selected. */
    bool *is_process_used;
    bool *is_thread_used;

    struct map modules;  /* each one's ID, by name */
    struct map frames;   /* likewise, by function, line and whether it is inlined */
    struct map routines; /* likewise, by site and address */
    int64_t sample_count;

    int8_t *priorities; /* of each CPU's running thread */
    bool has_wakes;
    struct left_out left_out;
};

/* A PID or a TID. */
static inline struct sql_value sql_windows_id(uint32_t id)
{
    return sql_integer_if(id != ID_UNKNOWN, id);
}

/* SQLite's integers are signed, so a kernel's address is negative. A text export may give none. */
static inline struct sql_value sql_address(uint64_t address)
{
    return sql_integer_if(address != 0, (int64_t)address);
}

/* threads.c. The first two give the ID of a row that the third will write, and accept NULL. */
struct sql_value sql_process_id(struct sql_export *sql, const struct process *process);
struct sql_value sql_thread_id(struct sql_export *sql, const struct thread *thread);
void sql_write_threads(struct sql_export *sql);

/* schedule.c: runs, breaks, edges, waits and interrupts. */
struct consumer sql_schedule_writer(struct sql_export *sql);
void sql_write_edges(const struct sql_export *sql);
/* After the profile is finished. */
void sql_write_routines(struct sql_export *sql);

/* frames.c. It writes the frame and its module if they are new. */
struct sql_value sql_frame_id(struct sql_export *sql, const struct frame *frame);

/* samples.c: samples and stacks. The first is for the profile, and the second for after it. */
struct sample_labeller sql_sample_labeller(struct sql_export *sql);
void sql_write_samples(struct sql_export *sql);

/* events.c */
bool sql_write_events(struct sql_export *sql, struct error *error);
