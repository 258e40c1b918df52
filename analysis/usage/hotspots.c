#include "analysis/usage/hotspots.h"

#include <math.h>

static int compare_files(const struct source_file *a, const struct source_file *b)
{
    if (!a || !b)
        return COMPARE(a == NULL, b == NULL);
    int order = strcmp(a->path, b->path);
    return order ? order : memcmp(&a->checksum, &b->checksum, sizeof a->checksum);
}

static int compare_places(const void *left, const void *right)
{
    const struct hotspot *a = left;
    const struct hotspot *b = right;
    int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
    if (order == 0 && a->file != b->file)
        order = compare_files(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

int hotspot_compare(const void *left, const void *right)
{
    const struct hotspot *a = left;
    const struct hotspot *b = right;
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    return a->inclusive_weight != b->inclusive_weight
               ? COMPARE(b->inclusive_weight, a->inclusive_weight)
               : compare_places(a, b);
}

void hotspot_add(struct hotspot *total, const struct hotspot *part)
{
    total->samples += part->samples;
    total->weight += part->weight;
    total->inclusive_samples += part->inclusive_samples;
    total->inclusive_weight += part->inclusive_weight;
    total->estimate += part->estimate;
    total->inclusive_estimate += part->inclusive_estimate;
}

void hotspots_join(UT_array *hotspots)
{
    array_sort(hotspots, compare_places);
    struct hotspot *kept = array_first(hotspots);
    size_t count = 0;
    ARRAY_EACH (struct hotspot, spot, hotspots) {
        if (count > 0 && compare_places(&kept[count - 1], spot) == 0)
            hotspot_add(&kept[count - 1], spot);
        else
            kept[count++] = *spot;
    }
    array_truncate(hotspots, count);
}

const char *hotspots_keep_name(struct hotspots *hotspots, const char *name)
{
    return map_key(map_get_text(&hotspots->names, name));
}

void hotspots_add(struct hotspots *hotspots, const struct process *process, enum hotspot_kind kind,
                  struct hotspot spot)
{
    UT_array *list =
        array_reach(&hotspots->lists, (size_t)process->life.index * HOTSPOT_KINDS + kind);
    if (array_count(list) == 0)
        *list = ARRAY_OF(struct hotspot);
    array_append(list, &spot, 1);
}

void hotspots_sort(struct hotspots *hotspots, bool are_distinct)
{
    ARRAY_EACH (UT_array, list, &hotspots->lists) {
        if (!are_distinct)
            hotspots_join(list);
        array_sort(list, hotspot_compare);
    }
}

void hotspots_free(struct hotspots *hotspots)
{
    ARRAY_EACH (UT_array, list, &hotspots->lists)
        array_free(list);
    array_free(&hotspots->lists);
    map_free(&hotspots->names);
}

const UT_array *hotspots_of(const struct hotspots *hotspots, const struct process *process,
                            enum hotspot_kind kind)
{
    static const UT_array none = {0};
    size_t index = (size_t)process->life.index * HOTSPOT_KINDS + kind;
    return index < array_count(&hotspots->lists) ? array_at(&hotspots->lists, index) : &none;
}

int64_t sampling_error(int64_t weight, uint64_t samples)
{
    return samples > 0 ? llround((double)weight / sqrt((double)samples)) : 0;
}
