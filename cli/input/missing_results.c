#include "cli/input/missing_results.h"

#include "base/map.h"
#include "base/text.h"
#include "cli/saved/manifest.h"

struct check {
    UT_array manifests; /* struct manifest, by shard */
    struct map shards;  /* the set of their shard_key()s */
    struct map inputs;  /* the set of the inputs' paths */
    struct map by_name; /* const char *: an input's path, by its last part */
    struct map said;    /* the set of messages so far, since shards find the same faults */
    struct diagnostics *diagnostics;
};

/* Takes over the message. */
static void report(struct check *check, char *message)
{
    if (!map_find_text(&check->said, message))
        diagnostics_add(check->diagnostics, DIAGNOSTIC_MISSING_RESULTS, "%s", message);
    map_get_text(&check->said, message);
    free(message);
}

static char *shard_key(const char *root, struct shard shard)
{
    return text_format("%lld/%lld %s", shard.part, shard.parts, root);
}

/*
 * Shards can see the traces under different roots, on different hosts. But if the other root has
 * its own shard of this number, it is another batch.
 */
static bool is_same_batch(const struct check *check, const struct manifest *manifest,
                          const struct manifest *other)
{
    if (other->shard.parts != manifest->shard.parts)
        return false;
    char *key = shard_key(other->root, manifest->shard);
    bool is_same = strcmp(other->root, manifest->root) == 0 || !map_find_text(&check->shards, key);
    free(key);
    return is_same;
}

/* `summary` is the path of the entry's summary, or NULL. Returns whether nothing is missing. */
static bool check_entry(struct check *check, const struct manifest_entry *entry,
                        const char *summary, bool may_be_stale)
{
    /* A trace that is an input itself needs no summary. */
    if (!entry->summary || map_find_text(&check->inputs, entry->file))
        return true;
    if (summary && (!may_be_stale || manifest_entry_matches(entry, summary)))
        return true;
    report(check,
           text_format("%s: its summary is %s", entry->file, summary ? "out of date" : "missing"));
    return false;
}

static bool check_own_traces(struct check *check, const struct manifest *manifest)
{
    char *folder = text_folder_name(manifest->path);
    bool is_whole = true;
    ARRAY_EACH (const struct manifest_entry, entry, &manifest->own) {
        char *path = text_format("%s%s", folder, entry->summary ? entry->summary : "");
        is_whole &= check_entry(check, entry, map_find_text(&check->inputs, path) ? path : NULL,
                                !manifest->is_finished);
        free(path);
    }
    free(folder);
    return is_whole;
}

/* A trace that another shard lists as its own is checked with that shard. */
static bool check_other_traces(struct check *check, const struct manifest *manifest,
                               const UT_array *batch)
{
    struct map paths = MAP_OF(char);
    struct map names = MAP_OF(char); /* under another root, only a file's name is the same */
    ARRAY_EACH_POINTER (const struct manifest, other, batch) {
        bool is_same_root = strcmp(other->root, manifest->root) == 0;
        ARRAY_EACH (const struct manifest_entry, entry, &other->own)
            map_get_text(is_same_root ? &paths : &names,
                         is_same_root ? entry->file : text_base_name(entry->file));
    }
    bool is_whole = true;
    ARRAY_EACH (const struct manifest_entry, entry, &manifest->others) {
        if (map_find_text(&paths, entry->file) ||
            map_find_text(&names, text_base_name(entry->file)))
            continue;
        const char **summary =
            entry->summary ? map_find_text(&check->by_name, entry->summary) : NULL;
        is_whole &= check_entry(check, entry, summary ? *summary : NULL, true);
    }
    map_free(&paths);
    map_free(&names);
    return is_whole;
}

static void append_shards(char **text, long long first, long long last)
{
    if (first <= last)
        text_append(text, "%s%lld", *text ? ", " : "", first);
    if (first < last)
        text_append(text, " to %lld", last);
}

/* Such as "2, 4 to 6", or NULL if none is missing. */
static char *missing_shards(const UT_array *batch, long long parts)
{
    char *text = NULL;
    long long previous = 0;
    ARRAY_EACH_POINTER (const struct manifest, manifest, batch) {
        append_shards(&text, previous + 1, manifest->shard.part - 1);
        previous = manifest->shard.part;
    }
    append_shards(&text, previous + 1, parts);
    return text;
}

static void check_manifest(struct check *check, const struct manifest *manifest)
{
    UT_array batch = ARRAY_OF(const struct manifest *);
    ARRAY_EACH (const struct manifest, other, &check->manifests) {
        if (is_same_batch(check, manifest, other))
            array_append(&batch, &other, 1);
    }
    bool has_own = check_own_traces(check, manifest);
    bool has_others = check_other_traces(check, manifest, &batch);
    char *shards = missing_shards(&batch, manifest->shard.parts);
    if (!has_own || (!has_others && !shards))
        report(check,
               text_format("%s: %s; run that batch again, or delete this file to do without "
                           "those traces",
                           manifest->path,
                           manifest->is_finished ? "some traces that it lists have no summary"
                                                 : "its batch has not finished"));
    if (shards)
        report(check,
               text_format("the batch over %s lacks shard %s of %lld; give every shard's "
                           "folder, or run what is missing",
                           *manifest->root ? manifest->root : "./", shards, manifest->shard.parts));
    free(shards);
    array_free(&batch);
}

static int compare_shards(const void *left, const void *right)
{
    const struct manifest *a = left;
    const struct manifest *b = right;
    return a->shard.part != b->shard.part ? COMPARE(a->shard.part, b->shard.part)
                                          : strcmp(a->path, b->path);
}

static void add_manifest(struct check *check, const char *path)
{
    struct manifest manifest;
    struct error error;
    if (!manifest_read(&manifest, path, &error)) {
        report(check, text_format("%s: cannot tell whether summaries are missing: %s; delete this "
                                  "file, and run its batch again",
                                  path, error.message));
        manifest_free(&manifest);
        return;
    }
    char *key = shard_key(manifest.root, manifest.shard);
    map_get_text(&check->shards, key);
    free(key);
    array_append(&check->manifests, &manifest, 1);
}

void missing_results_find(const UT_array *manifest_paths, const UT_array *inputs,
                          struct diagnostics *diagnostics)
{
    struct check check = {ARRAY_OF(struct manifest), MAP_OF(char), MAP_OF(char),
                          MAP_OF(const char *),      MAP_OF(char), diagnostics};
    ARRAY_EACH_POINTER (const char, path, inputs) {
        map_get_text(&check.inputs, path);
        *(const char **)map_get_text(&check.by_name, text_base_name(path)) = path;
    }
    ARRAY_EACH_POINTER (const char, path, manifest_paths)
        add_manifest(&check, path);
    array_sort(&check.manifests, compare_shards);
    ARRAY_EACH (const struct manifest, manifest, &check.manifests)
        check_manifest(&check, manifest);
    ARRAY_EACH (struct manifest, manifest, &check.manifests)
        manifest_free(manifest);
    array_free(&check.manifests);
    map_free(&check.shards);
    map_free(&check.inputs);
    map_free(&check.by_name);
    map_free(&check.said);
}
