/* From a run record to the few figures that a history keeps of it. */
#include "analysis/compare/lives.h"
#include "analysis/compare/row_parts.h"
#include "analysis/history/history.h"

struct row_sum {
    const char *name;
    struct figures figures;
    struct lives lives;
    struct bands bands;
};

static void add_row(struct history_run *run, const struct row_sum *sum)
{
    const struct run_record *record = run->record;
    const struct figures *figures = &sum->figures;
    struct run_row *row = array_push(&run->rows);
    bool has_usage = record->has.cpu_usage && !figures->lacks_cpu_usage;
    /* A process without a sample may have had them filtered out. */
    bool has_weight = record->has.weight && !figures->lacks_weight && figures->weight > 0;
    *row = (struct run_row){
        text_copy(sum->name),
        {[TRACKED_CPU_USAGE] = has_usage ? (double)figures->cpu_usage : (double)NAN,
         [TRACKED_WEIGHT] = has_weight ? (double)figures->weight : (double)NAN,
         [TRACKED_BURST_SCORE] = sum->bands.is_known ? burst_score(&sum->bands) : (double)NAN},
        .untagged = (double)figures->unseen.untagged,
        .is_open_ended = record->ends_with_recording && !record->coverage.phase.spans &&
                         lives_are_open_ended(&sum->lives, record->recorded)};
    for (enum measure measure = 0; measure < MEASURES; measure++)
        row->unseen[measure] = (double)unseen_time(&figures->unseen, measure, record->unowned);
}

static void add_selected_rows(struct history_run *run)
{
    UT_array parts = row_parts_of(run->record);
    struct map sums = MAP_OF(struct row_sum);
    ARRAY_EACH (const struct row_part, part, &parts) {
        if (!part->is_instance || !part->process->is_selected)
            continue;
        struct row_sum *sum = map_get_name(&sums, part->name);
        if (!sum->name)
            *sum = (struct row_sum){part->name, .bands = part->is_of_role ? (struct bands){0}
                                                                          : part->process->bands};
        figures_add(&sum->figures, part->figures);
        sum->figures.unseen.untagged += part->untagged;
        lives_add(&sum->lives, part->process->alive);
    }
    array_reserve(&run->rows, map_count(&sums));
    MAP_EACH (const struct row_sum, sum, &sums)
        add_row(run, sum);
    map_free(&sums);
    row_parts_free(&parts);
}

void history_run_take(struct history_run *run, struct run_record *record)
{
    run->record = record;
    if (selector_narrows(&record->coverage.selected))
        add_selected_rows(run);
    else
        add_row(run, &(struct row_sum){TOTAL_NAME, row_total(record->busy),
                                       lives_of_one(record->recorded), record->busy_bands});
    run_record_drop_processes(record);
}
