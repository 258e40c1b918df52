#include "etl/pdb/inline_ranges.h"

#include "etl/pdb/annotations.h"

struct site_range {
    struct extent extent;
    uint32_t site;
    struct source_line source;
    /* The one that started before it at its depth, and shows again if it outlasts this one. */
    const struct site_range *earlier;
};

static const struct inline_site *site_at(const struct inline_ranges *inlines, uint32_t index)
{
    return array_at(&inlines->scopes->sites, index);
}

static const struct scope_block *block_at(const struct inline_ranges *inlines, size_t index)
{
    return array_at(&inlines->scopes->blocks, index);
}

/* False if the range names a separated block that its procedure lacks. */
static bool add_range(struct inline_ranges *inlines, uint32_t site,
                      const struct annotated_range *range, const struct extent *wanted)
{
    size_t block = site_at(inlines, site)->block;
    if (range->block != SITE_BLOCK) {
        uint32_t procedure = block_at(inlines, block)->procedure;
        block = (size_t)procedure + range->block;
        if (block >= array_count(&inlines->scopes->blocks) ||
            block_at(inlines, block)->procedure != procedure)
            return false;
    }
    uint32_t base = block_at(inlines, block)->code.extent.start;
    uint64_t start = base + range->start;
    uint64_t end = MIN(base + range->end, wanted[block].end);
    if (start < end && end > wanted[block].start)
        array_append(&inlines->ranges,
                     &(struct site_range){{(uint32_t)start, (uint32_t)end}, site, range->source},
                     1);
    return true;
}

static bool add_site(struct inline_ranges *inlines, uint32_t index, const struct sources *sources,
                     const struct extent *wanted, UT_array *scratch)
{
    const struct inline_site *site = site_at(inlines, index);
    array_truncate(scratch, 0);
    if (!annotations_decode(site->annotations, sources_inlinee_start(sources, site->inlinee),
                            scratch))
        return false;
    ARRAY_EACH (const struct annotated_range, range, scratch) {
        if (!add_range(inlines, index, range, wanted))
            return false;
    }
    return true;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct site_range *a = left;
    const struct site_range *b = right;
    if (a->extent.start != b->extent.start)
        return COMPARE(a->extent.start, b->extent.start);
    if (a->site != b->site)
        return COMPARE(a->site, b->site);
    return a->source.line != b->source.line ? COMPARE(a->source.line, b->source.line)
                                            : COMPARE(a->source.file, b->source.file);
}

bool inline_ranges_decode(const struct scopes *scopes, const struct sources *sources,
                          const struct extent *wanted, struct inline_ranges *inlines,
                          struct error *error)
{
    *inlines = (struct inline_ranges){scopes, ARRAY_OF(struct site_range),
                                      .latest = ARRAY_OF(const struct site_range *)};
    /* A procedure's sites can describe its separated blocks too. */
    bool *is_wanted = memory_alloc(array_count(&scopes->blocks) + 1, sizeof *is_wanted);
    for (size_t i = 0; i < array_count(&scopes->blocks); i++)
        is_wanted[block_at(inlines, i)->procedure] |= wanted[i].start < wanted[i].end;

    UT_array scratch = ARRAY_OF(struct annotated_range);
    bool is_valid = true;
    for (uint32_t i = 0; is_valid && i < array_count(&scopes->sites); i++) {
        if (is_wanted[block_at(inlines, site_at(inlines, i)->block)->procedure])
            is_valid = add_site(inlines, i, sources, wanted, &scratch);
    }
    array_free(&scratch);
    free(is_wanted);
    array_sort(&inlines->ranges, compare_ranges);
    return is_valid || msf_damaged(error, "inline sites");
}

void inline_ranges_free(struct inline_ranges *inlines)
{
    array_free(&inlines->ranges);
    array_free(&inlines->latest);
}

/* The range at that depth that holds the address, or NULL. */
static const struct site_range *range_at(struct inline_ranges *inlines, size_t depth,
                                         uint32_t address)
{
    const struct site_range **latest = array_at(&inlines->latest, depth - 1);
    while (*latest && (*latest)->extent.end <= address)
        *latest = (*latest)->earlier;
    return *latest;
}

static void start_ranges(struct inline_ranges *inlines, uint32_t address)
{
    for (; inlines->started < array_count(&inlines->ranges); inlines->started++) {
        struct site_range *range = array_at(&inlines->ranges, inlines->started);
        if (range->extent.start > address)
            break;
        if (range->extent.end <= address)
            continue;
        const struct site_range **latest =
            array_reach(&inlines->latest, site_at(inlines, range->site)->depth - 1);
        range->earlier = *latest;
        *latest = range;
    }
}

void inline_ranges_find(struct inline_ranges *inlines, uint32_t address, UT_array *calls)
{
    start_ranges(inlines, address);
    size_t depth = array_count(&inlines->latest);
    while (depth > 0 && !range_at(inlines, depth, address))
        depth--;
    array_truncate(&inlines->latest, depth);
    array_truncate(calls, 0);
    if (depth == 0)
        return;

    /* The deepest site decides the chain. A caller whose ranges miss the address has no line. */
    for (uint32_t site = range_at(inlines, depth, address)->site; depth > 0; depth--) {
        const struct site_range *range = range_at(inlines, depth, address);
        struct inline_call *call = array_reach(calls, depth - 1);
        call->inlinee = site_at(inlines, site)->inlinee;
        call->source = range && range->site == site ? range->source : NO_SOURCE_LINE;
        site = site_at(inlines, site)->parent;
    }
}
