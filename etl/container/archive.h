/* A walk through the files of a zip or 7z archive. */
#ifndef ETL_CONTAINER_ARCHIVE_H
#define ETL_CONTAINER_ARCHIVE_H

#include "etl/container/spool.h"

bool archive_recognises(struct bytes head);

struct archive_iter;

/* Borrows both. */
struct archive_iter *archive_iter_start(const struct source *archive, struct unpack_limit *limit);
void archive_iter_free(struct archive_iter *iter);

/* Moves to the next file, and gives its name until the next call. NULL at the end or a fault. */
const char *archive_iter_next(struct archive_iter *iter);
/* Why the walk ended early, or NULL. */
const struct error *archive_iter_error(const struct archive_iter *iter);

/* The start of the current file: a block of it, if it has as much. */
bool archive_iter_peek(struct archive_iter *iter, struct bytes *head, struct error *error);
struct source *archive_iter_unpack(struct archive_iter *iter, struct diagnostics *diagnostics,
                                   struct error *error);

#endif
