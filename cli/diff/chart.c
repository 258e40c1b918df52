/* The data behind the chart of runs, which page.js draws. */
#include "cli/diff/diff.h"
#include "cli/page/data.h"

enum {
    RUN_ROWS = 8
};

static json_object *runs_of(const struct comparison *comparison, const struct compared *row)
{
    const struct estimate *estimate = &row->estimates[comparison->measure];
    json_object *item = json_new_object();
    json_object *sides[] = {json_put(item, "base", json_new_array()),
                            json_put(item, "new", json_new_array())};
    json_put(item, "name", data_text(row->name));
    json_put(item, "baseMean", data_time(estimate->means[SIDE_BASE]));
    json_put(item, "newMean", data_time(estimate->means[SIDE_NEW]));
    json_put(item, "margin", estimate->has_error ? data_time(row->judgement.margin) : NULL);
    json_put(item, "threshold",
             row->judgement.outcome ? data_time(row->judgement.threshold) : NULL);
    for (size_t run = 0; run < comparison->added; run++) {
        if (comparison->groups[run] != NO_GROUP)
            json_push(sides[comparison->sides[run]],
                      data_time(row->values[comparison->measure][run]));
    }
    return item;
}

void diff_chart_runs(const struct diff *diff, struct document *document)
{
    const struct comparison *comparison = diff->comparison;
    json_object *data = json_new_object();
    json_object *items = json_put(data, "rows", json_new_array());
    bool judges_selection = comparison->request.judges_selection;
    if (!judges_selection)
        json_push(items, runs_of(comparison, comparison->total));
    ARRAY_EACH (struct compared *, row, &comparison->programs) {
        if (json_object_array_length(items) < RUN_ROWS &&
            ((*row)->is_selected || !judges_selection))
            json_push(items, runs_of(comparison, *row));
    }
    data_add_chart(document, "Each run, for the largest changes", "runs", data);
}
