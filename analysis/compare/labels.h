/* What tells one run from another: its host, its date, and the tags that the user gave it. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_TAGS = 100
};

struct tag {
    char *key;
    char *value;
};

/* A set of tags is an array of them, sorted by key. It owns their texts. */
#define NO_TAGS ARRAY_OF(struct tag)

/* Copies both texts, and replaces any tag with that key. */
void tags_set(UT_array *tags, const char *key, const char *value);
void tags_set_all(UT_array *tags, const UT_array *more);
/* NULL if there is no such tag. */
const char *tags_find(const UT_array *tags, const char *key);
/* Whether each tag of `wanted` is there, with the same value. */
bool tags_include(const UT_array *tags, const UT_array *wanted);
/* "commit=1f3a, test=load", which the caller frees. NULL if there are none. */
char *tags_describe(const UT_array *tags);
void tags_free(UT_array *tags);

/* Zero or NULL is unknown. It owns its parts. */
struct run_labels {
    char *host;
    int64_t start_filetime;
    UT_array tags;
};

struct run_labels run_labels_copy(const struct run_labels *labels);
/* Leaves them unknown. */
void run_labels_free(struct run_labels *labels);
