/* Archives for the tests to open. */
#pragma once

#include "etl/cursor.h"

struct member {
    const char *name;
    const char *path; /* NULL for an empty one */
};

/* Writes to the scratch folder in one of libarchive's formats, and returns the path. */
const char *pack(const char *name, const char *format, const struct member *members, size_t count);

#define PACK(name, format, ...) \
    pack(name, format, (struct member[]){__VA_ARGS__}, COUNT_OF(((struct member[]){__VA_ARGS__})))

enum cab_method {
    CAB_MSZIP = 1,
    CAB_LZX = 3,
};

/* A CAB file that holds the content, as symstore /compress makes. libarchive cannot write one. */
struct bytes as_cab(struct bytes content, enum cab_method method);
