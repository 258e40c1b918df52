#include "cli/views/merging.h"

#include "cli/output/delivery.h"
#include "cli/views/columns.h"

enum {
    MANY_INSTANCES = 10
};

size_t least_merged_from(const struct arguments *arguments)
{
    if (option_is(arguments, OPTION_INSTANCES, "merged") ||
        option_is(arguments, OPTION_BY, "program"))
        return MERGE_EVERY_PROGRAM;
    bool is_auto = option_is(arguments, OPTION_INSTANCES, "auto") && !is_for_programs(arguments);
    return is_auto ? MANY_INSTANCES : 0;
}

char *merged_label(const struct merging *merging, const struct process *process)
{
    const struct program *program = merged_program(merging, process);
    const struct selection *selection = merging->programs->summary->scope.selection;
    return program ? program_label(program->first->name, program->active_count)
                   : process_label_as(process, selection_role(selection, process));
}

void document_merging(struct document *document, const struct merging *merging)
{
    if (merging->least_instances == MANY_INSTANCES && merging_merges_any(merging))
        document_say(document,
                     "A program with %d or more processes is shown as one; --instances separate "
                     "shows each.",
                     MANY_INSTANCES);
}

void columns_add_merged(struct table *table)
{
    columns_add_process(table);
    TABLE_COLUMNS(table, {NULL, "instances", COLUMN_COUNT, .is_last_in_csv = true});
}

void cells_add_merged(struct table *table, const struct merging *merging,
                      const struct process *process)
{
    const struct program *program = merged_program(merging, process);
    if (program)
        cells_add_name_alone(table, process->name);
    else
        cells_add_process(table, process);
    TABLE_CELLS(table, cell_count(program ? program->active_count : 1));
}
