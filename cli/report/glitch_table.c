/* The page's list of glitches: the late periods that "etlcmp latency" finds. */
#include "cli/page/links.h"
#include "cli/report/page.h"

void page_add_glitches(const struct page *page, struct document *document)
{
    if (array_count(&page->glitches.worst) == 0)
        return;
    document_heading(document, "Glitches");
    document_say(document,
                 "Periods that a periodic thread ended late by a twentieth of their length or "
                 "more. Times in ms.%s",
                 page->glitches.has_more
                     ? " These are only each thread's worst; \"etlcmp latency --top 0\" has more."
                     : "");
    struct table *table = document_table(document, table_create(NULL));
    TABLE_COLUMNS(table, {"Thread", NULL, COLUMN_TEXT}, {"At (s)", NULL, COLUMN_MOMENT},
                  {"Late", NULL, COLUMN_FINE_TIME}, {"Period", NULL, COLUMN_FINE_TIME},
                  {"Cause", NULL, COLUMN_TEXT}, {.attribute = LINK_ATTRIBUTE});
    ARRAY_EACH (const struct glitch, glitch, &page->glitches.worst) {
        const struct period *period = glitch->period;
        TABLE_CELLS(table, cell_thread(glitch->thread, false), cell_integer(period->span.start),
                    cell_integer(period->late),
                    cell_integer(page->latency->threads[glitch->thread->life.index].periods.period),
                    cell_taking(glitch_describe_cause(&page->periods, glitch)),
                    cell_taking(link_to(NULL, period->span)));
    }
}
