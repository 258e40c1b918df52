/* Iterates over the files of a zip, 7z or CAB archive, or of a compound .diagsession. */
#pragma once

#include "etl/container/spool.h"

/* Only zip and 7z: most compound files are not archives, and their first bytes do not tell. */
bool archive_recognises(struct bytes head);
/* Symbol stores compress PDBs as CAB files. A trace is not looked for in one. */
bool archive_is_cab(struct bytes head);

struct archive_iter;

/* Borrows both arguments. It never returns NULL: a failure shows in archive_iter_error(). */
struct archive_iter *archive_iter_start(const struct source *archive, struct unpack_limit *limit);
void archive_iter_free(struct archive_iter *iter);

/*
 * Moves to the next file and returns its name, valid until the next call. Returns NULL at the end,
 * or after an error.
 */
const char *archive_iter_next(struct archive_iter *iter);
/* Why the iteration ended early, or NULL. */
const struct error *archive_iter_error(const struct archive_iter *iter);

/* Reads the first block of the current file. The file can still be unpacked whole afterwards. */
bool archive_iter_peek(struct archive_iter *iter, struct bytes *head, struct error *error);
/* Unpacks the current file to a temporary one, as spool() does. The caller closes the result. */
struct source *archive_iter_unpack(struct archive_iter *iter, struct diagnostics *diagnostics,
                                   struct error *error);
