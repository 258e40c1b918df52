/* The data behind a flame graph, which cli/page/flame.js draws. */
#pragma once

#include "analysis/stacks/tree_top.h"
#include "cli/output/document.h"
#include "cli/output/json_writer.h"

/* The nodes of a call tree that a page has. The root's place is 0, and the others' count from 1. */
struct flame_frames {
    const struct tree_top *top;
    UT_array frames; /* each after its parent */
    UT_array places; /* uint32_t, two for each node of the top */
    struct map names;
    size_t name_bytes;
};

struct flame_frames flame_frames_create(const struct tree_top *top);
void flame_frames_free(struct flame_frames *frames);

/*
 * Takes a node's index in the top and returns its place, adding it and its ancestors if they are
 * new. With `is_folded`, the place is that of a child which stands for the callees that are left
 * out.
 */
uint32_t flame_frames_add(struct flame_frames *frames, uint32_t index, bool is_folded);
/* Adds "frames" and "names" to a chart's object. */
void flame_frames_write(const struct flame_frames *frames, struct json_writer *json);

/* The tree's series are the base and the new side. */
void chart_flame_changes(struct document *document, struct call_tree *tree);
