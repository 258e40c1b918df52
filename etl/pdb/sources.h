/* A module's source files, and where in them each of its inlined functions begins. */
#pragma once

#include "base/array.h"
#include "etl/pdb/pdb.h"

#define NO_FILE UINT32_MAX

struct source_line {
    uint32_t file; /* an offset into its module's list of files, or NO_FILE */
    uint32_t line; /* 0 if unknown */
};

#define NO_SOURCE_LINE ((struct source_line){NO_FILE, 0})

/* Gives line 0 for a number that is no line, such as those that tell a debugger how to step. */
struct source_line source_line_of(uint32_t file, int64_t number);

struct sources {
    struct bytes files;
    UT_array inlinees;
};

/* Borrows the module's subsections. Call sources_free() whether this succeeds or not. */
bool sources_decode(struct bytes subsections, struct sources *sources, struct error *error);
void sources_free(struct sources *sources);

/* `*name` is an offset into the string table. */
bool sources_file(const struct sources *sources, uint32_t file, uint32_t *name,
                  struct source_checksum *checksum, struct error *error);
/* The line that an inline site's annotations count from. */
struct source_line sources_inlinee_start(const struct sources *sources, uint32_t inlinee);
