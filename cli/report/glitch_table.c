/* The page's list of glitches: the late periods that "etlcmp latency" finds. */
#include "cli/output/numbers.h"
#include "cli/page/links.h"
#include "cli/report/page.h"

void page_add_glitches(const struct page *page, struct document *document)
{
    UT_array glitches = glitches_create(&page->periods);
    size_t count = array_count(&glitches);
    if (count == 0)
        return;
    array_truncate(&glitches, MOST_GLITCHES);
    document_heading(document, "Glitches");
    document_say(document,
                 "Periodic threads that ended a period late by a twentieth of its length or more, "
                 "with up to %d periods for each. Times in ms. \"etlcmp latency\" has more.",
                 DEFAULT_WORST);
    struct table *table = document_table(document, table_create(NULL));
    table->rows_left_out = count - array_count(&glitches);
    TABLE_COLUMNS(table, {"Thread", NULL, COLUMN_TEXT}, {"At (s)", NULL, COLUMN_MOMENT},
                  {"Late", NULL, COLUMN_FINE_TIME}, {"Period", NULL, COLUMN_FINE_TIME},
                  {"Cause", NULL, COLUMN_TEXT}, {.attribute = LINK_ATTRIBUTE});
    ARRAY_EACH (const struct glitch, glitch, &glitches) {
        const struct period *period = glitch->period;
        TABLE_CELLS(table, cell_thread(glitch->thread, false), cell_integer(period->span.start),
                    cell_integer(period->late),
                    cell_integer(page->latency->threads[glitch->thread->life.index].periods.period),
                    cell_taking(glitch_describe_cause(&page->periods, glitch)),
                    cell_taking(link_to(NULL, period->span)));
    }
    if (table->rows_left_out > 0)
        document_say(document, "Left out: %s.",
                     show_many(table->rows_left_out, "smaller glitch").text);
    array_free(&glitches);
}
