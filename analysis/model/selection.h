/* Which processes and threads the user asked about. */
#pragma once

#include "analysis/model/machine.h"
#include "analysis/model/process_patterns.h"

/* What the user asked for, which means something in any trace. It owns its texts. */
struct selector {
    UT_array processes;     /* char *: see process_patterns.h */
    UT_array threads;       /* char *: TIDs, names or globs */
    UT_array command_lines; /* char *: globs, of which a process must match one too */
    bool has_children;
};

#define SELECT_ALL ((struct selector){ARRAY_OF(char *), ARRAY_OF(char *), ARRAY_OF(char *)})

/* Frees what `selector` held. */
void selector_assign(struct selector *selector, const struct selector *copied);
void selector_free(struct selector *selector);
/* Whether they have the same patterns in the same order, in any letter case. */
bool selector_equals(const struct selector *a, const struct selector *b);
/* Whether, in any trace, `wide` is sure to select all that `narrow` does. */
bool selector_covers(const struct selector *wide, const struct selector *narrow);
/* The same for the processes that one pattern matches. */
bool selector_covers_process(const struct selector *wide, const char *pattern);

static inline bool selector_narrows(const struct selector *selector)
{
    return array_count(&selector->processes) > 0 || array_count(&selector->threads) > 0 ||
           array_count(&selector->command_lines) > 0;
}

/* Whether one of its patterns has a role, and matches this one. */
bool selector_names_role(const struct selector *selector, const char *name, int64_t pid,
                         const char *role);

/* How much of a process is selected, and why. */
enum process_match {
    MATCH_NONE,
    MATCH_SERVICES, /* only the threads of some of the services that share it */
    MATCH_ROLE,
    MATCH_WHOLE,
};

/* What a selector means on one machine. */
struct selection {
    uint8_t *processes; /* enum process_match, by index */
    bool *threads;
    bool narrows;          /* the user named something */
    bool names_idle;       /* and that matches some thread of Idle */
    bool splits_processes; /* threads were named, so any process can be selected in part */
};

/*
 * Adds a note for each pattern that matches nothing. If that leaves nothing selected, it fails
 * instead, with the nearest names. Either way the selection is valid, and must be freed.
 */
bool selection_resolve(struct selection *selection, const struct machine *machine,
                       const struct selector *selector, struct diagnostics *diagnostics,
                       struct error *error);
void selection_free(struct selection *selection);

static inline bool selection_has_process(const struct selection *selection,
                                         const struct process *process)
{
    return selection->processes[process->life.index] != MATCH_NONE;
}

/* Whether only some of the services that share it are selected. */
static inline bool selection_splits_services(const struct selection *selection,
                                             const struct process *process)
{
    return selection->processes[process->life.index] == MATCH_SERVICES;
}

static inline bool selection_splits(const struct selection *selection,
                                    const struct process *process)
{
    return selection->splits_processes || selection_splits_services(selection, process);
}

/* Both accept NULL, which is not selected. */
static inline bool selection_has_thread(const struct selection *selection,
                                        const struct thread *thread)
{
    return thread && selection->threads[thread->life.index];
}

static inline bool selection_includes(const struct selection *selection,
                                      const struct thread *thread, bool with_idle)
{
    return selection_has_thread(selection, thread) &&
           (with_idle || !process_is_idle(thread->process));
}

/* As the last, but Idle counts only if the user named it. Most totals go by this. */
static inline bool selection_counts(const struct selection *selection, const struct thread *thread)
{
    return selection_includes(selection, thread, selection->names_idle);
}

/* Whether this is Idle, and the user did not name it. */
static inline bool selection_omits_idle(const struct selection *selection,
                                        const struct process *process)
{
    return process_is_idle(process) && !selection->narrows;
}

/* The process's role or, if only one of its services is selected, that. May be NULL. */
const char *selection_role(const struct selection *selection, const struct process *process);

/* What an analysis is about. It borrows the machine and the selection. */
struct scope {
    const struct machine *machine;
    const struct selection *selection;
    struct range range;
};
