/* The tables of runs, breaks, edges, waits, interrupts and their routines. */
#include "cli/export/sqlite/tables.h"
#include "cli/timing/cells.h"

struct routine_key {
    const struct site *site;
    uint64_t address;
};

static void write_span(void *context, const struct cpu_span *span)
{
    struct sql_export *sql = context;
    const struct run *run = &span->run;
    int8_t priority = sql->priorities[run->cpu];
    RANGE_EACH_PART (part, &sql->scope->range, run->span) {
        if (span->kind == SPAN_BREAK)
            DATABASE_INSERT(sql->database, SQL_BREAKS, sql_integer(run->cpu),
                            sql_integer(part.start), sql_integer(part.end));
        else if (span->kind == SPAN_RUN && selection_has_thread(sql->scope->selection, run->thread))
            DATABASE_INSERT(sql->database, SQL_RUNS, sql_thread_id(sql, run->thread),
                            sql_integer(run->cpu), sql_integer(part.start), sql_integer(part.end),
                            sql_integer_if(priority != PRIORITY_UNKNOWN, priority));
    }
}

/* The replay gives a switch after the span that it ends. */
static void note_switch(void *context, const struct logged_switch *logged)
{
    ((struct sql_export *)context)->priorities[logged->cpu] = logged->new_priority;
}

/* Only the part in which they happen has the wake-up and the next run. */
static void write_wait_part(struct sql_export *sql, const struct wait *wait, struct span whole,
                            struct span part)
{
    bool has_state = wait->is_known && wait->start != WAIT_UNSEEN &&
                     !sql->scope->machine->info.has_unknown_states;
    bool has_reason =
        has_state && wait->start == WAIT_BLOCKED && wait->reason != WAIT_REASON_UNKNOWN;
    bool is_cut = part.end < whole.end;
    bool is_woken = wait->is_woken && wait->has_ready_delay && wait->ready_at >= part.start &&
                    (wait->ready_at < part.end || !is_cut);
    struct shown reason = show_wait_reason(wait->reason);
    DATABASE_INSERT(
        sql->database, SQL_WAITS, sql_thread_id(sql, wait->thread), sql_integer(part.start),
        sql_integer_if(wait->has_ready_delay, MIN(MAX(wait->ready_at, part.start), part.end)),
        sql_integer(part.end), sql_integer_if(has_state, wait->start == WAIT_PREEMPTED),
        has_reason ? sql_text(reason.text) : SQL_NULL,
        sql_thread_id(sql, is_woken && wait_is_ended_by_thread(wait) ? wait->waker : NULL),
        sql_integer_if(is_woken, wait->is_woken_by_dpc),
        sql_integer_if(!wait->is_unfinished && !is_cut, wait->cpu),
        sql_integer(part.start > whole.start), sql_integer(is_cut),
        sql_integer(wait->is_unfinished));
}

static void write_wait(void *context, const struct wait *wait)
{
    struct sql_export *sql = context;
    sql->has_wakes |= wait->is_woken;
    if (!selection_has_thread(sql->scope->selection, wait->thread))
        return;
    if (!wait->is_unfinished) /* so the count is latency's */
        left_out_add(&sql->left_out, wait, &sql->scope->range);
    /* Of a wait that overlaps a break, at most the ready delay is known. */
    if (!wait->is_known && !wait->has_ready_delay)
        return;
    struct span known = {wait->is_known ? wait->span.start : wait->ready_at, wait->span.end};
    if (wait->is_unfinished) /* a thread that has ended waits for nothing */
        known.end = MIN(known.end, wait->thread->alive.end);
    RANGE_EACH_PART (part, &sql->scope->range, known)
        write_wait_part(sql, wait, known, part);
}

/* The site is one of the profile's, which names it when it is finished. */
static struct sql_value routine_id(struct sql_export *sql, const struct interrupt *interrupt)
{
    struct routine_key key = {site_find(&sql->input->profile->sites, NULL, interrupt->routine, NULL,
                                        interrupt->span.end, NULL),
                              interrupt->routine};
    int64_t *id = map_get(&sql->routines, &key, sizeof key);
    if (*id == 0)
        *id = (int64_t)map_count(&sql->routines);
    return sql_integer(*id);
}

static void write_interrupt(void *context, const struct interrupt *interrupt)
{
    struct sql_export *sql = context;
    const struct scope *scope = sql->scope;
    if (!range_holds(&scope->range, interrupt->span.start) &&
        range_overlap(&scope->range, interrupt->span) == 0)
        return;
    bool is_selected = selection_has_thread(scope->selection, interrupt->interrupted);
    DATABASE_INSERT(sql->database, SQL_INTERRUPTS, sql_integer(interrupt->cpu),
                    sql_integer(interrupt->span.start), sql_integer(interrupt->span.end),
                    sql_integer(interrupt->own_time),
                    sql_text(interrupt->kind == INTERRUPT_ISR ? "isr" : "dpc"),
                    routine_id(sql, interrupt),
                    sql_thread_id(sql, is_selected ? interrupt->interrupted : NULL),
                    sql_integer(interrupt_is_sampling_isr(interrupt, scope->machine)));
}

struct consumer sql_schedule_writer(struct sql_export *sql)
{
    return (struct consumer){sql,
                             .span = write_span,
                             .interrupt = write_interrupt,
                             .needs_time_order = true,
                             .wait = write_wait,
                             .unfinished_wait = write_wait,
                             .logged_switch = note_switch};
}

void sql_write_edges(const struct sql_export *sql)
{
    const struct usage *usage = sql->input->summary->usage;
    int64_t cpu = 0;
    ARRAY_EACH (const struct cpu_edges, edges, &sql->scope->machine->cpu_edges) {
        bool has_switches = edges->switched.start != NEVER;
        struct span sides[] = {
            {ALL_TIME.start, has_switches ? edges->switched.start : ALL_TIME.end},
            {has_switches ? edges->switched.end : ALL_TIME.end, ALL_TIME.end}};
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            RANGE_EACH_PART (part, &usage->range, sides[side])
                DATABASE_INSERT(sql->database, SQL_EDGES, sql_integer(cpu), sql_integer(part.start),
                                sql_integer(part.end));
        }
        cpu++;
    }
}

void sql_write_routines(struct sql_export *sql)
{
    MAP_EACH (const int64_t, id, &sql->routines) {
        const struct routine_key *key = map_key(id);
        DATABASE_INSERT(sql->database, SQL_ROUTINES, sql_integer(*id),
                        sql_frame_id(sql, &frame_procedure(key->site->frame)->frame),
                        sql_address(key->address));
    }
}
