/* Saved summaries, through a selection to a comparison and a budget. */
#include "analysis/compare/budget.h"
#include "analysis/compare/comparison.h"
#include "cli/saved/read.h"
#include "fuzz/target.h"

static void add_run(struct comparison *comparison, enum side side, const struct usage *usage,
                    const struct coverage *coverage)
{
    struct error error;
    struct selection selection;
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    diagnostics_add_all(&diagnostics, &usage->diagnostics);
    selection_resolve(&selection, usage->machine, &coverage->selected, &diagnostics, &error);
    struct summary *summary = summary_create(usage, &selection);
    struct run_record *record = run_record_create(&(struct run_source){
        "run", coverage, summary, &usage->stated_hotspots, NULL, &diagnostics});

    struct budget_gate gate = {ARRAY_OF(struct budget)};
    array_append(&gate.budgets, &(struct budget){.is_percent = true, .percent = 5}, 1);
    budget_gate_judge(&gate, record, &(struct budget_result){0});
    array_free(&gate.budgets);
    comparison_add(comparison, side, record);
    summary_free(summary);
    selection_free(&selection);
    diagnostics_free(&diagnostics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct coverage coverage;
    struct batch_source batch_source;
    struct run_labels labels;
    struct source *source = source_from_memory((struct bytes){data, size});
    struct recording *recording = saved_read(source, &coverage, &batch_source, &labels, &error);
    if (recording) {
        const char *const every[] = {"*"};
        struct comparison *comparison = comparison_create(&(struct comparison_request){2});
        add_run(comparison, SIDE_BASE, recording_usage(recording), &coverage);
        texts_append(&coverage.selected.processes, every, 1);
        texts_append(&coverage.selected.threads, every, 1);
        coverage.selected.has_children = true;
        add_run(comparison, SIDE_NEW, recording_usage(recording), &coverage);
        comparison_finish(comparison, &error);
        comparison_free(comparison);
    }
    recording_free(recording);
    coverage_free(&coverage);
    free(batch_source.file);
    free(batch_source.stamp);
    texts_free(&batch_source.missing_pdbs);
    run_labels_free(&labels);
    source_close(source);
    return 0;
}
