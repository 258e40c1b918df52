#include "cli/views/columns.h"

#include "cli/output/numbers.h"
#include "cli/saved/keys.h"
#include "cli/views/explanation.h"

#include <inttypes.h>

const char *const term_headings[] = {
    [TERM_EDGES] = "Edges",   [TERM_LOST] = "Lost",       [TERM_OWNERSHIP] = "Ownership",
    [TERM_SILENT] = "Silent", [TERM_DPC_ISR] = "DPC/ISR", [TERM_PLACEMENT] = "Placement",
};

void columns_add_bands(struct table *table)
{
    static const char *const headings[BANDS] = {"0-20%", "20-40%", "40-60%", "60-80%", "80%+"};
    for (size_t band = 0; band < BANDS; band++)
        TABLE_COLUMNS(table, {headings[band], band_keys[band], COLUMN_NUMBER});
    TABLE_COLUMNS(table, {"Burst score", "bands.burst_score", COLUMN_NUMBER});
}

void cells_add_bands(struct table *table, const struct bands *bands)
{
    for (size_t band = 0; band < BANDS; band++)
        TABLE_CELLS(table, bands->is_known ? cell_real(bands->shares[band]) : ABSENT);
    TABLE_CELLS(table, cell_if(bands->is_known, cell_real(burst_score(bands))));
}

char *scale_describe(const struct scale *scale)
{
    const struct usage *usage = scale->summary->usage;
    const struct trace_info *info = &usage->machine->info;
    struct shown length = show_moment(range_length(&usage->range));
    if (scale_base(scale).weight <= 0 && scale_base(scale).cpu_usage <= 0)
        return text_format("Percentages (--percent-of %s) are unknown.",
                           percent_of_names[scale->percent_of]);
    if (scale->percent_of == PERCENT_OF_BUSY)
        return text_copy("Percentages are of each measure's busy (non-idle) time.");
    if (scale->percent_of == PERCENT_OF_SELECTION)
        return text_copy("Percentages are of each measure's total for the selection.");
    if (scale->percent_of == PERCENT_OF_CORE)
        return text_format("Percentages are of one core: %s.", length.text);
    if (info->cpus == 0 || info->duration == 0)
        return text_format("Percentages are of the machine: %s of CPU time.",
                           show_moment((int64_t)usage->capacity).text);
    return text_format("Percentages are of the machine: %s x %s.",
                       show_many(info->cpus, "CPU").text, length.text);
}

char *weight_scale_describe(int64_t weight, const struct selector *selector)
{
    char *whose = selector_describe(selector);
    char *text =
        text_format("Percentages are of the %s of Weight for %s.", show_ms(weight).text, whose);
    free(whose);
    return text;
}

void columns_add_unseen(struct table *table)
{
    static const char *const keys[] = {"unseen_ms", "unseen_weight_ms", "unowned_ms",
                                       "overcounted_ms"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        TABLE_COLUMNS(table, {NULL, keys[i], COLUMN_TIME, .is_last_in_csv = true});
}

void cells_add_unseen(struct table *table, const struct usage *usage, const struct unseen *unseen)
{
    static const struct unseen none;
    const struct measures *has = &usage->has;
    bool is_known = has->unseen && unseen;
    if (!is_known)
        unseen = &none;
    TABLE_CELLS(
        table,
        cell_if(is_known, cell_integer(unseen_time(unseen, best_measure(has), usage->unowned))),
        cell_if(is_known && has->weight,
                cell_integer(unseen_time(unseen, MEASURE_WEIGHT, usage->unowned))),
        cell_if(is_known, cell_integer(unseen_unowned(unseen, usage->unowned))),
        cell_if(is_known && has->cpu_usage, cell_integer(unseen->overcounted)));
}

void columns_add_figures(struct table *table)
{
    table->has_both_measures = true;
    TABLE_COLUMNS(table, {"Count", "samples", COLUMN_COUNT}, {"Weight", "weight_ms", COLUMN_TIME},
                  {"% Weight", "weight_percent", COLUMN_NUMBER},
                  {"CPU Usage", "cpu_usage_ms", COLUMN_TIME},
                  {"% CPU Usage", "cpu_usage_percent", COLUMN_NUMBER}, {NULL, "runs", COLUMN_COUNT},
                  {NULL, "dpc_isr_ms", COLUMN_TIME}, {NULL, "tracer_ms", COLUMN_TIME},
                  {NULL, "tick_ms", COLUMN_TIME}, {NULL, "tick_span_cpu_usage_ms", COLUMN_TIME},
                  {"Gap", "gap.total_ms", COLUMN_TIME_CHANGE},
                  {"Gap %", "gap.percent", COLUMN_PERCENT_CHANGE, .is_optional = true});
    for (size_t term = 0; term < TERMS; term++)
        TABLE_COLUMNS(table, {NULL, term_keys[term], COLUMN_TIME_CHANGE});
    TABLE_COLUMNS(table, {NULL, "gap.chance_sd_ms", COLUMN_TIME},
                  {NULL, "gap.verdict", COLUMN_TEXT}, {NULL, "gap.explanation", COLUMN_TEXT},
                  {"Cause", "gap.cause", COLUMN_TEXT, .is_last_in_csv = true},
                  {NULL, "gap.trust", COLUMN_TEXT, .is_last_in_csv = true},
                  {NULL, "dpc_samples", COLUMN_COUNT, .is_last_in_csv = true},
                  {NULL, "isr_samples", COLUMN_COUNT, .is_last_in_csv = true});
    columns_add_unseen(table);
}

void columns_make_count_optional(struct table *table)
{
    ARRAY_EACH (struct column, column, &table->columns)
        column->is_optional |= column->type == COLUMN_COUNT;
}

static void add_gap(struct table *table, const struct summary *summary, const struct row *row,
                    bool with_explanation)
{
    const struct figures *figures = row->figures;
    bool has_gap = figures_have_gap(figures, &summary->usage->has);
    bool has_ledger = summary->usage->has.ledger;
    const char *verdict = row->verdict ? verdict_names[row->verdict->kind] : NULL;
    int64_t gap = figures_gap(figures);
    TABLE_CELLS(table, has_gap ? cell_integer(gap) : ABSENT,
                cell_if(has_gap, cell_percent((double)gap, (double)figures->cpu_usage)));
    for (size_t term = 0; term < TERMS; term++)
        TABLE_CELLS(table, cell_if(has_ledger, cell_integer(figures->ledger.terms[term])));
    TABLE_CELLS(table, cell_if(has_ledger, cell_integer(ledger_chance_sd(&figures->ledger))),
                cell_text(verdict),
                cell_taking(with_explanation && has_gap ? explain_gap(summary, row) : NULL));
    enum term cause = has_ledger ? ledger_largest_term(&figures->ledger, 0) : TERM_PLACEMENT;
    TABLE_CELLS(
        table,
        row->kind == ROW_SUM ? BLANK
                             : cell_text(cause == TERM_PLACEMENT ? verdict : term_names[cause]),
        cell_text(has_gap ? trust_names[trust_decide(summary, row->process, figures).measure]
                          : NULL));
}

void cells_add_figures(struct table *table, const struct scale *scale, const struct row *row,
                       bool with_explanation)
{
    const struct figures *figures = row->figures;
    const struct measures *has = &scale->summary->usage->has;
    bool has_weight = has->weight && !figures->lacks_weight;
    bool has_usage = has->cpu_usage && !figures->lacks_cpu_usage;
    bool has_share = !(scale->percent_of == PERCENT_OF_BUSY && row->holds_idle);
    TABLE_CELLS(
        table, cell_if(has->count && has_weight, cell_count(figures->samples)),
        cell_if(has_weight, cell_integer(figures->weight)),
        cell_if(has_weight && has_share,
                cell_percent((double)figures->weight, scale_base(scale).weight)),
        cell_if(has_usage, cell_integer(figures->cpu_usage)),
        cell_if(has_usage && has_share,
                cell_percent((double)figures->cpu_usage, scale_base(scale).cpu_usage)),
        cell_if(scale->summary->scope.machine->counts.switches > 0, cell_count(figures->runs)),
        cell_if(has->dpc_isr, cell_integer(figures->dpc_isr)),
        cell_if(has->dpc_isr && has->tracer, cell_integer(figures->tracer)),
        cell_if(figures->has_ticks, cell_integer(figures->tick_time)),
        cell_if(figures->has_ticks && has_usage, cell_integer(figures->tick_usage)));
    add_gap(table, scale->summary, row, with_explanation);
    TABLE_CELLS(table, cell_if(has->sample_flags, cell_count(figures->dpc_samples)),
                cell_if(has->sample_flags, cell_count(figures->isr_samples)));
    cells_add_unseen(table, scale->summary->usage, row->process ? &figures->unseen : NULL);
}

struct cell cell_reuse(const struct lifetime *life)
{
    return cell_if(life->span.start != ALL_TIME.start, cell_integer(life->span.start));
}

struct cell cell_process_start(const struct process *process)
{
    return cell_if(process->alive.start != ALL_TIME.start, cell_integer(process->alive.start));
}

struct cell cell_process_end(const struct process *process)
{
    return cell_if(process->alive.end != ALL_TIME.end, cell_integer(process->alive.end));
}

void columns_add_process(struct table *table)
{
    TABLE_COLUMNS(table, {NULL, "pid", COLUMN_ID}, {NULL, "name", COLUMN_TEXT},
                  {NULL, "role", COLUMN_TEXT, .is_last_in_csv = true},
                  {NULL, "pid_reused_at_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {NULL, "start_ms", COLUMN_TIME, .is_last_in_csv = true},
                  {NULL, "end_ms", COLUMN_TIME, .is_last_in_csv = true});
}

void cells_add_process(struct table *table, const struct process *process)
{
    TABLE_CELLS(table, cell_integer(id_number(process->life.id)), cell_text(process->name),
                cell_text(process->role), cell_reuse(&process->life), cell_process_start(process),
                cell_process_end(process));
}

void cells_add_name_alone(struct table *table, const char *name)
{
    TABLE_CELLS(table, BLANK, cell_text(name), BLANK, BLANK, BLANK, BLANK);
}

struct column column_command_line(const struct input_request *request)
{
    return (struct column){NULL, request->shows_command_lines ? "command_line" : NULL, COLUMN_TEXT,
                           .is_last_in_csv = true};
}

struct cell cell_command_line(const struct input_request *request, const struct process *process)
{
    return cell_text(request->shows_command_lines ? process->command_line : NULL);
}

void document_command_line(struct document *document, const struct input_request *request,
                           const struct process *process)
{
    if (request->shows_command_lines && process->command_line)
        document_item(document, process_label(process), text_copy(process->command_line));
}

void document_command_lines(struct document *document, const struct input_request *request,
                            const UT_array *rows, size_t limit)
{
    if (!request->shows_command_lines)
        return;
    struct map seen = MAP_OF(bool);
    document_heading(document, "Command lines");
    for (size_t i = 0; i < MIN(array_count(rows), limit); i++) {
        const struct process *process = ((const struct row *)array_at(rows, i))->process;
        bool *is_seen = map_get(&seen, &process->life.index, sizeof process->life.index);
        if (!*is_seen)
            document_command_line(document, request, process);
        *is_seen = true;
    }
    map_free(&seen);
}

static void add_later_thread_columns(struct table *table)
{
    TABLE_COLUMNS(table, {NULL, "service", COLUMN_TEXT, .is_last_in_csv = true},
                  {NULL, "thread_start_ms", COLUMN_TIME, .is_last_in_csv = true});
}

static void add_later_thread_cells(struct table *table, const struct thread *thread)
{
    TABLE_CELLS(table, cell_text(thread->service),
                cell_if(thread->alive.start != ALL_TIME.start, cell_integer(thread->alive.start)));
}

void columns_add_thread(struct table *table, const char *name_key)
{
    TABLE_COLUMNS(table, {NULL, "tid", COLUMN_ID}, {NULL, name_key, COLUMN_TEXT},
                  {NULL, "start_module", COLUMN_TEXT}, {NULL, "start_offset", COLUMN_ID},
                  {NULL, "start_function", COLUMN_TEXT});
    add_later_thread_columns(table);
}

void cells_add_thread(struct table *table, const struct thread *thread,
                      const struct profile *profile)
{
    TABLE_CELLS(table, cell_integer(id_number(thread->life.id)), cell_text(thread->name),
                cell_text(thread->start_module),
                cell_if(thread->start_module, cell_count(thread->start_offset)),
                cell_text(thread_start_function(profile, thread)));
    add_later_thread_cells(table, thread);
}

char *describe_thread(const struct thread *thread, bool is_brief)
{
    if (!thread || process_is_idle(thread->process))
        return text_copy(thread ? "Idle" : NULL);
    if (!is_brief)
        return row_label(&(struct row){ROW_THREAD, thread->process, thread, .omits_start = true});
    char *label = thread->name ? text_copy(thread->name)
                               : name_with_role(thread->process->name, thread_role(thread));
    text_append(&label, " (%" PRId64 ")", id_number(thread->life.id));
    return label;
}

struct cell cell_thread(const struct thread *thread, bool is_brief)
{
    return cell_taking(describe_thread(thread, is_brief));
}

void columns_add_thread_label(struct table *table)
{
    columns_add_process(table);
    TABLE_COLUMNS(table, {NULL, "tid", COLUMN_ID}, {NULL, "thread_name", COLUMN_TEXT},
                  {"Thread", NULL, COLUMN_TEXT});
    add_later_thread_columns(table);
}

void cells_add_thread_label(struct table *table, const struct thread *thread, bool is_brief)
{
    cells_add_process(table, thread->process);
    TABLE_CELLS(table, cell_integer(id_number(thread->life.id)), cell_text(thread->name),
                is_brief || process_is_idle(thread->process)
                    ? cell_thread(thread, is_brief)
                    : cell_taking(row_label(&(struct row){ROW_THREAD, thread->process, thread})));
    add_later_thread_cells(table, thread);
}
