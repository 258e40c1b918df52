#include "etl/pdb/layout.h"

enum {
    PAGE = 0x1000,
    HEADER_SIZE = 40,
    HEADER_VIRTUAL_SIZE_OFFSET = 8,
    HEADER_FLAGS_OFFSET = 36,
    HEADER_EXECUTABLE = 0x20000000,
    MAP_ENTRY_SIZE = 20,
    MAP_LENGTH_OFFSET = 16,
    MAP_EXECUTABLE = 0x0004,
    MAP_ABSOLUTE = 0x0200,
    CONTRIBUTION_SIZE = 28,
};

/* Version 2 of the section contribution list adds four bytes to each entry. */
#define CONTRIBUTIONS_V1 UINT32_C(0xF12EBA2D)
#define CONTRIBUTIONS_V2 UINT32_C(0xF13151E4)

struct omap_entry {
    uint32_t rva;
    uint32_t linked; /* 0 for none */
};

static uint32_t key_of(const void *item)
{
    return *(const uint32_t *)item;
}

/* Sorts contributions or OMAP entries. Each is a pair of uint32_t. */
static int compare_pairs(const void *left, const void *right)
{
    const uint32_t *a = left;
    const uint32_t *b = right;
    return a[0] != b[0] ? COMPARE(a[0], b[0]) : COMPARE(a[1], b[1]);
}

const void *layout_floor(const UT_array *items, uint32_t key)
{
    size_t above;
    FIND_FIRST(above, array_count(items), key_of(array_at(items, above)) > key);
    return above > 0 ? array_at(items, above - 1) : NULL;
}

static void add_section(struct layout *layout, uint64_t start, uint32_t size, bool is_executable)
{
    struct region *section = array_push(&layout->sections);
    section->extent.start = (uint32_t)MIN(start, UINT32_MAX);
    section->extent.end = (uint32_t)MIN(start + size, UINT32_MAX);
    section->is_executable = is_executable;
}

static void add_sections_from_headers(struct layout *layout, struct bytes headers)
{
    for (struct cursor in = cursor_over(headers); in.left >= HEADER_SIZE;) {
        struct bytes header = cursor_bytes(&in, HEADER_SIZE);
        struct cursor place = cursor_at(header, HEADER_VIRTUAL_SIZE_OFFSET);
        struct cursor flags = cursor_at(header, HEADER_FLAGS_OFFSET);
        uint32_t size = cursor_u32(&place);
        add_section(layout, cursor_u32(&place), size, cursor_u32(&flags) & HEADER_EXECUTABLE);
    }
}

/* NGEN's PDBs give sizes only: each section starts on the page after the one before. */
static void add_sections_from_map(struct layout *layout, struct bytes map)
{
    uint64_t start = PAGE;
    for (struct cursor in = cursor_at(map, sizeof(uint32_t)); in.left >= MAP_ENTRY_SIZE;) {
        struct bytes entry = cursor_bytes(&in, MAP_ENTRY_SIZE);
        struct cursor first = cursor_over(entry);
        struct cursor length = cursor_at(entry, MAP_LENGTH_OFFSET);
        uint16_t flags = cursor_u16(&first);
        uint32_t size = flags & MAP_ABSOLUTE ? 0 : cursor_u32(&length);
        add_section(layout, start, size, flags & MAP_EXECUTABLE);
        start += ((uint64_t)size + PAGE - 1) / PAGE * PAGE;
    }
}

static void add_contributions(struct layout *layout, struct bytes contributions)
{
    struct cursor in = cursor_over(contributions);
    uint32_t version = cursor_u32(&in);
    if (version != CONTRIBUTIONS_V1 && version != CONTRIBUTIONS_V2)
        return;
    size_t entry_size = CONTRIBUTION_SIZE + (version == CONTRIBUTIONS_V2 ? sizeof(uint32_t) : 0);
    while (in.left >= entry_size) {
        struct cursor entry = cursor_over(cursor_bytes(&in, entry_size));
        uint16_t section = cursor_u16(&entry);
        cursor_skip(&entry, sizeof(uint16_t));
        uint32_t offset = cursor_u32(&entry);
        struct region region = layout_locate(layout, section, offset, cursor_u32(&entry));
        if (region.is_executable)
            array_append(&layout->contributions, &region.extent, 1);
    }
    array_sort(&layout->contributions, compare_pairs);
}

static bool read_omap(const struct msf *msf, uint16_t stream, struct layout *layout,
                      struct error *error)
{
    struct bytes table;
    if (!msf_read(msf, stream, MSF_WHOLE_STREAM, &table, error))
        return false;
    for (struct cursor in = cursor_over(table); in.left >= sizeof(struct omap_entry);) {
        struct omap_entry *entry = array_push(&layout->omap);
        entry->rva = cursor_u32(&in);
        entry->linked = cursor_u32(&in);
    }
    msf_release(table);
    array_sort(&layout->omap, compare_pairs);
    return true;
}

bool layout_read(const struct msf *msf, const struct dbi *dbi, struct layout *layout,
                 struct error *error)
{
    *layout = (struct layout){ARRAY_OF(struct region), ARRAY_OF(struct extent),
                              ARRAY_OF(struct omap_entry)};
    if (!read_omap(msf, dbi->omap_to_linked, layout, error))
        return false;
    bool is_rearranged = array_count(&layout->omap) > 0;
    struct bytes headers;
    if (!msf_read(msf, is_rearranged ? dbi->linked_section_headers : dbi->section_headers,
                  MSF_WHOLE_STREAM, &headers, error))
        return false;
    if (headers.size > 0)
        add_sections_from_headers(layout, headers);
    else
        add_sections_from_map(layout, dbi->section_map);
    msf_release(headers);
    add_contributions(layout, dbi->contributions);
    return true;
}

void layout_free(struct layout *layout)
{
    array_free(&layout->sections);
    array_free(&layout->contributions);
    array_free(&layout->omap);
}

struct region layout_locate(const struct layout *layout, uint16_t section, uint32_t offset,
                            uint32_t size)
{
    if (section == 0 || section > array_count(&layout->sections))
        return (struct region){0};
    const struct region *found = array_at(&layout->sections, section - 1U);
    if (offset >= found->extent.end - found->extent.start)
        return (struct region){0};
    uint32_t start = found->extent.start + offset;
    return (struct region){{start, start + MIN(size, found->extent.end - start)},
                           found->is_executable};
}

void layout_clip_to_contribution(const struct layout *layout, struct extent *extent)
{
    const struct extent *range = layout_floor(&layout->contributions, extent->start);
    if (range && extent->start < range->end)
        extent->end = MIN(extent->end, range->end);
}

bool layout_linked_address(const struct layout *layout, uint32_t rva, uint32_t *address)
{
    if (array_count(&layout->omap) == 0) {
        *address = rva;
        return true;
    }
    const struct omap_entry *entry = layout_floor(&layout->omap, rva);
    if (!entry || entry->linked == 0)
        return false;
    *address = entry->linked + (rva - entry->rva);
    return true;
}
