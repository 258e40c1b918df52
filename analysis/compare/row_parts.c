#include "analysis/compare/row_parts.h"

#include "base/pattern.h"

static bool is_role_named(const struct run_record *record, const struct recorded_process *process,
                          const char *role)
{
    return selector_names_role(&record->coverage.selected, process->name,
                               id_number(process->life.id), role);
}

static struct row_part *add_part(UT_array *parts, const struct recorded_process *process,
                                 const struct figures *figures)
{
    struct row_part *part = array_push(parts);
    *part = (struct row_part){process, text_copy(process->name), .figures = figures,
                              .is_instance = figures != NULL};
    return part;
}

static struct row_part *add_role(UT_array *parts, const struct recorded_process *process,
                                 const char *role, const struct figures *figures)
{
    struct row_part *part = add_part(parts, process, figures);
    free(part->name);
    part->name = name_with_role(process->name, role ? role : "");
    part->is_of_role = true;
    part->role = role;
    return part;
}

static void add_roles(UT_array *parts, const struct run_record *record,
                      const struct recorded_process *process)
{
    bool has_own = process->is_selected && is_role_named(record, process, process->role);
    size_t last = 0;
    size_t services = 0;
    if (has_own)
        add_role(parts, process, process->role, &process->figures)->has_details = true;
    ARRAY_EACH (const struct recorded_service, service, &process->services) {
        /* A host's role can be the name of one of its services. */
        if ((service->has_threads && !process->is_selected) ||
            !is_role_named(record, process, service->name) ||
            (has_own && process->role && pattern_equals(process->role, service->name)))
            continue;
        add_role(parts, process, service->name, service->has_threads ? &service->figures : NULL)
            ->untagged = process->untagged;
        if (service->has_threads) {
            last = array_count(parts) - 1;
            services++;
        }
    }
    /* The details are of all its selected threads. */
    if (!has_own && services == 1 && process->is_selected_in_part)
        ((struct row_part *)array_at(parts, last))->has_details = true;
}

/* A PID can select some of a program's instances, and then the others are no part of its row. */
UT_array row_parts_of(const struct run_record *record)
{
    UT_array parts = ARRAY_OF(struct row_part);
    struct map selected = MAP_OF(bool);
    ARRAY_EACH (const struct recorded_process, process, &record->processes)
        *(bool *)map_get_name(&selected, process->name) |= process->is_selected &&
                                                           !process->is_selected_by_role &&
                                                           !recorded_process_is_idle(process);
    ARRAY_EACH (const struct recorded_process, process, &record->processes) {
        bool is_program_selected = *(bool *)map_get_name(&selected, process->name);
        if (recorded_process_is_idle(process)
                ? process->is_selected && selector_narrows(&record->coverage.selected)
                : process->is_selected || !is_program_selected) {
            add_roles(&parts, record, process);
            if (!process->is_selected_by_role)
                add_part(&parts, process, &process->figures)->has_details = true;
        }
        /* What its selected services leave goes with its program's other processes. */
        if (process->is_selected_in_part && !is_program_selected)
            add_part(&parts, process, &process->unselected)->is_instance = false;
    }
    map_free(&selected);
    return parts;
}

void row_parts_free(UT_array *parts)
{
    ARRAY_EACH (struct row_part, part, parts)
        free(part->name);
    array_free(parts);
}
