/* Building the JSON of a chart. */
#ifndef CLI_PAGE_DATA_H
#define CLI_PAGE_DATA_H

#include "cli/output/json.h"

/* Visible, and shortened if it is very long. The second frees its text. */
json_object *data_text(const char *text);
json_object *data_taking(char *text);
/* Nanoseconds, as milliseconds. */
json_object *data_time(double time);
json_object *data_number(double number);

/* Takes over the data. `kind` names the function in page.js that draws it. */
void data_add_chart(struct document *document, const char *title, const char *kind,
                    json_object *data);

#endif
