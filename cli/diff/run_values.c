/* Each run's value of a judged row, and which of them were set aside. */
#include "cli/diff/diff.h"

const char *side_name(enum side side)
{
    return side == SIDE_BASE ? "base" : "new";
}

static enum run_use use_of(const struct compared_row *row, size_t run)
{
    return row->outliers ? row->outliers->uses[run] : RUN_JUDGED;
}

static struct cell value_of(const struct comparison *comparison, const struct compared_row *row,
                            size_t run)
{
    return cell_if(!compared_is_missing(comparison, row, run),
                   cell_time(row->values[comparison->measure][run]));
}

struct table *diff_run_table(const struct comparison *comparison, const struct compared_row *row)
{
    static const char *const uses[] = {"judged", "slow_outlier", "fast_outlier", "unmatched"};
    struct table *table = table_create("runs");
    TABLE_COLUMNS(table, {"Run", "file", COLUMN_TEXT}, {"Side", "side", COLUMN_TEXT},
                  {"Time", "time_ms", COLUMN_TIME}, {"Use", "use", COLUMN_TEXT});
    for (size_t run = 0; run < comparison->added; run++)
        TABLE_CELLS(
            table, cell_text(comparison->runs[run]->name),
            cell_text(side_name(comparison->sides[run])), value_of(comparison, row, run),
            cell_text(comparison_uses(comparison, run) ? uses[use_of(row, run)] : "left_out"));
    return table;
}

void diff_list_values(char **text, const struct comparison *comparison,
                      const struct compared_row *row)
{
    for (enum side side = 0; side < SIDES; side++) {
        const char *before = side == SIDE_BASE ? " Base runs: " : "; new runs: ";
        for (size_t run = 0; run < comparison->added; run++) {
            if (!comparison_uses_on(comparison, run, side))
                continue;
            struct cell value = value_of(comparison, row, run);
            bool is_judged = use_of(row, run) == RUN_JUDGED;
            text_append(text, "%s%s%s%s", before, is_judged ? "" : "[",
                        value.state == CELL_KNOWN
                            ? show_number(to_milliseconds(value.integer), 2).text
                            : "-",
                        is_judged ? "" : "]");
            before = " ";
        }
    }
    text_append(text, ".");
}

void diff_name_outliers(char **text, const struct comparison *comparison,
                        const struct compared_row *row)
{
    static const char *const whys[] = {[RUN_SLOW] = "slow",
                                       [RUN_FAST] = "fast",
                                       [RUN_UNMATCHED] = "with nothing left to compare it with"};
    if (!compared_has_outliers(row))
        return;
    const char *before =
        row->outliers->count > 1 ? " Set aside as outliers: " : " Set aside as an outlier: ";
    for (size_t run = 0; run < comparison->added; run++) {
        if (!comparison_uses(comparison, run) || use_of(row, run) == RUN_JUDGED)
            continue;
        text_append(text, "%s%s (%s, %s)", before, comparison->runs[run]->name,
                    show_time(row->values[comparison->measure][run]).text, whys[use_of(row, run)]);
        before = ", ";
    }
    text_append(text, ". Over all the runs, the change is %s.",
                show_time_change(row->overall[comparison->measure].change).text);
}
