#include "analysis/timing/critical_path.h"

#include "analysis/timing/worst.h"

static void add_span(void *context, const struct cpu_span *span)
{
    wait_log_add_span(((struct critical_path *)context)->log, span);
}

/* Whether the thread may be waiting at a time, so that others' waits can be on its path. */
static bool may_be_waiting(const struct critical_path *path, int64_t time)
{
    const struct thread *thread = path->request.thread;
    return !wait_log_is_running(path->log, thread) && time <= thread->alive.end &&
           (!path->request.wants_stall || time >= thread->alive.start);
}

static void add_wake(void *context, const struct wake *wake)
{
    struct critical_path *path = context;
    struct span bounds = path->request.range.bounds;
    path->has_ready_records = true;
    if (wake->time > bounds.start && path->walked_to < bounds.end &&
        may_be_waiting(path, wake->time))
        waking_dpcs_add_wake(&path->dpcs, wake);
}

static void add_interrupt(void *context, const struct interrupt *interrupt)
{
    waking_dpcs_add_interrupt(&((struct critical_path *)context)->dpcs, interrupt);
}

static void walk_to(struct critical_path *path, int64_t time)
{
    const struct range *range = &path->request.range;
    struct span span = span_clip((struct span){path->walked_to, time}, range->bounds);
    if (range_overlap(range, span) > 0)
        wait_log_walk(path->log, path->request.thread, span, range, &path->segments);
    path->walked_to = time;
}

/* A wait whose start the trace lacks can be any length, so it ranks below a whole one. */
static int stall_rank(const struct wait *wait)
{
    return wait_is_ended_by_thread(wait) ? 1 + (wait->start == WAIT_BLOCKED) : 0;
}

static void consider_stall(struct critical_path *path, const struct wait *wait)
{
    const struct range *range = &path->request.range;
    bool waits_for_creator =
        wait->start == WAIT_UNSEEN && wait->thread->alive.start != ALL_TIME.start;
    if (left_out_add(&path->left_out, wait, range) || !wait->is_known ||
        wait->start == WAIT_PREEMPTED || waits_for_creator || span_length(wait->span) == 0 ||
        range_overlap(range, wait->span) < span_length(wait->span))
        return;
    if (span_length(wait->span) > span_length(path->longest_stall.span))
        path->longest_stall = *wait;
    int order = COMPARE(stall_rank(wait), stall_rank(&path->stall));
    if (order < 0 || (order == 0 && span_length(wait->span) <= span_length(path->stall.span)))
        return;
    path->stall = *wait;
    paged_array_clear(&path->segments);
    wait_log_walk(path->log, wait->thread, wait->span, range, &path->segments);
}

/*
 * A thread's first wait has no switch-out. A new thread has been waiting for its creator all along.
 * Any other has not run since every CPU began to log its switches.
 */
static int64_t start_of_first_wait(const struct machine *machine, const struct wait *wait)
{
    int64_t since = MAX(machine->counts.switched.start, wait->thread->alive.start);
    if (breaks_overlap(&machine->breaks, (struct span){since, wait->ready_at}))
        return wait->span.start;
    if (wait->thread->alive.start != ALL_TIME.start && wait_is_ended_by_thread(wait))
        return ALL_TIME.start;
    return MIN(since, wait->span.start);
}

static void add_wait(void *context, const struct wait *logged)
{
    struct critical_path *path = context;
    struct wait wait = *logged;
    bool is_own = wait.thread == path->request.thread;
    if (!is_own && !may_be_waiting(path, wait.span.end))
        return;
    if (wait.start == WAIT_UNSEEN && wait.is_known)
        wait.span.start = start_of_first_wait(path->scope.machine, &wait);
    wait_log_add_wait(path->log, &wait, path->request.range.bounds);
    if (!is_own)
        return;
    if (path->request.wants_stall)
        consider_stall(path, &wait);
    else
        walk_to(path, wait.span.end);
    wait_log_clear(path->log);
}

static void add_unfinished_wait(void *context, const struct wait *logged)
{
    struct critical_path *path = context;
    struct wait wait = *logged;
    if (wait.thread != path->request.thread)
        return;
    if (wait.thread->alive.end == ALL_TIME.end)
        path->last_wait = wait;
    /* It is all unknown, so it makes one segment with the time after the last event. */
    if (!wait.has_ready_delay)
        wait.span.end = ALL_TIME.end;
    if (!path->request.wants_stall)
        add_wait(path, &wait);
}

/* Tells a timer from a device, by the DPC that ended the segment's wait. */
static void identify_dpc(struct critical_path *path, struct segment *segment)
{
    const struct wait *wait = &segment->wait;
    bool can_find = waking_dpcs_would_show(&path->dpcs, wait->wake_cpu, wait->ready_at);
    const struct interrupt *dpc =
        can_find ? waking_dpcs_find(&path->dpcs, wait->wake_cpu, wait->ready_at) : NULL;
    uint8_t reason = wait->start == WAIT_BLOCKED ? wait->reason : WAIT_REASON_UNKNOWN;
    /* The kernel expires timers at DPC level, and logs no DPC for that. Paging has no timeout. */
    if (wait_reason_is_sleep(reason) || (can_find && !dpc && !wait_reason_is_paging(reason))) {
        segment->kind = SEGMENT_TIMER;
    } else if (dpc) {
        segment->routine = dpc->routine;
        segment->driver =
            site_find(&path->sites, NULL, dpc->routine, NULL, wait->ready_at, NULL)->module;
        if (dpc->kind == INTERRUPT_TIMER_DPC)
            segment->kind = SEGMENT_TIMER;
        else if (!module_is_ntoskrnl(segment->driver))
            segment->kind = SEGMENT_DEVICE;
    }
}

static void add_time(struct path_times *times, const struct segment *segment)
{
    times->by_kind[segment->kind] += span_length(segment->span);
    times->total += span_length(segment->span);
}

static void select_thread(struct critical_path *path, const struct thread *thread)
{
    if (!thread)
        return;
    path->selection.threads[thread->life.index] = true;
    path->selection.processes[thread->process->life.index] = MATCH_WHOLE;
}

static void complete_segments(struct critical_path *path)
{
    for (size_t i = paged_array_count(&path->segments); i-- > 0;) {
        struct segment segment = *(const struct segment *)paged_array_at(&path->segments, i);
        if (segment.kind == SEGMENT_DPC)
            identify_dpc(path, &segment);
        path->counts[segment.kind]++;
        add_time(&path->times, &segment);
        add_time(&path->threads[segment.thread->life.index], &segment);
        select_thread(path, segment.thread);
        worst_offer(&path->longest, path->request.limit, &segment);
        if (path->request.lists_all)
            paged_array_append(&path->listed, &segment);
    }
    array_sort(&path->longest, compare_item_starts);
    ARRAY_EACH (const struct segment, segment, &path->longest) {
        select_thread(path, segment->wait.thread);
        select_thread(path, segment->wait.is_woken ? segment->wait.waker : NULL);
    }
}

static void finish(void *context)
{
    struct critical_path *path = context;
    if (path->request.wants_stall)
        path->scope.range = (struct range){path->stall.span};
    else
        walk_to(path, ALL_TIME.end);
    wait_log_free(path->log);
    path->log = NULL;
    complete_segments(path);
}

struct critical_path *critical_path_create(const struct machine *machine,
                                           struct path_request request)
{
    size_t threads = machine_thread_count(machine);
    struct critical_path *path =
        NEW(struct critical_path, .request = request,
            .threads = memory_alloc(threads, sizeof(struct path_times)),
            .longest = ARRAY_OF(struct segment),
            .selection = {memory_alloc(machine_process_count(machine), sizeof(uint8_t)),
                          memory_alloc(threads, sizeof(bool)), .splits_processes = true},
            .segments = PAGED_ARRAY_OF(struct segment), .listed = PAGED_ARRAY_OF(struct segment),
            .walked_to = ALL_TIME.start, .log = wait_log_create(machine),
            .dpcs = waking_dpcs_create(machine), .sites = site_table_create(machine));
    path->scope = (struct scope){machine, &path->selection, request.range};
    path->consumer = (struct consumer){path,
                                       .span = add_span,
                                       .interrupt = add_interrupt,
                                       .needs_time_order = true,
                                       .wait = add_wait,
                                       .unfinished_wait = add_unfinished_wait,
                                       .wake = add_wake,
                                       .finish = finish};
    return path;
}

void critical_path_free(struct critical_path *path)
{
    free(path->threads);
    array_free(&path->longest);
    selection_free(&path->selection);
    paged_array_free(&path->segments);
    paged_array_free(&path->listed);
    wait_log_free(path->log);
    waking_dpcs_free(&path->dpcs);
    site_table_free(&path->sites);
    free(path);
}

struct segment critical_path_segment(struct critical_path *path, size_t index)
{
    return *(const struct segment *)paged_array_at(&path->listed,
                                                   critical_path_count(path) - 1 - index);
}

bool critical_path_has_sample(void *context, const struct sample *sample)
{
    struct critical_path *path = context;
    for (; path->sampled < critical_path_count(path); path->sampled++) {
        const struct segment *segment = paged_array_at(&path->segments, path->sampled);
        if (segment->span.end > sample->time)
            return segment->span.start <= sample->time && segment->kind == SEGMENT_RUNNING &&
                   segment->thread == sample->thread;
    }
    return false;
}
