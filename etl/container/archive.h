/* A walk through the files of a zip or 7z archive. */
#ifndef ETL_CONTAINER_ARCHIVE_H
#define ETL_CONTAINER_ARCHIVE_H

#include "etl/container/spool.h"

bool walk_recognises(struct bytes head);

struct walk;

/* Borrows both. */
struct walk *walk_start(const struct source *archive, struct allowance *allowance);
void walk_free(struct walk *walk);

/* Moves to the next file, and gives its name until the next call. NULL at the end or a fault. */
const char *walk_next(struct walk *walk);
/* Why the walk ended early, or NULL. */
const struct error *walk_fault(const struct walk *walk);

/* The start of the current file: a block of it, if it has as much. */
bool walk_peek(struct walk *walk, struct bytes *head, struct error *error);
struct source *walk_unpack(struct walk *walk, struct diagnostics *diagnostics, struct error *error);

#endif
