#ifndef CLI_OUTPUT_JSON_H
#define CLI_OUTPUT_JSON_H

#include "cli/output/document.h"

#include <json.h>

json_object *json_new_object(void);
json_object *json_new_array(void);
/* Both return the value. */
json_object *json_put(json_object *object, const char *key, json_object *value);
json_object *json_push(json_object *array, json_object *value);

/* The text belongs to the value. The flags are JSON_C_TO_STRING_*. */
const char *json_text(json_object *value, int flags);

/* As a JSON string. */
void json_write_text(FILE *out, const char *text);

#endif
