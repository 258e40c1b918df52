#include "testdata/payload.h"

#include "base/text.h"
#include "base/unicode.h"

enum {
    POINTER = 0,
    LONGEST_TEXT = 300,
};

#define DOTNET_RUNDOWN "\x1c\x02\x69\xa6\x50\xc4\x09\x46\xa0\x35\x5a\xf5\x9a\xf4\xdf\x18"
#define IMAGE_IDENTITY "\xd7\x75\xe6\xb3\x54\x25\x18\x4f\x83\x0b\x27\x62\x73\x25\x60\xde"

uint64_t sim_timestamp(const struct scenario *scenario, int64_t time)
{
    /* tracerpt prints times as dates. */
    if (scenario->clock == CLOCK_SYSTEM || scenario->format == FORMAT_XML)
        return (uint64_t)(SIM_START_FILETIME(scenario) + time * 10);
    int64_t rate =
        scenario->clock == CLOCK_CYCLES ? scenario->mhz * INT64_C(1000000) : scenario->frequency;
    return (uint64_t)(INT64_C(987654321000) + time / 1000000 * rate +
                      time % 1000000 * rate / 1000000);
}

void payload_start(struct payload *payload, uint16_t hook, uint8_t version)
{
    payload->hook = hook;
    payload->version = version;
    payload->provider = NULL;
    payload->is_classic = payload->has_items = false;
    payload->named = NULL;
    payload->size = 0;
}

void payload_add(struct payload *payload, const char *name, size_t size, uint64_t value)
{
    size = size == POINTER ? (size_t)payload->scenario->pointer_size : size;
    for (size_t i = 0; i < size && payload->size < PAYLOAD_CAPACITY; i++)
        payload->bytes[payload->size++] = (uint8_t)(i < 8 ? value >> 8 * i : 0);
    if (name && payload->on_field)
        payload->on_field(payload->context, name, value, NULL);
}

void payload_add_text(struct payload *payload, const char *name, size_t unit, const char *text)
{
    if (name && payload->on_field)
        payload->on_field(payload->context, name, 0, text);
    for (size_t i = 0; *text && i < LONGEST_TEXT; i++) {
        uint32_t letter = unit == 1 ? (uint8_t)*text++ : unicode_next(&text);
        if (letter > 0xFFFF)
            payload_add(payload, NULL, 2, 0xD7C0 + (letter >> 10));
        payload_add(payload, NULL, unit, letter > 0xFFFF ? 0xDC00 + letter % 0x400 : letter);
    }
    payload_add(payload, NULL, unit, 0);
}

void payload_of_header(struct payload *payload, uint32_t buffers_written)
{
    const struct scenario *scenario = payload->scenario;
    bool is_closed = !scenario->is_unclosed;
    payload_start(payload, 0x0000, 2);
    payload_add(payload, "BufferSize", 4, (uint64_t)scenario->buffer_kb * 1024);
    payload_add(payload, "Version", 4, 0x0501000A);
    payload_add(payload, "ProviderVersion", 4, (uint64_t)scenario->build);
    payload_add(payload, "NumberOfProcessors", 4,
                (uint64_t)(scenario->header_cpus ? scenario->header_cpus : scenario->cpus));
    payload_add(payload, "EndTime", 8,
                is_closed ? (uint64_t)(SIM_START_FILETIME(scenario) +
                                       (scenario->duration + scenario->late_end) * 10)
                          : 0);
    payload_add(payload, "TimerResolution", 4, SIM_TICK * 10);
    payload_add(payload, "MaxFileSize", 4, 0);
    payload_add(payload, "LogFileMode", 4,
                (scenario->ring           ? 0x2U
                 : scenario->first_buffer ? 0x8U
                                          : 0x1U) |
                    (scenario->codec ? 0x04000000U : 0));
    payload_add(payload, "BuffersWritten", 4, is_closed ? buffers_written : 0);
    payload_add(payload, "StartBuffers", 4, 1);
    payload_add(payload, "PointerSize", 4, (uint64_t)scenario->pointer_size);
    payload_add(payload, "EventsLost", 4, (uint64_t)scenario->events_lost);
    payload_add(payload, "CPUSpeed", 4, (uint64_t)scenario->mhz);
    payload_add(payload, "LoggerName", POINTER, 0);
    payload_add(payload, "LogFileName", POINTER, 0);
    payload_add(payload, NULL, 176, 0); /* the time zone */
    payload_add(payload, "BootTime", 8, (uint64_t)SIM_START_FILETIME(scenario) - 987654321000);
    payload_add(payload, "PerfFreq", 8, (uint64_t)scenario->frequency);
    payload_add(payload, "StartTime", 8, (uint64_t)SIM_START_FILETIME(scenario));
    payload_add(payload, "ReservedFlags", 4, (uint64_t)scenario->clock + 1);
    payload_add(payload, "BuffersLost", 4, 0);
    payload_add_text(payload, "SessionNameString", 2, "Simulated");
    payload_add_text(payload, "LogFileNameString", 2, "simulated.etl");
}

static void add_switch(struct payload *payload, const struct sim_event *event)
{
    bool is_v5 = payload->scenario->switches == SWITCHES_V5;
    payload_start(payload, 0x0524, is_v5 ? 5 : 2);
    payload_add(payload, "NewThreadId", 4, sim_tid(event->thread));
    payload_add(payload, "OldThreadId", 4, sim_tid(event->old));
    payload_add(payload, "NewThreadPriority", 1,
                event->thread ? (uint64_t)event->thread->priority : 0);
    payload_add(payload, "OldThreadPriority", 1, event->old ? (uint64_t)event->old->priority : 0);
    payload_add(payload, "PreviousCState", 1, 0);
    payload_add(payload, "SpareByte", 1, 0);
    /* UserRequest or WrPreempted; then Waiting, Ready or Running. */
    payload_add(payload, "OldThreadWaitReason", 1, event->old_waits ? 6 : 32);
    payload_add(payload, "OldThreadWaitMode", 1, 1);
    payload_add(payload, "OldThreadState", 1, event->old_waits ? 5 : event->old ? 1 : 2);
    payload_add(payload, "OldThreadWaitIdealProcessor", 1, 0);
    payload_add(payload, "NewThreadWaitTime", 4, 0);
    payload_add(payload, "Reserved", is_v5 ? 8 : 4, 0);
}

static void add_interrupt(struct payload *payload, const struct sim_event *event)
{
    payload_start(payload, event->kind == SIM_EVENT_DPC ? 0x0F44 : 0x0F43, 2);
    payload_add(payload, "InitialTime", 8,
                sim_timestamp(payload->scenario, event->time - event->length));
    payload_add(payload, "Routine", POINTER, event->function->address);
    if (event->kind == SIM_EVENT_ISR) {
        payload_add(payload, "ReturnValue", 1, 1);
        payload_add(payload, "Vector", 2, 0x90);
        payload_add(payload, "Reserved", 1, 0);
    }
}

static void add_process(struct payload *payload, const struct sim_event *event)
{
    bool is_windows_7 = payload->scenario->build < 9200;
    payload_start(payload, (uint16_t)(0x0300 + event->opcode), is_windows_7 ? 3 : 4);
    payload_add(payload, "UniqueProcessKey", POINTER, 0x8000);
    payload_add(payload, "ProcessId", 4, sim_pid(event->process));
    payload_add(payload, "ParentId", 4, (uint64_t)event->process->parent);
    payload_add(payload, "SessionId", 4, 1);
    payload_add(payload, "ExitStatus", 4,
                event->opcode == SIM_END ? (uint64_t)event->process->exit_code : 259);
    payload_add(payload, "DirectoryTableBase", POINTER, 0x1000);
    if (!is_windows_7)
        payload_add(payload, "Flags", 4, 0);
    /* The SID S-1-5-18, behind two pointers. */
    payload_add(payload, NULL, 2 * (size_t)payload->scenario->pointer_size, 0x7000);
    payload_add(payload, NULL, 8, 0x0500000000000101);
    payload_add(payload, NULL, 4, 18);
    char *name = text_format("%.*s", payload->scenario->cuts_names ? 14 : LONGEST_TEXT,
                             event->process->name);
    payload_add_text(payload, "ImageFileName", 1, name);
    free(name);
    payload_add_text(payload, "CommandLine", 2, event->process->command_line);
}

static void add_thread(struct payload *payload, const struct sim_event *event)
{
    payload_start(payload, (uint16_t)(0x0500 + event->opcode), 3);
    payload_add(payload, "ProcessId", 4, sim_pid(event->process));
    payload_add(payload, "TThreadId", 4, sim_tid(event->thread));
    payload_add(payload, NULL, 5 * (size_t)payload->scenario->pointer_size, 0);
    payload_add(payload, "Win32StartAddr", POINTER, event->function->address);
    payload_add(payload, "TebBase", POINTER, 0);
    payload_add(payload, "SubProcessTag", 4, (uint64_t)event->thread->service_tag);
    payload_add(payload, NULL, 4, (uint64_t)event->thread->priority);
    if (event->thread->name)
        payload_add_text(payload, "ThreadName", 2, event->thread->name);
}

static void add_image(struct payload *payload, const struct sim_event *event)
{
    char *path = text_format("\\Device\\HarddiskVolume1\\Private\\%s", event->module->name);
    payload_start(payload, (uint16_t)(event->opcode == SIM_START ? 0x030A : 0x1400 + event->opcode),
                  2);
    payload_add(payload, "ImageBase", POINTER, event->module->base);
    payload_add(payload, "ImageSize", POINTER, MODULE_SIZE);
    payload_add(payload, "ProcessId", 4, sim_pid(event->process));
    payload_add(payload, "ImageChecksum", 4, 0);
    payload_add(payload, "TimeDateStamp", 4, 0);
    payload_add(payload, "Reserved0", 4, 0);
    payload_add(payload, "DefaultBase", POINTER, event->module->base);
    payload_add(payload, NULL, 16, 0);
    payload_add_text(payload, "FileName", 2, path);
    free(path);
}

static void add_managed(struct payload *payload, const struct sim_event *event)
{
    bool is_start = event->opcode == SIM_START || event->opcode == SIM_START_RUNDOWN;
    bool is_method = event->kind == SIM_EVENT_METHOD;
    payload_start(payload, (uint16_t)((is_method ? 143 : 153) + !is_start), 1);
    payload->provider = DOTNET_RUNDOWN;
    if (!is_method) {
        payload_add(payload, NULL, 24, event->module->base);
        payload_add_text(payload, NULL, 2, event->module->name);
        payload_add_text(payload, NULL, 2, "");
        return;
    }
    const char *name = event->function->name + strlen(event->module->name);
    const char *dot = strrchr(name, '.');
    char *scope = text_format("%.*s", dot ? (int)(dot - name - 1) : 0, *name ? name + 1 : "");
    payload_add(payload, NULL, 8, event->function->address);
    payload_add(payload, NULL, 8, event->module->base);
    payload_add(payload, NULL, 8, event->function->address);
    payload_add(payload, NULL, 8, FUNCTION_SIZE);
    payload_add(payload, NULL, 4, 8);
    payload_add_text(payload, NULL, 2, scope);
    payload_add_text(payload, NULL, 2, dot ? dot + 1 : name + (*name != '\0'));
    payload_add_text(payload, NULL, 2, "void ()");
    free(scope);
}

static void add_interval(struct payload *payload, const struct sim_event *event)
{
    payload_start(payload, (uint16_t)(event->opcode == SIM_START ? 0x0F48 : 0x0F46 + event->opcode),
                  3);
    payload_add(payload, "Source", 4, 0);
    payload_add(payload, "NewInterval", 4, (uint64_t)event->length * 10);
    payload_add(payload, "OldInterval", 4, (uint64_t)event->old_interval * 10);
}

void payload_of(struct payload *payload, const struct sim_event *event)
{
    enum sim_event_kind kind = event->kind;
    if (kind == SIM_EVENT_SAMPLE) {
        payload_start(payload, payload->scenario->is_counter_driven ? 0x0F2F : 0x0F2E, 2);
        payload_add(payload, "InstructionPointer", POINTER, event->function->address);
        payload_add(payload, "ThreadId", 4, sim_tid(event->thread));
        payload_add(payload, "Count", 2, 1);
        payload_add(payload, "Reserved", 2, 64U + event->is_in_dpc + 2U * event->is_in_isr);
    } else if (kind == SIM_EVENT_SWITCH) {
        add_switch(payload, event);
    } else if (kind == SIM_EVENT_READY) {
        payload_start(payload, 0x0532, 2);
        payload_add(payload, "TThreadId", 4, sim_tid(event->thread));
        payload_add(payload, "AdjustReason", 1, 1);
        payload_add(payload, "AdjustIncrement", 1, 0);
        payload_add(payload, "Flag", 1, event->is_in_dpc);
        payload_add(payload, "Reserved", 1, 0);
    } else if (kind == SIM_EVENT_DPC || kind == SIM_EVENT_ISR) {
        add_interrupt(payload, event);
    } else if (kind == SIM_EVENT_FRAMEWORK_CALL) {
        payload_start(payload, event->named->kind == INJECT_DPC ? 0x0F62 : 0x0F60, 2);
        if (event->named->framework == FRAMEWORK_TIMED)
            payload_add(payload, NULL, 8, sim_timestamp(payload->scenario, event->time));
        payload_add(payload, NULL, POINTER, event->function->address);
    } else if (kind == SIM_EVENT_INTERVAL) {
        add_interval(payload, event);
    } else if (kind == SIM_EVENT_MARK) {
        payload_start(payload, 0x0F22, 2);
        payload_add_text(payload, "Message", payload->scenario->has_wide_marks ? 2 : 1,
                         event->text);
    } else if (kind == SIM_EVENT_HOST) {
        payload_start(payload, 0x0B0A, 3);
        payload_add(payload, NULL, 20, (uint64_t)payload->scenario->mhz);
        payload_add_text(payload, "ComputerName", 2, event->text);
    } else if (kind == SIM_EVENT_PROCESSOR) {
        payload_start(payload, 0x0B23, 2);
        payload_add(payload, NULL, 8, 0);
        payload_add(payload, NULL, 4, (uint64_t)payload->scenario->mhz);
        payload_add_text(payload, NULL, 2, event->text);
    } else if (kind == SIM_EVENT_SERVICE) {
        payload_start(payload, 0x0B0F, 3);
        payload_add(payload, "ProcessId", 4, sim_pid(event->process));
        payload_add(payload, "ServiceState", 4, 4);
        payload_add(payload, "SubProcessTag", 4, (uint64_t)event->service_tag);
        payload_add_text(payload, "ServiceName", 2, event->text);
        payload_add_text(payload, "DisplayName", 2, "A simulated service");
    } else if (kind == SIM_EVENT_PROCESS) {
        add_process(payload, event);
    } else if (kind == SIM_EVENT_THREAD) {
        add_thread(payload, event);
    } else if (event->module->is_managed) {
        add_managed(payload, event);
    } else {
        add_image(payload, event);
    }
}

bool payload_of_pdb(struct payload *payload, const struct sim_event *image)
{
    /* Where each byte of a GUID is among its 32 digits. */
    static const size_t places[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    ARRAY_EACH (const struct sim_module, module, &payload->scenario->modules) {
        if (strcmp(module->name, image->module->name) != 0 || strlen(module->guid) != 32)
            continue;
        payload_start(payload, 36, 2);
        payload->provider = IMAGE_IDENTITY;
        payload->is_classic = true;
        payload_add(payload, NULL, POINTER, image->module->base);
        payload_add(payload, NULL, 4, sim_pid(image->process));
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            const char *digits = module->guid + 2 * places[i];
            payload_add(payload, NULL, 1, strtoul((char[]){digits[0], digits[1], 0}, NULL, 16));
        }
        payload_add(payload, NULL, 4, (uint64_t)module->age);
        payload_add_text(payload, NULL, 1, module->pdb);
        return true;
    }
    return false;
}

void payload_of_stack(struct payload *payload, uint16_t hook, const struct sim_event *event)
{
    const struct sim_thread *owner = sim_stack_owner(event);
    payload_start(payload, hook, 2);
    payload_add(payload, NULL, 8, sim_timestamp(payload->scenario, event->time));
    payload_add(payload, NULL, 4, sim_pid(sim_process_of(payload->scenario, owner)));
    payload_add(payload, NULL, 4, sim_tid(owner));
}

void payload_add_frames(struct payload *payload, const struct code_stack *stack,
                        bool is_kernel_part)
{
    size_t end = is_kernel_part ? stack->kernel_depth : stack->depth;
    for (size_t i = is_kernel_part ? 0 : stack->kernel_depth; i < end; i++)
        payload_add(payload, NULL, POINTER, stack->frames[i]->address);
}
