/* Archives for the tests to open. */
#pragma once

#include <stddef.h>

struct member {
    const char *name;
    const char *path; /* NULL for an empty one */
};

/* Writes to the scratch folder in one of libarchive's formats, and returns the path. */
const char *pack(const char *name, const char *format, const struct member *members, size_t count);

#define PACK(name, format, ...) \
    pack(name, format, (struct member[]){__VA_ARGS__}, COUNT_OF(((struct member[]){__VA_ARGS__})))
