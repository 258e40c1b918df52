#include "analysis/model/stack_owners.h"

#include "analysis/model/replay.h"

struct owner_search {
    const struct machine *machine;
    UT_array *owners;
    struct latest_owner {
        const struct process *process;
        int64_t time;
    } * latest; /* by thread index */
};

static void add_stack(void *context, const struct thread *thread, uint16_t cpu,
                      const struct stack_event *stack)
{
    struct owner_search *search = context;
    (void)cpu;
    if (!thread || !process_is_unowned(thread->process))
        return;
    const struct process *process =
        process_at(&search->machine->table, stack->pid, stack->event_time);
    struct latest_owner *latest = &search->latest[thread->life.index];
    if (!process || !process->life.is_recorded || stack->event_time < latest->time)
        return;
    /* Another process means that the ID was reused, some time after its previous stack. */
    if (process != latest->process) {
        int64_t since = latest->process ? latest->time + 1 : thread->life.span.start;
        array_append(search->owners,
                     &(struct fact){MAX(since, process->life.span.start), FACT_OWNER,
                                    .pid = stack->pid, .thread.tid = stack->tid},
                     1);
    }
    *latest = (struct latest_owner){process, stack->event_time};
}

static int compare_owners(const void *left, const void *right)
{
    const struct fact *a = left;
    const struct fact *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->thread.tid, b->thread.tid);
}

bool stack_owners_find(struct trace *trace, const struct machine *machine, UT_array *owners,
                       struct error *error)
{
    /* An export's stack rows have no PID. */
    if (machine->info.is_text_export || !process_at(&machine->table, ID_UNKNOWN, 0))
        return true;
    struct owner_search search = {
        machine, owners, memory_alloc(machine_thread_count(machine), sizeof *search.latest)};
    struct consumer consumer = {&search, .stack = add_stack, .ignores_idle = true};
    enum trace_step step = replay_trace(trace, machine, WHOLE_TRACE, &consumer, 1, error);
    array_sort(owners, compare_owners);
    free(search.latest);
    return step != TRACE_FAILED;
}
