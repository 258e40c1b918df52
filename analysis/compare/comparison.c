#include "analysis/compare/comparison.h"

#include "analysis/compare/row_parts.h"

#include <math.h>

struct comparison *comparison_create(const struct comparison_request *request)
{
    size_t runs = request->run_count;
    return NEW(struct comparison, *request, .runs = memory_alloc(runs, sizeof(struct run_record *)),
               .sides = memory_alloc(runs, sizeof(enum side)),
               .groups = memory_alloc(runs, sizeof(size_t)),
               .common_groups = memory_alloc(runs, sizeof(size_t)),
               .scales = memory_alloc(runs, sizeof(double)), .rows = MAP_OF(struct compared_row),
               .diagnostics = NO_DIAGNOSTICS, .programs = ARRAY_OF(struct compared_row *));
}

void comparison_free(struct comparison *comparison)
{
    MAP_EACH (struct compared_row, row, &comparison->rows) {
        for (size_t kind = 0; kind < DETAIL_LISTS; kind++)
            array_free(&row->details[kind]);
        free(row->values[0]);
        free(row->presences);
        free(row->traits);
        outliers_free(row->outliers);
        free(row->obstacles);
        free(row->name);
        free(row->program);
        free(row->role);
    }
    for (size_t run = 0; run < comparison->added; run++)
        run_record_free(comparison->runs[run]);
    map_free(&comparison->rows);
    array_free(&comparison->programs);
    diagnostics_free(&comparison->diagnostics);
    free(comparison->runs);
    free(comparison->sides);
    free(comparison->groups);
    free(comparison->common_groups);
    free(comparison->scales);
    free(comparison);
}

/* A new row is added to `list`, unless that is NULL. Windows ignores the case of file names. */
static struct compared_row *find_row(struct comparison *comparison, UT_array *list,
                                     const char *name, bool is_file_name)
{
    size_t runs = comparison->request.run_count;
    char *key = text_format("%p %s", (void *)list, name);
    struct compared_row *row = (is_file_name ? map_get_name : map_get_text)(&comparison->rows, key);
    free(key);
    if (!row->name) {
        double *values = memory_alloc(runs * QUANTITIES, sizeof *values);
        row->name = text_copy(name);
        row->presences = memory_alloc(runs, sizeof *row->presences);
        for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
            row->values[quantity] = values + quantity * runs;
        for (size_t kind = 0; kind < DETAIL_LISTS; kind++)
            row->details[kind] = ARRAY_OF(struct compared_row *);
        if (list)
            array_append(list, &row, 1);
    }
    return row;
}

static struct compared_row *find_program(struct comparison *comparison, UT_array *list,
                                         const char *name)
{
    struct compared_row *row = find_row(comparison, list, name, true);
    if (!row->traits)
        row->traits = memory_alloc(comparison->request.run_count, sizeof *row->traits);
    return row;
}

static void add_figures(struct comparison *comparison, struct compared_row *row,
                        const struct figures *figures)
{
    size_t run = comparison->added - 1;
    const struct run_record *record = comparison->runs[run];
    double weight = (double)figures->weight;
    struct presence *presence = &row->presences[run];

    row->values[QUANTITY_CPU_USAGE][run] += (double)figures->cpu_usage;
    row->values[QUANTITY_WEIGHT][run] += weight;
    row->values[QUANTITY_WEIGHT_VARIANCE][run] += weight * (double)record->interval;
    for (size_t term = 0; row->traits && term < TERMS; term++)
        row->traits[run].terms[term] += (double)figures->ledger.terms[term];
    presence->is_present = true;
    unseen_add(&presence->unseen, &figures->unseen);
    presence->lacks[QUANTITY_CPU_USAGE] |= figures->lacks_cpu_usage;
    presence->lacks[QUANTITY_WEIGHT] |= figures->lacks_weight;
}

static void add_details(struct comparison *comparison, struct compared_row *row,
                        const struct recorded_process *process)
{
    for (size_t kind = 0; kind < DETAIL_LISTS; kind++) {
        UT_array *rows = &row->details[kind];
        bool has_any_case = kind == DETAIL_MODULE || kind == DETAIL_ROLE;
        ARRAY_EACH (const struct recorded_detail, detail, &process->details[kind]) {
            add_figures(comparison, find_row(comparison, rows, detail->name, has_any_case),
                        &detail->figures);
            row->has_roles |=
                kind == DETAIL_ROLE && strcmp(detail->name, row->role ? row->role : NO_ROLE) != 0;
        }
    }
}

static void add_instance(struct comparison *comparison, struct compared_row *row,
                         const struct recorded_process *process)
{
    size_t run = comparison->added - 1;
    lives_add(&row->presences[run].lives, process->alive);
    row->is_selected |= process->is_selected && comparison->judges_selection;
    row->traits[run].is_phase_locked |= process->is_phase_locked;
    comparison->total->traits[run].is_phase_locked |= process->is_phase_locked;
    comparison->selected_total->traits[run].is_phase_locked |=
        process->is_phase_locked && process->is_selected;
}

static void add_part(struct comparison *comparison, const struct row_part *part)
{
    size_t run = comparison->added - 1;
    struct compared_row *row = find_program(comparison, &comparison->programs, part->name);
    if (part->is_of_role && !row->program) {
        row->program = text_copy(part->process->name);
        row->role = text_copy(part->role);
    }
    row->presences[run].unseen.untagged += part->untagged;
    if (!part->figures)
        return;
    if (part->is_instance && !part->is_of_role && !row->presences[run].is_present)
        row->traits[run].bands = part->process->bands;
    add_figures(comparison, row, part->figures);
    row->is_active |= figures_show_activity(part->figures);
    if (part->is_instance)
        add_instance(comparison, row, part->process);
    if (part->has_details)
        add_details(comparison, row, part->process);
}

void comparison_add(struct comparison *comparison, enum side side, struct run_record *record)
{
    comparison->judges_selection = selector_narrows(&record->coverage.selected);
    comparison->sides[comparison->added] = side;
    comparison->runs[comparison->added++] = record;
    comparison->runs_added[side]++;
    comparison->total = find_program(comparison, NULL, TOTAL_NAME);
    comparison->selected_total = find_program(comparison, NULL, "Total (selection)");
    struct figures total = row_total(record->busy);
    struct figures selected_total = row_total(run_record_selected_total(record).figures);
    add_figures(comparison, comparison->total, &total);
    add_figures(comparison, comparison->selected_total, &selected_total);
    if (!comparison->judges_selection)
        comparison->total->traits[comparison->added - 1].bands = record->busy_bands;
    UT_array parts = row_parts_of(record);
    ARRAY_EACH (const struct row_part, part, &parts)
        add_part(comparison, part);
    row_parts_free(&parts);
    diagnostics_add_from(&comparison->diagnostics, record->name, &record->diagnostics);
    run_record_drop_processes(record);
}

bool compared_is_missing(const struct comparison *comparison, const struct compared_row *row,
                         size_t run)
{
    const struct presence *presence = &row->presences[run];
    /* A process without a sample may have had them filtered out. */
    return !presence->is_present || presence->lacks[comparison->measure] ||
           (comparison->measure == MEASURE_WEIGHT && row->values[QUANTITY_WEIGHT][run] == 0);
}

struct bands compared_bands(const struct compared_row *row, enum side side)
{
    double *shares = design_shares(row->design);
    struct bands bands = {true};
    for (size_t run = 0; run < row->design->run_count; run++) {
        if (!design_has_on(row->design, run, side))
            continue;
        bands.is_known &= row->traits[run].bands.is_known;
        for (size_t band = 0; band < BANDS; band++)
            bands.shares[band] += shares[run] * row->traits[run].bands.shares[band];
    }
    free(shares);
    return bands;
}

double compared_sampling_error(const struct compared_row *row)
{
    const double *variances = row->estimates[QUANTITY_WEIGHT_VARIANCE].means;
    return sqrt(variances[SIDE_BASE] / (double)design_runs_on(row->design, SIDE_BASE) +
                variances[SIDE_NEW] / (double)design_runs_on(row->design, SIDE_NEW));
}

bool compared_measures_disagree(const struct comparison *comparison, const struct compared_row *row)
{
    double usage = row->estimates[QUANTITY_CPU_USAGE].change;
    double weight = row->estimates[QUANTITY_WEIGHT].change;
    bool has_both = comparison->has[QUANTITY_CPU_USAGE] && comparison->has[QUANTITY_WEIGHT] &&
                    !row->lacks[QUANTITY_CPU_USAGE] && !row->lacks[QUANTITY_WEIGHT];
    return has_both && fabs(weight - usage) > fmax(row->judgement.threshold, fabs(usage) / 4);
}

bool compared_usage_missed_work(const struct comparison *comparison, const struct compared_row *row)
{
    double by_usage = compared_unseen(comparison, row, MEASURE_CPU_USAGE).change;
    double disagreement =
        row->estimates[QUANTITY_WEIGHT].change - row->estimates[QUANTITY_CPU_USAGE].change;
    enum term term = compared_main_term(comparison, row);
    return term == TERM_LOST || term == TERM_OWNERSHIP || by_usage / disagreement > 0.25;
}

bool compared_is_phase_locked(const struct compared_row *row)
{
    for (size_t run = 0; run < row->design->run_count; run++) {
        if (row->design->groups[run] != NO_GROUP && row->traits[run].is_phase_locked)
            return true;
    }
    return false;
}

static double term_change(const struct comparison *comparison, const struct compared_row *row,
                          enum term term)
{
    double *values = memory_alloc(comparison->added, sizeof *values);
    for (size_t run = 0; run < comparison->added; run++)
        values[run] = row->traits[run].terms[term] * comparison->scales[run];
    double change = estimate_change(row->design, values).change;
    free(values);
    return change;
}

enum term compared_main_term(const struct comparison *comparison, const struct compared_row *row)
{
    enum term largest = TERM_PLACEMENT;
    for (enum term term = 0; term < TERMS; term++) {
        if (fabs(term_change(comparison, row, term)) > fabs(term_change(comparison, row, largest)))
            largest = term;
    }
    return largest;
}
