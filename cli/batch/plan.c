/* A batch's manifest: what it lists, and which earlier ones in --out-dir it takes the place of. */
#include "base/map.h"
#include "base/platform.h"
#include "cli/batch/batch.h"

#include <inttypes.h>

/* Shortens `root` to the folder that also holds `path`. */
static void widen_root(char *root, const char *path)
{
    size_t length = 0;
    while (root[length] && root[length] == path[length])
        length++;
    root[length] = '\0';
    root[text_base_name(root) - root] = '\0';
}

static void list_traces(struct batch_job *job, const UT_array *paths)
{
    struct manifest *manifest = &job->manifest;
    uint64_t hash = 0;
    ARRAY_EACH_POINTER (const char, path, paths) {
        struct manifest_entry *entry =
            array_push(shard_has(job->shard, path) ? &manifest->own : &manifest->others);
        *entry = store_entry_for(path, job);
        hash = hash * 31 + stable_hash(entry->summary);
        hash = hash * 31 + stable_hash(entry->stamp ? entry->stamp : "");
        if (!manifest->root)
            manifest->root = text_copy(entry->file);
        widen_root(manifest->root, entry->file);
    }
    manifest->shard = job->shard;
    /* Named by its contents, so that removing an old one can never remove a new one. */
    manifest->path = text_format("%s/" MANIFEST_PREFIX "%012" PRIx64 MANIFEST_SUFFIX,
                                 option_text(job->arguments, OPTION_OUT_DIR), job->shard.part,
                                 job->shard.parts, hash >> 16);
}

/* A map from each trace's path to its stamp, a const char *, which is "" if it is unknown. */
static struct map stamps_of(const struct manifest *manifest)
{
    struct map stamps = MAP_OF(const char *);
    const UT_array *lists[] = {&manifest->own, &manifest->others};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        ARRAY_EACH (const struct manifest_entry, entry, lists[i])
            *(const char **)map_get_text(&stamps, entry->file) = entry->stamp ? entry->stamp : "";
    }
    return stamps;
}

static const char *stamp_in(const struct map *stamps, const char *file)
{
    const char **stamp = map_find_text(stamps, file);
    return stamp ? *stamp : NULL;
}

/* Whether each trace is in the new batch too, or has been deleted from its folder. */
static bool are_covered(const UT_array *entries, const char *root, const struct map *stamps)
{
    ARRAY_EACH (const struct manifest_entry, entry, entries) {
        if (!stamp_in(stamps, entry->file) &&
            (strncmp(entry->file, root, strlen(root)) != 0 || platform_exists(entry->file)))
            return false;
    }
    return true;
}

static bool is_another_shard(struct shard a, struct shard b)
{
    return a.parts == b.parts && a.part != b.part;
}

/*
 * Whether a trace of another shard has changed since that shard ran. Its stamp alone cannot tell,
 * as each host may have a copy with its own time; but this shard's last run saw the same stamp.
 */
static bool has_changed(const struct manifest *other, const struct map *before,
                        const struct map *now)
{
    ARRAY_EACH (const struct manifest_entry, entry, &other->own) {
        const char *old = stamp_in(before, entry->file);
        const char *current = stamp_in(now, entry->file);
        if (entry->stamp && old && current && strcmp(old, entry->stamp) == 0 &&
            strcmp(old, current) != 0)
            return true;
    }
    return false;
}

static void remove_replaced(const struct manifest *manifest, const UT_array *earlier)
{
    struct map now = stamps_of(manifest);
    ARRAY_EACH (const struct manifest, old, earlier) {
        if (is_another_shard(old->shard, manifest->shard) ||
            !are_covered(&old->own, manifest->root, &now) ||
            !are_covered(&old->others, manifest->root, &now))
            continue;
        struct map before = stamps_of(old);
        ARRAY_EACH (const struct manifest, other, earlier) {
            if (is_another_shard(other->shard, manifest->shard) &&
                has_changed(other, &before, &now))
                platform_remove(other->path);
        }
        map_free(&before);
        platform_remove(old->path);
    }
    map_free(&now);
}

/* One that cannot be read stays, and whoever reads the folder is told of it. */
static void read_earlier(const char *folder, const struct manifest *manifest, UT_array *earlier)
{
    UT_array names = ARRAY_OF(char *);
    platform_list_folder(folder, &names);
    ARRAY_EACH_POINTER (const char, name, &names) {
        char *path = text_format("%s/%s", folder, name);
        struct manifest old = NO_MANIFEST;
        struct file_status status;
        struct error ignored;
        if (manifest_has_name(name) && strcmp(path, manifest->path) != 0 &&
            platform_path_status(path, &status) && status.kind == FILE_REGULAR &&
            manifest_read(&old, path, &ignored))
            array_append(earlier, &old, 1);
        else
            manifest_free(&old);
        free(path);
    }
    texts_free(&names);
}

bool plan_start(struct batch_job *job, const UT_array *paths, struct error *error)
{
    const char *folder = option_text(job->arguments, OPTION_OUT_DIR);
    UT_array earlier = ARRAY_OF(struct manifest);
    list_traces(job, paths);
    if (!store_prepare(folder, &job->manifest, error))
        return false;
    /* In this order, two batches that start together cannot remove each other's. */
    read_earlier(folder, &job->manifest, &earlier);
    bool is_written = manifest_write(&job->manifest, error);
    if (is_written)
        remove_replaced(&job->manifest, &earlier);
    ARRAY_EACH (struct manifest, old, &earlier)
        manifest_free(old);
    array_free(&earlier);
    return is_written;
}

bool plan_finish(struct batch_job *job, struct error *error)
{
    job->manifest.is_finished = true;
    ARRAY_EACH (const struct batch_result, result, &job->results) {
        struct manifest_entry *entry = array_at(&job->manifest.own, result->place);
        job->manifest.is_finished &= result->stored != STORE_FAILED;
        if (result->stored == STORE_NOT_NEEDED) {
            free(entry->summary);
            entry->summary = NULL;
        }
    }
    return manifest_write(&job->manifest, error);
}
