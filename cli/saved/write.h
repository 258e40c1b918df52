/* The report's JSON, which is also the form in which summaries are saved. */
#pragma once

#include "cli/report/report.h"

/* Adds the tables to a document from input_document(). They borrow the report. */
void saved_add_tables(struct document *document, struct report *report);
