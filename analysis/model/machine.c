#include "analysis/model/machine.h"

enum {
    MAX_MARKS = 100 * 1000
};

struct machine *machine_create(const struct trace_info *info, bool keeps_code)
{
    struct machine *machine = memory_alloc(1, sizeof *machine);
    machine->info = *info;
    machine->info.member = NULL;
    machine->marks = ARRAY_OF(struct mark);
    machine->breaks = NO_BREAKS;
    machine->pauses = ARRAY_OF(struct span);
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
    array_free(&machine->record_counts);
    process_table_free(&machine->table);
    free((char *)machine->info.member);
    free(machine->host);
    free(machine);
}

void machine_apply(struct machine *machine, const struct fact *fact)
{
    if (fact->kind == FACT_INTERVAL)
        intervals_set(&machine->intervals, fact->time, fact->interval.new_interval);
    else if (fact->kind == FACT_MARK && array_count(&machine->marks) == MAX_MARKS)
        machine->marks_left_out++;
    else if (fact->kind == FACT_MARK)
        array_append(&machine->marks, &(struct mark){fact->time, text_decode(fact->name)}, 1);
    else if (fact->kind == FACT_HOST && !machine->host && fact->name.size > 0)
        machine->host = text_decode(fact->name);
    else
        process_table_apply(&machine->table, fact);
}

void machine_freeze(struct machine *machine, struct trace_info info)
{
    machine->info = info;
    machine->info.member = text_copy(info.member);
    process_table_finish(&machine->table);
}
