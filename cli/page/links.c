#include "cli/page/links.h"

#include "cli/output/visible.h"

#include <inttypes.h>

struct shown link_id(const struct lifetime *life)
{
    return life->span.start == ALL_TIME.start
               ? show_integer(id_number(life->id))
               : show_format("%" PRId64 "_%" PRId64, id_number(life->id), life->span.start);
}

char *link_to_process(const struct process *process)
{
    return text_format("process=%s", link_id(&process->life).text);
}

char *link_to_program(const char *name)
{
    char *visible = visible_text(name);
    char *link = text_copy("program=");
    for (const char *at = visible; *at; at++)
        text_append(&link, strchr("%&+", *at) ? "%%%02X" : "%c", *at);
    free(visible);
    return link;
}

char *link_to(const struct thread *thread, struct span span)
{
    char *link = thread ? text_format("thread=%s", link_id(&thread->life).text) : NULL;
    if (span_length(span) > 0)
        text_append(&link, "%sfrom=%.9f&to=%.9f", link ? "&" : "", to_seconds(span.start),
                    to_seconds(span.end));
    return link;
}
