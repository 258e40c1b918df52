/* Writes events as the rows of "xperf -symbols -a dumper". */
#include "testdata/event.h"

#include <inttypes.h>

#define PROCESS_COLUMNS \
    "TimeStamp, Process Name ( PID), ParentPID, SessionID, UserSid, Command Line"
#define THREAD_COLUMNS \
    "TimeStamp, Process Name ( PID), ThreadID, StackBase, StackLimit, Image!Function"
#define IMAGE_COLUMNS                                                                           \
    "TimeStamp, Process Name ( PID), BaseAddr, EndAddr, Checksum, TimeDateStamp, DefaultBase, " \
    "FileName"
#define INTERVAL_COLUMNS \
    "TimeStamp, Process Name ( PID), ThreadID, Source, New Interval, Old Interval"

struct dump {
    const struct scenario *scenario;
    FILE *file;
};

static const char *const opcode_names[] = {"", "Start", "End", "DCStart", "DCEnd"};

static void *start(const struct scenario *scenario, FILE *file)
{
    struct dump *dump = memory_alloc(1, sizeof *dump);
    *dump = (struct dump){scenario, file};
    fputs("BeginHeader\r\n", file);
    for (int opcode = SIM_START; opcode <= SIM_END_RUNDOWN; opcode++)
        fprintf(file,
                "P-%s, " PROCESS_COLUMNS "\r\nT-%s, " THREAD_COLUMNS "\r\nI-%s, " IMAGE_COLUMNS
                "\r\nProfileFreq-%s, " INTERVAL_COLUMNS "\r\n",
                opcode_names[opcode], opcode_names[opcode], opcode_names[opcode],
                opcode == SIM_START ? "SetInterval" : opcode_names[opcode]);
    fputs(
        "SampledProfile, TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, CPU, "
        "ThreadStartImage!Function, Image!Function, Count, SampledProfile type\r\n"
        "CSwitch, TimeStamp, New Process Name ( PID), New TID, NPri, NQnt, TmSinceLast, WaitTime, "
        "Old Process Name ( PID), Old TID, OPri, OQnt, OldState, Wait Reason, Swapable, "
        "InSwitchTime, CPU, IdealProc, OldRemQnt, NewPriDecr, PrevCState\r\n"
        "ReadyThread, TimeStamp, Process Name ( PID), ThreadID, Rdy Process Name ( PID), Rdy TID, "
        "AdjustReason, AdjustIncrement, CPU, InDPC\r\n"
        "Stack, TimeStamp, ThreadID, No., Address, Image!Function\r\n"
        "DPC, TimeStamp, ElapsedTime, CPU, ServiceAddr, Image!Function\r\n"
        "Interrupt, TimeStamp, ElapsedTime, CPU, Vector, MessageIndex, Status, ServiceAddr, "
        "Image!Function\r\n"
        "ThreadName, TimeStamp, Process Name ( PID), ThreadID, ThreadName\r\n"
        "Mark, TimeStamp, Mark\r\n"
        "EndHeader\r\n",
        file);
    fprintf(file,
            "OS Version: 10.0.%" PRId64 ", Trace Size: 64KB, Events Lost: %" PRId64
            ", Buffers lost: 0, Trace Start: %" PRId64 ", Trace Length: %" PRId64
            " sec, PointerSize: %" PRId64 ", Trace Name: simulated.etl\r\n"
            "FirstReliableEventTimeStamp, 0\r\nFirstReliableCSwitchEventTimeStamp, 0\r\n",
            scenario->build, scenario->events_lost, SIM_START_FILETIME(scenario),
            scenario->duration / 1000000, scenario->pointer_size);
    return dump;
}

static void begin_row(const struct dump *dump, const char *prefix, const char *name,
                      const struct sim_event *event)
{
    fprintf(dump->file, "%*s%s, %10" PRId64, 23 - (int)strlen(name), prefix, name, event->time);
}

static void put_process(const struct dump *dump, const struct sim_process *process)
{
    fprintf(dump->file, ", %16s (%4" PRIu32 ")", process ? process->name : "Idle",
            sim_pid(process));
}

static void put_thread(const struct dump *dump, const struct sim_thread *thread)
{
    put_process(dump, sim_process_of(dump->scenario, thread));
    fprintf(dump->file, ", %10" PRIu32, sim_tid(thread));
}

static void put_address(const struct dump *dump, uint64_t address)
{
    fprintf(dump->file, ", 0x%0*" PRIx64, 2 * (int)dump->scenario->pointer_size, address);
}

static void put_symbol(const struct dump *dump, const struct code_function *function)
{
    size_t length = strcspn(function->name, "!");
    if (function->name[length] && strncmp(function->name + length, "!0x", 3) != 0)
        fprintf(dump->file, ", %s", function->name);
    else
        fprintf(dump->file, ", %.*s!0x%016" PRIx64, (int)length, function->name, function->address);
}

static void write_stack(const struct dump *dump, const struct sim_event *event)
{
    const struct code_stack *stack = event->stack;
    for (size_t i = 0; i < stack->depth; i++) {
        begin_row(dump, "", "Stack", event);
        fprintf(dump->file, ", %10" PRIu32 ", %3zu", sim_tid(sim_stack_owner(event)),
                1 + (i < stack->kernel_depth ? i : i - stack->kernel_depth));
        put_address(dump, stack->frames[i]->address);
        put_symbol(dump, stack->frames[i]);
        fputs(i + 1 == stack->kernel_depth || i + 1 == stack->depth ? "\r\n\r\n" : "\r\n",
              dump->file);
    }
}

static void write_switch(const struct dump *dump, const struct sim_event *event)
{
    begin_row(dump, "", "CSwitch", event);
    put_thread(dump, event->thread);
    fprintf(dump->file, ", %4" PRId64 ",   -1,           0,        0",
            event->thread ? event->thread->priority : 0);
    put_thread(dump, event->old);
    fprintf(dump->file,
            ", %4" PRId64 ",   -1, %15s, %16s,  NonSwap,      0, %3" PRId64
            ",   0,          0,    0,    0",
            event->old ? event->old->priority : 0,
            event->old_waits ? "Waiting"
            : event->old     ? "Ready"
                             : "Running",
            event->old_waits ? "UserRequest" : "WrPreempted", event->cpu);
}

static void write_cpu_row(const struct dump *dump, const struct sim_event *event)
{
    if (event->kind == SIM_EVENT_SAMPLE) {
        begin_row(dump, "", "SampledProfile", event);
        put_thread(dump, event->thread);
        put_address(dump, event->function->address);
        fprintf(dump->file, ", %3" PRId64 ",    ntdll.dll!Start<int, char>", event->cpu);
        put_symbol(dump, event->function);
        fputs(",     1, Unbatched", dump->file);
    } else if (event->kind == SIM_EVENT_SWITCH) {
        write_switch(dump, event);
    } else if (event->kind == SIM_EVENT_READY) {
        begin_row(dump, "", "ReadyThread", event);
        put_thread(dump, event->old);
        put_thread(dump, event->thread);
        fprintf(dump->file, ",   Unwait,   0, %3" PRId64 ", %s", event->cpu,
                event->is_in_dpc ? "1" : "");
    } else {
        begin_row(dump, "", event->kind == SIM_EVENT_DPC ? "DPC" : "Interrupt", event);
        fprintf(dump->file, ", %10" PRId64 ", %3" PRId64 "%s", event->length, event->cpu,
                event->kind == SIM_EVENT_DPC ? "" : ", 144,   0, Claimed");
        put_address(dump, event->function->address);
        put_symbol(dump, event->function);
    }
}

static void write_thread(const struct dump *dump, const struct sim_event *event)
{
    begin_row(dump, "T-", opcode_names[event->opcode], event);
    put_thread(dump, event->thread);
    fputs(", 0x00000000, 0x00000000", dump->file);
    put_symbol(dump, event->function);
    if (event->thread->name) {
        fputs("\r\n", dump->file);
        begin_row(dump, "", "ThreadName", event);
        put_thread(dump, event->thread);
        fprintf(dump->file, ", \"%s\"", event->thread->name);
    }
}

static void write_record(void *state, const struct sim_event *event)
{
    const struct dump *dump = state;
    const char *opcode = opcode_names[event->opcode];
    if (event->kind <= SIM_EVENT_ISR) {
        write_cpu_row(dump, event);
    } else if (event->kind == SIM_EVENT_INTERVAL) {
        begin_row(dump, "ProfileFreq-", event->opcode == SIM_START ? "SetInterval" : opcode, event);
        put_thread(dump, NULL);
        fprintf(dump->file, ", Timer, %" PRId64 ", %" PRId64, event->length * 10,
                event->old_interval * 10);
    } else if (event->kind == SIM_EVENT_MARK) {
        begin_row(dump, "", "Mark", event);
        fprintf(dump->file, ", %s", event->text);
    } else if (event->kind == SIM_EVENT_PROCESS) {
        begin_row(dump, "P-", opcode, event);
        put_process(dump, event->process);
        fprintf(dump->file, ", %10" PRId64 ",  1, S-1-5-18, %s", event->process->parent,
                event->process->command_line);
    } else if (event->kind == SIM_EVENT_THREAD) {
        write_thread(dump, event);
    } else if (event->kind == SIM_EVENT_IMAGE && !event->module->is_managed) {
        begin_row(dump, "I-", opcode, event);
        put_process(dump, event->process);
        put_address(dump, event->module->base);
        put_address(dump, event->module->base + MODULE_SIZE);
        fprintf(dump->file, ", 0x00000000, 0x00000000, 0x00000000, \"C:\\Private\\%s\"",
                event->module->name);
    } else {
        return;
    }
    fputs("\r\n", dump->file);
    if (event->stack && dump->scenario->stacks != STACKS_NONE)
        write_stack(dump, event);
}

const struct writer dump_writer = {start, write_record, free};
