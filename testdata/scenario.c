#include "testdata/scenario.h"

#include "base/text.h"

#include <math.h>

struct setting {
    const char *key; /* NULL ends a list */
    size_t offset;
    const char *words; /* "" for any text, "a|b" for a choice, NULL for a number or a time */
};

#define MACHINE(key, field, ...)                           \
    {                                                      \
        key, offsetof(struct scenario, field), __VA_ARGS__ \
    }
#define PROCESS(key, field, ...)                              \
    {                                                         \
        key, offsetof(struct sim_process, field), __VA_ARGS__ \
    }
#define THREAD(key, field, ...)                              \
    {                                                        \
        key, offsetof(struct sim_thread, field), __VA_ARGS__ \
    }
#define MODULE(key, field, ...)                              \
    {                                                        \
        key, offsetof(struct sim_module, field), __VA_ARGS__ \
    }
#define INJECTION(key, field, ...)                              \
    {                                                           \
        key, offsetof(struct sim_injection, field), __VA_ARGS__ \
    }

static const struct setting machine_settings[] = {
    MACHINE("host", host, ""),
    MACHINE("cpus", cpus, NULL),
    MACHINE("duration", duration, NULL),
    MACHINE("seed", seed, NULL),
    MACHINE("day", day, NULL),
    MACHINE("build", build, NULL),
    MACHINE("mhz", mhz, NULL),
    MACHINE("model", model, ""),
    MACHINE("history", keeps_history, "no|yes"),
    {0},
};

static const struct setting sampler_settings[] = {
    MACHINE("interval", interval, NULL),
    MACHINE("jitter", jitter, NULL),
    MACHINE("tickless", is_tickless, "no|yes"),
    MACHINE("cost", tracer_cost, NULL),
    MACHINE("slowness", slowness, NULL),
    MACHINE("source", is_counter_driven, "timer|counter"),
    MACHINE("stated", lacks_interval, "yes|no"),
    MACHINE("from", samples_from, NULL),
    MACHINE("to", samples_to, NULL),
    {0},
};

static const struct setting file_settings[] = {
    MACHINE("format", format, "etl|dump|xml"),
    MACHINE("pointer", pointer_size, NULL),
    MACHINE("clock", clock, "counter|system|cycles"),
    MACHINE("frequency", frequency, NULL),
    MACHINE("codec", codec, "none|xpress|lznt1|huffman"),
    MACHINE("headers", headers, "usual|system|compact|counters"),
    MACHINE("switches", switches, "v2|v5|compact|none"),
    MACHINE("switches_from", switches_from, NULL),
    MACHINE("ready", has_ready, "no|yes"),
    MACHINE("stacks", stacks, "plain|keys|none"),
    MACHINE("rundown", rundown, "both|end|none"),
    MACHINE("threads", lacks_threads, "yes|no"),
    MACHINE("interrupts", lacks_interrupts, "yes|no"),
    MACHINE("late_end", late_end, NULL),
    MACHINE("header_cpus", header_cpus, NULL),
    MACHINE("first_buffer", first_buffer, NULL),
    MACHINE("wait_reasons", wait_reasons, NULL),
    MACHINE("marks", has_wide_marks, "utf8|utf16"),
    MACHINE("names", cuts_names, "whole|cut"),
    MACHINE("limit_mb", limit_mb, NULL),
    MACHINE("buffer_kb", buffer_kb, NULL),
    MACHINE("ring", ring, NULL),
    MACHINE("closed", is_unclosed, "yes|no"),
    MACHINE("events_lost", events_lost, NULL),
    {0},
};

static const struct setting process_settings[] = {
    PROCESS("name", name, ""),
    PROCESS("pid", pid, NULL),
    PROCESS("parent", parent, NULL),
    PROCESS("from", from, NULL),
    PROCESS("to", to, NULL),
    PROCESS("copies", copies, NULL),
    PROCESS("every", every, NULL),
    PROCESS("ids", ids, NULL),
    PROCESS("command", command_line, ""),
    PROCESS("services", services, ""),
    PROCESS("exit_code", exit_code, NULL),
    PROCESS("sampled", is_unsampled, "yes|no"),
    {0},
};

static const struct setting thread_settings[] = {
    THREAD("name", name, ""),
    THREAD("tid", tid, NULL),
    THREAD("cpu", cpu, NULL),
    THREAD("priority", priority, NULL),
    THREAD("from", from, NULL),
    THREAD("to", to, NULL),
    THREAD("copies", copies, NULL),
    THREAD("run", run, NULL),
    THREAD("spread", spread, NULL),
    THREAD("period", period, NULL),
    THREAD("wait", wait, NULL),
    THREAD("keep", kept_percent, NULL),
    THREAD("stacks", stacks, ""),
    THREAD("walk", walk, NULL),
    THREAD("wait_stack", wait_stack, ""),
    THREAD("wake_stack", wake_stack, ""),
    THREAD("steps", steps_text, ""),
    THREAD("timer", has_timer, "no|yes"),
    THREAD("sampled_as", sampled_as, NULL),
    THREAD("tag", service_tag, NULL),
    THREAD("exits", exits, "no|yes"),
    {0},
};

static const struct setting module_settings[] = {
    MODULE("name", name, ""),
    MODULE("pdb", pdb, ""),
    MODULE("guid", guid, ""),
    MODULE("age", age, NULL),
    {0},
};

static const struct setting injection_settings[] = {
    INJECTION("cpu", cpu, NULL),
    INJECTION("at", at, NULL),
    INJECTION("length", length, NULL),
    INJECTION("period", period, NULL),
    INJECTION("text", text, ""),
    INJECTION("driver", text, ""),
    INJECTION("framework", framework, "no|unnamed|pointer|timed"),
    INJECTION("delays", delays_work, "no|yes"),
    INJECTION("provider", provider, ""),
    INJECTION("name", name, ""),
    INJECTION("described", description, "itself|manifest|merge|no"),
    INJECTION("opcode", opcode, "info|start|stop"),
    INJECTION("pid", pid, NULL),
    INJECTION("tid", tid, NULL),
    INJECTION("activity", activity, NULL),
    INJECTION("number", number, NULL),
    {0},
};

/* Cuts the next word off the line. Single quotes hold spaces. */
static char *take_word(char **line)
{
    char *word = *line + strspn(*line, " \t\r");
    char *in = word;
    char *out = word;
    for (bool is_quoted = false; *in && (is_quoted || !strchr(" \t\r", *in)); in++) {
        if (*in == '\'')
            is_quoted = !is_quoted;
        else
            *out++ = *in;
    }
    *line = in + (*in != '\0');
    *out = '\0';
    return *word && *word != '#' ? word : NULL;
}

static int64_t parse_number(const char *text)
{
    static const double scales[] = {1, 1, 1, 1e3, 1e6};
    char *unit;
    double number = strtod(text, &unit);
    int64_t place = text_index_in("|%|us|ms|s", unit);
    bool is_valid = unit > text && place >= 0 && number >= 0 && number < 1e11;
    return is_valid ? llround(number * scales[place]) : -1;
}

static bool apply(const struct setting *setting, char *target, char *word, struct error *error)
{
    char *value = strchr(word, '=');
    if (value)
        *value++ = '\0';
    while (setting->key && strcmp(setting->key, word) != 0)
        setting++;
    if (!setting->key || !value)
        return error_set(error, ERROR_USAGE, "\"%s\" is not a KEY=VALUE of this line", word);
    if (setting->words && !*setting->words) {
        memcpy(target + setting->offset, &value, sizeof value);
        return true;
    }
    int64_t number = setting->words ? text_index_in(setting->words, value) : parse_number(value);
    memcpy(target + setting->offset, &number, sizeof number);
    return number >= 0 || error_set(error, ERROR_USAGE, "%s cannot be \"%s\"", word, value);
}

static void *add(UT_array *array, const void *item)
{
    array_append(array, item, 1);
    return array_at(array, array_count(array) - 1);
}

/* Returns the settings of a line that starts with `word`, and in `target` the struct they fill. */
static const struct setting *begin_line(struct scenario *scenario, const char *word, void **target)
{
    size_t processes = array_count(&scenario->processes);
    int64_t injection = text_index_in("dpc|isr|stall|loss|interval|mark|event", word);
    int64_t global = text_index_in("machine|sampler|file", word);
    *target = scenario;
    if (global >= 0)
        return global == 0 ? machine_settings : global == 1 ? sampler_settings : file_settings;
    if (injection >= 0) {
        *target = add(&scenario->injections,
                      &(struct sim_injection){(enum sim_injection_kind)injection,
                                              injection == INJECT_EVENT ? "" : "driver.sys",
                                              .provider = "Example-App", .name = "Event"});
        return injection_settings;
    }
    if (strcmp(word, "module") == 0) {
        *target = add(&scenario->modules, &(struct sim_module){"", "", "", 1});
        return module_settings;
    }
    if (strcmp(word, "process") == 0) {
        *target = add(&scenario->processes,
                      &(struct sim_process){"app.exe", .to = FOREVER, .copies = 1,
                                            .command_line = "private, \"command line"});
        return process_settings;
    }
    if (strcmp(word, "thread") != 0 || processes == 0)
        return NULL;
    *target = add(&scenario->threads, &(struct sim_thread){.cpu = ANY_CPU,
                                                           .priority = 8,
                                                           .to = FOREVER,
                                                           .copies = 1,
                                                           .kept_percent = 100,
                                                           .process = processes - 1});
    return thread_settings;
}

/* Parses a list such as "300,lock:heap,1ms,unlock:heap,io:disk.sys:2ms". */
static bool parse_steps(struct scenario *scenario, struct sim_thread *thread, struct error *error)
{
    struct sim_step step = {0};
    thread->first_step = array_count(&scenario->steps);
    for (char *rest = thread->steps_text; rest;) {
        char *details = text_cut(&rest, ',');
        const char *word = text_cut(&details, ':');
        int action = text_index_in("lock|unlock|get|put|io|sleep", word);
        if (action < 0 && !details && parse_number(word) >= 0) {
            step.work += parse_number(word);
            continue;
        }
        step.name = details && action != ACTION_SLEEP ? text_cut(&details, ':') : NULL;
        step.length = details ? parse_number(details) : 0;
        if (action < 0 || (action < ACTION_IO ? !step.name : step.length <= 0))
            return error_set(error, ERROR_USAGE, "the step \"%s\" is unknown or incomplete", word);
        step.action = (enum sim_action)action;
        array_append(&scenario->steps, &step, 1);
        step = (struct sim_step){0};
    }
    step.action = ACTION_END;
    array_append(&scenario->steps, &step, 1);
    return true;
}

static bool parse_line(struct scenario *scenario, char *line, struct error *error)
{
    char *word = take_word(&line);
    void *target;
    if (!word)
        return true;
    const struct setting *settings = begin_line(scenario, word, &target);
    if (!settings)
        return error_set(error, ERROR_USAGE, "no line can start with \"%s\" here", word);
    while ((word = take_word(&line))) {
        if (!apply(settings, target, word, error))
            return false;
    }
    struct sim_thread *thread = settings == thread_settings ? target : NULL;
    return !thread || !thread->steps_text || parse_steps(scenario, thread, error);
}

/* Adds one copy of a process, with its threads. IDs are multiples of 4, as in Windows. */
static void instantiate(struct scenario *scenario, struct sim_process process, size_t number,
                        const UT_array *threads, int64_t *next_id)
{
    process.pid = process.pid ? process.pid : (*next_id += 4);
    array_append(&scenario->processes, &process, 1);
    ARRAY_EACH (const struct sim_thread, original, threads) {
        for (int64_t copy = 0; original->process == number && copy < original->copies; copy++) {
            struct sim_thread *thread = add(&scenario->threads, original);
            thread->tid = original->tid ? original->tid + 4 * copy : (*next_id += 4);
            thread->process = array_count(&scenario->processes) - 1;
            thread->from += process.from;
            thread->to = MIN(original->to + process.from, process.to);
        }
    }
}

static void make_copies(struct scenario *scenario)
{
    UT_array processes = scenario->processes;
    UT_array threads = scenario->threads;
    int64_t next_id = 10000;
    scenario->processes = ARRAY_OF(struct sim_process);
    scenario->threads = ARRAY_OF(struct sim_thread);
    for (size_t number = 0; number < array_count(&processes); number++) {
        struct sim_process process = *(struct sim_process *)array_at(&processes, number);
        int64_t first_id = next_id;
        int64_t last_id = next_id;
        for (int64_t copy = 0; copy < process.copies; copy++) {
            if (process.ids && copy % process.ids == 0)
                next_id = first_id;
            instantiate(scenario, process, number, &threads, &next_id);
            last_id = MAX(last_id, next_id);
            process.from += process.every;
            process.to += process.every;
        }
        next_id = last_id;
    }
    array_free(&processes);
    array_free(&threads);
}

/* An event with a length is a Start, and a Stop that much later. */
static void add_stops(struct scenario *scenario)
{
    for (size_t i = 0, count = array_count(&scenario->injections); i < count; i++) {
        struct sim_injection *start = array_at(&scenario->injections, i);
        if (start->kind != INJECT_EVENT || start->length == 0)
            continue;
        struct sim_injection stop = *start;
        start->opcode = 1;
        stop.opcode = 2;
        stop.at += start->length;
        array_append(&scenario->injections, &stop, 1);
    }
}

static bool check(const struct scenario *scenario, struct error *error)
{
    bool is_valid = scenario->cpus > 0 && scenario->cpus <= UINT16_MAX && scenario->buffer_kb > 0 &&
                    scenario->jitter * 2 < scenario->interval && scenario->frequency > 0 &&
                    scenario->mhz > 0 && scenario->slowness >= 100 &&
                    (scenario->pointer_size == 4 || scenario->pointer_size == 8) &&
                    !(scenario->ring && scenario->codec);
    ARRAY_EACH (const struct sim_thread, thread, &scenario->threads)
        is_valid = is_valid && thread->cpu < scenario->cpus && thread->spread <= 100;
    ARRAY_EACH (const struct sim_injection, injection, &scenario->injections)
        is_valid = is_valid && injection->cpu < scenario->cpus &&
                   (injection->kind != INJECT_INTERVAL || injection->length > 2 * scenario->jitter);
    return is_valid || error_set(error, ERROR_USAGE, "a setting is out of its range");
}

bool scenario_parse(struct scenario *scenario, const char *text, struct error *error)
{
    *scenario = (struct scenario){
        .host = "SIMULATED",
        .cpus = 2,
        .duration = 1000000,
        .seed = 1,
        .build = 19045,
        .mhz = 3000,
        .interval = 1000,
        .slowness = 100,
        .wait_reasons = 39,
        .samples_to = FOREVER,
        .pointer_size = 8,
        .frequency = 10000000,
        .limit_mb = 4096,
        .buffer_kb = 64,
        .processes = ARRAY_OF(struct sim_process),
        .threads = ARRAY_OF(struct sim_thread),
        .modules = ARRAY_OF(struct sim_module),
        .injections = ARRAY_OF(struct sim_injection),
        .steps = ARRAY_OF(struct sim_step),
        .history = ARRAY_OF(struct sim_state),
        .text = text_format("%s\n", text),
    };
    size_t number = 1;
    for (char *line = scenario->text, *end; (end = strchr(line, '\n')); line = end + 1, number++) {
        *end = '\0';
        if (!parse_line(scenario, line, error)) {
            char *place = text_format("line %zu", number);
            error_locate(error, place);
            free(place);
            return false;
        }
    }
    make_copies(scenario);
    add_stops(scenario);
    return check(scenario, error);
}

void scenario_free(struct scenario *scenario)
{
    array_free(&scenario->processes);
    array_free(&scenario->threads);
    array_free(&scenario->modules);
    array_free(&scenario->injections);
    array_free(&scenario->steps);
    array_free(&scenario->history);
    free(scenario->text);
}
