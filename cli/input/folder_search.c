#include "cli/input/folder_search.h"

#include "base/platform.h"
#include "cli/output/numbers.h"
#include "cli/saved/manifest.h"
#include "cli/saved/read.h"
#include "etl/symbols/local_store.h"

enum skip_reason {
    SKIP_OTHER_FILE,
    SKIP_STREAM,
    SKIP_BROKEN_LINK,
    SKIP_HIDDEN_FILE,
    SKIP_HIDDEN_FOLDER,
    SKIP_REPEATED_FOLDER,
    SKIP_REASONS
};

enum {
    MOST_NAMED = 5
};

/* The arrays are of char *. */
struct search {
    struct file_list *list;
    UT_array folders; /* to search */
    UT_array links;   /* to folders; they come last, so that a trace is known by its real path */
    UT_array found;
    UT_array skipped[SKIP_REASONS];
};

bool has_trace_extension(const char *path)
{
    static const char *const extensions[] = {".etl", ".zip", ".gz", ".7z", ".vspx", ".diagsession"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_ends_with(path, extensions[i]))
            return true;
    }
    return false;
}

/* A trace's extension is enough, whatever the file holds, so that a broken one fails the batch. */
static bool is_input(const struct file_list *list, const char *path)
{
    if (has_trace_extension(path) || manifest_has_name(path))
        return true;
    uint8_t space[64 * 1024];
    int file = platform_open(path);
    int64_t size = file < 0 ? -1 : platform_read(file, space, sizeof space);
    struct bytes head = {space, (size_t)MAX(size, 0)};
    platform_close(file);
    return size < 0 || (size == 0 && text_ends_with(path, ".json")) || saved_recognise(head) ||
           trace_recognise(path, head, list->options);
}

/* The array that a folder's entry belongs in, or NULL if it is not worth a note. */
static UT_array *classify(struct search *search, const char *path, const char *name)
{
    const struct file_list *list = search->list;
    bool is_hidden = *name == '.';
    struct file_status status;
    if (is_hidden && strstr(name, TEMPORARY_INFIX))
        return NULL;
    if (!platform_path_status(path, &status)) {
        if (is_hidden)
            return NULL;
        /* What cannot be examined may be a trace, so it is kept, to fail when it is opened. */
        return platform_is_link(path) && !has_trace_extension(path)
                   ? &search->skipped[SKIP_BROKEN_LINK]
                   : &search->found;
    }
    if (status.kind == FILE_STREAM)
        return &search->skipped[SKIP_STREAM];
    if (status.kind == FILE_REGULAR && is_hidden)
        return is_input(list, path) ? &search->skipped[SKIP_HIDDEN_FILE] : NULL;
    if (status.kind == FILE_REGULAR)
        return is_input(list, path) ? &search->found : &search->skipped[SKIP_OTHER_FILE];
    if (list->excluded_folder && platform_is_same_file(path, list->excluded_folder))
        return NULL;
    if (is_hidden)
        return &search->skipped[SKIP_HIDDEN_FOLDER];
    return platform_is_link(path) ? &search->links : &search->folders;
}

static bool is_first_visit(struct file_list *list, const char *folder)
{
    struct file_status status;
    if (!platform_path_status(folder, &status) || status.id.index == 0)
        return true;
    bool *is_visited = map_get(&list->visited, &status.id, sizeof status.id);
    bool is_first = !*is_visited;
    *is_visited = true;
    return is_first;
}

static void visit(struct search *search, const char *folder)
{
    if (text_ends_with(folder, NGEN_FOLDER_SUFFIX))
        return; /* it holds the PDBs of the trace beside it, and is read with that */
    if (!is_first_visit(search->list, folder)) {
        texts_append(&search->skipped[SKIP_REPEATED_FOLDER], &folder, 1);
        return;
    }
    UT_array names = ARRAY_OF(char *);
    /* A folder that cannot be listed becomes an input, which fails when it is opened. */
    if (!platform_list_folder(folder, &names))
        *(char **)array_push(&search->found) = text_format("%s/.", folder);
    texts_sort(&names);
    ARRAY_EACH_POINTER (char, name, &names) {
        char *path = text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
        UT_array *array = classify(search, path, name);
        if (array)
            array_append(array, &path, 1);
        else
            free(path);
    }
    texts_free(&names);
}

static void note_skipped(const struct search *search, enum skip_reason reason, const char *top)
{
    static const struct {
        const char *noun;
        const char *why;
    } texts[SKIP_REASONS] = {
        [SKIP_OTHER_FILE] = {"file", "not traces or summaries"},
        [SKIP_STREAM] = {"special file", "a pipe, socket or device is read only if it is named"},
        [SKIP_BROKEN_LINK] = {"link", "the target is missing"},
        [SKIP_HIDDEN_FILE] = {"hidden trace", "a hidden file is read only if it is named"},
        [SKIP_HIDDEN_FOLDER] = {"hidden folder", "a hidden folder is searched only if it is named"},
        [SKIP_REPEATED_FOLDER] = {"folder", "searched already, and no folder counts twice"},
    };
    const UT_array *paths = &search->skipped[reason];
    size_t count = array_count(paths);
    char *names = NULL;
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++)
        text_append(&names, "%s%s", i > 0 ? ", " : "", *(char **)array_at(paths, i));
    if (count > 0)
        diagnostics_add(search->list->diagnostics, DIAGNOSTIC_OTHER_FILES,
                        "skipped %s in %s (%s%s): %s", show_many(count, texts[reason].noun).text,
                        top, count > MOST_NAMED ? "such as " : "", names, texts[reason].why);
    free(names);
}

void folder_search(struct file_list *list, const char *top, UT_array *paths)
{
    struct search search = {list, ARRAY_OF(char *), ARRAY_OF(char *), ARRAY_OF(char *)};
    for (enum skip_reason reason = 0; reason < SKIP_REASONS; reason++)
        search.skipped[reason] = ARRAY_OF(char *);
    visit(&search, top);
    for (size_t folder = 0, link = 0;;) {
        if (folder < array_count(&search.folders))
            visit(&search, *(char **)array_at(&search.folders, folder++));
        else if (link < array_count(&search.links))
            visit(&search, *(char **)array_at(&search.links, link++));
        else
            break;
    }
    texts_sort(&search.found);
    array_append(paths, array_first(&search.found), array_count(&search.found));
    for (enum skip_reason reason = 0; reason < SKIP_REASONS; reason++) {
        note_skipped(&search, reason, top);
        texts_free(&search.skipped[reason]);
    }
    array_free(&search.found);
    texts_free(&search.links);
    texts_free(&search.folders);
}
