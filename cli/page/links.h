/*
 * What a row or an item selects on the report's page. A link has the form of the page's URL
 * fragment, such as "thread=5004&from=30&to=32". cli/page/view.js reads it.
 */
#pragma once

#include "analysis/model/process_table.h"
#include "cli/output/table.h"

#define LINK_ATTRIBUTE "data-select"

/* The PID or TID and, if it is reused, when this lifetime began. */
struct shown link_id(const struct lifetime *life);

/* The caller frees these. The last takes NULL for any thread, and an empty span for any time. */
char *link_to_process(const struct process *process);
char *link_to_program(const char *name);
char *link_to(const struct thread *thread, struct span span);
