#include "analysis/compare/comparison.h"

#include "analysis/health.h"
#include "base/pattern.h"

#include <inttypes.h>
#include <math.h>

struct comparison *comparison_create(const struct comparison_request *request)
{
    struct comparison *comparison = memory_alloc(1, sizeof *comparison);
    comparison->request = *request;
    comparison->runs = memory_alloc(request->run_count, sizeof *comparison->runs);
    comparison->sides = memory_alloc(request->run_count, sizeof *comparison->sides);
    comparison->groups = memory_alloc(request->run_count, sizeof *comparison->groups);
    comparison->rows = POOL_OF(struct compared);
    comparison->diagnostics = NO_DIAGNOSTICS;
    comparison->programs = ARRAY_OF(struct compared *);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    POOL_EACH (struct compared, row, &comparison->rows) {
        for (size_t kind = 0; kind < DETAIL_KINDS; kind++)
            array_free(&row->details[kind]);
        free(row->values[0]);
        free(row->showings);
        free(row->name);
    }
    for (size_t run = 0; run < comparison->added; run++) {
        free(comparison->runs[run].name);
        free(comparison->runs[run].host);
    }
    pool_free(&comparison->rows);
    array_free(&comparison->programs);
    diagnostics_free(&comparison->diagnostics);
    free(comparison->runs);
    free(comparison->sides);
    free(comparison->groups);
    free(comparison);
}

/* Adds it to `list`, if there is one, when it is new. Windows ignores the case of file names. */
static struct compared *find_row(struct comparison *comparison, UT_array *list, const char *name,
                                 bool is_file_name)
{
    size_t runs = comparison->request.run_count;
    char *folded = is_file_name ? pattern_fold(name) : text_copy(name);
    char *key = text_format("%p %s", (void *)list, folded);
    struct compared *row = pool_get_text(&comparison->rows, key);
    free(folded);
    free(key);
    if (!row->name) {
        double *values = memory_alloc(runs * QUANTITIES, sizeof *values);
        row->name = text_copy(name);
        row->showings = memory_alloc(runs, sizeof *row->showings);
        for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
            row->values[quantity] = values + quantity * runs;
        for (size_t kind = 0; kind < DETAIL_KINDS; kind++)
            row->details[kind] = ARRAY_OF(struct compared *);
        if (list)
            array_append(list, &row, 1);
    }
    return row;
}

/* Returns whether this is the run's first addition to the row. */
static bool add_figures(struct comparison *comparison, struct compared *row,
                        const struct figures *figures)
{
    size_t run = comparison->added - 1;
    const struct run_facts *facts = &comparison->runs[run];
    double scale = comparison->request.is_per_second ? 1 / to_seconds(MAX(facts->length, 1)) : 1;
    double weight = (double)figures->weight * scale;
    struct showing *showing = &row->showings[run];
    bool is_first = !showing->is_present;
    row->values[QUANTITY_CPU_USAGE][run] += (double)figures->cpu_usage * scale;
    row->values[QUANTITY_WEIGHT][run] += weight;
    row->values[QUANTITY_WEIGHT_VARIANCE][run] += weight * (double)facts->interval * scale;
    for (size_t term = 0; term < TERMS; term++)
        row->term_sums[comparison->sides[run]][term] += (double)figures->ledger.terms[term] * scale;
    showing->is_present = true;
    showing->lacks[QUANTITY_CPU_USAGE] |= figures->lacks_cpu_usage;
    showing->lacks[QUANTITY_WEIGHT] |= figures->lacks_weight;
    return is_first;
}

static void add_bands(struct compared *row, enum side side, const struct bands *bands)
{
    row->runs_with_bands[side] += bands->is_known;
    for (size_t band = 0; band < BANDS; band++)
        row->band_sums[side].shares[band] += bands->shares[band];
}

/* Thread IDs differ from run to run. */
static char *lasting_name(const struct thread *thread)
{
    if (thread->name || thread->start_function)
        return text_copy(thread->name ? thread->name : thread->start_function);
    if (thread->start_module)
        return text_format("%s!0x%" PRIx64, thread->start_module, thread->start_offset);
    return text_copy("(unnamed)");
}

static void add_details(struct comparison *comparison, struct compared *program,
                        const struct process *process)
{
    ARRAY_EACH (struct thread *, thread, &process->threads) {
        if (!(*thread)->is_selected || !figures_show_activity(&(*thread)->account.figures))
            continue;
        char *name = lasting_name(*thread);
        add_figures(comparison, find_row(comparison, &program->details[DETAIL_THREAD], name, false),
                    &(*thread)->account.figures);
        free(name);
    }
    for (size_t kind = 0; kind < HOTSPOT_KINDS; kind++) {
        ARRAY_EACH (const struct hotspot, spot, &process->hotspots[kind]) {
            if (spot->weight > 0)
                add_figures(comparison,
                            find_row(comparison, &program->details[kind], spot->name,
                                     kind == HOTSPOT_MODULE),
                            &(struct figures){.weight = spot->weight});
        }
    }
}

static void add_process(struct comparison *comparison, enum side side,
                        const struct process *process)
{
    struct compared *program = find_row(comparison, &comparison->programs, process->name, true);
    bool is_judged = process->is_selected && comparison->request.judges_selection;
    if (add_figures(comparison, program, &process->figures))
        add_bands(program, side, &process->bands);
    program->is_selected |= is_judged;
    program->is_active |= figures_show_activity(&process->figures);
    program->is_locked[side] |= process->verdict.kind == VERDICT_PHASE_LOCK;
    comparison->total->is_locked[side] |= program->is_locked[side];
    if (process->is_selected)
        add_details(comparison, program, process);
}

/* A PID can select some of a program's instances, and then the others are no part of its row. */
static void add_processes(struct comparison *comparison, enum side side,
                          const struct roster *roster)
{
    struct pool selected = POOL_OF(char);
    for (int turn = 0; turn < 2; turn++) {
        ARRAY_EACH (struct process *, entry, &roster->processes) {
            const struct process *process = *entry;
            bool exists = process->life.is_recorded || figures_show_activity(&process->figures);
            bool is_wanted = process_is_idle(process)
                                 ? process->is_selected && comparison->request.judges_selection
                                 : exists;
            char *name = pattern_fold(process->name);
            if (is_wanted && turn == 0 && process->is_selected)
                pool_get_text(&selected, name);
            if (is_wanted && turn == 1 &&
                (process->is_selected || !pool_find(&selected, name, strlen(name))))
                add_process(comparison, side, process);
            free(name);
        }
    }
    pool_free(&selected);
}

void comparison_add(struct comparison *comparison, enum side side, const char *name,
                    const struct summary *summary)
{
    double allowed = comparison->request.allowed_loss;
    comparison->sides[comparison->added] = side;
    comparison->runs[comparison->added++] = (struct run_facts){
        text_copy(name),
        text_copy(summary->host),
        summary->trace.cpus,
        summary->trace.os_build,
        summary->sampler.interval,
        span_length(summary->range),
        summary->has,
        {summary->has_hotspots[HOTSPOT_MODULE], summary->has_hotspots[HOTSPOT_FUNCTION],
         !summary->lacks_threads},
        {health_allows_gate(summary, false, allowed), health_allows_gate(summary, true, allowed)},
        diagnostics_have(&summary->diagnostics, DIAGNOSTIC_NO_MATCH),
    };
    comparison->runs_added[side]++;
    comparison->total = find_row(comparison, NULL, "Total (non-idle)", false);
    /* A table leaves out small rows, so the sum of those that it has stands for the total. */
    struct figures busy = summary->busy;
    busy.lacks_cpu_usage = busy.lacks_weight = false;
    add_figures(comparison, comparison->total, &busy);
    if (!comparison->request.judges_selection)
        add_bands(comparison->total, side, &summary->busy_bands);
    add_processes(comparison, side, summary->roster);
    diagnostics_add_from(&comparison->diagnostics, name, &summary->diagnostics);
}

struct bands compared_bands(const struct comparison *comparison, const struct compared *row,
                            enum side side)
{
    struct bands bands = {row->runs_with_bands[side] == comparison->runs_added[side]};
    for (size_t band = 0; band < BANDS && bands.is_known; band++)
        bands.shares[band] = row->band_sums[side].shares[band] / (double)row->runs_with_bands[side];
    return bands;
}

double compared_sampling_error(const struct comparison *comparison, const struct compared *row)
{
    const double *variances = row->estimates[QUANTITY_WEIGHT_VARIANCE].means;
    return sqrt(variances[SIDE_BASE] / (double)comparison->runs_used[SIDE_BASE] +
                variances[SIDE_NEW] / (double)comparison->runs_used[SIDE_NEW]);
}

double compared_term_change(const struct comparison *comparison, const struct compared *row,
                            enum term term)
{
    return row->term_sums[SIDE_NEW][term] / (double)comparison->runs_added[SIDE_NEW] -
           row->term_sums[SIDE_BASE][term] / (double)comparison->runs_added[SIDE_BASE];
}
