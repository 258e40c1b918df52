#include "testdata/simulator.h"

#include "testdata/machine.h"
#include "testdata/random.h"

/* An interrupt's subject is an incident's index or, past those, the CPU of a sampling interrupt. */
static void begin_interrupt(struct machine *machine, int64_t cpu, int64_t length, size_t subject)
{
    struct processor *processor = &machine->processors[cpu];
    int64_t end = machine->now + length;
    processor->interrupted += MAX(end - MAX(processor->busy_until, machine->now), 0);
    processor->busy_until = MAX(processor->busy_until, end);
    agenda_add(&machine->agenda, end, DUE_INTERRUPT_END, subject);
}

static void end_interrupt(struct machine *machine, size_t subject)
{
    const struct scenario *scenario = machine->scenario;
    size_t incidents = array_count(&scenario->incidents);
    struct happening happening = {HAPPENED_ISR, .cpu = (int64_t)(subject - incidents),
                                  .function = machine->sampling_routine,
                                  .length = scenario->tracer_cost};
    if (subject < incidents) {
        const struct sim_incident *incident = array_at(&scenario->incidents, subject);
        happening = (struct happening){
            incident->kind == INCIDENT_DPC ? HAPPENED_DPC : HAPPENED_ISR, .cpu = incident->cpu,
            .function = program_function(&machine->program, incident->text),
            .length = incident->length};
    }
    machine_log(machine, happening);
}

static void cause_incident(struct machine *machine, size_t index)
{
    const struct sim_incident *incident = array_at(&machine->scenario->incidents, index);
    struct processor *processor = &machine->processors[incident->cpu];
    if (incident->period)
        agenda_add(&machine->agenda, machine->now + incident->period, DUE_INCIDENT, index);
    if (incident->kind == INCIDENT_STALL) {
        processor->stalled_until = machine->now + incident->length;
    } else if (incident->kind == INCIDENT_LOSS) {
        processor->losing_until = machine->now + incident->length;
    } else if (incident->kind == INCIDENT_MARK) {
        machine_log(machine, (struct happening){HAPPENED_MARK, .text = incident->text});
    } else if (incident->kind == INCIDENT_INTERVAL) {
        machine_log(machine, (struct happening){HAPPENED_INTERVAL, .stage = SIM_START,
                                                .length = incident->length,
                                                .old_interval = machine->interval});
        machine->interval = incident->length;
    } else {
        begin_interrupt(machine, incident->cpu, incident->length, index);
    }
}

static const struct code_stack *choose_stack(const UT_array *stacks, uint64_t *random)
{
    const struct code_stack *chosen = NULL;
    int64_t shares = 0;
    ARRAY_EACH (const struct code_stack, stack, stacks) {
        shares += stack->share;
        if (stack->share > 0 && random_between(random, 1, shares) <= stack->share)
            chosen = stack;
    }
    return chosen;
}

static void log_sample(struct machine *machine, size_t cpu, struct task *task)
{
    struct happening sample = {HAPPENED_SAMPLE, .cpu = (int64_t)cpu,
                               .function = machine->idle_loop};
    if (task) {
        sample.thread = task->thread;
        sample.stack = task->stacks ? choose_stack(task->stacks, &machine->sampler_random) : NULL;
        sample.function = sample.stack ? sample.stack->frames[0] : task->entry;
        task->thread->truth.samples++;
    }
    for (size_t i = 0;
         task && task->thread->impostor && i < array_count(&machine->scenario->threads); i++) {
        if (machine->tasks[i].thread->tid == task->thread->impostor)
            sample.thread = machine->tasks[i].thread;
    }
    machine_log(machine, sample);
}

static void take_sample(struct machine *machine, size_t cpu)
{
    const struct scenario *scenario = machine->scenario;
    struct processor *processor = &machine->processors[cpu];
    struct task *task = processor->running;
    uint64_t *random = &machine->sampler_random;
    processor->next_tick += machine->interval;
    agenda_add(&machine->agenda, processor->next_tick + random_between(random, 0, scenario->jitter),
               DUE_SAMPLE, cpu);
    bool is_kept = task ? !sim_process_of(scenario, task->thread)->is_unsampled &&
                              random_between(random, 1, 100) <= task->thread->kept_percent
                        : !scenario->is_tickless;
    if (!is_kept || machine->now < processor->stalled_until || machine->now >= scenario->samples_to)
        return;
    log_sample(machine, cpu, task);
    if (scenario->tracer_cost)
        begin_interrupt(machine, (int64_t)cpu, scenario->tracer_cost,
                        array_count(&scenario->incidents) + cpu);
}

static void prepare_task(struct machine *machine, size_t index)
{
    struct sim_thread *thread = array_at(&machine->scenario->threads, index);
    struct task *task = &machine->tasks[index];
    struct program *program = &machine->program;
    uint64_t seed = (uint64_t)machine->scenario->seed << 32 | index;
    task->thread = thread;
    task->random = random_bits(&seed);
    task->stacks = thread->stacks ? program_stacks(program, thread->stacks) : NULL;
    task->wait_stacks = thread->wait_stack ? program_stacks(program, thread->wait_stack) : NULL;
    const struct code_stack *first = task->stacks ? array_first(task->stacks) : NULL;
    task->entry = first ? first->frames[first->depth - 1]
                        : program_function(program, "ntdll.dll!RtlUserThreadStart");
    scheduler_start(machine, index);
}

static void prepare(struct machine *machine)
{
    const struct scenario *scenario = machine->scenario;
    machine->idle_loop = program_function(&machine->program, "ntoskrnl.exe!KiIdleLoop");
    machine->sampling_routine = program_function(&machine->program, "hal.dll!ProfileInterrupt");
    for (size_t i = 0; i < array_count(&scenario->threads); i++)
        prepare_task(machine, i);
    for (size_t i = 0; i < array_count(&scenario->processes); i++) {
        const struct sim_process *process = array_at(&scenario->processes, i);
        if (process->from > 0)
            agenda_add(&machine->agenda, process->from, DUE_PROCESS_START, i);
        agenda_add(&machine->agenda, process->to, DUE_PROCESS_END, i);
    }
    for (size_t i = 0; i < array_count(&scenario->incidents); i++) {
        const struct sim_incident *incident = array_at(&scenario->incidents, i);
        if (incident->kind == INCIDENT_DPC || incident->kind == INCIDENT_ISR)
            program_function(&machine->program, incident->text);
        agenda_add(&machine->agenda, incident->at, DUE_INCIDENT, i);
    }
    for (size_t cpu = 0; cpu < (size_t)scenario->cpus; cpu++) {
        machine->processors[cpu].queue = ARRAY_OF(struct task *);
        machine->processors[cpu].next_tick = scenario->samples_from;
        agenda_add(&machine->agenda, scenario->samples_from, DUE_SAMPLE, cpu);
    }
}

static void carry_out(struct machine *machine, struct due due)
{
    machine->now = due.time;
    if (due.kind == DUE_SAMPLE)
        take_sample(machine, due.subject);
    else if (due.kind == DUE_WAKE)
        scheduler_wake(machine, due.subject);
    else if (due.kind == DUE_DISPATCH)
        scheduler_dispatch(machine, due.subject);
    else if (due.kind == DUE_INTERRUPT_END)
        end_interrupt(machine, due.subject);
    else if (due.kind == DUE_INCIDENT)
        cause_incident(machine, due.subject);
    else
        log_process(machine, due.subject, due.kind == DUE_PROCESS_START ? SIM_START : SIM_END);
}

void simulate(struct scenario *scenario, FILE *file)
{
    static const struct writer *const writers[] = {&etl_writer, &dump_writer, &xml_writer};
    struct machine machine = {
        .scenario = scenario,
        .program = program_create(scenario),
        .writer = writers[scenario->format],
        .output = writers[scenario->format]->start(scenario, file),
        .agenda = ARRAY_OF(struct due),
        .interval = scenario->interval,
        .sampler_random = ~(uint64_t)scenario->seed,
        .tasks = memory_alloc(array_count(&scenario->threads), sizeof(struct task)),
        .processors = memory_alloc((size_t)scenario->cpus, sizeof(struct processor)),
    };
    prepare(&machine);
    if (scenario->rundown == RUNDOWN_BOTH)
        log_rundown(&machine, SIM_START_RUNDOWN);
    for (struct due due; (due = agenda_take(&machine.agenda)).time < scenario->duration;)
        carry_out(&machine, due);
    machine.now = scenario->duration;
    if (scenario->rundown != RUNDOWN_NONE && !scenario->is_unclosed)
        log_rundown(&machine, SIM_END_RUNDOWN);
    machine.writer->finish(machine.output);

    for (int64_t cpu = 0; cpu < scenario->cpus; cpu++)
        array_free(&machine.processors[cpu].queue);
    array_free(&machine.agenda);
    program_free(&machine.program);
    free(machine.tasks);
    free(machine.processors);
}
