/*
 * Typed values out of a saved summary. A key can be a path with dots. The first bad value is
 * remembered, so a reader checks once, at the end.
 */
#pragma once

#include "etl/container/source.h"

#include <json.h>

struct saved_reader {
    const char *faulty_key; /* NULL while all is well */
    double total;           /* of every time so far, which is bounded so that no sum overflows */
};

json_object *saved_parse(const struct source *source, struct error *error);

/* Each takes a missing key for null, and gives NULL or 0 for that. */
json_object *saved_member(struct saved_reader *reader, json_object *object, const char *key,
                          json_type type);
const char *saved_text(struct saved_reader *reader, json_object *object, const char *key);
bool saved_flag(struct saved_reader *reader, json_object *object, const char *key);
double saved_number(struct saved_reader *reader, json_object *object, const char *key, double least,
                    double most);
uint64_t saved_count(struct saved_reader *reader, json_object *object, const char *key);
/* -1 and null are ID_UNKNOWN. */
uint32_t saved_id(struct saved_reader *reader, json_object *object, const char *key);
int64_t saved_time(struct saved_reader *reader, json_object *object, const char *key);
int64_t saved_time_change(struct saved_reader *reader, json_object *object, const char *key);

bool saved_has(json_object *object, const char *key);

static inline size_t saved_length(json_object *array)
{
    return array ? json_object_array_length(array) : 0;
}
