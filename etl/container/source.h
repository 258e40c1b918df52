/* Bytes that can be read at any offset, any number of times, from any thread. */
#pragma once

#include "base/error.h"
#include "etl/cursor.h"

struct source;

/* Takes over the open regular file, and closes it with the source. */
struct source *source_from_file(int file, uint64_t size);
/* NULL unless it is a regular file that can be opened. */
struct source *source_from_path(const char *path, struct error *error);
/* Borrows the bytes. */
struct source *source_from_memory(struct bytes bytes);
/* Adds an owner, on any thread. The source lasts until each owner has closed it. */
struct source *source_share(struct source *source);
void source_close(struct source *source);

uint64_t source_size(const struct source *source);
/*
 * Reads up to `size` bytes into `buffer`, and sets `*read` to them: fewer only at the end of the
 * source. A file that has shrunk since it was opened is an error.
 */
bool source_read(const struct source *source, uint64_t offset, void *buffer, size_t size,
                 struct bytes *read, struct error *error);
