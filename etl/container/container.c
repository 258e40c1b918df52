#include "etl/container/container.h"

#include "base/pattern.h"
#include "base/platform.h"
#include "etl/container/archive.h"
#include "etl/container/gzip.h"

enum {
    MAX_LAYERS = 4,
    LISTED_NAMES = 12,
};

/* How well a file in an archive fits what is wanted, from worst to best. */
enum fit {
    FIT_NONE,
    FIT_PACKED,
    FIT_TRACE,
    FIT_CPU_TRACE,
    FIT_NAMED,
    FIT_NAMED_IN_FULL,
};

/* The best file so far. Of files that fit equally well, the first is kept and all are counted. */
struct choice {
    enum fit fit;
    struct source *source;
    char *name;
    struct diagnostics diagnostics;
    size_t matches;
    char *match_names;
    bool has_unreadable;
    struct error unreadable;
};

bool container_recognises(struct bytes head)
{
    return gzip_recognises(head) || archive_recognises(head);
}

static int64_t read_stream(void *context, uint8_t *block, struct error *error)
{
    int64_t count = platform_read(*(const int *)context, block, SPOOL_BLOCK_SIZE);
    if (count < 0)
        error_from_errno(error, "cannot read it");
    return count;
}

static struct source *open_path(const char *path, struct progress progress, struct error *error)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    int file = is_standard_input ? PLATFORM_STANDARD_INPUT : platform_open(path);
    struct file_status status;
    struct source *source = NULL;
    if (is_standard_input && platform_is_terminal(stdin))
        error_set(error, ERROR_USAGE, "standard input is a terminal; pipe a trace into it");
    else if (!is_standard_input && platform_is_folder(path))
        error_set(error, ERROR_SYSTEM, "this is a folder, not a trace");
    else if (file < 0 || !platform_status(file, &status))
        error_from_errno(error, "cannot open it");
    else if (status.kind == FILE_REGULAR)
        return source_from_file(file, status.size);
    else
        source =
            spool(read_stream, &file, &(struct unpack_limit){UINT64_MAX, progress}, NULL, error);
    platform_close(file);
    return source;
}

/* Archives from Windows can have either slash. */
static enum fit fit_of_name(const char *name, const char *wanted)
{
    char *names[] = {pattern_fold(name), pattern_fold(wanted)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (char *slash = names[i]; (slash = strchr(slash, '\\'));)
            *slash = '/';
    }
    enum fit fit = strcmp(names[0], names[1]) == 0                   ? FIT_NAMED_IN_FULL
                   : strcmp(text_base_name(names[0]), names[1]) == 0 ? FIT_NAMED
                                                                     : FIT_NONE;
    free(names[0]);
    free(names[1]);
    return fit;
}

static void choice_clear(struct choice *choice)
{
    source_close(choice->source);
    free(choice->name);
    free(choice->match_names);
    diagnostics_free(&choice->diagnostics);
    *choice = (struct choice){.diagnostics = NO_DIAGNOSTICS,
                              .has_unreadable = choice->has_unreadable,
                              .unreadable = choice->unreadable};
}

static void choice_offer(struct choice *choice, enum fit fit, const char *name,
                         struct source *source, const struct diagnostics *diagnostics)
{
    if (fit > choice->fit) {
        choice_clear(choice);
        choice->fit = fit;
        choice->source = source;
        choice->name = text_copy(name);
        diagnostics_add_all(&choice->diagnostics, diagnostics);
    } else {
        source_close(source);
    }
    if (fit == choice->fit && ++choice->matches <= LISTED_NAMES)
        text_append(&choice->match_names, "%s\"%s\"", choice->matches > 1 ? ", " : "", name);
}

static void consider_member(struct choice *choice, struct archive_iter *iter, const char *name,
                            const struct trace_options *options, const struct member_filter *filter)
{
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    struct source *source = NULL;
    struct bytes head;
    struct error error;
    enum fit fit = FIT_NONE;
    bool is_ok = true;
    if (options->member)
        fit = fit_of_name(name, options->member);
    else if ((is_ok = archive_iter_peek(iter, &head, &error)))
        fit = filter->is_trace(head, options) ? FIT_TRACE
              : container_recognises(head)    ? FIT_PACKED
                                              : FIT_NONE;
    if (fit == FIT_TRACE || fit > choice->fit)
        is_ok = (source = archive_iter_unpack(iter, &diagnostics, &error)) != NULL;
    if (is_ok && fit == FIT_TRACE &&
        (!filter->has_cpu_events || filter->has_cpu_events(source, options)))
        fit = FIT_CPU_TRACE;
    if (is_ok) {
        choice_offer(choice, fit, name, source, &diagnostics);
    } else if (!choice->has_unreadable) {
        choice->has_unreadable = !error_locate(&error, name);
        choice->unreadable = error;
    }
    diagnostics_free(&diagnostics);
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
    /* If none of the traces has CPU events, the choice does not matter: each gives that error. */
    if (choice->matches > 1 && choice->fit != FIT_TRACE)
        return error_set(error, ERROR_USAGE,
                         "the archive holds %zu traces; choose one with %s: %s%s", choice->matches,
                         setting_name(SETTING_ARCHIVE_MEMBER), names, more);
    return true;
}

static bool open_archive(struct container *container, const struct trace_options *options,
                         const struct member_filter *filter, struct error *error)
{
    struct choice choice = {.diagnostics = NO_DIAGNOSTICS};
    struct archive_iter *iter = archive_iter_start(container->source, &container->limit);
    for (const char *name; (name = archive_iter_next(iter));)
        consider_member(&choice, iter, name, options, filter);
    if (archive_iter_error(iter) && !choice.has_unreadable) {
        choice.has_unreadable = true;
        choice.unreadable = *archive_iter_error(iter);
    }
    archive_iter_free(iter);

    bool is_chosen = check_choice(&choice, options, error);
    if (is_chosen) {
        if (choice.has_unreadable && array_count(&choice.diagnostics.items) == 0)
            diagnostics_add(&choice.diagnostics, DIAGNOSTIC_DAMAGED_SIBLING,
                            "%s; the trace itself is whole", choice.unreadable.message);
        if (choice.matches > 1)
            diagnostics_add(
                &choice.diagnostics, DIAGNOSTIC_OTHER_TRACES,
                "none of the archive's %zu traces has CPU events; %s chooses among them: %s",
                choice.matches, setting_name(SETTING_ARCHIVE_MEMBER), choice.match_names);
        diagnostics_add_all(&container->diagnostics, &choice.diagnostics);
        source_close(container->archive);
        free(container->member);
        container->archive = container->source;
        container->source = choice.source;
        container->member = text_copy(choice.name);
        choice.source = NULL;
    }
    choice_clear(&choice);
    return is_chosen;
}

static bool open_gzip(struct container *container, struct error *error)
{
    struct source *packed = container->source;
    container->source = gzip_unpack(packed, &container->limit, &container->diagnostics, error);
    source_close(packed);
    return container->source != NULL;
}

static bool unwrap(struct container *container, struct trace_options options,
                   const struct member_filter *filter, struct error *error)
{
    for (int layers = 0;; layers++) {
        uint8_t space[8];
        struct bytes head;
        if (!source_read(container->source, 0, space, sizeof space, &head, error))
            return false;
        if (bytes_start_with(head, "\xD0\xCF\x11\xE0"))
            return error_set(error, ERROR_UNSUPPORTED,
                             "this is a compound file, as some .diagsession files are; take the "
                             "trace out with \"7z x\", or on Windows with \"VSDiagnostics.exe "
                             "expandDiagSession\"");
        if (!container_recognises(head))
            return !options.member ||
                   error_set(error, ERROR_USAGE, "%s is for zip and 7z archives only",
                             setting_name(SETTING_ARCHIVE_MEMBER));
        if (layers == MAX_LAYERS)
            return error_set(error, ERROR_UNSUPPORTED,
                             "archives are nested past the limit of %d; unpack it first",
                             MAX_LAYERS);
        bool is_gzip = gzip_recognises(head);
        if (is_gzip ? !open_gzip(container, error)
                    : !open_archive(container, &options, filter, error))
            return false;
        if (!is_gzip)
            options.member = NULL;
    }
}

struct container *container_open(const char *path, const struct trace_options *options,
                                 const struct member_filter *filter, struct error *error)
{
    struct source *source = open_path(path, options->progress, error);
    if (!source)
        return NULL;
    struct container *container = NEW(struct container, source, .diagnostics = NO_DIAGNOSTICS);
    container->limit = unpack_limit_for(source_size(source), options->progress);
    if (unwrap(container, *options, filter, error))
        return container;
    container_close(container);
    return NULL;
}

void container_close(struct container *container)
{
    if (!container)
        return;
    source_close(container->source);
    source_close(container->archive);
    diagnostics_free(&container->diagnostics);
    free(container->member);
    free(container);
}
