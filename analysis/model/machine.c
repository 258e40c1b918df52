#include "analysis/model/machine.h"

#include "etl/providers/catalog.h"

enum {
    MAX_MARKS = 100 * 1000
};

/* A header's end time can lie this long after the recording was stopped. */
#define LATEST_END (3 * SECOND / 2)

struct machine *machine_create(const struct trace_info *info, bool keeps_code)
{
    struct machine *machine = memory_alloc(1, sizeof *machine);
    machine->info = *info;
    machine->info.member = NULL;
    machine->marks = ARRAY_OF(struct mark);
    machine->breaks = NO_BREAKS;
    machine->pauses = ARRAY_OF(struct span);
    machine->cpu_pauses = NO_SPANS;
    machine->cpu_edges = ARRAY_OF(struct cpu_edges);
    machine->record_counts = ARRAY_OF(struct record_count);
    intervals_start(&machine->intervals, info->interval ? info->interval : DEFAULT_INTERVAL);
    process_table_start(&machine->table, keeps_code);
    return machine;
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;
    marks_free(&machine->marks);
    array_free(&machine->intervals.changes);
    breaks_free(&machine->breaks);
    array_free(&machine->pauses);
    span_set_free(&machine->cpu_pauses);
    array_free(&machine->cpu_edges);
    array_free(&machine->record_counts);
    process_table_free(&machine->table);
    free((char *)machine->info.member);
    free(machine->host);
    free(machine->cpu_model);
    free(machine);
}

void machine_apply(struct machine *machine, const struct fact *fact)
{
    machine->was_sampler_on |= fact->kind == FACT_SAMPLER_ON || fact->kind == FACT_INTERVAL;
    if ((fact->kind == FACT_THREAD || fact->kind == FACT_PROCESS) &&
        fact->stage == STAGE_END_RUNDOWN && !machine->end_rundown)
        machine->end_rundown = fact->time;
    if (fact->kind == FACT_INTERVAL)
        intervals_set(&machine->intervals, fact->time, fact->interval.new_interval);
    else if (fact->kind == FACT_MARK && array_count(&machine->marks) == MAX_MARKS)
        machine->marks_left_out++;
    else if (fact->kind == FACT_MARK)
        array_append(&machine->marks, &(struct mark){fact->time, text_decode(fact->name)}, 1);
    else if (fact->kind == FACT_HOST && !machine->host && fact->name.size > 0)
        machine->host = text_decode(fact->name);
    else if (fact->kind == FACT_CPU_MODEL && !machine->cpu_model && fact->name.size > 0)
        machine->cpu_model = text_decode(fact->name);
    else if (fact->kind == FACT_PROVIDER_EVENT)
        machine->has_start_events |= fact->provider_event->opcode == OPCODE_START;
    else
        process_table_apply(&machine->table, fact);
}

static int64_t stop_time(const struct machine *machine)
{
    const struct trace_info *info = &machine->info;
    int64_t last_event = machine_events(machine).end;
    if (info->stopped_at > 0)
        return info->stopped_at;
    /* Stopping a recording is what starts its end rundown. */
    if (machine->end_rundown > 0 && last_event > 0)
        return MAX(machine->end_rundown, last_event);
    bool is_near_end = info->duration - last_event <= MIN(LATEST_END, info->duration / 2);
    return is_near_end && info->unread_share == 0 ? last_event : info->duration;
}

/*
 * Whether the user says that the recording went on well after its file ends. Percentages are then
 * of that time too, so a gate must know that it has no events. A little more is no such claim: the
 * true duration of a text export includes the header's late end.
 */
static bool is_duration_extended(const struct trace_info *info)
{
    int64_t own = info->own_duration;
    return own > 0 && info->duration > own + MIN(LATEST_END, own / 10);
}

void machine_freeze(struct machine *machine, struct trace_info info)
{
    machine->info = info;
    machine->info.member = text_copy(info.member);
    int64_t end = is_duration_extended(&info) ? info.duration : stop_time(machine);
    machine->recorded = (struct span){info.range_start, MIN(end, info.duration)};
    process_table_finish(&machine->table);
}
