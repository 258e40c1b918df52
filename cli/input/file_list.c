#include "cli/input/file_list.h"

#include "base/paths.h"
#include "base/platform.h"
#include "cli/input/folder_search.h"
#include "cli/input/missing_results.h"
#include "cli/saved/manifest.h"
#include "etl/container/container.h"
#include "etl/text/lines.h"

#include <inttypes.h>

struct file_list file_list_create(const struct trace_options *options, const char *excluded_folder,
                                  struct diagnostics *diagnostics)
{
    return (struct file_list){ARRAY_OF(char *), true,         options,         excluded_folder,
                              diagnostics,      MAP_OF(bool), ARRAY_OF(char *)};
}

static void add_path(struct file_list *list, const char *path)
{
    bool is_folder = platform_is_folder(path);
    UT_array files = ARRAY_OF(char *);
    list->are_all_found &= is_folder;
    if (is_folder)
        folder_search(list, path, &files);
    else
        texts_append(&files, &path, 1);
    ARRAY_EACH (char *, file, &files)
        array_append(manifest_has_name(*file) ? &list->manifests : &list->paths, file, 1);
    array_free(&files);
}

/* For a path that a glob has matched. Unlike one that is named, it is skipped if it is a pipe. */
static void add_match(struct file_list *list, const char *path)
{
    struct file_status status;
    if (platform_path_status(path, &status) && status.kind == FILE_STREAM)
        diagnostics_add(list->diagnostics, DIAGNOSTIC_OTHER_FILES,
                        "skipped %s: a pipe, socket or device is read only if it is named", path);
    else
        add_path(list, path);
}

/* Returns false, and adds nothing, unless the text is a glob that matches some file. */
static bool add_glob(struct file_list *list, const char *text)
{
    UT_array paths = ARRAY_OF(char *);
    if (path_has_wildcards(text) && !platform_exists(text))
        path_expand(text, &paths);
    bool has_match = array_count(&paths) > 0;
    ARRAY_EACH_POINTER (char, path, &paths)
        add_match(list, path);
    texts_free(&paths);
    return has_match;
}

void file_list_add(struct file_list *list, const char *operand)
{
    if (!add_glob(list, operand))
        add_path(list, operand);
}

/* `folder` is as text_folder_name() gives it. */
static void add_manifests_if_whole(struct file_list *list, const char *folder, size_t listed)
{
    UT_array names = ARRAY_OF(char *);
    size_t summaries = 0;
    if (platform_list_folder(*folder ? folder : ".", &names))
        texts_sort(&names);
    ARRAY_EACH_POINTER (const char, name, &names)
        summaries += *name != '.' && text_ends_with(name, ".json");
    ARRAY_EACH_POINTER (const char, name, &names) {
        if (summaries == listed && manifest_has_name(name))
            *(char **)array_push(&list->manifests) = text_format("%s%s", folder, name);
    }
    texts_free(&names);
}

/* All of a folder's summaries, as *.json gives them, stand for that folder. */
static void add_manifests_beside_summaries(struct file_list *list)
{
    struct map folders = MAP_OF(size_t); /* how many of the paths are summaries in each */
    ARRAY_EACH_POINTER (const char, path, &list->paths) {
        char *folder = text_folder_name(path);
        *(size_t *)map_get_text(&folders, folder) += text_ends_with(path, ".json");
        free(folder);
    }
    ARRAY_EACH_POINTER (const char, path, &list->manifests) {
        char *folder = text_folder_name(path);
        *(size_t *)map_get_text(&folders, folder) = 0; /* its manifests are listed already */
        free(folder);
    }
    MAP_EACH (const size_t, listed, &folders) {
        if (*listed > 0)
            add_manifests_if_whole(list, map_key(listed), *listed);
    }
    map_free(&folders);
}

void file_list_finish(struct file_list *list)
{
    add_manifests_beside_summaries(list);
    missing_results_find(&list->manifests, &list->paths, list->diagnostics);
    texts_free(&list->manifests);
    map_free(&list->visited);
}

/* A mistyped command must not replace a capture with its own report. */
bool check_output_is_no_input(const UT_array *paths, const struct arguments *arguments,
                              struct error *error)
{
    const char *output = option_text(arguments, OPTION_OUTPUT);
    struct file_status written;
    if (!output || strcmp(output, "-") == 0 || !platform_path_status(output, &written) ||
        written.kind == FILE_STREAM)
        return true;
    ARRAY_EACH_POINTER (const char, path, paths) {
        struct file_status read;
        bool is_known = strcmp(path, "-") == 0 ? platform_status(PLATFORM_STANDARD_INPUT, &read)
                                               : platform_path_status(path, &read);
        if (is_known && file_id_equals(read.id, written.id))
            return error_set(error, ERROR_USAGE, "-o %s would replace an input; name another file",
                             output);
    }
    return true;
}

/* Both a comment and a file's name can start with #. */
static void add_line(struct file_list *list, struct slice line, const char *list_file,
                     uint64_t number)
{
    struct slice unquoted = slice_unquoted(line);
    bool is_quoted = unquoted.start != slice_trimmed(line).start;
    char *text = text_decode(slice_text(unquoted));
    bool may_be_comment = *text == '#' && !is_quoted && !platform_exists(text);
    bool is_like_path = may_be_comment && text[1] != ' ' &&
                        (has_trace_extension(text) || text_ends_with(text, ".json"));
    if (*text && !may_be_comment)
        file_list_add(list, text);
    else if (is_like_path && !add_glob(list, text))
        diagnostics_add(list->diagnostics, DIAGNOSTIC_OTHER_FILES,
                        "%s: line %" PRIu64 " is taken for a comment, since there is no file %s; "
                        "put a path in quotes, and a space after a comment's #",
                        list_file, number, text);
    free(text);
}

static bool add_list(struct file_list *list, const char *list_file, struct error *error)
{
    struct container *container = trace_unpack(list_file, &(struct trace_options){0}, error);
    if (!container)
        return error_locate(error, list_file);
    struct lines lines;
    struct slice line;
    enum line_step step;
    lines_start(&lines, container->source, list->options->encoding);
    while ((step = lines_next(&lines, &line, error)) == LINE_READ)
        add_line(list, line, list_file, lines.number);
    decoding_add_diagnostics(lines.decoding, list->diagnostics);
    lines_free(&lines);
    container_close(container);
    return step == LINES_ENDED || error_locate(error, list_file);
}

bool file_list_gather(struct file_list *list, const struct arguments *arguments,
                      struct error *error)
{
    ARRAY_EACH_POINTER (const char, operand, &arguments->operands) {
        if (array_count(&arguments->matches) > 0)
            add_match(list, operand);
        else
            file_list_add(list, operand);
    }
    bool is_read = true;
    for (size_t i = 0; is_read && i < option_count(arguments, OPTION_LIST); i++)
        is_read = add_list(list, option_texts(arguments, OPTION_LIST)[i], error);
    is_read = is_read && check_output_is_no_input(&list->paths, arguments, error) &&
              check_output_is_no_input(&list->manifests, arguments, error);
    file_list_finish(list);
    if (is_read && array_count(&list->paths) == 0 &&
        !diagnostics_have(list->diagnostics, DIAGNOSTIC_MISSING_RESULTS))
        return error_set(error, ERROR_USAGE, "no trace or summary was found; see etlcmp %s --help",
                         arguments->command->name);
    return is_read;
}
