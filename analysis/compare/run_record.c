#include "analysis/compare/run_record.h"

#include "analysis/usage/unseen.h"

#include <inttypes.h>

static char *lasting_name(const struct thread *thread, const char *function)
{
    if (thread->name || function)
        return text_copy(thread->name ? thread->name : function);
    if (thread->start_module)
        return text_format("%s!0x%" PRIx64, thread->start_module, thread->start_offset);
    return text_copy(thread->start_function ? thread->start_function : "(unnamed)");
}

static void add_role(struct recorded_process *recorded, const char *role,
                     const struct figures *figures)
{
    *(struct recorded_detail *)array_push(&recorded->details[DETAIL_ROLE]) =
        (struct recorded_detail){text_copy(role ? role : NO_ROLE), *figures};
}

static void add_services(const struct summary *summary, const struct process *process,
                         struct recorded_process *recorded)
{
    const struct selection *selection = summary->scope.selection;
    ARRAY_EACH (const struct service, service, &process->services) {
        struct recorded_service *sum = array_push(&recorded->services);
        *sum = (struct recorded_service){text_copy(service->name), service->has_threads};
        EACH_THREAD_OF (thread, process) {
            if (thread->service == service->name &&
                (!selection->splits_processes || selection_has_thread(selection, thread)))
                figures_add(&sum->figures, thread_figures(summary->usage, thread));
        }
        unseen_add_unowned(summary->usage, process, &sum->figures.unseen);
    }
    if (!recorded->is_selected_in_part)
        return;
    recorded->figures.unseen.untagged = recorded->untagged;
    EACH_THREAD_OF (thread, process) {
        if (!selection_has_thread(selection, thread) && !selection->splits_processes)
            figures_add(&recorded->unselected, thread_figures(summary->usage, thread));
    }
}

static void add_details(struct run_record *record, const struct run_source *source,
                        const struct process *process, struct recorded_process *recorded)
{
    const struct summary *summary = source->summary;
    EACH_THREAD_OF (thread, process) {
        if (!selection_has_thread(summary->scope.selection, thread) ||
            !thread_is_active(summary, thread))
            continue;
        const char *function = thread_start_function(source->profile, thread);
        record->has_start_functions |= function != NULL;
        struct recorded_detail detail = {lasting_name(thread, function),
                                         *thread_figures(summary->usage, thread)};
        array_append(&recorded->details[DETAIL_THREAD], &detail, 1);
        detail.name = lasting_name(thread, NULL);
        array_append(&recorded->details[DETAIL_THREAD_WITHOUT_SYMBOLS], &detail, 1);
        if (process_is_shared(process))
            add_role(recorded, thread_role(thread), &detail.figures);
    }
    if (!process_is_shared(process) && process_is_active(summary, process))
        add_role(recorded, process->role, &recorded->figures);
    for (enum hotspot_kind kind = 0; kind <= HOTSPOT_FUNCTION; kind++) {
        ARRAY_EACH (const struct hotspot, spot, hotspots_of(source->hotspots, process, kind)) {
            if (spot->weight > 0)
                *(struct recorded_detail *)array_push(&recorded->details[kind]) =
                    (struct recorded_detail){text_copy(spot->name), {spot->samples, spot->weight}};
        }
    }
}

static void add_process(struct run_record *record, const struct run_source *source,
                        const struct process *process, struct bands bands)
{
    const struct summary *summary = source->summary;
    struct recorded_process *recorded = array_push(&record->processes);
    enum process_match match = summary->scope.selection->processes[process->life.index];
    *recorded = (struct recorded_process){
        .life = process->life,
        .name = text_copy(process->name),
        .role = text_copy(process->role),
        .selected_role = text_copy(selection_role(summary->scope.selection, process)),
        .alive = span_clip(process->alive, record->recorded),
        .is_selected = selection_has_process(summary->scope.selection, process),
        .is_selected_by_role = match == MATCH_ROLE || match == MATCH_SERVICES,
        .is_selected_in_part = match == MATCH_SERVICES,
        .is_phase_locked = process_usage(summary, process)->verdict.kind == VERDICT_PHASE_LOCK,
        .figures = *process_figures(summary, process),
        .of_all_services = summary->scope.selection->splits_processes
                               ? *process_figures(summary, process)
                               : *whole_process_figures(summary->usage, process),
        .untagged = process_untagged_time(summary->usage, process),
        .services = ARRAY_OF(struct recorded_service),
        .bands = bands,
    };
    if (process_is_shared(process))
        add_services(summary, process, recorded);
    for (size_t kind = 0; kind < DETAIL_LISTS; kind++)
        recorded->details[kind] = ARRAY_OF(struct recorded_detail);
    if (recorded->is_selected)
        add_details(record, source, process, recorded);
}

/* A summary states modules, functions and bands by process, which says nothing of some threads. */
static void drop_whole_process_details(struct run_record *record)
{
    record->has_details[DETAIL_MODULE] = record->has_details[DETAIL_FUNCTION] = false;
    record->busy_bands = (struct bands){0};
    ARRAY_EACH (struct recorded_process, process, &record->processes)
        process->bands = (struct bands){0};
}

static struct hardware hardware_of(const struct run_source *source)
{
    const struct machine *machine = source->summary->scope.machine;
    /* An inferred count lacks any CPUs that logged nothing. */
    bool is_counted = !diagnostics_have(source->diagnostics, DIAGNOSTIC_INFERRED_CPUS);
    return (struct hardware){is_counted ? machine->info.cpus : 0, machine->info.cpu_mhz,
                             text_copy(machine->cpu_model)};
}

struct run_record *run_record_create(const struct run_source *source)
{
    const struct summary *summary = source->summary;
    const struct usage *usage = summary->usage;
    const struct machine *machine = usage->machine;
    const bool *has_hotspots = source->hotspots->has;
    struct run_record *record = NEW(
        struct run_record, .name = text_copy(source->name), .host = text_copy(machine->host),
        .hardware = hardware_of(source), .is_summary = usage->is_stated, .unowned = usage->unowned,
        .os_build = machine->info.os_build, .interval = usage->sampler.interval,
        .steady_share = usage->steady_share, .coverage = coverage_copy(source->coverage),
        .has = usage->has,
        .has_details = {has_hotspots[HOTSPOT_MODULE], has_hotspots[HOTSPOT_FUNCTION],
                        !machine->table.lacks_roles, !usage->lacks_threads},
        .loss = usage->loss, .diagnostics = NO_DIAGNOSTICS, .busy = usage->busy,
        .busy_bands = summary_busy_bands(summary), .processes = ARRAY_OF(struct recorded_process));
    struct range recorded = usage_recorded(usage);
    record->recorded = recorded.bounds;
    record->recorded_length = usage->has.unseen ? range_length(&recorded) : record->coverage.length;
    record->ends_with_recording = usage_ends_with_recording(usage);
    record->seen_length = usage->seen_length;
    record->unrecorded_length = usage->unrecorded_length;
    memcpy(record->complete, usage->complete, sizeof record->complete);
    memcpy(record->percent_bases, summary->percent_bases, sizeof record->percent_bases);
    /* A summary that was saved with a selection does not know how busy the machine was. */
    if (selector_narrows(&record->coverage.held))
        record->percent_bases[PERCENT_OF_BUSY] = (struct percent_base){0};
    diagnostics_add_all(&record->diagnostics, source->diagnostics);
    struct bands *bands = summary_program_bands(summary);
    EACH_PROCESS (process, machine) {
        if (process->life.is_recorded || process_is_idle(process) ||
            process_is_active(summary, process))
            add_process(record, source, process, bands[process->life.index]);
    }
    free(bands);
    const struct coverage *coverage = &record->coverage;
    bool splits_hosts = false;
    ARRAY_EACH (const struct recorded_process, process, &record->processes)
        splits_hosts |= process->is_selected_in_part;
    if (usage->is_stated &&
        (array_count(&coverage->selected.threads) > array_count(&coverage->held.threads) ||
         (splits_hosts && !selector_equals(&coverage->selected, &coverage->held))))
        drop_whole_process_details(record);
    return record;
}

static void free_details(UT_array *details)
{
    ARRAY_EACH (struct recorded_detail, detail, details)
        free(detail->name);
    array_free(details);
}

void run_record_drop_processes(struct run_record *record)
{
    ARRAY_EACH (struct recorded_process, process, &record->processes) {
        for (size_t kind = 0; kind < DETAIL_LISTS; kind++)
            free_details(&process->details[kind]);
        ARRAY_EACH (struct recorded_service, service, &process->services)
            free(service->name);
        array_free(&process->services);
        free(process->name);
        free(process->role);
        free(process->selected_role);
    }
    array_free(&record->processes);
}

void run_record_free(struct run_record *record)
{
    if (!record)
        return;
    run_record_drop_processes(record);
    coverage_free(&record->coverage);
    diagnostics_free(&record->diagnostics);
    free(record->name);
    free(record->host);
    free(record->hardware.model);
    free(record);
}

static bool is_busier(const struct run_record *record, const struct recorded_process *a,
                      const struct recorded_process *b)
{
    int order =
        COMPARE(figures_time(&a->figures, &record->has), figures_time(&b->figures, &record->has));
    return order ? order > 0 : lifetime_compare(&a->life, &b->life) < 0;
}

struct selected_total run_record_selected_total(const struct run_record *record)
{
    bool narrows = selector_narrows(&record->coverage.selected);
    struct selected_total total = {.has = record->has};
    ARRAY_EACH (const struct recorded_process, process, &record->processes) {
        if (!process->is_selected || (recorded_process_is_idle(process) && !narrows))
            continue;
        if (!figures_show_activity(&process->figures)) {
            unseen_add(&total.figures.unseen, &process->figures.unseen);
            continue;
        }
        figures_add(&total.figures, &process->figures);
        if (!total.busiest || is_busier(record, process, total.busiest))
            total.busiest = process;
    }
    /* A table leaves out small rows. Those do not matter to the machine's total, but may to a
     * selection's. */
    if (narrows) {
        total.has.weight &= !total.figures.lacks_weight;
        total.has.cpu_usage &= !total.figures.lacks_cpu_usage;
    }
    return total;
}
