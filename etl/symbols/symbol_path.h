/* A symbol path in the syntax of _NT_SYMBOL_PATH, as the list of places to look in. */
#pragma once

#include "base/diagnostics.h"
#include "base/error.h"

enum place_kind {
    PLACE_FILES,  /* a PDB, a folder of them or a symbol store, which should exist */
    PLACE_CACHE,  /* a symbol store that is made when it is first needed */
    PLACE_SERVER, /* an HTTP or HTTPS URL */
};

struct symbol_place {
    enum place_kind kind;
    char *location;
    char *cache; /* where what is fetched or expanded from it is kept; NULL only for PLACE_FILES */
};

struct symbol_path {
    UT_array places; /* struct symbol_place */
};

#define EMPTY_SYMBOL_PATH ((struct symbol_path){ARRAY_OF(struct symbol_place)})

/*
 * Appends the elements of `text`, which semicolons separate: FOLDER, FILE, URL, cache*FOLDER or
 * srv*FOLDER*...*URL. A server without a cache gets the user's default one. A place is listed
 * once. It fails at the first element that cannot be used.
 */
bool symbol_path_add(struct symbol_path *path, const char *text, struct error *error);
/*
 * The same for _NT_SYMBOL_PATH. That may have been set for another program or another system, so
 * an element that cannot be used gets only a note.
 */
void symbol_path_add_inherited(struct symbol_path *path, struct diagnostics *diagnostics);
/* Leaves an empty path. */
void symbol_path_free(struct symbol_path *path);

/* A view of a server's URL from its host on, and so without any user name or password. */
const char *url_from_host(const char *url);
/* Whether it starts with a drive letter, or is a UNC path. */
bool is_windows_path(const char *text);
