/* One symbol server, and what a command has learnt of it. Any thread may use it. */
#pragma once

#include "etl/symbols/download.h"
#include "etl/symbols/pdb_file.h"

enum server_answer {
    SERVER_FOUND,
    SERVER_NOT_FOUND,
    SERVER_GIVEN_UP, /* now or earlier; the caller makes the note of that */
};

struct symbol_server;

struct symbol_server *symbol_server_new(const char *url, struct download_limits limits);
void symbol_server_free(struct symbol_server *server);

/* Asks for the plain PDB, and then for the compressed one. */
enum server_answer symbol_server_find(struct symbol_server *server, const struct pdb_query *query,
                                      struct pdb_file *file);
/* Only after SERVER_GIVEN_UP. The note names no PDB, so it is the same whichever came first. */
void symbol_server_note_given_up(const struct symbol_server *server,
                                 struct diagnostics *diagnostics);
