/* Finds the source file that a PDB names, in one folder, and checks that it is the same. */
#pragma once

#include "base/array.h"
#include "etl/pdb/pdb.h"

struct source_file {
    const char *path; /* as the compiler recorded it; untrusted */
    struct source_checksum checksum;
};

/* From worst to best. */
enum source_state {
    SOURCE_MISSING,
    SOURCE_UNREADABLE,
    SOURCE_DIFFERENT,
    SOURCE_UNCHECKED, /* the PDB has no checksum of it */
    SOURCE_SAME,      /* but perhaps for its line endings */
};

struct source_text {
    enum source_state state;
    char *path;         /* of what was found; NULL if it is missing */
    struct error error; /* why it is unreadable */
    UT_array lines;     /* char *, without their endings */
};

/*
 * Tries each ending of the recorded path, longest first, under `folder`, and takes the best. It
 * follows no link, so it never leaves the folder.
 */
struct source_text source_text_find(const char *folder, const struct source_file *file);
void source_text_free(struct source_text *text);
