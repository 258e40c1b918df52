/* A real PDB, traces that need it, and symbol stores that hold it. */
#pragma once

#include "tests/support/traces.h"

/* Builds tests/fixtures/image.cpp for "x86_64" or "i686", as image.pdb in the scratch folder. */
const char *built_pdb(const char *target);

/* The x86_64 build of that, which is made once. */
struct image_pdb {
    const char *path;
    const char *guid;
    const char *key; /* the name of its folder in a store */
};

struct image_pdb image_pdb(void);

/* Writes a trace whose samples are in image.dll, with that GUID. Returns its path. */
const char *trace_needing(const char *name, const char *pdb_name, int age);
/* What `export` gives for such a trace, if it finds the PDB. */
#define NAMED "image.dll!0x9000;image.dll!shapes::Circle::area "

/* Writes STORE/image.pdb/KEY/NAME in the scratch folder, and returns its path. */
const char *put_in_store(const char *store, const char *name, struct bytes content);
