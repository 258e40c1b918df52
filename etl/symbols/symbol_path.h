/* A symbol path in the syntax of _NT_SYMBOL_PATH, as the list of places to look in. */
#pragma once

#include "base/array.h"
#include "base/error.h"

enum place_kind {
    PLACE_FILES,  /* a PDB, a folder of them or a symbol store, which should exist */
    PLACE_CACHE,  /* a symbol store that is made when it is first needed */
    PLACE_SERVER, /* an HTTP or HTTPS URL */
};

struct symbol_place {
    enum place_kind kind;
    char *location;
    char *cache; /* for a server, the folder in which its downloads are kept */
};

struct symbol_path {
    UT_array places; /* struct symbol_place */
};

#define EMPTY_SYMBOL_PATH ((struct symbol_path){ARRAY_OF(struct symbol_place)})

/*
 * Appends the elements of `text`, which semicolons separate: FOLDER, FILE, URL, cache*FOLDER or
 * srv*FOLDER*...*URL. A server without a cache gets the user's default one. Adds nothing if it
 * fails.
 */
bool symbol_path_add(struct symbol_path *path, const char *text, struct error *error);
/* Leaves an empty path. */
void symbol_path_free(struct symbol_path *path);
