#include "etl/container/choice.h"

#include "base/paths.h"
#include "base/pattern.h"
#include "etl/container/archive.h"
#include "etl/container/compound.h"

enum {
    LISTED_NAMES = 12
};

/* How well a file in an archive fits what is wanted, from worst to best. */
enum fit {
    FIT_NONE,
    FIT_DIAGSESSION,
    FIT_PACKED,
    FIT_TRACE,
    FIT_CPU_TRACE,
    FIT_NAMED,
    FIT_NAMED_IN_FULL,
};

/* The best file so far. Of files that fit equally well, the first is kept and all are counted. */
struct choice {
    enum fit fit;
    struct container *file;
    struct container *others; /* the other traces, which may be of the same recording */
    size_t traces;
    bool has_symbol_cache;
    size_t matches;
    char *match_names;
    bool has_unreadable;
    struct error unreadable;
};

/* Archives from Windows can have either slash. */
static enum fit fit_of_name(const char *name, const char *wanted)
{
    char *names[] = {pattern_fold(name), pattern_fold(wanted)};
    path_use_slashes(names[0]);
    path_use_slashes(names[1]);
    enum fit fit = strcmp(names[0], names[1]) == 0                   ? FIT_NAMED_IN_FULL
                   : strcmp(text_base_name(names[0]), names[1]) == 0 ? FIT_NAMED
                                                                     : FIT_NONE;
    free(names[0]);
    free(names[1]);
    return fit;
}

static void set_aside(struct choice *choice, enum fit fit, struct container *file)
{
    if ((fit == FIT_TRACE || fit == FIT_CPU_TRACE) && choice->traces <= CONTAINER_MAX_FILES) {
        file->next = choice->others;
        choice->others = file;
    } else {
        container_close(file);
    }
}

/* Takes over the file. */
static void choice_offer(struct choice *choice, enum fit fit, const char *name,
                         struct container *file)
{
    choice->traces += fit == FIT_TRACE || fit == FIT_CPU_TRACE;
    file->is_left_out = fit != FIT_CPU_TRACE;
    if (fit > choice->fit) {
        set_aside(choice, choice->fit, choice->file);
        free(choice->match_names);
        choice->match_names = NULL;
        choice->matches = 0;
        choice->fit = fit;
        choice->file = file;
    } else {
        set_aside(choice, fit, file);
    }
    if (fit == choice->fit && ++choice->matches <= LISTED_NAMES)
        text_append(&choice->match_names, "%s\"%s\"", choice->matches > 1 ? ", " : "", name);
}

static enum fit fit_of_head(struct bytes head, const char *name,
                            const struct trace_options *options, const struct member_filter *filter)
{
    if (filter->is_trace(head, options))
        return FIT_TRACE;
    if (container_recognises(head))
        return FIT_PACKED;
    return compound_recognises(head) && text_ends_with(name, ".diagsession") ? FIT_DIAGSESSION
                                                                             : FIT_NONE;
}

static void consider_member(struct choice *choice, struct archive_iter *iter, const char *name,
                            const struct trace_options *options, const struct member_filter *filter)
{
    struct container *file = NEW(struct container, .member = text_copy(name),
                                 .name = text_copy(name), .diagnostics = NO_DIAGNOSTICS);
    struct bytes head;
    struct error error;
    enum fit fit = FIT_NONE;
    bool is_ok = true;
    if (options->member)
        fit = fit_of_name(name, options->member);
    else if ((is_ok = archive_iter_peek(iter, &head, &error)))
        fit = fit_of_head(head, name, options, filter);
    if (fit == FIT_TRACE || fit > choice->fit)
        is_ok = (file->source = archive_iter_unpack(iter, &file->diagnostics, &error)) != NULL;
    if (is_ok && fit == FIT_TRACE &&
        (!filter->has_cpu_events || filter->has_cpu_events(file->source, options)))
        fit = FIT_CPU_TRACE;
    choice->has_symbol_cache |= pattern_equals(text_base_name(name), "symbols.bin");
    if (is_ok) {
        choice_offer(choice, fit, name, file);
        return;
    }
    if (!choice->has_unreadable) {
        choice->has_unreadable = !error_locate(&error, name);
        choice->unreadable = error;
    }
    container_close(file);
}

/* Lists after the chosen file the others of its recording. They then count as one match. */
static void join_others(struct choice *choice, const struct trace_options *options,
                        const struct member_filter *filter)
{
    if (!choice->others || !filter->find_recording || choice->traces > CONTAINER_MAX_FILES)
        return;
    /* Without CPU events they can still be the user-mode files of a kernel file given beside. */
    bool takes_all = choice->fit == FIT_TRACE;
    if (takes_all && options->further_count == 0)
        return;
    struct container *list = choice->file;
    while (choice->others) { /* back into the archive's order */
        struct container *file = choice->others;
        choice->others = file->next;
        file->next = list->next;
        list->next = file;
    }
    if (takes_all || filter->find_recording(list, options))
        choice->matches = 1;
    for (struct container **link = &list->next; *link && !takes_all;) {
        struct container *file = *link;
        if (file->is_left_out) {
            *link = file->next;
            file->next = NULL;
            container_close(file);
        } else {
            link = &file->next;
        }
    }
}

static bool check_choice(const struct choice *choice, const struct trace_options *options,
                         struct error *error)
{
    const char *names = choice->match_names ? choice->match_names : "nothing";
    const char *more = choice->matches > LISTED_NAMES ? " and more" : "";
    /*
     * The unreadable file may be the wanted trace. So fail, unless a good trace was found and the
     * cause is damage, rather than a limit or a full disk.
     */
    if (choice->has_unreadable &&
        (choice->fit < FIT_CPU_TRACE || choice->unreadable.kind != ERROR_MALFORMED)) {
        *error = choice->unreadable;
        return false;
    }
    if (choice->fit == FIT_NONE && options->member)
        return error_set(error, ERROR_USAGE, "the archive has no \"%s\"; it holds %s%s",
                         options->member, names, more);
    if (choice->fit == FIT_NONE)
        return error_set(error, ERROR_MALFORMED, "no trace in the archive; it holds %s%s", names,
                         more);
    if (choice->matches > 1 && choice->fit == FIT_CPU_TRACE && choice->traces > CONTAINER_MAX_FILES)
        return error_set(error, ERROR_USAGE,
                         "the archive holds %zu traces, past the limit of %d that can be joined; "
                         "choose one with %s: %s%s",
                         choice->traces, CONTAINER_MAX_FILES, setting_name(SETTING_ARCHIVE_MEMBER),
                         names, more);
    /* If none of the traces has CPU events, the choice does not matter: each gives that error. */
    if (choice->matches > 1 && choice->fit != FIT_TRACE)
        return error_set(error, ERROR_USAGE,
                         "the archive holds %zu traces; choose one with %s: %s%s", choice->matches,
                         setting_name(SETTING_ARCHIVE_MEMBER), names, more);
    return true;
}

static void add_notes(const struct choice *choice, struct diagnostics *diagnostics)
{
    bool is_whole = true;
    for (const struct container *file = choice->file; file; file = file->next)
        is_whole = is_whole && !diagnostics_have_fault(&file->diagnostics);
    if (choice->has_unreadable && is_whole)
        diagnostics_add(diagnostics, DIAGNOSTIC_DAMAGED_SIBLING, "%s; the trace itself is whole",
                        choice->unreadable.message);
    if (choice->matches > 1)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_OTHER_TRACES,
            "none of the archive's %zu traces has CPU events; %s chooses among them: %s",
            choice->matches, setting_name(SETTING_ARCHIVE_MEMBER), choice->match_names);
    else if (choice->traces > CONTAINER_MAX_FILES)
        diagnostics_add(diagnostics, DIAGNOSTIC_OTHER_TRACES,
                        "the archive holds %zu traces, past the limit of %d that can be joined, so "
                        "only the one with CPU events is read",
                        choice->traces, CONTAINER_MAX_FILES);
    if (choice->has_symbol_cache)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNUSED_SYMBOLS,
                        "the archive's symbols.bin, Visual Studio's own cache of function names, "
                        "is not used; native functions are named only from PDB files");
}

bool choose_from_archive(struct container *container, const struct trace_options *options,
                         const struct member_filter *filter, struct error *error)
{
    struct choice choice = {0};
    struct archive_iter *iter = archive_iter_start(container->source, &container->limit);
    for (const char *name; (name = archive_iter_next(iter));)
        consider_member(&choice, iter, name, options, filter);
    if (archive_iter_error(iter) && !choice.has_unreadable) {
        choice.has_unreadable = true;
        choice.unreadable = *archive_iter_error(iter);
    }
    archive_iter_free(iter);

    join_others(&choice, options, filter);
    bool is_chosen = check_choice(&choice, options, error) && choice.file;
    if (is_chosen) {
        diagnostics_add_all(&container->diagnostics, &choice.file->diagnostics);
        add_notes(&choice, &container->diagnostics);
        source_close(container->archive);
        free(container->member);
        container->archive = container->source;
        container->source = choice.file->source;
        container->member = text_copy(choice.file->member);
        container->next = choice.file->next;
        choice.file->source = NULL;
        choice.file->next = NULL;
    }
    container_close(choice.file);
    container_close(choice.others);
    free(choice.match_names);
    return is_chosen;
}
