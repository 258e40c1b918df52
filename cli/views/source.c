#include "cli/views/source.h"

#include "base/platform.h"

#include <inttypes.h>

enum {
    MOST_FUNCTIONS = 3,
    CONTEXT_LINES = 2,
    TAB_WIDTH = 4,
};

bool source_check_options(const struct arguments *arguments, struct error *error)
{
    const char *folder = option_text(arguments, OPTION_SOURCE);
    if (folder && option_is(arguments, OPTION_FORMAT, "csv"))
        return error_set(error, ERROR_USAGE, "CSV has no room for --source; use --format json");
    return !folder || platform_is_folder(folder) ||
           error_set(error, ERROR_USAGE, "--source: %s is not a folder", folder);
}

static struct cell cell_source_line(const struct source_text *text, uint64_t number)
{
    if (number > array_count(&text->lines))
        return UNKNOWN;
    UT_array spaced = ARRAY_OF(char);
    for (const char *at = *(char **)array_at(&text->lines, number - 1); *at; at++) {
        do
            array_append(&spaced, *at == '\t' ? " " : at, 1);
        while (*at == '\t' && array_count(&spaced) % TAB_WIDTH != 0);
    }
    array_push(&spaced);
    struct cell cell = cell_text(array_first(&spaced));
    array_free(&spaced);
    return cell;
}

struct source_view {
    const struct listing *listing;
    double whole;
    struct source_text text;
};

static void add_columns(struct table *table)
{
    TABLE_COLUMNS(table, {NULL, "function", COLUMN_TEXT}, {NULL, "file", COLUMN_TEXT},
                  {NULL, "file_state", COLUMN_TEXT}, {"Line", "line", COLUMN_ID},
                  {"Weight", "weight_ms", COLUMN_TIME}, {"%", "percent", COLUMN_NUMBER},
                  {"Inclusive", "inclusive_weight_ms", COLUMN_TIME},
                  {"Source", "text", COLUMN_TEXT, .is_never_cut = true, .is_code = true});
}

/* `spot` is NULL for a line that is in no stack. */
static void add_line(struct table *table, const struct source_view *view, uint64_t line,
                     const struct hotspot *spot)
{
    static const char *const state_names[] = {[SOURCE_MISSING] = "missing",
                                              [SOURCE_UNREADABLE] = "unreadable",
                                              [SOURCE_DIFFERENT] = "checksum_differs",
                                              [SOURCE_UNCHECKED] = "unchecked",
                                              [SOURCE_SAME] = "same"};
    const struct hotspot *first = view->listing->lines;
    TABLE_CELLS(table, cell_text(first->name), cell_text(first->file->path),
                cell_text(state_names[view->text.state]), cell_count(line));
    if (spot)
        TABLE_CELLS(table, cell_integer(spot->weight),
                    cell_percent((double)spot->weight, view->whole),
                    cell_integer(spot->inclusive_weight));
    else
        TABLE_CELLS(table, BLANK, BLANK, BLANK);
    TABLE_CELLS(table, cell_source_line(&view->text, line));
}

static void add_context(struct table *table, const struct source_view *view, uint64_t first,
                        uint64_t end)
{
    for (uint64_t line = first; line < end && line <= array_count(&view->text.lines); line++)
        add_line(table, view, line, NULL);
}

/* The lines that are in a stack, with a few before and after each. */
static void add_lines(struct table *table, const struct source_view *view)
{
    const struct hotspot *spots = view->listing->lines;
    uint64_t next = 1;
    for (size_t i = 0; i < view->listing->count; i++) {
        uint64_t line = spots[i].line;
        add_context(table, view, MAX(next + CONTEXT_LINES, line) - CONTEXT_LINES, line);
        add_line(table, view, line, &spots[i]);
        next = line + 1 + CONTEXT_LINES;
        if (i + 1 < view->listing->count)
            next = MIN(next, spots[i + 1].line);
        add_context(table, view, line + 1, next);
    }
}

static void describe_state(struct document *document, const char *folder,
                           const struct source_file *file, const struct source_text *text)
{
    if (text->state == SOURCE_MISSING) {
        document_say(document, "%s is not in %s.", file->path, folder);
    } else if (text->state == SOURCE_UNREADABLE) {
        document_say(document, "%s is not read: %s.", text->path, text->error.message);
    } else if (text->state == SOURCE_UNCHECKED) {
        document_say(document,
                     "%s may not be the file that was compiled: the PDB has no checksum of it.",
                     text->path);
    } else if (text->state == SOURCE_DIFFERENT) {
        document_say(document,
                     "%s is NOT the file that was compiled: its checksum differs, so the figures "
                     "may be beside the wrong lines.",
                     text->path);
        diagnostics_add(&document->diagnostics, DIAGNOSTIC_SOURCE_DIFFERS,
                        "the checksum of %s differs from the one in the PDB; check out the "
                        "revision that was built",
                        text->path);
    } else {
        document_say(document, "%s", text->path);
    }
}

void document_source(struct document *document, const struct source_request *request)
{
    const char *folder = request->folder;
    struct listings listings = listings_create(request->hotspots, request->machine, request->only);
    struct table *all = document_table(document, table_create("source_lines"));
    const struct hotspot *function = NULL;
    size_t count = 0;
    add_columns(all);
    table_hide_from_people(all);
    ARRAY_EACH (const struct listing, listing, &listings.all) {
        bool is_new = count == 0 || listing->first_of_function != function;
        function = listing->first_of_function;
        if (is_new && ++count > MOST_FUNCTIONS)
            break;
        struct source_view view = {listing, request->whole};
        view.text = source_text_find(folder, view.listing->lines->file);
        document_heading(document, "Source of %s%s", function->name,
                         is_new ? "" : ", in another file");
        describe_state(document, folder, view.listing->lines->file, &view.text);
        add_lines(all, &view);
        struct table *own = document_table(document, table_create(NULL));
        add_columns(own);
        add_lines(own, &view);
        source_text_free(&view.text);
    }
    if (count == 0)
        document_heading(document, "No source is shown, since no PDB gives lines for this code");
    else if (count > MOST_FUNCTIONS)
        document_say(document,
                     "\"etlcmp stacks --function NAME --source FOLDER\" shows any other function.");
    listings_free(&listings);
}
