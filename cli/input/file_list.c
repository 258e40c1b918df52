#include "cli/input/file_list.h"

#include "base/paths.h"
#include "base/platform.h"
#include "cli/saved/read.h"
#include "etl/container/container.h"
#include "etl/text/lines.h"

struct file_list file_list_create(const struct trace_options *options, const char *excluded_folder,
                                  struct diagnostics *diagnostics)
{
    return (struct file_list){ARRAY_OF(char *), true, options, excluded_folder, diagnostics};
}

/* A trace's extension is enough, whatever the file holds, so that a broken one fails the batch. */
static bool is_input(const struct file_list *list, const char *path)
{
    static const char *const extensions[] = {".etl", ".zip", ".gz", ".7z", ".vspx", ".diagsession"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_ends_with(path, extensions[i]))
            return true;
    }
    uint8_t space[64 * 1024];
    struct file_status status;
    if (!platform_path_status(path, &status) || status.kind != FILE_REGULAR)
        return false;
    int file = platform_open(path);
    int64_t size = file < 0 ? -1 : platform_read(file, space, sizeof space);
    struct bytes head = {space, (size_t)MAX(size, 0)};
    platform_close(file);
    return size < 0 || (size == 0 && text_ends_with(path, ".json")) ||
           trace_recognise(head, list->options) || saved_recognise(head);
}

static void list_files(const struct file_list *list, const char *top, UT_array *files)
{
    UT_array folders = ARRAY_OF(char *);
    *(char **)array_push(&folders) = text_copy(top);
    for (size_t i = 0; i < array_count(&folders); i++) {
        const char *folder = *(char **)array_at(&folders, i);
        UT_array names = ARRAY_OF(char *);
        if (!platform_list_folder(folder, &names))
            *(char **)array_push(files) = text_format("%s/.", folder);
        ARRAY_EACH (char *, name, &names) {
            char *path =
                text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", *name);
            bool is_folder = platform_is_folder(path);
            /* A link to a folder can lead in a circle. */
            if (**name == '.' ||
                (is_folder &&
                 (platform_is_link(path) ||
                  (list->excluded_folder && platform_is_same_file(path, list->excluded_folder)))))
                free(path);
            else
                array_append(is_folder ? &folders : files, &path, 1);
        }
        texts_free(&names);
    }
    texts_free(&folders);
    texts_sort(files);
}

static void add_folder(struct file_list *list, const char *folder)
{
    UT_array files = ARRAY_OF(char *);
    const char *passed_over = NULL;
    size_t passed_count = 0;
    list_files(list, folder, &files);
    ARRAY_EACH (char *, path, &files) {
        if (text_ends_with(*path, "/.") || is_input(list, *path))
            *(char **)array_push(&list->paths) = text_copy(*path);
        else if (passed_count++ == 0)
            passed_over = *path;
    }
    if (passed_count > 0)
        diagnostics_add(list->diagnostics, DIAGNOSTIC_OTHER_FILES,
                        "passed over %zu file%s in %s, such as %s: not traces or summaries",
                        passed_count, passed_count == 1 ? "" : "s", folder, passed_over);
    texts_free(&files);
}

void file_list_add(struct file_list *list, const char *operand)
{
    UT_array paths = ARRAY_OF(char *);
    if (path_has_wildcards(operand) && !platform_path_status(operand, &(struct file_status){0}))
        path_expand(operand, &paths);
    if (array_count(&paths) == 0)
        *(char **)array_push(&paths) = text_copy(operand);
    ARRAY_EACH (char *, path, &paths) {
        bool is_folder = platform_is_folder(*path);
        list->are_all_found &= is_folder;
        if (is_folder)
            add_folder(list, *path);
        else
            *(char **)array_push(&list->paths) = text_copy(*path);
    }
    texts_free(&paths);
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
        bool exists = strcmp(path, "-") == 0 ? platform_status(PLATFORM_STANDARD_INPUT, &read)
                                             : platform_path_status(path, &read);
        if (exists && file_id_equals(read.id, written.id))
            return error_set(error, ERROR_USAGE, "-o %s would replace an input; name another file",
                             output);
    }
    return true;
}

bool file_list_add_list(struct file_list *list, const char *list_file, struct error *error)
{
    struct container *container = trace_unpack(list_file, &(struct trace_options){0}, error);
    if (!container)
        return error_locate(error, list_file);
    struct lines lines;
    struct slice line;
    enum line_step step;
    lines_start(&lines, container->source, list->options->encoding);
    while ((step = lines_next(&lines, &line, error)) == LINE_READ) {
        char *path = text_decode(slice_text(slice_unquoted(line)));
        if (*path && *path != '#')
            file_list_add(list, path);
        free(path);
    }
    decoding_add_diagnostics(lines.decoding, list->diagnostics);
    lines_free(&lines);
    container_close(container);
    return step == LINES_ENDED || error_locate(error, list_file);
}
