#include "etl/container/container.h"

#include "base/platform.h"
#include "etl/container/archive.h"
#include "etl/container/choice.h"
#include "etl/container/compound.h"
#include "etl/container/gzip.h"

enum {
    MAX_LAYERS = 4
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
        if (!container_recognises(head) && !compound_recognises(head))
            return !options.member || error_set(error, ERROR_USAGE, "%s is for archives only",
                                                setting_name(SETTING_ARCHIVE_MEMBER));
        if (layers == MAX_LAYERS)
            return error_set(error, ERROR_UNSUPPORTED,
                             "archives are nested past the limit of %d; unpack it first",
                             MAX_LAYERS);
        bool is_gzip = gzip_recognises(head);
        if (is_gzip ? !open_gzip(container, error)
                    : !choose_from_archive(container, &options, filter, error))
            return false;
        if (!is_gzip)
            options.member = NULL;
    }
}

/* Within one archive its own names are enough. */
static void name_files(struct container *list, const char *path, bool has_further)
{
    char *given = text_decode(text_as_raw(strcmp(path, "-") == 0 ? "standard input" : path));
    for (struct container *file = list; file; file = file->next) {
        free(file->name);
        file->name = file->member && has_further ? text_format("%s in %s", file->member, given)
                                                 : text_copy(file->member ? file->member : given);
    }
    free(given);
}

struct container *container_open(const char *path, const struct trace_options *options,
                                 const struct member_filter *filter, struct error *error)
{
    struct source *source = open_path(path, options->progress, error);
    if (!source)
        return NULL;
    struct container *container = NEW(struct container, source, .diagnostics = NO_DIAGNOSTICS);
    container->limit = unpack_limit_for(source_size(source), options->progress);
    if (!unwrap(container, *options, filter, error)) {
        container_close(container);
        return NULL;
    }
    container->path = text_copy(path);
    name_files(container, path, options->further_count > 0);
    return container;
}

void container_close(struct container *container)
{
    while (container) {
        struct container *next = container->next;
        source_close(container->source);
        source_close(container->archive);
        diagnostics_free(&container->diagnostics);
        free(container->path);
        free(container->member);
        free(container->name);
        free(container);
        container = next;
    }
}

bool container_is_diagsession(const char *path, const struct trace_options *options,
                              const struct member_filter *filter)
{
    struct error ignored;
    struct bytes head;
    struct unpack_limit limit = {0};
    struct source *source = open_path(path, options->progress, &ignored);
    struct archive_iter *iter = source ? archive_iter_start(source, &limit) : NULL;
    bool has_trace = false;
    while (iter && !has_trace && archive_iter_next(iter))
        has_trace = archive_iter_peek(iter, &head, &ignored) && filter->is_trace(head, options);
    archive_iter_free(iter);
    source_close(source);
    return has_trace;
}
