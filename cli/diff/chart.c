/* The data behind the chart of runs. */
#include "cli/diff/diff.h"
#include "cli/page/chart_data.h"

enum {
    RUN_ROWS = 8
};

static void write_runs(struct json_writer *json, const struct comparison *comparison,
                       const struct compared_row *row)
{
    const struct estimate *estimate = &row->estimates[comparison->measure];
    json_open(json, NULL, "{");
    for (enum side side = 0; side < SIDES; side++) {
        json_open(json, side_name(side), "[");
        for (size_t run = 0; run < comparison->added; run++) {
            if (!comparison_uses_on(comparison, run, side))
                continue;
            json_open(json, NULL, "{");
            chart_text(json, "file", comparison->runs[run]->name);
            chart_time(json, "time", row->values[comparison->measure][run]);
            chart_flag(json, "isJudged", design_has_on(row->design, run, side));
            json_close(json, "}");
        }
        json_close(json, "]");
    }
    chart_text(json, "name", row->name);
    chart_time(json, "baseMean", estimate->means[SIDE_BASE]);
    chart_time(json, "newMean", estimate->means[SIDE_NEW]);
    chart_time_if(json, "lower", estimate->has_error, row->judgement.lower);
    chart_time_if(json, "upper", estimate->has_error, row->judgement.upper);
    chart_time_if(json, "threshold", row->judgement.outcome != OUTCOME_NOT_JUDGED,
                  row->judgement.threshold);
    json_close(json, "}");
}

void diff_chart_runs(const struct diff *diff, struct document *document)
{
    const struct comparison *comparison = diff->comparison;
    struct json_writer json = chart_start();
    size_t count = !comparison->judges_selection;
    json_open(&json, "rows", "[");
    if (!comparison->judges_selection)
        write_runs(&json, comparison, comparison->total);
    ARRAY_EACH_POINTER (const struct compared_row, row, &comparison->programs) {
        if ((row->is_selected || !comparison->judges_selection) && count++ < RUN_ROWS)
            write_runs(&json, comparison, row);
    }
    json_close(&json, "]");
    chart_finish(&json, document, "Each run, for the largest changes", "runs");
}
