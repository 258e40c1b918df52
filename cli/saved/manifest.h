/*
 * A manifest is the list of traces that a batch writes to its --out-dir before it reads any. With
 * it, a reader of the folder can tell what is missing.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

/*
 * A manifest's file is named by this, with its shard, and then a hash and the suffix. It holds
 * JSON, but scripts take every *.json in the folder for a summary.
 */
#define MANIFEST_PREFIX "etlcmp-%lld-of-%lld-"
#define MANIFEST_SUFFIX ".manifest"

/* The Kth of N parts. A batch without --shard is 1/1. */
struct shard {
    long long part;
    long long parts;
};

struct manifest_entry {
    char *file;    /* the trace's path, as the batch knew it */
    char *summary; /* its summary's name; NULL if it proved to be a summary, which is not saved */
    char *stamp;   /* what an up-to-date summary states; NULL if that cannot be known */
};

struct manifest {
    char *path;
    char *root; /* the start that all the traces' paths share, which tells batches apart */
    struct shard shard;
    bool is_finished; /* it has saved all of its own summaries */
    UT_array own;     /* struct manifest_entry: this shard's traces */
    UT_array others;  /* the same, for those that it saw and left to other shards */
};

#define NO_MANIFEST                                            \
    ((struct manifest){.own = ARRAY_OF(struct manifest_entry), \
                       .others = ARRAY_OF(struct manifest_entry)})

bool manifest_has_name(const char *path);
/* Free the manifest even if this fails. */
bool manifest_read(struct manifest *manifest, const char *path, struct error *error);
/* Replaces the file at its `path` atomically. */
bool manifest_write(const struct manifest *manifest, struct error *error);
void manifest_free(struct manifest *manifest);

/* Whether the summary at `path` can be read, and has the entry's stamp. */
bool manifest_entry_matches(const struct manifest_entry *entry, const char *path);
