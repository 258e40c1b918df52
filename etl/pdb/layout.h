/*
 * Where an image's parts lie. Symbols are placed by section and offset, which give a "linked"
 * address: the RVA at which the linker put them. A tool that rearranges the image afterwards, as
 * was done to most of Windows 7, leaves a table (OMAP) that leads from its RVAs back to those.
 */
#pragma once

#include "base/array.h"
#include "etl/pdb/dbi.h"

/* A half-open range of linked addresses. */
struct extent {
    uint32_t start;
    uint32_t end;
};

/* A section, or a part of one. */
struct region {
    struct extent extent;
    bool is_executable;
};

struct layout {
    UT_array sections;      /* struct region */
    UT_array contributions; /* struct extent: the code that each object file put in a section */
    UT_array omap;
};

/* Call layout_free() whether this succeeds or not. */
bool layout_read(const struct msf *msf, const struct dbi *dbi, struct layout *layout,
                 struct error *error);
void layout_free(struct layout *layout);

/* Up to `size` bytes from section:offset, within that section. Zeroed if it is out of range. */
struct region layout_locate(const struct layout *layout, uint16_t section, uint32_t offset,
                            uint32_t size);
/* Clips the extent to the section contribution in which it starts, if the PDB lists one. */
void layout_clip_to_contribution(const struct layout *layout, struct extent *extent);
/*
 * Maps an RVA to its linked address through the OMAP, if any. False for code added after linking.
 */
bool layout_linked_address(const struct layout *layout, uint32_t rva, uint32_t *address);

/* For a sorted array whose items begin with a uint32_t: the last one not above `key`, or NULL. */
const void *layout_floor(const UT_array *items, uint32_t key);
