/*
 * The summaries in --out-dir. A trace that fails leaves a note of that in place of its summary, so
 * that a later batch over the folder fails for it too.
 */
#include "analysis/usage/health.h"
#include "base/map.h"
#include "base/platform.h"
#include "cli/batch/batch.h"
#include "cli/output/delivery.h"
#include "cli/saved/write.h"
#include "cli/views/header.h"
#include "cli/views/labels.h"

#include <inttypes.h>

static const char *without_leading_dot(const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path;
}

/* Traces in different folders often share a name. */
static char *name_for(const char *path)
{
    path = without_leading_dot(path);
    char *base = text_format("%.100s", text_base_name(path));
    char *whole = text_decode(text_as_raw(base + strspn(base, ".")));
    text_append(&whole, "-%012" PRIx64 ".json", stable_hash(path) >> 16);
    free(base);
    return whole;
}

bool store_prepare(const char *folder, const struct manifest *manifest, struct error *error)
{
    struct map ours = MAP_OF(char);
    UT_array names = ARRAY_OF(char *);
    if (!platform_make_folders(folder) || !platform_list_folder(folder, &names))
        return error_from_errno(error, "cannot make the folder") || error_locate(error, folder);
    ARRAY_EACH (const struct manifest_entry, entry, &manifest->own)
        map_get_text(&ours, entry->summary);
    char *prefix = text_format("." MANIFEST_PREFIX, manifest->shard.part, manifest->shard.parts);
    /* Only its own shard's, since some network file systems keep each host's locks apart. */
    ARRAY_EACH (char *, name, &names) {
        const char *end = strstr(*name + 1, TEMPORARY_INFIX);
        if (**name == '.' && end &&
            (map_find(&ours, *name + 1, (size_t)(end - *name - 1)) ||
             strncmp(*name, prefix, strlen(prefix)) == 0)) {
            char *path = text_format("%s/%s", folder, *name);
            platform_remove_abandoned(path);
            free(path);
        }
    }
    free(prefix);
    texts_free(&names);
    map_free(&ours);
    return true;
}

/* Raise it when the same trace gets a better summary, so that saved ones are made again. */
#define ANALYSIS_REVISION "3"

/* The part of a stamp that changes with the trace. NULL for a pipe, which is new every time. */
static char *file_stamp(const char *path)
{
    struct file_status status;
    return platform_path_status(path, &status) && status.kind == FILE_REGULAR
               ? text_format(", %" PRIu64 " bytes, modified %" PRId64, status.size,
                             status.modified_ns)
               : NULL;
}

/* A text that changes whenever the summary's figures would. NULL for a pipe. */
static char *stamp_for(const char *path, const struct batch_job *job)
{
    static const enum option_id relevant[] = {OPTION_FROM,     OPTION_TO,
                                              OPTION_MEMBER,   OPTION_ENCODING,
                                              OPTION_CPUS,     OPTION_DURATION,
                                              OPTION_INTERVAL, OPTION_EXCLUDE_DPC_ISR,
                                              OPTION_DURING,   OPTION_SHOW_COMMAND_LINES,
                                              OPTION_BY,       OPTION_INLINES};
    const struct arguments *arguments = job->arguments;
    char *of_file = file_stamp(path);
    if (!of_file)
        return NULL;
    char *stamp =
        text_format("etlcmp " ETLCMP_VERSION ", analysis " ANALYSIS_REVISION "%s", of_file);
    free(of_file);
    for (size_t i = 0; i < COUNT_OF(relevant); i++) {
        const char *value = option_text(arguments, relevant[i]);
        if (option_is_set(arguments, relevant[i]))
            text_append(&stamp, " --%s %s", option_specs[relevant[i]].name, value ? value : "");
    }
    symbols_add_to_stamp(&stamp, job);
    return stamp;
}

struct manifest_entry store_entry_for(const char *path, const struct batch_job *job)
{
    return (struct manifest_entry){text_decode(text_as_raw(without_leading_dot(path))),
                                   name_for(path), stamp_for(path, job)};
}

/* The tags of an earlier summary stay with its trace for as long as that is unchanged. */
static void copy_lasting_tags(UT_array *tags, const struct input *summary, const char *path)
{
    char *of_file = file_stamp(path);
    if (of_file && summary->source.stamp && strstr(summary->source.stamp, of_file))
        tags_set_all(tags, &summary->labels.tags);
    free(of_file);
}

/*
 * A summary with the same stamp was made with the job's range and options, so they need no check.
 * Nearly every trace lacks some PDB, so that is a reason to read it again only once one is found.
 */
static bool reuse(struct input *input, const char *path, const char *saved, const char *stamp,
                  const struct batch_job *job, UT_array *earlier_tags)
{
    const struct input_request *request = &job->request;
    static const struct input_request as_saved = {TAKES_SUMMARIES};
    struct error ignored; /* it is simply made again */
    /* Without the command lines, only the trace can say which processes a glob selects. */
    bool has_all =
        request->shows_command_lines || array_count(&request->asked.selected.command_lines) == 0;
    bool is_open = stamp && input_open(input, saved, &as_saved, &ignored);
    copy_lasting_tags(earlier_tags, input, path);
    if (is_open && has_all && input->source.stamp && strcmp(input->source.stamp, stamp) == 0 &&
        tags_include(earlier_tags, &request->tags) && symbols_are_still_missing(input, path, job)) {
        selector_assign(&input->coverage.selected, &request->asked.selected);
        return true;
    }
    input_close(input);
    return false;
}

static void keep_earlier_tags(struct input *input, const UT_array *earlier)
{
    ARRAY_EACH (const struct tag, tag, earlier) {
        if (!tags_find(&input->labels.tags, tag->key) &&
            array_count(&input->labels.tags) < MAX_TAGS)
            tags_set(&input->labels.tags, tag->key, tag->value);
    }
}

/* After the summary is saved, since the note is about this batch and not about the trace. */
static void note_replaced_tags(struct input *input, const UT_array *earlier)
{
    ARRAY_EACH (const struct tag, tag, earlier) {
        const char *value = tags_find(&input->labels.tags, tag->key);
        if (!value || strcmp(value, tag->value) != 0)
            diagnostics_add(&input->diagnostics, DIAGNOSTIC_REPLACED_TAG,
                            "its summary had the tag %s=%s, which is now replaced", tag->key,
                            tag->value);
    }
}

/* Adds where the document came from, writes it and frees it. */
static bool save_document(struct document *document, const struct input *input, const char *saved,
                          const char *stamp, struct error *error)
{
    struct table *source = document_table(document, record_create("source"));
    record_add(source, NULL, "file", COLUMN_TEXT, cell_text(input->name));
    record_add(source, NULL, "stamp", COLUMN_TEXT, cell_text(stamp));
    if (input->profile) {
        UT_array missing = symbols_list_missing(input->profile);
        table_add_detail(source, table_of_texts("missing_pdbs", &missing));
        texts_free(&missing);
    }
    bool is_saved = document_save(document, render_json, saved, error);
    document_free(document);
    return is_saved;
}

/* Without the selection, so that any can be applied later. */
static bool save_summary(struct input *input, const char *saved, const char *stamp,
                         const struct batch_job *job, struct error *error)
{
    struct report report = {0};
    struct report_options options = EVERY_PROCESS;
    /* A trace without samples still has CPU Usage to judge. */
    if (recording_usage(input->recording)->has.weight)
        options.hotspot_kind = job->hotspot_kind;
    selector_assign(&input->coverage.selected, &SELECT_ALL);
    bool is_saved = input_select(input, error) && report_prepare(&report, input, options, error);
    if (is_saved) {
        struct document *document = input_document(input);
        saved_add_tables(document, &report);
        is_saved = save_document(document, input, saved, stamp, error);
    }
    report_free(&report);
    selector_assign(&input->coverage.selected, &input->request->asked.selected);
    return is_saved;
}

/* `error` is the failure, and is replaced if the note cannot be written. */
static bool save_failure(const struct input *input, const char *saved, const char *stamp,
                         struct error *error)
{
    struct document *document = document_create(NULL);
    struct table *record = document_table(document, record_create("failure"));
    record_add(record, NULL, "message", COLUMN_TEXT, cell_text(error->message));
    record_add(record, NULL, "is_unfit", COLUMN_FLAG, cell_integer(error->kind == ERROR_UNFIT));
    record_add(record, NULL, "host", COLUMN_TEXT, cell_text(input->labels.host));
    record_add(record, NULL, "start_time", COLUMN_TEXT,
               cell_start_time(input->labels.start_filetime));
    document_table(document, tags_record(&input->labels.tags));
    return save_document(document, input, saved, stamp, error);
}

bool store_open(struct input *input, const char *path, const struct batch_job *job,
                enum store_outcome *outcome, struct error *error)
{
    char *name = name_for(path);
    char *saved = text_format("%s/%s", option_text(job->arguments, OPTION_OUT_DIR), name);
    char *stamp = stamp_for(path, job);
    UT_array earlier_tags = NO_TAGS;
    *input = (struct input){0};
    *outcome = STORE_DONE;
    bool is_open = reuse(input, path, saved, stamp, job, &earlier_tags);
    if (!is_open) {
        is_open = input_open(input, path, &job->request, error) &&
                  health_has_cpu_events(recording_usage(input->recording), error);
        bool is_summary = input->source.file || (input->recording && !input->trace);
        keep_earlier_tags(input, &earlier_tags);
        if (is_summary) {
            *outcome = STORE_NOT_NEEDED;
        } else if (is_open) {
            is_open = save_summary(input, saved, stamp, job, error);
            *outcome = is_open ? STORE_DONE : STORE_FAILED;
        } else if (!save_failure(input, saved, stamp, error)) {
            *outcome = STORE_FAILED;
        }
        note_replaced_tags(input, &earlier_tags);
    }
    tags_free(&earlier_tags);
    free(name);
    free(saved);
    free(stamp);
    return is_open;
}
