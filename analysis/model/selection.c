#include "analysis/model/selection.h"

#include "base/pattern.h"
#include "base/suggestions.h"

#include <inttypes.h>

static bool matches_thread(const char *pattern, const struct thread *thread)
{
    return pattern_matches_id(pattern, thread->name, id_number(thread->life.id)) ||
           (thread->name &&
            (pattern_equals(pattern, thread->name) || pattern_matches(pattern, thread->name)));
}

/* Adds to `misses` a line that says which names were nearest. */
static void note_miss(UT_array *misses, const char *kind, const char *pattern,
                      struct suggestions *suggestions)
{
    char *nearest = suggestions_finish(suggestions);
    char *message = text_format("no %s matches \"%s\"", kind, pattern);
    if (nearest)
        text_append(&message, "; the nearest names are %s", nearest);
    else
        text_append(&message, "; %s %s lists them", setting_name(SETTING_ROW_KIND), kind);
    array_append(misses, &message, 1);
    free(nearest);
}

static void suggest(struct suggestions *suggestions, const char *pattern, const char *name)
{
    char *wanted = plain_process_name(pattern);
    char *actual = plain_process_name(name);
    suggestions_offer(suggestions, wanted, actual, name);
    free(wanted);
    free(actual);
}

static void suggest_role(struct suggestions *suggestions, const char *pattern,
                         const struct process *process, const char *role)
{
    char *name = name_with_role(process->name, role);
    suggestions_offer(suggestions, strrchr(pattern, ':') + 1, role, name);
    free(name);
}

static bool role_matches(const char *pattern, const struct process *process, const char *role)
{
    return process_role_matches(pattern, process->name, id_number(process->life.id), role);
}

/* For a pattern whose name matches and whose role does not. Returns false for any other. */
static bool note_role_miss(const struct machine *machine, const char *pattern, UT_array *misses)
{
    char *name = pattern_without_role(pattern);
    char *why = NULL;
    struct suggestions suggestions = {0};
    bool has_name = false;
    EACH_PROCESS (process, machine) {
        if (!name || !process_exists(process) ||
            !process_matches(name, process->name, id_number(process->life.id)))
            continue;
        has_name = true;
        if (process->role)
            suggest_role(&suggestions, pattern, process, process->role);
        ARRAY_EACH (const struct service, service, &process->services) {
            if (service->has_threads)
                suggest_role(&suggestions, pattern, process, service->name);
            else if (!why && role_matches(pattern, process, service->name))
                why = text_format("%s shares %s (%" PRIu32 ") with other services, and no thread "
                                  "there has its tag; select that process by its PID",
                                  service->name, process->name, process->life.id);
        }
    }
    char *nearest = suggestions_finish(&suggestions);
    if (!why && nearest)
        why = text_format("the nearest names are %s", nearest);
    if (has_name)
        *(char **)array_push(misses) =
            text_format("no process matches \"%s\"; %s", pattern,
                        why ? why
                        : machine->table.lacks_roles
                            ? "the file gives no roles, so select by name, or use the trace"
                            : "no process of that name has a role");
    free(name);
    free(why);
    free(nearest);
    return has_name;
}

static enum process_match match_of(const char *pattern, const struct process *process)
{
    if (process_matches(pattern, process->name, id_number(process->life.id)))
        return MATCH_WHOLE;
    if (role_matches(pattern, process, process->role))
        return MATCH_ROLE;
    ARRAY_EACH (const struct service, service, &process->services) {
        if (service->has_threads && role_matches(pattern, process, service->name))
            return MATCH_SERVICES;
    }
    return MATCH_NONE;
}

static void select_processes(struct selection *selection, const struct machine *machine,
                             const char *pattern, UT_array *misses)
{
    bool found = false;
    EACH_PROCESS (process, machine) {
        uint8_t match = process_exists(process) ? (uint8_t)match_of(pattern, process) : MATCH_NONE;
        /* Without roles it is unknown which processes have none. */
        if (match == MATCH_ROLE && machine->table.lacks_roles)
            match = MATCH_NONE;
        uint8_t *best = &selection->processes[process->life.index];
        *best = MAX(*best, match);
        found |= match != MATCH_NONE;
    }
    if (found || note_role_miss(machine, pattern, misses))
        return;
    struct suggestions suggestions = {0};
    EACH_PROCESS (process, machine) {
        if (process_exists(process))
            suggest(&suggestions, pattern, process->name);
    }
    note_miss(misses, "process", pattern, &suggestions);
}

/*
 * Keeps the selected processes whose command line matches, and returns whether there are any. A
 * table without command lines is that of a summary that was saved with these same globs.
 */
static bool select_command_lines(struct selection *selection, const struct machine *machine,
                                 const UT_array *globs, UT_array *misses)
{
    bool *is_kept = memory_alloc(machine_process_count(machine), sizeof *is_kept);
    bool has_any = false;
    ARRAY_EACH_POINTER (const char, glob, globs) {
        bool found = false;
        EACH_PROCESS (process, machine) {
            if (selection_has_process(selection, process) &&
                (machine->table.keeps_command_lines
                     ? process->command_line && pattern_matches(glob, process->command_line)
                     : !process_is_idle(process)))
                has_any = found = is_kept[process->life.index] = true;
        }
        if (!found)
            *(char **)array_push(misses) = text_format(
                "no command line matches \"%s\"%s", glob,
                *glob == '*' ? "" : "; the glob is for the whole line, so try a * on each side");
    }
    for (size_t i = 0; i < machine_process_count(machine); i++) {
        if (!is_kept[i])
            selection->processes[i] = MATCH_NONE;
    }
    free(is_kept);
    return has_any;
}

/* Each parent link is followed once, so a long chain or a damaged, circular one is not slow. */
static void select_descendants(struct selection *selection, const struct machine *machine)
{
    uint8_t *matches = selection->processes;
    bool *is_visited = memory_alloc(machine_process_count(machine), sizeof *is_visited);
    EACH_PROCESS (process, machine) {
        const struct process *top = process;
        /* A process that is selected in part can still be wholly selected, as a descendant. */
        for (; top && matches[top->life.index] < (top == process ? MATCH_ROLE : MATCH_SERVICES) &&
               !is_visited[top->life.index];
             top = process_parent(top))
            is_visited[top->life.index] = true;
        if (!top || matches[top->life.index] == MATCH_NONE)
            continue;
        for (const struct process *child = process; child != top; child = child->parent)
            matches[child->life.index] = MATCH_WHOLE;
    }
    free(is_visited);
}

/* Whether the patterns for processes take in this thread. */
static bool is_candidate(const struct selection *selection, const struct selector *selector,
                         const struct thread *thread)
{
    const struct process *process = thread->process;
    if (!selection_splits_services(selection, process))
        return selection_has_process(selection, process);
    return thread->service && selector_names_role(selector, process->name,
                                                  id_number(process->life.id), thread->service);
}

static void select_threads(struct selection *selection, const struct machine *machine,
                           const struct selector *selector, const char *pattern, UT_array *misses)
{
    bool found = false;
    EACH_THREAD (thread, machine) {
        if (is_candidate(selection, selector, thread) && matches_thread(pattern, thread))
            found = selection->threads[thread->life.index] = true;
    }
    if (found)
        return;
    struct suggestions suggestions = {0};
    EACH_THREAD (thread, machine) {
        if (is_candidate(selection, selector, thread) && thread->name)
            suggest(&suggestions, pattern, thread->name);
    }
    note_miss(misses, "thread", pattern, &suggestions);
}

/* Both return false if there are patterns and none of them matches. */
static bool resolve_processes(struct selection *selection, const struct machine *machine,
                              const struct selector *selector, UT_array *misses)
{
    size_t patterns = array_count(&selector->processes);
    memset(selection->processes, patterns == 0 ? MATCH_WHOLE : MATCH_NONE,
           machine_process_count(machine));
    ARRAY_EACH_POINTER (const char, pattern, &selector->processes)
        select_processes(selection, machine, pattern, misses);
    bool has_match = patterns == 0 || array_count(misses) < patterns;
    if (has_match && array_count(&selector->command_lines) > 0)
        has_match = select_command_lines(selection, machine, &selector->command_lines, misses);
    if (selector->has_children)
        select_descendants(selection, machine);
    return has_match;
}

static bool resolve_threads(struct selection *selection, const struct machine *machine,
                            const struct selector *selector, UT_array *misses)
{
    size_t earlier_misses = array_count(misses);
    if (array_count(&selector->threads) == 0) {
        EACH_THREAD (thread, machine)
            selection->threads[thread->life.index] = is_candidate(selection, selector, thread);
        return true;
    }
    ARRAY_EACH_POINTER (const char, pattern, &selector->threads)
        select_threads(selection, machine, selector, pattern, misses);
    selection->splits_processes = true;
    EACH_PROCESS (process, machine) {
        bool has_thread = false;
        EACH_THREAD_OF (thread, process)
            has_thread |= selection_has_thread(selection, thread);
        if (!has_thread)
            selection->processes[process->life.index] = MATCH_NONE;
    }
    return array_count(misses) - earlier_misses < array_count(&selector->threads);
}

bool selection_resolve(struct selection *selection, const struct machine *machine,
                       const struct selector *selector, struct diagnostics *diagnostics,
                       struct error *error)
{
    UT_array misses = ARRAY_OF(char *);
    *selection = (struct selection){memory_alloc(machine_process_count(machine), sizeof(uint8_t)),
                                    memory_alloc(machine_thread_count(machine), sizeof(bool)),
                                    selector_narrows(selector)};
    bool has_match = resolve_processes(selection, machine, selector, &misses) &&
                     resolve_threads(selection, machine, selector, &misses);
    EACH_THREAD (thread, machine)
        selection->names_idle |= selection->narrows && process_is_idle(thread->process) &&
                                 selection_has_thread(selection, thread);
    char *all_misses = NULL;
    ARRAY_EACH_POINTER (const char, miss, &misses) {
        text_append(&all_misses, "%s%s", all_misses ? "; " : "", miss);
        if (has_match)
            diagnostics_add(diagnostics, DIAGNOSTIC_NO_MATCH, "%s", miss);
    }
    if (!has_match)
        error_set(error, ERROR_UNFIT, "%s", all_misses);
    free(all_misses);
    texts_free(&misses);
    return has_match;
}

const char *selection_role(const struct selection *selection, const struct process *process)
{
    const char *service = NULL;
    if (!selection_splits_services(selection, process))
        return process->role;
    EACH_THREAD_OF (thread, process) {
        if (!selection_has_thread(selection, thread))
            continue;
        if (service && thread->service != service)
            return process->role;
        service = thread->service;
    }
    return service ? service : process->role;
}

void selection_free(struct selection *selection)
{
    free(selection->processes);
    free(selection->threads);
}
