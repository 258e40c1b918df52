#include "cli/export/perfetto/ftrace.h"

#include "cli/export/perfetto/tracks.h"
#include "cli/output/visible.h"
#include "cli/views/rows.h"

#include <inttypes.h>

enum {
    NAME_WIDTH = 64
};

/* What a thread is after its switch-out, by Linux's letters. */
enum task_state {
    TASK_RUNNABLE = 'R',
    TASK_SLEEPING = 'S',
    TASK_DEAD = 'X',
    TASK_UNKNOWN = 'P', /* Linux has no letter for that, and this one means "parked" */
};

/* A thread as the lines name it. */
struct task {
    int64_t id;
    const char *name;
    int64_t entered_at; /* its latest switch-in */
    uint16_t cpu;
};

/* A CPU is always running some task, so this one also stands for all that is not exported. */
static const struct task idle = {0};
/* If a switch leaves a task that was not running, Perfetto gives the time before it to nobody. */
static const struct task missing = {MISSING_THREAD, "(missing_switches)"};

/* A CPU's time since its latest switch. */
struct cpu_state {
    enum span_kind kind;
    const struct task *task;
    int priority;
};

struct ftrace {
    const struct scope *scope;
    struct range range;
    struct map breaks;        /* by CPU and start */
    struct map unknown_waits; /* those that overlap a break, by thread and start */
    int64_t *left_at;   /* by thread index, while reading ahead; NEVER unless it is off its CPU */
    struct task *tasks; /* by thread index; one that no line names has no name */
    bool has_wakes;

    struct json_writer *json;
    const char *idle_name;
    struct cpu_state *cpus;
    struct span part; /* of the range: the one that the replay is in, or else the next */
    bool is_in_part;
    /* The latest switch. The replay gives its wait after it, but the wake-up's line goes first. */
    struct logged_switch held;
    bool is_holding;
};

struct ftrace *ftrace_create(const struct scope *scope, struct range range)
{
    const struct machine *machine = scope->machine;
    int64_t *left_at = memory_alloc(machine_thread_count(machine), sizeof *left_at);
    for (size_t i = 0; i < machine_thread_count(machine); i++)
        left_at[i] = NEVER;
    return NEW(struct ftrace, scope, range, MAP_OF(char), MAP_OF(char), left_at,
               memory_alloc(machine_thread_count(machine), sizeof(struct task)),
               .cpus = memory_alloc(machine->info.cpus, sizeof(struct cpu_state)),
               .part = range_first_part(&range, ALL_TIME));
}

void ftrace_free(struct ftrace *ftrace)
{
    for (size_t i = 0; i < machine_thread_count(ftrace->scope->machine); i++)
        free((char *)ftrace->tasks[i].name);
    free(ftrace->tasks);
    free(ftrace->cpus);
    free(ftrace->left_at);
    map_free(&ftrace->unknown_waits);
    map_free(&ftrace->breaks);
    free(ftrace);
}

static bool is_exported(const struct ftrace *ftrace, const struct thread *thread)
{
    return selection_includes(ftrace->scope->selection, thread, false);
}

/* The time in which an exported thread is known to have been ready, or else NO_SPAN. */
static struct span ready_delay(const struct ftrace *ftrace, const struct wait *wait)
{
    return is_exported(ftrace, wait->thread) && wait->has_ready_delay
               ? (struct span){wait->ready_at, wait->span.end}
               : NO_SPAN;
}

/* The format has no quoting: a space ends a value, "=" starts one, and "#" starts a comment. */
static char *task_name(const struct thread *thread)
{
    char *label = thread_label(&(struct row){ROW_THREAD, thread->process, thread});
    char *name = visible_shortened(label, NAME_WIDTH);
    free(label);
    for (char *at = name; (at = strpbrk(at, " =#"));)
        *at = '_';
    return name;
}

static void add_task(struct ftrace *ftrace, const struct thread *thread)
{
    if (!ftrace_names_thread(ftrace, thread))
        ftrace->tasks[thread->life.index] = (struct task){
            thread_track(ftrace->scope->machine, thread).tid, task_name(thread), NEVER};
}

bool ftrace_names_thread(const struct ftrace *ftrace, const struct thread *thread)
{
    return ftrace->tasks[thread->life.index].name != NULL;
}

bool ftrace_has_wakes(const struct ftrace *ftrace)
{
    return ftrace->has_wakes;
}

static void note_span(void *context, const struct cpu_span *span)
{
    struct ftrace *ftrace = context;
    const struct run *run = &span->run;
    if (span->kind == SPAN_BREAK && span_length(run->span) > 0)
        map_get(&ftrace->breaks, (int64_t[]){run->cpu, run->span.start}, sizeof(int64_t[2]));
    if (span->kind == SPAN_RUN && is_exported(ftrace, run->thread) &&
        range_overlap(&ftrace->range, run->span) > 0)
        add_task(ftrace, run->thread);
}

/* The thread is seen again. If a break came between, it may have run there. */
static void note_return(struct ftrace *ftrace, const struct thread *thread, int64_t time)
{
    if (!is_exported(ftrace, thread))
        return;
    int64_t *left_at = &ftrace->left_at[thread->life.index];
    if (*left_at != NEVER &&
        breaks_overlap(&ftrace->scope->machine->breaks, (struct span){*left_at, time}))
        map_get(&ftrace->unknown_waits, (int64_t[]){thread->life.index, *left_at},
                sizeof(int64_t[2]));
    *left_at = NEVER;
}

static void note_end(void *context)
{
    struct ftrace *ftrace = context;
    EACH_THREAD (thread, ftrace->scope->machine)
        note_return(ftrace, thread, ALL_TIME.end);
}

static void note_switch(void *context, const struct logged_switch *logged)
{
    struct ftrace *ftrace = context;
    note_return(ftrace, logged->old_thread, logged->time);
    if (logged->old_thread)
        ftrace->left_at[logged->old_thread->life.index] = logged->time;
    note_return(ftrace, logged->new_thread, logged->time);
    if (!range_holds(&ftrace->range, logged->time))
        return;
    if (is_exported(ftrace, logged->old_thread))
        add_task(ftrace, logged->old_thread);
    if (is_exported(ftrace, logged->new_thread))
        add_task(ftrace, logged->new_thread);
}

static void note_wait(void *context, const struct wait *wait)
{
    struct ftrace *ftrace = context;
    struct span delay = ready_delay(ftrace, wait);
    ftrace->has_wakes |= wait->is_woken;
    if (range_overlap(&ftrace->range, delay) > 0)
        add_task(ftrace, wait->thread);
    if (range_holds(&ftrace->range, delay.start) && wait_is_ended_by_thread(wait))
        add_task(ftrace, wait->waker);
}

struct consumer ftrace_read_ahead(struct ftrace *ftrace)
{
    return (struct consumer){ftrace,
                             .span = note_span,
                             .logged_switch = note_switch,
                             .wait = note_wait,
                             .unfinished_wait = note_wait,
                             .finish = note_end};
}

static const struct task *task_of(const struct ftrace *ftrace, const struct thread *thread)
{
    return thread && ftrace_names_thread(ftrace, thread) ? &ftrace->tasks[thread->life.index]
                                                         : &idle;
}

static const struct task *exported_task(const struct ftrace *ftrace, const struct thread *thread)
{
    return is_exported(ftrace, thread) ? task_of(ftrace, thread) : &idle;
}

static const char *name_of(const struct ftrace *ftrace, const struct task *task)
{
    return task == &idle ? ftrace->idle_name : task->name;
}

/* In Linux a lower number is more urgent, and real time is below 100. In Windows it is from 16. */
static int linux_priority(int priority)
{
    return 115 - priority;
}

/* Takes over `event`. Perfetto sorts the lines by time, and keeps the order of equal ones. */
static void write_line(const struct ftrace *ftrace, int64_t time, uint16_t cpu,
                       const struct task *current, char *event)
{
    /* It reads the seconds as a double and rounds down, which would lose 1 ns without the 3. */
    char *line = text_format("%s-%" PRId64 " [%03d] %" PRId64 ".%09" PRId64 "3: %s\n",
                             name_of(ftrace, current), current->id, cpu, time / SECOND,
                             time % SECOND, event);
    json_add_text(ftrace->json, line);
    free(line);
    free(event);
}

static void write_switch(const struct ftrace *ftrace, int64_t time, uint16_t cpu,
                         struct cpu_state old, enum task_state state, struct cpu_state next)
{
    write_line(ftrace, time, cpu, old.task,
               text_format("sched_switch: prev_comm=%s prev_pid=%" PRId64 " prev_prio=%d "
                           "prev_state=%c ==> next_comm=%s next_pid=%" PRId64 " next_prio=%d",
                           name_of(ftrace, old.task), old.task->id, linux_priority(old.priority),
                           (char)state, name_of(ftrace, next.task), next.task->id,
                           linux_priority(next.priority)));
}

static void write_waking(const struct ftrace *ftrace, int64_t time, uint16_t cpu,
                         const struct task *waker, const struct task *woken)
{
    write_line(ftrace, time, cpu, waker,
               text_format("sched_waking: comm=%s pid=%" PRId64 " prio=%d target_cpu=%03d",
                           woken->name, woken->id, linux_priority(PRIORITY_UNKNOWN), cpu));
}

static struct cpu_state running(const struct task *task)
{
    return (struct cpu_state){SPAN_RUN, task, PRIORITY_UNKNOWN};
}

/* Writes a switch for each CPU at each start and end of a part of the range, up to `time`. */
static void pass_range_edges(struct ftrace *ftrace, int64_t time)
{
    while (span_length(ftrace->part) > 0) {
        int64_t edge = ftrace->is_in_part ? ftrace->part.end : ftrace->part.start;
        if (edge > time)
            return;
        for (uint16_t cpu = 0; cpu < (uint16_t)ftrace->scope->machine->info.cpus; cpu++) {
            struct cpu_state state = ftrace->cpus[cpu];
            if (ftrace->is_in_part && state.kind != SPAN_EDGE)
                write_switch(ftrace, edge, cpu, state, TASK_UNKNOWN, running(&idle));
            else if (state.kind == SPAN_RUN)
                write_switch(ftrace, edge, cpu, running(&idle), TASK_RUNNABLE, state);
        }
        if (ftrace->is_in_part)
            ftrace->part = range_first_part(&ftrace->range, (struct span){edge, ALL_TIME.end});
        ftrace->is_in_part = !ftrace->is_in_part;
    }
}

static struct cpu_state state_after(const struct ftrace *ftrace, const struct logged_switch *logged)
{
    const struct cpu_edges *edges = array_at(&ftrace->scope->machine->cpu_edges, logged->cpu);
    if (logged->time >= edges->switched.end)
        return (struct cpu_state){SPAN_EDGE, &idle, PRIORITY_UNKNOWN};
    if (map_find(&ftrace->breaks, (int64_t[]){logged->cpu, logged->time}, sizeof(int64_t[2])))
        return (struct cpu_state){SPAN_BREAK, &missing, PRIORITY_UNKNOWN};
    const struct task *task = exported_task(ftrace, logged->new_thread);
    return task == &idle ? running(task) : (struct cpu_state){SPAN_RUN, task, logged->new_priority};
}

static enum task_state state_of_old_thread(const struct ftrace *ftrace,
                                           const struct logged_switch *logged)
{
    const struct thread *thread = logged->old_thread;
    if (thread && !logged->is_preemption && logged->time >= thread->alive.end)
        return TASK_DEAD;
    if (thread && map_find(&ftrace->unknown_waits, (int64_t[]){thread->life.index, logged->time},
                           sizeof(int64_t[2])))
        return TASK_UNKNOWN;
    return logged->is_preemption ? TASK_RUNNABLE : TASK_SLEEPING;
}

static void write_logged_switch(const struct ftrace *ftrace, const struct logged_switch *logged,
                                struct cpu_state before, struct cpu_state after)
{
    const struct task *old = exported_task(ftrace, logged->old_thread);
    struct cpu_state next = {SPAN_RUN, exported_task(ftrace, logged->new_thread),
                             logged->new_priority};
    bool is_between_runs = before.kind == SPAN_RUN && after.kind == SPAN_RUN;
    if (is_between_runs && before.task == &idle && after.task == &idle)
        return;
    if (before.kind != SPAN_RUN && old != &idle)
        before.task = old;
    write_switch(ftrace, logged->time, logged->cpu, before, state_of_old_thread(ftrace, logged),
                 next.task == &idle ? running(&idle) : next);
    /* If it moved to another CPU in no time, that switch may have come first. Repeat it. */
    struct cpu_state moved = ftrace->cpus[old->cpu];
    if (old != &idle && old->entered_at == logged->time && old->cpu != logged->cpu &&
        moved.task == old)
        write_switch(ftrace, logged->time, old->cpu, moved, TASK_RUNNABLE, moved);
    /* The thread's wait is over, but its run has no known length. */
    if (after.kind != SPAN_RUN && next.task != &idle)
        write_switch(ftrace, logged->time, logged->cpu, next, TASK_UNKNOWN, running(&idle));
}

static void release_held(void *context)
{
    struct ftrace *ftrace = context;
    if (!ftrace->is_holding)
        return;
    struct cpu_state *cpu = &ftrace->cpus[ftrace->held.cpu];
    struct cpu_state after = state_after(ftrace, &ftrace->held);
    if (ftrace->is_in_part)
        write_logged_switch(ftrace, &ftrace->held, *cpu, after);
    *cpu = after;
    if (after.kind == SPAN_RUN && after.task != &idle) {
        struct task *task = &ftrace->tasks[ftrace->held.new_thread->life.index];
        task->entered_at = ftrace->held.time;
        task->cpu = ftrace->held.cpu;
    }
    ftrace->is_holding = false;
}

static void take_switch(void *context, const struct logged_switch *logged)
{
    struct ftrace *ftrace = context;
    release_held(ftrace);
    pass_range_edges(ftrace, logged->time);
    ftrace->held = *logged;
    ftrace->is_holding = true;
}

static void take_wait(void *context, const struct wait *wait)
{
    const struct ftrace *ftrace = context;
    const struct task *task = task_of(ftrace, wait->thread);
    struct span delay = ready_delay(ftrace, wait);
    uint16_t cpu = wait->is_unfinished ? wait->left_cpu : wait->cpu;
    if (wait->is_woken && range_holds(&ftrace->range, delay.start) && task != &idle)
        write_waking(ftrace, delay.start, wait->wake_cpu != CPU_UNKNOWN ? wait->wake_cpu : cpu,
                     wait_is_ended_by_thread(wait) ? task_of(ftrace, wait->waker) : &idle, task);
    RANGE_EACH_PART (part, &ftrace->range, delay) {
        if (part.start > delay.start)
            write_waking(ftrace, part.start, cpu, &idle, task);
        /* Only a run ends a ready delay, so where the range cuts one, it gets an empty run. */
        if (!wait->is_unfinished && !range_holds(&ftrace->range, part.end)) {
            write_switch(ftrace, part.end, cpu, running(&idle), TASK_RUNNABLE, running(task));
            write_switch(ftrace, part.end, cpu, running(task), TASK_UNKNOWN, running(&idle));
        }
    }
}

static void take_unfinished_wait(void *context, const struct wait *wait)
{
    release_held(context);
    take_wait(context, wait);
}

struct consumer ftrace_writer(struct ftrace *ftrace, struct json_writer *json)
{
    bool is_whole = !ftrace->scope->selection->narrows && ftrace->range.count <= 1 &&
                    map_count(&ftrace->breaks) == 0;
    ftrace->json = json;
    ftrace->idle_name = is_whole ? "Idle" : "Idle_or_not_shown";
    for (size_t cpu = 0; cpu < ftrace->scope->machine->info.cpus; cpu++)
        ftrace->cpus[cpu] = (struct cpu_state){SPAN_EDGE, &idle, PRIORITY_UNKNOWN};
    json_add_text(json, "# tracer: nop\n");
    return (struct consumer){ftrace,
                             .logged_switch = take_switch,
                             .wait = take_wait,
                             .unfinished_wait = take_unfinished_wait,
                             .output = json->out,
                             .finish = release_held};
}
