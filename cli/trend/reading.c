/* Reads each run once for its totals, and those beside a change again for what moved. */
#include "base/platform.h"
#include "cli/input/each_file.h"
#include "cli/input/input.h"
#include "cli/trend/view.h"

static void read_run(void *context, size_t index)
{
    const struct trend_view *view = context;
    struct history_run *run = array_at(&view->history->runs, index);
    struct input input;
    struct error error;
    bool is_open = input_open(&input, run->path, &view->request, &error) &&
                   input_select_for_record(&input, &error);
    struct run_record *record = is_open ? input_record(&input, PROFILE_ADDRESSES, &error) : NULL;
    run->name = text_copy(input.source.file ? input.source.file : input.name);
    run->labels = run_labels_copy(&input.labels);
    input_close(&input);
    if (record) {
        history_run_take(run, record);
    } else {
        run->failure = text_copy(error.message);
        run->is_unreadable = error.kind != ERROR_UNFIT;
    }
}

/* As in batch, a summary that it saved goes by its trace's name, but only if no other run does. */
static void tell_names_apart(struct history *history)
{
    struct map uses = MAP_OF(size_t);
    ARRAY_EACH (const struct history_run, run, &history->runs)
        ++*(size_t *)map_get_text(&uses, run->name);
    ARRAY_EACH (struct history_run, run, &history->runs) {
        if (*(size_t *)map_get_text(&uses, run->name) > 1) {
            free(run->name);
            run->name = text_decode(text_as_raw(run->path));
        }
    }
    map_free(&uses);
}

static void add_faults(struct history *history, const struct history_run *run)
{
    for (size_t i = 0; run->record && i < array_count(&run->record->diagnostics.items); i++) {
        const struct diagnostic *diagnostic = array_at(&run->record->diagnostics.items, i);
        if (diagnostic_is_fault(diagnostic))
            diagnostics_add_one(&history->diagnostics, run->name, diagnostic);
    }
}

void trend_read_runs(struct trend_view *view, const UT_array *paths)
{
    ARRAY_EACH (struct history_run, run, &view->history->runs)
        run->path = text_copy(*(char **)array_at(paths, run->place));
    each_file(view->arguments, &view->request, "trend", array_count(paths), read_run, view);
    tell_names_apart(view->history);
    ARRAY_EACH (const struct history_run, run, &view->history->runs)
        add_faults(view->history, run);
}

struct reread_run {
    const struct history_run *run;
    enum side side;
    struct run_record *record; /* NULL if it cannot be read again */
    struct error error;
};

struct second_reading {
    struct input_request request;
    UT_array runs; /* struct reread_run */
};

static void reread_run(void *context, size_t index)
{
    const struct second_reading *reading = context;
    struct reread_run *again = array_at(&reading->runs, index);
    const char *path = again->run->path;
    struct file_status status;
    struct input input = {0};
    if (strcmp(path, "-") == 0 ||
        (platform_path_status(path, &status) && status.kind == FILE_STREAM))
        error_set(&again->error, ERROR_UNSUPPORTED, "a pipe can be read only once");
    else if (input_open(&input, path, &reading->request, &again->error) &&
             input_select_for_record(&input, &again->error))
        again->record = input_record(&input, PROFILE_ADDRESSES, &again->error);
    input_close(&input);
}

/* Many runs get the same note on symbols. */
static void add_note_once(struct diagnostics *diagnostics, enum diagnostic_kind kind,
                          const char *message)
{
    ARRAY_EACH (const struct diagnostic, known, &diagnostics->items) {
        if (known->kind == kind && strcmp(known->message, message) == 0)
            return;
    }
    diagnostics_add(diagnostics, kind, "%s", message);
}

static void add_reread_run(struct trend_view *view, struct comparison *comparison,
                           const struct reread_run *again)
{
    struct diagnostics *diagnostics = &view->history->diagnostics;
    if (!again->record) {
        char *message = text_format("%s does not count in what moved: %s", again->run->name,
                                    again->error.message);
        add_note_once(diagnostics, DIAGNOSTIC_NOT_REREAD, message);
        free(message);
        return;
    }
    ARRAY_EACH (const struct diagnostic, note, &again->record->diagnostics.items) {
        if (diagnostic_is_about_symbols(note))
            add_note_once(diagnostics, note->kind, note->message);
    }
    comparison_add(comparison, again->side, again->record);
}

/* The runs before a change against those after it, as diff compares them. NULL if it cannot. */
static struct comparison *compare_runs(struct trend_view *view, const struct causes *causes)
{
    const struct history_request *asked = &view->history->request;
    struct second_reading reading = {view->request, ARRAY_OF(struct reread_run)};
    struct error unused; /* the runs share a measure, unless they have changed since */
    reading.request.needs |= NEEDS_CODE;
    for (enum side side = 0; side < SIDES; side++) {
        ARRAY_EACH_POINTER (const struct history_run, run, &causes->runs[side])
            array_append(&reading.runs, &(struct reread_run){run, side}, 1);
    }
    size_t count = array_count(&reading.runs);
    each_file(view->arguments, &reading.request, "what moved", count, reread_run, &reading);
    struct comparison *comparison = comparison_create(&(struct comparison_request){
        count, asked->is_per_second, .allows_any_hardware = asked->ignores_hosts,
        .rule = asked->rule});
    ARRAY_EACH (const struct reread_run, again, &reading.runs)
        add_reread_run(view, comparison, again);
    array_free(&reading.runs);
    if (comparison->runs_added[SIDE_BASE] == 0 || comparison->runs_added[SIDE_NEW] == 0 ||
        !comparison_finish(comparison, &unused)) {
        comparison_free(comparison);
        return NULL;
    }
    ARRAY_EACH (const struct diagnostic, note, &comparison->diagnostics.items) {
        if (note->kind == DIAGNOSTIC_UNEVEN_SYMBOLS)
            add_note_once(&view->history->diagnostics, note->kind, note->message);
    }
    return comparison;
}

/* One commit can change many programs, and then one comparison serves them all. */
static void find_movers(struct trend_view *view, struct shown_change *first)
{
    struct comparison *comparison = compare_runs(view, &first->causes);
    for (struct shown_change *shown = first; shown != array_end(&view->changes); shown++) {
        if (!shown->causes.is_worth_comparing ||
            !causes_have_same_runs(&shown->causes, &first->causes))
            continue;
        shown->causes.is_worth_comparing = false;
        if (comparison)
            causes_find_movers(&shown->causes, shown->series, comparison);
    }
    if (comparison)
        comparison_free(comparison);
}

void trend_read_causes(struct trend_view *view, size_t most_a_series)
{
    ARRAY_EACH_POINTER (const struct series, series, &view->history->series) {
        size_t count = array_count(&series->trend.changes);
        for (size_t i = count - MIN(count, most_a_series); i < count; i++) {
            const struct change *change = array_at(&series->trend.changes, i);
            *(struct shown_change *)array_push(&view->changes) =
                (struct shown_change){series, change, causes_create(series, change)};
        }
    }
    ARRAY_EACH (struct shown_change, shown, &view->changes) {
        if (shown->causes.is_worth_comparing)
            find_movers(view, shown);
    }
}

struct change_list trend_changes_of(const struct trend_view *view, const struct series *series)
{
    struct change_list list = {0};
    ARRAY_EACH (const struct shown_change, shown, &view->changes) {
        if (shown->series == series && list.count++ == 0)
            list.first = shown;
    }
    return list;
}
