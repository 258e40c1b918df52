#include "analysis/model/selection.h"

#include "base/pattern.h"

#include <inttypes.h>

enum {
    SUGGESTIONS = 3
};

/* Lower case, without its folder, surrounding spaces or ".exe". */
static char *plain_name(const char *name)
{
    char *plain = pattern_fold(text_base_name(name));
    if (text_ends_with(plain, ".exe"))
        plain[strlen(plain) - strlen(".exe")] = '\0';
    return plain;
}

/* The pattern can be the ID alone, or a label copied from a table: "name (ID)". */
static bool matches_number(const char *pattern, const char *name, int64_t number)
{
    char *bare = text_format("%" PRId64, number);
    char *label = text_format("%s (%s)", name ? name : "", bare);
    bool matches = pattern_equals(pattern, bare) || pattern_equals(pattern, label);
    free(bare);
    free(label);
    return matches;
}

bool process_matches(const char *pattern, const char *name, int64_t pid)
{
    char *wanted = plain_name(pattern);
    char *actual = plain_name(name);
    bool is_real = pid > 0 && strcmp(name, "Unknown") != 0;
    bool matches =
        strcmp(wanted, actual) == 0 || matches_number(pattern, name, pid) ||
        (is_real && (pattern_matches(pattern, name) || pattern_matches(pattern, actual)));
    free(wanted);
    free(actual);
    return matches;
}

static bool matches_thread(const char *pattern, const struct thread *thread)
{
    return matches_number(pattern, thread->name, id_number(thread->life.id)) ||
           (thread->name &&
            (pattern_equals(pattern, thread->name) || pattern_matches(pattern, thread->name)));
}

struct suggestion {
    const char *name;
    size_t distance;
};

/* Keeps the best few, nearest first, each name once. */
static void suggest(struct suggestion *best, const char *pattern, const char *name)
{
    char *wanted = plain_name(pattern);
    char *actual = plain_name(name);
    struct suggestion new = {name, strstr(actual, wanted) ? 0 : pattern_distance(wanted, actual)};
    free(wanted);
    free(actual);
    for (size_t i = 0; i < SUGGESTIONS && new.name; i++) {
        if (best[i].name && pattern_equals(best[i].name, new.name))
            return;
        if (!best[i].name || new.distance < best[i].distance) {
            struct suggestion displaced = best[i];
            best[i] = new;
            new = displaced;
        }
    }
}

/* Adds to `misses` a line that says which names were nearest. */
static void note_miss(UT_array *misses, const char *kind, const char *pattern,
                      const struct suggestion *best)
{
    char *message = text_format("no %s matches \"%s\"", kind, pattern);
    for (size_t i = 0; i < SUGGESTIONS && best[i].name; i++)
        text_append(&message, "%s%s", i ? ", " : "; the nearest names are ", best[i].name);
    if (!best[0].name)
        text_append(&message, "; %s %s lists them", setting_name(SETTING_ROW_KIND), kind);
    array_append(misses, &message, 1);
}

/* A process without a record or a thread is only an ID that some other record mentioned. */
static bool exists(const struct process *process)
{
    return process->life.is_recorded || array_count(&process->threads) > 0;
}

static void select_processes(struct selection *selection, const struct machine *machine,
                             const char *pattern, UT_array *misses)
{
    bool found = false;
    EACH_PROCESS (process, machine) {
        if (exists(process) && process_matches(pattern, process->name, id_number(process->life.id)))
            found = selection->processes[process->life.index] = true;
    }
    if (found)
        return;
    struct suggestion best[SUGGESTIONS] = {0};
    EACH_PROCESS (process, machine) {
        if (exists(process))
            suggest(best, pattern, process->name);
    }
    note_miss(misses, "process", pattern, best);
}

/* Each parent link is followed once, so a long chain or a damaged, circular one is not slow. */
static void select_descendants(struct selection *selection, const struct machine *machine)
{
    bool *is_selected = selection->processes;
    bool *is_visited = memory_alloc(machine_process_count(machine), sizeof *is_visited);
    EACH_PROCESS (process, machine) {
        const struct process *top = process;
        for (; top && !is_selected[top->life.index] && !is_visited[top->life.index];
             top = top->parent)
            is_visited[top->life.index] = true;
        if (!top || !is_selected[top->life.index])
            continue;
        for (const struct process *child = process; child != top; child = child->parent)
            is_selected[child->life.index] = true;
    }
    free(is_visited);
}

static void select_threads(struct selection *selection, const struct machine *machine,
                           const char *pattern, UT_array *misses)
{
    bool found = false;
    EACH_THREAD (thread, machine) {
        if (selection_has_process(selection, thread->process) && matches_thread(pattern, thread))
            found = selection->threads[thread->life.index] = true;
    }
    if (found)
        return;
    struct suggestion best[SUGGESTIONS] = {0};
    EACH_THREAD (thread, machine) {
        if (selection_has_process(selection, thread->process) && thread->name)
            suggest(best, pattern, thread->name);
    }
    note_miss(misses, "thread", pattern, best);
}

/* Both return false if there are patterns and none of them matches. */
static bool resolve_processes(struct selection *selection, const struct machine *machine,
                              const struct selector *selector, UT_array *misses)
{
    size_t patterns = array_count(&selector->processes);
    memset(selection->processes, patterns == 0, machine_process_count(machine));
    ARRAY_EACH_POINTER (const char, pattern, &selector->processes)
        select_processes(selection, machine, pattern, misses);
    if (selector->has_children)
        select_descendants(selection, machine);
    return patterns == 0 || array_count(misses) < patterns;
}

static bool resolve_threads(struct selection *selection, const struct machine *machine,
                            const struct selector *selector, UT_array *misses)
{
    size_t earlier_misses = array_count(misses);
    if (array_count(&selector->threads) == 0) {
        EACH_THREAD (thread, machine)
            selection->threads[thread->life.index] =
                selection_has_process(selection, thread->process);
        return true;
    }
    ARRAY_EACH_POINTER (const char, pattern, &selector->threads)
        select_threads(selection, machine, pattern, misses);
    selection->splits_processes = true;
    memset(selection->processes, false, machine_process_count(machine));
    EACH_THREAD (thread, machine)
        selection->processes[thread->process->life.index] |=
            selection_has_thread(selection, thread);
    return array_count(misses) - earlier_misses < array_count(&selector->threads);
}

bool selection_resolve(struct selection *selection, const struct machine *machine,
                       const struct selector *selector, struct diagnostics *diagnostics,
                       struct error *error)
{
    UT_array misses = ARRAY_OF(char *);
    *selection = (struct selection){memory_alloc(machine_process_count(machine), sizeof(bool)),
                                    memory_alloc(machine_thread_count(machine), sizeof(bool)),
                                    selector_narrows(selector)};
    bool has_match = resolve_processes(selection, machine, selector, &misses) &&
                     resolve_threads(selection, machine, selector, &misses);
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

void selection_free(struct selection *selection)
{
    free(selection->processes);
    free(selection->threads);
}
