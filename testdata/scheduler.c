/* Priorities with preemption, a queue for each CPU, and no quantum. */
#include "testdata/machine.h"
#include "testdata/random.h"

static void plan_wake(struct machine *machine, struct task *task)
{
    const struct sim_thread *thread = task->thread;
    int64_t time = FOREVER;
    if (thread->period) {
        while (task->next_period <= machine->now)
            task->next_period += thread->period;
        time = task->next_period;
    } else if (thread->wait) {
        time =
            machine->now + 1 + llround(-log(random_fraction(&task->random)) * (double)thread->wait);
    }
    if (time + thread->run < thread->to)
        agenda_add(&machine->agenda, time, DUE_WAKE, (size_t)(task - machine->tasks));
}

void scheduler_start(struct machine *machine, size_t index)
{
    struct task *task = &machine->tasks[index];
    const struct sim_thread *thread = task->thread;
    int64_t delay = thread->wait ? random_between(&task->random, 0, thread->wait) : 0;
    task->next_period = thread->from;
    if (thread->run > 0 && thread->from + delay < thread->to)
        agenda_add(&machine->agenda, MAX(thread->from + delay, 1), DUE_WAKE, index);
}

static size_t choose_cpu(const struct machine *machine, struct task *task)
{
    int64_t cpus = machine->scenario->cpus;
    if (task->thread->cpu != ANY_CPU)
        return (size_t)task->thread->cpu;
    int64_t first = random_between(&task->random, 0, cpus - 1);
    for (int64_t i = 0; i < cpus; i++) {
        const struct processor *processor = &machine->processors[(first + i) % cpus];
        if (!processor->running && array_count(&processor->queue) == 0)
            return (size_t)((first + i) % cpus);
    }
    return (size_t)first;
}

void scheduler_wake(struct machine *machine, size_t index)
{
    struct task *task = &machine->tasks[index];
    int64_t spread = task->thread->run * task->thread->spread / 100;
    size_t cpu = choose_cpu(machine, task);
    struct processor *processor = &machine->processors[cpu];
    task->work_left = task->thread->run + random_between(&task->random, -spread, spread);
    task->work_left = MAX(task->work_left, 1);
    task->ready_since = machine->now;
    array_append(&processor->queue, &task, 1);
    if (machine->scenario->has_ready)
        machine_log(machine, (struct happening){
                                 HAPPENED_READY, .cpu = (int64_t)cpu, .thread = task->thread,
                                 .old = processor->running ? processor->running->thread : NULL});
    agenda_add(&machine->agenda, machine->now, DUE_DISPATCH, cpu);
}

/* The first of the highest priority, if that is above `least`. */
static struct task *take_best(UT_array *queue, int64_t least)
{
    struct task **best = NULL;
    ARRAY_EACH (struct task *, task, queue) {
        if ((*task)->thread->priority > (best ? (*best)->thread->priority : least))
            best = task;
    }
    if (!best)
        return NULL;
    struct task *task = *best;
    for (; best + 1 != array_end(queue); best++)
        best[0] = best[1];
    array_truncate(queue, array_count(queue) - 1);
    return task;
}

static void switch_out(struct machine *machine, struct processor *processor, bool is_logged)
{
    struct task *task = processor->running;
    struct sim_truth *truth = &task->thread->truth;
    task->work_left -= machine->now - processor->since;
    truth->ticks += machine->now / SIM_TICK - processor->since / SIM_TICK;
    if (is_logged && processor->was_logged) {
        truth->cpu_usage += machine->now - processor->since;
        truth->dpc_isr += processor->interrupted;
    }
    task->ready_since = machine->now;
    if (task->work_left > 0)
        array_append(&processor->queue, &task, 1);
    else
        plan_wake(machine, task);
}

void scheduler_dispatch(struct machine *machine, size_t cpu)
{
    const struct scenario *scenario = machine->scenario;
    struct processor *processor = &machine->processors[cpu];
    struct task *old = processor->running;
    if (machine->now < processor->busy_until) {
        agenda_add(&machine->agenda, processor->busy_until, DUE_DISPATCH, cpu);
        return;
    }
    bool is_done = old && processor->since + old->work_left <= machine->now;
    struct task *new = take_best(&processor->queue, old && !is_done ? old->thread->priority : -1);
    if (!new && !is_done)
        return;

    bool is_logged = scenario->switches != SWITCHES_NONE &&
                     machine->now >= MAX(scenario->switches_from, processor->losing_until);
    if (old)
        switch_out(machine, processor, is_logged);
    if (new) {
        struct sim_truth *truth = &new->thread->truth;
        truth->ready += machine->now - new->ready_since;
        truth->worst_ready = MAX(truth->worst_ready, machine->now - new->ready_since);
        agenda_add(&machine->agenda, machine->now + new->work_left, DUE_DISPATCH, cpu);
    }
    processor->running = new;
    processor->since = machine->now;
    processor->was_logged = is_logged;
    processor->interrupted = 0;
    if (is_logged)
        machine_log(machine,
                    (struct happening){
                        HAPPENED_SWITCH, .cpu = (int64_t)cpu, .thread = new ? new->thread : NULL,
                        .old = old ? old->thread : NULL,
                        .stack = new &&new->wait_stacks ? array_first(new->wait_stacks) : NULL,
                        .old_waits = is_done});
}
