/* The records that say which processes, threads and modules there are. */
#include "base/text.h"
#include "testdata/simulation.h"

static void mark_modules(const UT_array *stacks, bool *is_used)
{
    for (size_t i = 0; stacks && i < array_count(stacks); i++) {
        const struct code_stack *stack = array_at(stacks, i);
        for (size_t frame = 0; frame < stack->depth; frame++)
            is_used[stack->frames[frame]->module] = true;
    }
}

/* Logs the user modules that `is_used` marks or, if it is NULL, the kernel's modules. */
static void log_modules(struct simulation *sim, struct sim_event event, const bool *is_used)
{
    const struct program *program = &sim->program;
    for (size_t i = 0; i < array_count(&program->modules); i++) {
        event.module = array_at(&program->modules, i);
        event.kind = SIM_EVENT_IMAGE;
        if (is_used ? !is_used[i] || event.module->is_kernel : !event.module->is_kernel)
            continue;
        log_event(sim, event);
        event.kind = SIM_EVENT_METHOD;
        ARRAY_EACH (struct code_function *, function, &program->functions) {
            event.function = *function;
            if (event.module->is_managed && (*function)->module == i)
                log_event(sim, event);
        }
    }
}

/* The threads are in the order of their processes. */
static size_t first_thread_of(const struct scenario *scenario, size_t process)
{
    const struct sim_thread *threads = array_first(&scenario->threads);
    size_t first;
    FIND_FIRST(first, array_count(&scenario->threads), threads[first].process >= process);
    return first;
}

void log_thread(struct simulation *sim, size_t thread, enum sim_opcode opcode)
{
    const struct task *task = &sim->tasks[thread];
    log_event(sim, (struct sim_event){
                       SIM_EVENT_THREAD, .thread = task->thread, .function = task->entry,
                       .opcode = opcode,
                       .process = array_at(&sim->scenario->processes, task->thread->process)});
}

void log_process(struct simulation *sim, size_t process, enum sim_opcode opcode)
{
    const struct scenario *scenario = sim->scenario;
    struct sim_event event = {SIM_EVENT_PROCESS, .opcode = opcode,
                              .process = array_at(&scenario->processes, process)};
    bool *is_used = memory_alloc(array_count(&sim->program.modules), sizeof *is_used);
    if (opcode != SIM_END)
        log_event(sim, event);
    for (size_t i = first_thread_of(scenario, process),
                end = first_thread_of(scenario, process + 1);
         i < end; i++) {
        const struct task *task = &sim->tasks[i];
        if (!task->thread->exits || sim->now < task->thread->to)
            log_thread(sim, i, opcode);
        is_used[task->entry->module] = true;
        mark_modules(task->stacks, is_used);
        mark_modules(task->wait_stacks, is_used);
        mark_modules(task->wake_stacks, is_used);
    }
    log_modules(sim, event, is_used);
    if (opcode == SIM_END)
        log_event(sim, event);
    free(is_used);
}

static void log_services(struct simulation *sim, const struct sim_process *process)
{
    char *names = text_copy(process->services);
    struct sim_event event = {SIM_EVENT_SERVICE, .process = process};
    for (char *rest = names; rest;) {
        event.text = text_cut(&rest, ',');
        event.service_tag++;
        log_event(sim, event);
    }
    free(names);
}

void log_rundown(struct simulation *sim, enum sim_opcode opcode)
{
    const struct scenario *scenario = sim->scenario;
    for (size_t i = 0; i < array_count(&scenario->processes); i++) {
        const struct sim_process *process = array_at(&scenario->processes, i);
        if (process->from > sim->now || sim->now > process->to)
            continue;
        log_process(sim, i, opcode);
        if (opcode == SIM_END_RUNDOWN)
            log_services(sim, process);
    }
    log_modules(sim, (struct sim_event){.opcode = opcode}, NULL);
    log_event(sim, (struct sim_event){SIM_EVENT_INTERVAL, .opcode = opcode, .length = sim->interval,
                                      .old_interval = sim->interval});
    if (opcode == SIM_END_RUNDOWN)
        log_event(sim, (struct sim_event){SIM_EVENT_HOST, .text = scenario->host});
    if (opcode == SIM_END_RUNDOWN && scenario->model && scenario->format == FORMAT_ETL)
        log_event(sim, (struct sim_event){SIM_EVENT_PROCESSOR, .text = scenario->model});
}
