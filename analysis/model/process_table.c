#include "analysis/model/process_table.h"

#include "analysis/model/roles.h"
#include "base/pattern.h"

#include <strings.h>

#define OPEN_END (ALL_TIME.end)

enum {
    /* The kernel keeps only this much of an image's name, and some process records have no more. */
    CUT_NAME_LENGTH = 14
};

/* The lifetimes that one ID has had. Most have one, for which a UT_array would take 128 bytes. */
struct id_history {
    uint32_t id;
    uint32_t count;
    struct lifetime **lifetimes; /* in time order */
};

/* Adds it if it is new. */
static struct id_history *find_history(struct map *histories, uint32_t id)
{
    struct id_history *history = map_get(histories, &id, sizeof id);
    history->id = id;
    return history;
}

/* NULL if the ID has none yet. */
static void *lifetime_at(const struct id_history *history, int64_t time)
{
    struct lifetime **lifetimes = history->lifetimes;
    size_t next = history->count;
    /* Events come roughly in time order, so the latest is the likeliest. */
    if (next > 1 && lifetimes[next - 1]->span.start > time)
        FIND_FIRST(next, history->count, next > 0 && lifetimes[next]->span.start > time);
    return next > 0 ? lifetimes[next - 1] : NULL;
}

/* Makes a process or a thread of `size` bytes, which both begin with their lifetime. */
static void *begin_lifetime(struct id_history *history, UT_array *list, size_t size, int64_t time)
{
    struct lifetime *life = memory_alloc(1, size);
    struct lifetime *previous = lifetime_at(history, OPEN_END);
    *life = (struct lifetime){history->id, (uint32_t)array_count(list), ALL_TIME};
    if (previous)
        previous->span.end = life->span.start = time;
    /* The array grows whenever the count is 0 or a power of two. */
    if ((history->count & (history->count - 1)) == 0)
        history->lifetimes = memory_resize(history->lifetimes, 2 * (size_t)history->count + 1,
                                           sizeof(struct lifetime *));
    history->lifetimes[history->count++] = life;
    array_append(list, &life, 1);
    return life;
}

static struct process *begin_process(struct process_table *table, uint32_t pid, int64_t time)
{
    struct process *process =
        begin_lifetime(find_history(&table->pids, pid), &table->processes, sizeof *process, time);
    process->threads = ARRAY_OF(struct thread *);
    process->services = ARRAY_OF(struct service);
    process->alive = ALL_TIME;
    return process;
}

static struct process *note_process(struct process_table *table, uint32_t pid, int64_t time)
{
    struct process *process = lifetime_at(find_history(&table->pids, pid), time);
    return process ? process : begin_process(table, pid, time);
}

static void add_to_process(struct thread *thread, struct process *process)
{
    thread->process = process;
    array_append(&process->threads, &thread, 1);
}

static struct thread *begin_thread(struct process_table *table, uint32_t tid, int64_t time)
{
    struct thread *thread =
        begin_lifetime(find_history(&table->tids, tid), &table->threads, sizeof *thread, time);
    thread->alive = ALL_TIME;
    thread->tick_span = (struct span){OPEN_END, OPEN_END};
    return thread;
}

/* Adds a lifetime before all of the ID's others. */
static struct thread *prepend_thread(struct process_table *table, struct id_history *history)
{
    struct lifetime *latest = lifetime_at(history, OPEN_END);
    struct thread *thread = begin_thread(table, history->id, latest->span.end);
    thread->life.span = (struct span){ALL_TIME.start, history->lifetimes[0]->span.start};
    memmove(history->lifetimes + 1, history->lifetimes,
            (history->count - 1) * sizeof(struct lifetime *));
    history->lifetimes[0] = &thread->life;
    return thread;
}

struct thread *process_table_note_thread(struct process_table *table, uint32_t tid, int64_t time)
{
    struct id_history *history = find_history(&table->tids, tid);
    struct thread *thread = lifetime_at(history, time);
    if (!thread)
        thread = begin_thread(table, tid, time);
    else if (time < thread->life.span.start)
        thread = prepend_thread(table, history);
    return table->recent[recent_slot(tid)] = thread;
}

const struct process *process_at(const struct process_table *table, uint32_t pid, int64_t time)
{
    const struct id_history *history = map_find(&table->pids, &pid, sizeof pid);
    return history ? lifetime_at(history, time) : NULL;
}

const struct thread *thread_search(const struct process_table *table, uint32_t tid, int64_t time)
{
    const struct id_history *history = map_find(&table->tids, &tid, sizeof tid);
    return history ? lifetime_at(history, time) : NULL;
}

struct process *process_table_add_process(struct process_table *table, uint32_t pid,
                                          const char *name, int64_t start)
{
    struct process *process = begin_process(table, pid, start);
    process->life.span.start = start;
    process->name = text_copy(name);
    process->life.is_recorded = true;
    return process;
}

struct thread *process_table_add_thread(struct process_table *table, struct process *process,
                                        uint32_t tid)
{
    if (tid == 0 && process == table->idle)
        return *(struct thread **)array_first(&process->threads);
    struct thread *thread = begin_thread(table, tid, ALL_TIME.start);
    add_to_process(thread, process);
    return thread;
}

void process_table_start(struct process_table *table, bool keeps_code)
{
    table->code = CODE_STORE(keeps_code);
    table->pids = table->tids = MAP_OF(struct id_history);
    table->processes = ARRAY_OF(struct process *);
    table->threads = ARRAY_OF(struct thread *);
    table->idle = begin_process(table, 0, 0);
    table->idle->name = text_copy("Idle");
    add_to_process(begin_thread(table, 0, 0), table->idle);
}

static void free_histories(struct map *histories)
{
    MAP_EACH (struct id_history, history, histories)
        free(history->lifetimes);
    map_free(histories);
}

void process_table_free(struct process_table *table)
{
    ARRAY_EACH_POINTER (struct thread, thread, &table->threads) {
        free(thread->name);
        free(thread->start_module);
        free(thread->start_function);
        free(thread);
    }
    ARRAY_EACH_POINTER (struct process, process, &table->processes) {
        address_map_free(&process->code);
        array_free(&process->threads);
        ARRAY_EACH (struct service, service, &process->services)
            free(service->name);
        array_free(&process->services);
        free(process->name);
        free(process->role);
        free(process->command_line);
        free(process);
    }
    free_histories(&table->pids);
    free_histories(&table->tids);
    array_free(&table->threads);
    array_free(&table->processes);
    code_store_free(&table->code);
}

static void locate_start(const struct process_table *table, struct thread *thread)
{
    if (thread->start_module || !thread->start_address)
        return;
    const struct region *image =
        address_map_last_image(thread->process->code, thread->start_address);
    if (!image)
        image = address_map_last_image(table->idle->code, thread->start_address);
    if (image) {
        thread->start_module = text_copy(image->name);
        thread->start_offset = thread->start_address - image->base;
    }
}

/* A trace can have very many short processes, so each one's map goes as soon as it can. */
static void end_process(const struct process_table *table, struct process *process)
{
    ARRAY_EACH_POINTER (struct thread, thread, &process->threads)
        locate_start(table, thread);
    bool keeps_code =
        table->code.keeps_history && span_length(process->alive) >= table->shortest_life_with_code;
    if (process != table->idle && !keeps_code)
        address_map_free(&process->code);
}

/* A process record's name is in the machine's code page, which the trace does not give. */
static bool is_garbled(const char *name)
{
    return !name || strchr(name, '?') || strstr(name, TEXT_REPLACEMENT);
}

/* Whether `name` is what a process record kept of `whole`. */
static bool is_cut_from(const char *name, const char *whole)
{
    size_t length = name ? strlen(name) : 0;
    return length >= CUT_NAME_LENGTH && whole && strlen(whole) > length &&
           strncasecmp(name, whole, length) == 0;
}

static void note_command_line(const struct process_table *table, struct process *process,
                              struct raw_text command_line)
{
    process->role = role_from_command_line(process->name ? process->name : "", command_line);
    char *text = table->keeps_command_lines ? text_decode(command_line) : NULL;
    if (text && *text)
        process->command_line = text;
    else
        free(text);
}

static void apply_process(struct process_table *table, const struct fact *fact)
{
    if (fact->pid == 0 || fact->pid == ID_UNKNOWN)
        return;
    struct process *process = note_process(table, fact->pid, fact->time);
    if (fact->stage == STAGE_START && process->life.is_recorded) {
        process->alive.end = MIN(process->alive.end, fact->time); /* its end record may be lost */
        process = begin_process(table, fact->pid, fact->time);
    }
    if (!process->life.is_recorded) {
        uint32_t parent = fact->process.parent_pid;
        char *name = text_decode(fact->name);
        if (*name && (!process->name || !is_garbled(name)) && !is_cut_from(name, process->name)) {
            free(process->name);
            process->name = text_copy(name);
        }
        free(name);
        process->life.is_recorded = true;
        process->first_stage = fact->stage;
        process->first_record = ++table->recorded_processes;
        if (fact->scope.size > 0)
            note_command_line(table, process, fact->scope);
        /* A rundown can name a long-dead parent whose ID has been reused during the trace. */
        if (parent != 0 && parent != ID_UNKNOWN && parent != fact->pid)
            process->parent = note_process(
                table, parent, fact->stage == STAGE_START ? fact->time : ALL_TIME.start);
    }
    if (fact->process.has_exit_code) {
        process->has_exit_code = true;
        process->exit_code = fact->process.exit_code;
    }
    if (fact->stage == STAGE_START)
        process->alive.start = fact->time;
    if (fact->stage == STAGE_END) {
        process->alive.end = fact->time;
        end_process(table, process);
    }
}

/* A process without a usable, whole name takes that of its .exe image. */
static void apply_code(struct process_table *table, const struct fact *fact)
{
    struct process *process = note_process(table, fact->pid, fact->time);
    const char *name = address_map_apply(&process->code, &table->code, fact);
    if (name && (is_garbled(process->name) || is_cut_from(process->name, name)) &&
        text_ends_with(name, ".exe") && fact->pid != ID_UNKNOWN) {
        free(process->name);
        process->name = text_copy(name);
    }
}

/* The tick counts in a start record are the creating thread's, so they are not used. */
static void note_ticks(struct thread *thread, const struct fact *fact)
{
    bool has_begun = thread->tick_span.start != OPEN_END;
    bool is_end = fact->stage == STAGE_END || fact->stage == STAGE_END_RUNDOWN;
    if (!has_begun && !is_end && (fact->stage == STAGE_START || fact->thread.has_ticks)) {
        thread->tick_span.start = fact->stage == STAGE_START ? ALL_TIME.start : fact->time;
        thread->ticks_at_start = fact->stage == STAGE_START ? 0 : fact->thread.ticks;
    } else if (has_begun && is_end && fact->thread.has_ticks && thread->tick_span.end == OPEN_END) {
        thread->tick_span.end = fact->time;
        thread->ticks_at_end = fact->thread.ticks;
    }
}

static void apply_thread(struct process_table *table, const struct fact *fact)
{
    if (fact->thread.tid == 0 || fact->thread.tid == ID_UNKNOWN)
        return;
    bool starts = fact->kind == FACT_THREAD && fact->stage == STAGE_START;
    struct thread *thread =
        starts ? NULL : process_table_note_thread(table, fact->thread.tid, fact->time);
    /* In another process, it is a new thread whose start record was lost. */
    if (starts || (thread->process && thread->process->life.id != fact->pid)) {
        thread = begin_thread(table, fact->thread.tid, fact->time);
        /* Any earlier work under this ID was another thread's. */
        thread->life.span.start = fact->time;
    }
    if (!thread->process)
        add_to_process(thread, note_process(table, fact->pid, fact->time));
    thread->life.is_recorded = true;
    if (fact->name.size > 0) {
        free(thread->name);
        thread->name = text_decode(fact->name);
    }
    if (fact->kind == FACT_THREAD_NAME)
        return;
    note_ticks(thread, fact);
    if (!thread->service_tag)
        thread->service_tag = fact->thread.service_tag;
    if (!thread->start_function && fact->scope.size > 0)
        thread->start_function = text_decode(fact->scope);
    if (!thread->start_address) {
        thread->start_address = fact->thread.start_address;
        thread->start_address_time = fact->time;
    }
    if (starts)
        thread->alive.start = fact->time;
    if (fact->stage == STAGE_END) {
        thread->alive.end = fact->time;
        locate_start(table, thread);
    }
}

/* Where process and thread records are missing, an export's rows or the stacks name the owners. */
static void apply_owner(struct process_table *table, const struct fact *fact)
{
    struct thread *thread = process_table_note_thread(table, fact->thread.tid, fact->time);
    struct process *process = note_process(table, fact->pid, fact->time);
    char *name = text_decode(fact->name);
    /* Another name under the same PID is a new process, whose start record is not in the export. */
    if (fact->pid != 0 && !process->life.is_recorded && !is_garbled(process->name) &&
        !is_garbled(name) && !pattern_equals(name, process->name))
        process = begin_process(table, fact->pid, fact->time);
    if (!process->name && *name)
        process->name = text_copy(name);
    free(name);
    if (thread->process && (thread->life.is_recorded ? thread->process->life.id != fact->pid
                                                     : thread->process != process))
        thread = begin_thread(table, fact->thread.tid, fact->time);
    if (!thread->process)
        add_to_process(thread, process);
}

const char *process_add_service(struct process *process, struct service service)
{
    ARRAY_EACH (const struct service, known, &process->services) {
        if (strcmp(known->name, service.name) == 0) {
            free(service.name);
            return known->name;
        }
    }
    if (array_count(&process->services) == MAX_SERVICES) {
        free(service.name);
        return NULL;
    }
    array_append(&process->services, &service, 1);
    return service.name;
}

/* Services are listed after the recording, when the ID of a process that ended may be another's. */
static void apply_service(struct process_table *table, const struct fact *fact)
{
    struct process *process = note_process(table, fact->pid, fact->time);
    if (fact->name.size > 0 && fact->time < process->alive.end)
        process_add_service(process,
                            (struct service){role_of_service(fact->name), fact->service_tag});
}

void process_table_apply(struct process_table *table, const struct fact *fact)
{
    if (fact->kind == FACT_OWNER) {
        apply_owner(table, fact);
    } else if (fact->kind == FACT_PROCESS) {
        apply_process(table, fact);
    } else if (fact->kind == FACT_THREAD || fact->kind == FACT_THREAD_NAME) {
        apply_thread(table, fact);
    } else if (WANT_FACT(fact->kind) & CODE_FACTS) {
        apply_code(table, fact);
    } else if (fact->kind == FACT_SERVICE) {
        apply_service(table, fact);
    } else if (fact->kind == FACT_CYCLES) {
        struct process *process = note_process(table, fact->pid, fact->time);
        process->has_cycles = true;
        process->cycles = fact->cycles;
    }
}

bool process_table_check_size(const struct process_table *table, struct error *error)
{
    if (array_count(&table->threads) + array_count(&table->processes) <= MAX_LIFETIMES)
        return true;
    return error_set(error, ERROR_UNSUPPORTED,
                     "the trace has more than the limit of %d threads and processes",
                     MAX_LIFETIMES);
}

static void assign_services(struct process *process)
{
    ARRAY_EACH (struct service, service, &process->services) {
        ARRAY_EACH_POINTER (struct thread, thread, &process->threads) {
            if (service->tag != 0 && thread->service_tag == service->tag) {
                thread->service = service->name;
                service->has_threads = true;
            }
        }
        if (!process_is_shared(process)) {
            free(process->role);
            process->role = text_copy(service->name);
        }
    }
}

/* A parent is older than its child, and a rundown lists processes from the oldest on. */
static bool is_younger(const struct process *a, const struct process *b)
{
    if (a->alive.start != b->alive.start)
        return a->alive.start > b->alive.start;
    bool is_same_rundown =
        a->first_stage == b->first_stage && a->first_stage >= STAGE_START_RUNDOWN;
    return is_same_rundown && a->first_record > b->first_record;
}

void process_table_finish(struct process_table *table)
{
    ARRAY_EACH_POINTER (struct thread, thread, &table->threads) {
        if (!thread->process)
            add_to_process(thread, note_process(table, ID_UNKNOWN, 0));
    }
    ARRAY_EACH_POINTER (struct process, process, &table->processes) {
        end_process(table, process);
        if (!process->name)
            process->name = text_copy("Unknown");
        assign_services(process);
        process->is_parent_gone |= process->parent && is_younger(process->parent, process);
    }
    /* Last, since any process's threads can start in the kernel's images. */
    ARRAY_EACH_POINTER (struct process, process, &table->processes)
        address_map_finish(process->code);
}
