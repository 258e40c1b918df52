#include "analysis/roster.h"

#include "analysis/images.h"
#include "base/hash.h"
#include "base/pattern.h"

#define OPEN_END (ALL_TIME.end)

/* The lifetimes that one ID has had. Most have one, for which a UT_array would take 128 bytes. */
struct holder {
    uint32_t id;
    uint32_t count;
    struct lifetime **lifetimes; /* in time order */
    UT_hash_handle hh;
};

static struct holder *find_holder(struct holder **holders, uint32_t id)
{
    struct holder *holder;
    HASH_FIND_BYHASHVALUE(hh, *holders, &id, sizeof id, hash_integer(id), holder);
    if (!holder) {
        holder = memory_alloc(1, sizeof *holder);
        holder->id = id;
        HASH_ADD_BYHASHVALUE(hh, *holders, id, sizeof id, hash_integer(id), holder);
    }
    return holder;
}

/* NULL if the ID has none yet. */
static void *lifetime_at(const struct holder *holder, int64_t time)
{
    struct lifetime **lifetimes = holder->lifetimes;
    size_t high = holder->count;
    /* Events come roughly in time order, so the latest is the likeliest. */
    size_t low = high > 0 && lifetimes[high - 1]->tenure.start <= time ? high - 1 : 0;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (lifetimes[middle]->tenure.start <= time)
            low = middle;
        else
            high = middle;
    }
    return high > 0 ? lifetimes[low] : NULL;
}

/* Makes a process or a thread of `size` bytes, which both begin with their lifetime. */
static void *begin_lifetime(struct holder *holder, UT_array *list, size_t size, int64_t time)
{
    struct lifetime *life = memory_alloc(1, size);
    struct lifetime *previous = lifetime_at(holder, OPEN_END);
    *life = (struct lifetime){holder->id, (uint32_t)array_count(list), ALL_TIME};
    if (previous)
        previous->tenure.end = life->tenure.start = time;
    if ((holder->count & (holder->count - 1)) == 0)
        holder->lifetimes = memory_resize(holder->lifetimes, 2 * (size_t)holder->count + 1,
                                          sizeof(struct lifetime *));
    holder->lifetimes[holder->count++] = life;
    array_append(list, &life, 1);
    return life;
}

static struct process *begin_process(struct roster *roster, uint32_t pid, int64_t time)
{
    struct process *process =
        begin_lifetime(find_holder(&roster->pids, pid), &roster->processes, sizeof *process, time);
    process->threads = ARRAY_OF(struct thread *);
    process->is_selected = true;
    process->hotspots[HOTSPOT_MODULE] = process->hotspots[HOTSPOT_FUNCTION] =
        ARRAY_OF(struct hotspot);
    if (roster->is_finished)
        process->name = text_copy("Unknown");
    return process;
}

struct process *roster_process(struct roster *roster, uint32_t pid, int64_t time)
{
    struct process *process = lifetime_at(find_holder(&roster->pids, pid), time);
    return process ? process : begin_process(roster, pid, time);
}

static void join(struct thread *thread, struct process *process)
{
    thread->process = process;
    array_append(&process->threads, &thread, 1);
}

static struct thread *begin_thread(struct roster *roster, uint32_t tid, int64_t time)
{
    struct thread *thread =
        begin_lifetime(find_holder(&roster->tids, tid), &roster->threads, sizeof *thread, time);
    thread->tick_span = (struct span){OPEN_END, OPEN_END};
    thread->is_selected = true;
    if (roster->is_finished)
        join(thread, roster_process(roster, ID_UNKNOWN, time));
    return thread;
}

struct thread *roster_find_thread(struct roster *roster, uint32_t tid, int64_t time)
{
    struct thread *thread = lifetime_at(find_holder(&roster->tids, tid), time);
    if (!thread)
        thread = begin_thread(roster, tid, time);
    return *roster_recent_slot(roster, tid) = thread;
}

struct process *roster_add_process(struct roster *roster, uint32_t pid, const char *name,
                                   int64_t start)
{
    struct process *process = begin_process(roster, pid, start);
    process->life.tenure.start = start;
    process->name = text_copy(name);
    process->life.is_recorded = true;
    return process;
}

struct thread *roster_add_thread(struct roster *roster, struct process *process, uint32_t tid)
{
    bool is_idle = tid == 0 && process == roster->idle;
    struct thread *thread = is_idle ? *(struct thread **)array_first(&process->threads)
                                    : begin_thread(roster, tid, ALL_TIME.start);
    if (!is_idle)
        join(thread, process);
    return thread;
}

struct roster *roster_create(void)
{
    struct roster *roster = memory_alloc(1, sizeof *roster);
    roster->processes = ARRAY_OF(struct process *);
    roster->threads = ARRAY_OF(struct thread *);
    roster->idle = begin_process(roster, 0, 0);
    roster->idle->name = text_copy("Idle");
    join(begin_thread(roster, 0, 0), roster->idle);
    return roster;
}

static void holder_free(struct holder *holder)
{
    free(holder->lifetimes);
    free(holder);
}

void roster_free(struct roster *roster)
{
    if (!roster)
        return;
    ARRAY_EACH (struct thread *, thread, &roster->threads) {
        account_free(&(*thread)->account);
        free((*thread)->name);
        free((*thread)->start_module);
        free((*thread)->start_function);
        free(*thread);
    }
    ARRAY_EACH (struct process *, process, &roster->processes) {
        images_free(&(*process)->images);
        array_free(&(*process)->threads);
        hotspots_free(&(*process)->hotspots[HOTSPOT_MODULE]);
        hotspots_free(&(*process)->hotspots[HOTSPOT_FUNCTION]);
        free((*process)->name);
        free(*process);
    }
    HASH_FREE_ALL(struct holder, roster->pids, holder_free);
    HASH_FREE_ALL(struct holder, roster->tids, holder_free);
    array_free(&roster->threads);
    array_free(&roster->processes);
    free(roster);
}

static void locate_start(const struct roster *roster, struct thread *thread)
{
    if (thread->start_module || !thread->start_address)
        return;
    const char *module =
        images_find(thread->process->images, thread->start_address, &thread->start_offset);
    if (!module) /* the kernel's images are listed under PID 0 */
        module = images_find(roster->idle->images, thread->start_address, &thread->start_offset);
    thread->start_module = text_copy(module);
}

static void release_images(const struct roster *roster, struct process *process)
{
    ARRAY_EACH (struct thread *, thread, &process->threads)
        locate_start(roster, *thread);
    if (process != roster->idle)
        images_free(&process->images);
}

/* A process record's name is in the machine's code page, which the trace does not give. */
static bool is_garbled(const char *name)
{
    return !name || strchr(name, '?') || strstr(name, TEXT_REPLACEMENT);
}

static void apply_process(struct roster *roster, const struct fact *fact)
{
    if (fact->pid == 0 || fact->pid == ID_UNKNOWN)
        return;
    struct process *process = roster_process(roster, fact->pid, fact->time);
    if (fact->stage == STAGE_START && process->life.is_recorded)
        process = begin_process(roster, fact->pid, fact->time);
    if (!process->life.is_recorded) {
        uint32_t parent = fact->process.parent_pid;
        char *name = text_decode(fact->name);
        if (*name && (!process->name || !is_garbled(name))) {
            free(process->name);
            process->name = text_copy(name);
        }
        free(name);
        process->life.is_recorded = true;
        /* A rundown can name a long-dead parent whose ID has been reused during the trace. */
        if (parent != 0 && parent != ID_UNKNOWN && parent != fact->pid)
            process->parent = roster_process(
                roster, parent, fact->stage == STAGE_START ? fact->time : ALL_TIME.start);
    }
    if (fact->stage == STAGE_END)
        release_images(roster, process);
}

static void apply_image(struct roster *roster, const struct fact *fact)
{
    struct process *process = roster_process(roster, fact->pid, fact->time);
    const char *name = images_add(&process->images, fact);
    if (name && is_garbled(process->name) && text_ends_with(name, ".exe") &&
        fact->pid != ID_UNKNOWN) {
        free(process->name);
        process->name = text_copy(name);
    }
}

/* A start record's own counts are its creator's. */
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

static void apply_thread(struct roster *roster, const struct fact *fact)
{
    if (fact->thread.tid == 0 || fact->thread.tid == ID_UNKNOWN)
        return;
    struct thread *thread = roster_thread(roster, fact->thread.tid, fact->time);
    bool starts = fact->kind == FACT_THREAD && fact->stage == STAGE_START;
    /* In another process, it is a new thread whose start record was lost. */
    if ((thread->life.is_recorded && starts) ||
        (thread->process && thread->process->life.id != fact->pid))
        thread = begin_thread(roster, fact->thread.tid, fact->time);
    if (!thread->process)
        join(thread, roster_process(roster, fact->pid, fact->time));
    thread->life.is_recorded = true;
    if (fact->name.size > 0) {
        free(thread->name);
        thread->name = text_decode(fact->name);
    }
    if (fact->kind == FACT_THREAD_NAME)
        return;
    note_ticks(thread, fact);
    if (!thread->start_function && fact->scope.size > 0)
        thread->start_function = text_decode(fact->scope);
    if (!thread->start_address) {
        thread->start_address = fact->thread.start_address;
        thread->start_address_time = fact->time;
    }
    if (fact->stage == STAGE_END)
        locate_start(roster, thread);
}

/* It stands in for the records that an export of part of a trace lacks. */
static void apply_owner(struct roster *roster, const struct fact *fact)
{
    struct thread *thread = roster_thread(roster, fact->thread.tid, fact->time);
    struct process *process = roster_process(roster, fact->pid, fact->time);
    char *name = text_decode(fact->name);
    /* The start of a process whose PID was in use has been left out. */
    if (fact->pid != 0 && !process->life.is_recorded && !is_garbled(process->name) &&
        !is_garbled(name) && !pattern_equals(name, process->name))
        process = begin_process(roster, fact->pid, fact->time);
    if (!process->name && *name)
        process->name = text_copy(name);
    free(name);
    if (thread->process && (thread->life.is_recorded ? thread->process->life.id != fact->pid
                                                     : thread->process != process))
        thread = begin_thread(roster, fact->thread.tid, fact->time);
    if (!thread->process)
        join(thread, process);
}

void roster_apply(struct roster *roster, const struct fact *fact)
{
    if (fact->kind == FACT_OWNER) {
        apply_owner(roster, fact);
    } else if (fact->kind == FACT_PROCESS) {
        apply_process(roster, fact);
    } else if (fact->kind == FACT_THREAD || fact->kind == FACT_THREAD_NAME) {
        apply_thread(roster, fact);
    } else if (fact->kind == FACT_IMAGE) {
        apply_image(roster, fact);
    } else if (fact->kind == FACT_CYCLES) {
        struct process *process = roster_process(roster, fact->pid, fact->time);
        process->has_cycles = true;
        process->cycles = fact->cycles;
    }
}

bool roster_check_size(const struct roster *roster, struct error *error)
{
    if (array_count(&roster->threads) + array_count(&roster->processes) <= ROSTER_MAX_LIFETIMES)
        return true;
    return error_set(error, ERROR_UNSUPPORTED,
                     "the trace has more than the limit of %d threads and processes",
                     ROSTER_MAX_LIFETIMES);
}

void roster_finish(struct roster *roster)
{
    ARRAY_EACH (struct thread *, thread, &roster->threads) {
        if (!(*thread)->process)
            join(*thread, roster_process(roster, ID_UNKNOWN, 0));
    }
    ARRAY_EACH (struct process *, process, &roster->processes) {
        release_images(roster, *process);
        if (!(*process)->name)
            (*process)->name = text_copy("Unknown");
    }
    roster->is_finished = true;
}
