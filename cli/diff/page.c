/* diff's HTML page, which begins with what was compared, the outcome and its cause. */
#include "cli/diff/diff.h"
#include "cli/output/numbers.h"
#include "cli/page/flame_graph.h"

enum {
    NAMED_FILES = 5
};

char *diff_page_title(const struct diff *diff)
{
    static const char *const outcomes[] = {[OUTCOME_NOT_JUDGED] = "nothing was judged",
                                           [OUTCOME_NO_CHANGE] = "no change",
                                           [OUTCOME_IMPROVEMENT] = "an improvement",
                                           [OUTCOME_UNFIT] = "unfit to judge",
                                           [OUTCOME_REGRESSION] = "a regression"};
    enum outcome_kind outcome = diff->comparison->outcome;
    const char *result = !diff->is_gate                  ? "Verdict"
                         : outcome == OUTCOME_REGRESSION ? "The gate failed"
                         : diff_passes(diff)             ? "The gate passed"
                                                         : "The gate did not pass";
    return text_format("%s: %s", result, outcomes[outcome]);
}

static char *list_files(const struct comparison *comparison, enum side side)
{
    char *text = NULL;
    size_t count = 0;
    for (size_t run = 0; run < comparison->added; run++) {
        if (comparison->sides[run] == side && count++ < NAMED_FILES)
            text_append(&text, "%s%s", text ? ", " : "", comparison->runs[run]->name);
    }
    if (count > NAMED_FILES)
        text_append(&text, " and %s more", show_count(count - NAMED_FILES).text);
    return text;
}

void diff_name_files(const struct diff *diff, struct document *document)
{
    struct table *record = document_table(document, record_create(NULL));
    record_add(record, "Base", NULL, COLUMN_TEXT,
               cell_taking(list_files(diff->comparison, SIDE_BASE)));
    record_add(record, "New", NULL, COLUMN_TEXT,
               cell_taking(list_files(diff->comparison, SIDE_NEW)));
}

void diff_compose_page(struct diff *diff, struct document *document)
{
    diff_add_verdicts(diff, document);
    diff_add_details(diff, document);
    document_heading(document, "The processes");
    diff_add_tables(diff, document);
    diff_add_total_bands(diff, document);
    diff_chart_runs(diff, document);
    if (diff_scale_stacks(diff))
        chart_flame_changes(document, diff->stacks);
    else
        document_say(document,
                     "There is no flame graph: that needs traces with samples, not summaries.");
}
