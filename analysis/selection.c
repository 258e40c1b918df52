#include "analysis/selection.h"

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

/* The number alone, or with the name as a table shows them. */
static bool matches_number(const char *pattern, const char *name, int64_t number)
{
    char *bare = text_format("%" PRId64, number);
    char *label = text_format("%s (%s)", name ? name : "", bare);
    bool matches = pattern_equals(pattern, bare) || pattern_equals(pattern, label);
    free(bare);
    free(label);
    return matches;
}

bool selection_matches_process(const char *pattern, const char *name, int64_t pid)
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
    return matches_number(pattern, thread->name, lifetime_number(&thread->life)) ||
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

/* Adds to `misses` a line that says what was nearest. */
static void note_miss(UT_array *misses, const char *kind, const char *pattern,
                      const struct suggestion *best)
{
    char *message = text_format("no %s matches \"%s\"", kind, pattern);
    for (size_t i = 0; i < SUGGESTIONS && best[i].name; i++)
        text_append(&message, "%s%s", i ? ", " : "; the nearest names are ", best[i].name);
    if (!best[0].name)
        text_append(&message, "; --by %s lists them", kind);
    array_append(misses, &message, 1);
}

/* Otherwise it is only an ID that some record mentioned. */
static bool exists(const struct process *process)
{
    return process->life.is_recorded || array_count(&process->threads) > 0;
}

static void select_processes(const char *pattern, struct roster *roster, UT_array *misses)
{
    bool found = false;
    ARRAY_EACH (struct process *, entry, &roster->processes) {
        struct process *process = *entry;
        if (exists(process) &&
            selection_matches_process(pattern, process->name, lifetime_number(&process->life)))
            found = process->is_selected = true;
    }
    if (found)
        return;
    struct suggestion best[SUGGESTIONS] = {0};
    ARRAY_EACH (struct process *, process, &roster->processes) {
        if (exists(*process))
            suggest(best, pattern, (*process)->name);
    }
    note_miss(misses, "process", pattern, best);
}

/* Each ancestry is walked once, so neither a long one nor a damaged, circular one is slow. */
static void select_descendants(struct roster *roster)
{
    bool *is_settled = memory_alloc(array_count(&roster->processes), sizeof *is_settled);
    ARRAY_EACH (struct process *, process, &roster->processes) {
        struct process *top = *process;
        for (; top && !top->is_selected && !is_settled[top->life.index]; top = top->parent)
            is_settled[top->life.index] = true;
        for (struct process *heir = *process; top && top->is_selected && heir != top;
             heir = heir->parent)
            heir->is_selected = true;
    }
    free(is_settled);
}

static void select_threads(const char *pattern, struct roster *roster, UT_array *misses)
{
    bool found = false;
    ARRAY_EACH (struct thread *, thread, &roster->threads) {
        if ((*thread)->process->is_selected && matches_thread(pattern, *thread))
            found = (*thread)->is_selected = true;
    }
    if (found)
        return;
    struct suggestion best[SUGGESTIONS] = {0};
    ARRAY_EACH (struct thread *, thread, &roster->threads) {
        if ((*thread)->process->is_selected && (*thread)->name)
            suggest(best, pattern, (*thread)->name);
    }
    note_miss(misses, "thread", pattern, best);
}

static void narrow_to_threads(const struct selection *selection, struct summary *summary,
                              UT_array *misses)
{
    struct roster *roster = summary->roster;
    for (size_t i = 0; i < selection->thread_count; i++)
        select_threads(selection->threads[i], roster, misses);
    ARRAY_EACH (struct process *, process, &roster->processes)
        (*process)->is_selected = false;
    ARRAY_EACH (struct thread *, thread, &roster->threads)
        (*thread)->process->is_selected |= (*thread)->is_selected;
    summary_total_processes(summary);
}

bool selection_apply(const struct selection *selection, struct summary *summary,
                     struct error *error)
{
    struct roster *roster = summary->roster;
    UT_array misses = ARRAY_OF(char *);
    ARRAY_EACH (struct process *, process, &roster->processes)
        (*process)->is_selected = selection->process_count == 0;
    for (size_t i = 0; i < selection->process_count; i++)
        select_processes(selection->processes[i], roster, &misses);
    if (selection->has_children)
        select_descendants(roster);
    ARRAY_EACH (struct thread *, thread, &roster->threads)
        (*thread)->is_selected = (*thread)->process->is_selected && selection->thread_count == 0;

    size_t missed = array_count(&misses);
    bool is_empty = missed > 0 && missed == selection->process_count;
    if (!is_empty && selection->thread_count > 0) {
        narrow_to_threads(selection, summary, &misses);
        is_empty = array_count(&misses) - missed == selection->thread_count;
    }
    char *all_misses = NULL;
    ARRAY_EACH (char *, miss, &misses) {
        text_append(&all_misses, "%s%s", all_misses ? "; " : "", *miss);
        if (!is_empty)
            diagnostics_add(&summary->diagnostics, DIAGNOSTIC_NO_MATCH, "%s", *miss);
    }
    if (is_empty)
        error_set(error, ERROR_UNFIT, "%s", all_misses);
    free(all_misses);
    texts_free(&misses);
    return !is_empty;
}
