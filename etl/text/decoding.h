/* A file's bytes as valid UTF-8, by way of libxml2. */
#pragma once

#include "base/diagnostics.h"
#include "etl/container/source.h"

struct decoding;

bool decoding_is_known(const char *encoding);

/* A byte order mark overrides `encoding`, and without either it is UTF-8. Borrows the source. */
struct decoding *decoding_start(const struct source *source, const char *encoding);
void decoding_free(struct decoding *decoding);

/*
 * Reads the next block, which is valid until the next call and holds no NUL. It is empty at the
 * end.
 */
bool decoding_read(struct decoding *decoding, struct bytes *block, struct error *error);
uint64_t decoding_offset(const struct decoding *decoding);
void decoding_add_diagnostics(const struct decoding *decoding, struct diagnostics *diagnostics);

/* The text of a file's first bytes. The caller frees it. */
char *decoding_of_head(struct bytes head, const char *encoding);
