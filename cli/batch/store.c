/* A trace that fails leaves a note of that, so that merging the summaries cannot lose it. */
#include "analysis/health.h"
#include "analysis/programs.h"
#include "base/platform.h"
#include "base/pool.h"
#include "cli/batch/batch.h"
#include "cli/delivery.h"
#include "cli/fit.h"
#include "cli/report/report.h"

#include <inttypes.h>

/* Traces in different folders often share a name. */
static char *name_for(const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    char *base = text_format("%.100s", text_base_name(path));
    char *whole = text_decode(text_as_raw(base + strspn(base, ".")));
    text_append(&whole, "-%012" PRIx64 ".json", stable_hash(path) >> 16);
    free(base);
    return whole;
}

bool store_prepare(const char *folder, const UT_array *paths, struct error *error)
{
    struct pool ours = POOL_OF(char);
    UT_array names = ARRAY_OF(char *);
    if (!platform_make_folders(folder) || !platform_list_folder(folder, &names))
        return error_from_errno(error, "cannot make the folder") || error_locate(error, folder);
    ARRAY_EACH (char *, path, paths) {
        char *name = name_for(*path);
        pool_get_text(&ours, name);
        free(name);
    }
    /* Any other draft may be one that another shard is writing. */
    ARRAY_EACH (char *, name, &names) {
        const char *end = strstr(*name + 1, DRAFT_INFIX);
        if (**name == '.' && end && pool_find(&ours, *name + 1, (size_t)(end - *name - 1))) {
            char *path = text_format("%s/%s", folder, *name);
            platform_remove(path);
            free(path);
        }
    }
    texts_free(&names);
    pool_free(&ours);
    return true;
}

/* NULL for a pipe, which is new every time. */
static char *stamp_for(const char *path, const struct arguments *arguments)
{
    static const enum option_id relevant[] = {
        OPTION_FROM, OPTION_TO,       OPTION_MEMBER,   OPTION_ENCODING,
        OPTION_CPUS, OPTION_DURATION, OPTION_INTERVAL, OPTION_EXCLUDE_DPC_ISR};
    struct file_status status;
    if (!platform_path_status(path, &status) || status.kind != FILE_REGULAR)
        return NULL;
    char *stamp = text_format("etlcmp " ETLCMP_VERSION ", %" PRIu64 " bytes, modified %" PRId64,
                              status.size, status.modified_ns);
    for (size_t i = 0; i < COUNT_OF(relevant); i++) {
        const char *value = option_text(arguments, relevant[i]);
        if (option_is_set(arguments, relevant[i]))
            text_append(&stamp, " --%s %s", option_specs[relevant[i]].name, value ? value : "");
    }
    return stamp;
}

static bool reuse(struct subject *subject, const char *saved, const char *stamp,
                  const struct arguments *arguments)
{
    struct error ignored; /* it is simply made again */
    if (stamp && subject_open(subject, saved, arguments, &(struct trace_options){0}, &ignored) &&
        subject->origin.stamp && strcmp(subject->origin.stamp, stamp) == 0)
        return true;
    subject_close(subject);
    return false;
}

/* Without a selection, so that any can be applied later. `failure` may be NULL. */
static bool save(const struct subject *subject, const struct error *failure, const char *saved,
                 const char *stamp, struct error *error)
{
    const struct arguments plain = {&report_command};
    struct subject whole = *subject;
    struct report report = {0};
    struct document *document = NULL;
    whole.selection = (struct selection){0};
    if (failure) {
        struct table *record =
            document_table(document = document_create(NULL), record_create("failure"));
        record_add(record, NULL, "message", COLUMN_TEXT, cell_text(failure->message));
        record_add(record, NULL, "is_unfit", COLUMN_FLAG,
                   cell_integer(failure->kind == ERROR_UNFIT));
    } else {
        programs_find_bands(whole.summary);
        /* Only --by can make this fail. */
        report_prepare(&report, &whole, &plain, SIZE_MAX, error);
        report_add_saved_form(&report, document = subject_document(&whole));
    }
    struct table *source = document_table(document, record_create("source"));
    record_add(source, NULL, "file", COLUMN_TEXT, cell_text(subject->name));
    record_add(source, NULL, "stamp", COLUMN_TEXT, cell_text(stamp));
    bool is_saved = document_save(document, render_json, saved, error);
    document_free(document);
    report_free(&report);
    return is_saved;
}

bool store_open(struct subject *subject, const char *path, const struct arguments *arguments,
                const struct trace_options *options, struct error *error)
{
    char *name = name_for(path);
    char *saved = text_format("%s/%s", option_text(arguments, OPTION_OUT_DIR), name);
    char *stamp = stamp_for(path, arguments);
    *subject = (struct subject){0};
    bool is_open = reuse(subject, saved, stamp, arguments);
    if (!is_open) {
        is_open = subject_open(subject, path, arguments, options, error) &&
                  health_has_cpu_events(subject->summary, error);
        /* A summary that was given as an input is saved already. */
        if (subject->summary && !subject->trace)
            is_open = is_open && fit_to_options(subject, arguments, error);
        else if (!subject->origin.file)
            is_open = save(subject, is_open ? NULL : error, saved, stamp, error) && is_open;
    }
    free(name);
    free(saved);
    free(stamp);
    return is_open;
}
