#include "testdata/simulator.h"

#include "testdata/random.h"
#include "testdata/simulation.h"

enum {
    EVENTS_BETWEEN_CHECKS = 1024 /* of the file's size, which can take a system call */
};

void log_event(struct simulation *sim, struct sim_event event)
{
    const struct scenario *scenario = sim->scenario;
    if (sim->is_past_limit || (event.kind == SIM_EVENT_THREAD && scenario->lacks_threads) ||
        (event.kind == SIM_EVENT_INTERVAL && scenario->lacks_interval) ||
        ((event.kind == SIM_EVENT_DPC || event.kind == SIM_EVENT_ISR) &&
         scenario->lacks_interrupts))
        return;
    event.time = sim->now;
    sim->writer->write(sim->output, &event);
    if (++sim->events % EVENTS_BETWEEN_CHECKS == 0)
        sim->is_past_limit = ftello(sim->file) > scenario->limit_mb << 20;
}

/* `index` is that of the injected DPC or ISR. For the sampler's own interrupt, it is the number of
 * injections plus the CPU. */
static void begin_interrupt(struct simulation *sim, int64_t cpu, int64_t length, size_t index)
{
    processor_interrupt(sim, &sim->processors[cpu], length);
    timer_queue_add(&sim->timers, sim->now + length, TIMER_INTERRUPT_END, index);
}

/* The routine that the DPC's or the ISR's own record names. */
static const struct code_function *logged_routine(struct simulation *sim,
                                                  const struct sim_injection *injection)
{
    return program_function(&sim->program,
                            injection->framework ? "Wdf01000.sys!Thunk" : injection->text);
}

static void end_interrupt(struct simulation *sim, size_t index)
{
    const struct scenario *scenario = sim->scenario;
    size_t injections = array_count(&scenario->injections);
    struct sim_event event = {SIM_EVENT_ISR, .cpu = (int64_t)(index - injections),
                              .function = sim->sampling_routine, .length = scenario->tracer_cost};
    if (index < injections) {
        const struct sim_injection *injection = array_at(&scenario->injections, index);
        event = (struct sim_event){
            injection->kind == INJECT_DPC ? SIM_EVENT_DPC : SIM_EVENT_ISR, .cpu = injection->cpu,
            .function = logged_routine(sim, injection), .length = injection->length};
    }
    log_event(sim, event);
}

static void inject(struct simulation *sim, size_t index)
{
    const struct sim_injection *injection = array_at(&sim->scenario->injections, index);
    struct processor *processor = &sim->processors[injection->cpu];
    if (injection->period)
        timer_queue_add(&sim->timers, sim->now + injection->period, TIMER_INJECTION, index);
    if (injection->kind == INJECT_STALL) {
        processor->stalled_until = sim->now + injection->length;
    } else if (injection->kind == INJECT_LOSS) {
        processor->loses_switches_until = sim->now + injection->length;
    } else if (injection->kind == INJECT_MARK) {
        log_event(sim, (struct sim_event){SIM_EVENT_MARK, .text = injection->text});
    } else if (injection->kind == INJECT_EVENT) {
        if (sim->scenario->format == FORMAT_ETL)
            log_event(sim, (struct sim_event){SIM_EVENT_NAMED, .cpu = injection->cpu,
                                              .named = injection});
    } else if (injection->kind == INJECT_INTERVAL) {
        log_event(sim,
                  (struct sim_event){SIM_EVENT_INTERVAL, .opcode = SIM_START,
                                     .length = injection->length, .old_interval = sim->interval});
        sim->interval = injection->length;
    } else {
        int64_t *until =
            injection->kind == INJECT_DPC ? &processor->dpc_until : &processor->isr_until;
        *until = MAX(*until, sim->now + injection->length);
        begin_interrupt(sim, injection->cpu, injection->length, index);
        if (injection->delays_work && processor->running) {
            processor->running->work_left += injection->length;
            timer_queue_add(&sim->timers, processor->switched_at + processor->running->work_left,
                            TIMER_DISPATCH, (size_t)injection->cpu);
        }
        if (injection->framework >= FRAMEWORK_POINTER && sim->scenario->format == FORMAT_ETL)
            log_event(sim, (struct sim_event){SIM_EVENT_FRAMEWORK_CALL, .cpu = injection->cpu,
                                              .function =
                                                  program_function(&sim->program, injection->text),
                                              .named = injection});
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

static void log_sample(struct simulation *sim, size_t cpu, struct task *task)
{
    struct sim_event sample = {SIM_EVENT_SAMPLE, .cpu = (int64_t)cpu, .function = sim->idle_loop};
    struct code_stack walked;
    sample.is_in_isr = sim->now < sim->processors[cpu].isr_until;
    sample.is_in_dpc = sim->now < sim->processors[cpu].dpc_until && !sample.is_in_isr;
    if (task) {
        sample.thread = task->thread;
        sample.stack = task->stacks ? choose_stack(task->stacks, &sim->sampler_random) : NULL;
        if (sample.stack && task->thread->walk > 0) {
            walked = program_walk(&sim->program, sample.stack, (size_t)task->thread->walk,
                                  &sim->sampler_random);
            sample.stack = &walked;
        }
        sample.function = sample.stack ? sample.stack->frames[0] : task->entry;
        task->thread->truth.samples++;
        task->thread->truth.dpc_samples += sample.is_in_dpc;
        task->thread->truth.isr_samples += sample.is_in_isr;
    }
    for (size_t i = 0; task && task->thread->sampled_as && i < array_count(&sim->scenario->threads);
         i++) {
        if (sim->tasks[i].thread->tid == task->thread->sampled_as)
            sample.thread = sim->tasks[i].thread;
    }
    log_event(sim, sample);
}

static void take_sample(struct simulation *sim, size_t cpu)
{
    const struct scenario *scenario = sim->scenario;
    struct processor *processor = &sim->processors[cpu];
    struct task *task = processor->running;
    uint64_t *random = &sim->sampler_random;
    processor->next_tick += sim->interval * scenario->slowness / 100;
    timer_queue_add(&sim->timers,
                    processor->next_tick + random_between(random, 0, scenario->jitter),
                    TIMER_SAMPLE, cpu);
    bool is_kept = task ? !sim_process_of(scenario, task->thread)->is_unsampled &&
                              random_between(random, 1, 100) <= task->thread->kept_percent
                        : !scenario->is_tickless;
    if (!is_kept || sim->now < processor->stalled_until || sim->now >= scenario->samples_to)
        return;
    log_sample(sim, cpu, task);
    if (scenario->tracer_cost)
        begin_interrupt(sim, (int64_t)cpu, scenario->tracer_cost,
                        array_count(&scenario->injections) + cpu);
}

static void prepare_task(struct simulation *sim, size_t index)
{
    struct sim_thread *thread = array_at(&sim->scenario->threads, index);
    struct task *task = &sim->tasks[index];
    struct program *program = &sim->program;
    uint64_t seed = (uint64_t)sim->scenario->seed << 32 | index;
    task->thread = thread;
    task->random = random_bits(&seed);
    task->stacks = thread->stacks ? program_stacks(program, thread->stacks) : NULL;
    task->wait_stacks = thread->wait_stack ? program_stacks(program, thread->wait_stack) : NULL;
    task->wake_stacks = thread->wake_stack ? program_stacks(program, thread->wake_stack) : NULL;
    if (task->stacks && thread->walk > 0) {
        ARRAY_EACH (const struct code_stack, stack, task->stacks)
            program_add_graph(program, stack->frames[0]->module);
    }
    const struct code_stack *first = task->stacks ? array_first(task->stacks) : NULL;
    task->entry = first ? first->frames[first->depth - 1]
                        : program_function(program, "ntdll.dll!RtlUserThreadStart");
    if (thread->steps_text)
        steps_start(sim, task);
    scheduler_start(sim, index);
}

static void prepare(struct simulation *sim)
{
    const struct scenario *scenario = sim->scenario;
    sim->idle_loop = program_function(&sim->program, "ntoskrnl.exe!KiIdleLoop");
    sim->sampling_routine = program_function(&sim->program, "hal.dll!ProfileInterrupt");
    for (size_t i = 0; i < array_count(&scenario->threads); i++)
        prepare_task(sim, i);
    for (size_t i = 0; i < array_count(&scenario->processes); i++) {
        const struct sim_process *process = array_at(&scenario->processes, i);
        if (process->from > 0)
            timer_queue_add(&sim->timers, process->from, TIMER_PROCESS_START, i);
        timer_queue_add(&sim->timers, process->to, TIMER_PROCESS_END, i);
    }
    for (size_t i = 0; i < array_count(&scenario->injections); i++) {
        const struct sim_injection *injection = array_at(&scenario->injections, i);
        if (injection->kind == INJECT_DPC || injection->kind == INJECT_ISR) {
            program_function(&sim->program, injection->text);
            logged_routine(sim, injection);
        }
        timer_queue_add(&sim->timers, injection->at, TIMER_INJECTION, i);
    }
    for (size_t cpu = 0; cpu < (size_t)scenario->cpus; cpu++) {
        sim->processors[cpu].queue = ARRAY_OF(struct task *);
        sim->processors[cpu].next_tick = scenario->samples_from;
        timer_queue_add(&sim->timers, scenario->samples_from, TIMER_SAMPLE, cpu);
    }
}

static void fire_timer(struct simulation *sim, struct timer timer)
{
    sim->now = timer.time;
    if (timer.kind == TIMER_SAMPLE)
        take_sample(sim, timer.index);
    else if (timer.kind == TIMER_WAKE)
        scheduler_wake(sim, timer.index);
    else if (timer.kind == TIMER_DISPATCH)
        scheduler_dispatch(sim, timer.index);
    else if (timer.kind == TIMER_INTERRUPT_END)
        end_interrupt(sim, timer.index);
    else if (timer.kind == TIMER_IO_START || timer.kind == TIMER_IO_WAKE ||
             timer.kind == TIMER_IO_END)
        steps_fire_io_timer(sim, timer);
    else if (timer.kind == TIMER_INJECTION)
        inject(sim, timer.index);
    else if (timer.kind == TIMER_THREAD_END)
        log_thread(sim, timer.index, SIM_END);
    else
        log_process(sim, timer.index, timer.kind == TIMER_PROCESS_START ? SIM_START : SIM_END);
}

bool simulate(struct scenario *scenario, FILE *file, struct error *error)
{
    static const struct writer *const writers[] = {&etl_writer, &dump_writer, &xml_writer};
    struct simulation sim = {
        .scenario = scenario,
        .program = program_create(scenario),
        .writer = writers[scenario->format],
        .output = writers[scenario->format]->start(scenario, file),
        .file = file,
        .truth = truth_start(scenario),
        .timers = ARRAY_OF(struct timer),
        .interval = scenario->interval,
        .sampler_random = ~(uint64_t)scenario->seed,
        .tasks = memory_alloc(array_count(&scenario->threads), sizeof(struct task)),
        .processors = memory_alloc((size_t)scenario->cpus, sizeof(struct processor)),
        .objects = steps_create_objects(),
    };
    prepare(&sim);
    if (scenario->rundown == RUNDOWN_BOTH)
        log_rundown(&sim, SIM_START_RUNDOWN);
    for (struct timer timer;
         !sim.is_past_limit && (timer = timer_queue_pop(&sim.timers)).time < scenario->duration;)
        fire_timer(&sim, timer);
    sim.now = scenario->duration;
    if (scenario->rundown != RUNDOWN_NONE && !scenario->is_unclosed)
        log_rundown(&sim, SIM_END_RUNDOWN);
    sim.writer->finish(sim.output);
    for (int64_t cpu = 0; cpu < scenario->cpus; cpu++) {
        ARRAY_EACH_POINTER (struct task, task, &sim.processors[cpu].queue) {
            task->off_cpu.end = sim.now;
            task->off_cpu.is_unfinished = true;
            truth_add_span(sim.truth, &task->off_cpu);
        }
    }
    truth_finish(sim.truth);

    for (int64_t cpu = 0; cpu < scenario->cpus; cpu++)
        array_free(&sim.processors[cpu].queue);
    steps_finish(&sim);
    array_free(&sim.timers);
    program_free(&sim.program);
    free(sim.tasks);
    free(sim.processors);
    return !sim.is_past_limit ||
           error_set(error, ERROR_UNSUPPORTED,
                     "the trace is past the limit of %lld MB; make the scenario smaller, or raise "
                     "the limit with \"file limit_mb=N\"",
                     (long long)scenario->limit_mb);
}
