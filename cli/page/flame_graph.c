#include "cli/page/flame_graph.h"

#include "cli/output/numbers.h"
#include "cli/page/chart_data.h"

#include <math.h>

enum {
    MOST_CHANGED_FRAMES = 80 * 1000,
    MOST_NAME_BYTES = 2 * 1000 * 1000,
};

struct flame_frame {
    uint32_t parent;
    uint32_t name; /* from 1; 0 for what is left out */
};

struct flame_name {
    uint32_t number;
    const struct tree_node *node;
};

struct flame_frames flame_frames_create(void)
{
    return (struct flame_frames){ARRAY_OF(struct flame_frame), ARRAY_OF(uint32_t),
                                 MAP_OF(struct flame_name)};
}

void flame_frames_free(struct flame_frames *frames)
{
    array_free(&frames->frames);
    array_free(&frames->places);
    map_free(&frames->names);
}

static uint32_t name_number(struct flame_frames *frames, const struct tree_node *node)
{
    const char *key[] = {node->name, node->module};
    struct flame_name *name = map_get(&frames->names, key, sizeof key);
    if (!name->node) {
        *name = (struct flame_name){(uint32_t)map_count(&frames->names), node};
        frames->name_bytes += strlen(node->name);
    }
    return name->number;
}

static uint32_t *place_of(struct flame_frames *frames, const struct tree_node *node, bool is_folded)
{
    return array_reach(&frames->places, 2 * (node ? node->number : 0) + is_folded);
}

/* NOLINTNEXTLINE(misc-no-recursion): a stack's depth is limited. */
uint32_t flame_frames_add(struct flame_frames *frames, const struct tree_node *node, bool is_folded)
{
    bool is_root = !is_folded && !(node && node->parent);
    if (!is_root && !*place_of(frames, node, is_folded)) {
        struct flame_frame frame = {
            flame_frames_add(frames, is_folded ? node : node->parent, false)};
        frame.name = is_folded ? 0 : name_number(frames, node);
        array_append(&frames->frames, &frame, 1);
        *place_of(frames, node, is_folded) = (uint32_t)array_count(&frames->frames);
    }
    return *place_of(frames, node, is_folded);
}

void flame_frames_write(const struct flame_frames *frames, struct json_writer *json)
{
    json_open(json, "frames", "[");
    ARRAY_EACH (const struct flame_frame, frame, &frames->frames) {
        chart_integer(json, NULL, frame->parent);
        chart_integer(json, NULL, frame->name);
    }
    json_close(json, "]");
    json_open(json, "names", "[");
    MAP_EACH (const struct flame_name, name, &frames->names) {
        json_open(json, NULL, "[");
        chart_whole_text(json, NULL, name->node->name);
        if (name->node->module)
            chart_whole_text(json, NULL, name->node->module);
        json_close(json, "]");
    }
    json_close(json, "]");
}

static void write_weights(struct json_writer *json, struct flame_frames *frames,
                          const struct tree_node *node, bool is_folded, const double *weights)
{
    if (weights[0] + weights[1] < 1)
        return;
    chart_integer(json, NULL, flame_frames_add(frames, node, is_folded));
    for (size_t side = 0; side < TREE_SERIES; side++)
        chart_integer(json, NULL, llround(fmin(weights[side], LONGEST_TIME)));
}

/* What ends in the node itself, and what is in the callees that the page does not have. */
static void write_node(struct json_writer *json, struct flame_frames *frames,
                       const struct tree_node *node)
{
    double own[TREE_SERIES] = {node->scaled[0], node->scaled[1]};
    double folded[TREE_SERIES] = {0};
    for (const struct tree_node *child = node->first_child; child; child = child->next_sibling) {
        for (size_t side = 0; side < TREE_SERIES; side++) {
            own[side] -= child->scaled[side];
            folded[side] += *place_of(frames, child, false) ? 0 : child->scaled[side];
        }
    }
    if (node->parent)
        write_weights(json, frames, node, false, own);
    write_weights(json, frames, node, true, folded);
}

void chart_flame_changes(struct document *document, const struct call_tree *tree)
{
    struct flame_frames frames = flame_frames_create();
    UT_array nodes = call_tree_nodes(tree);
    /* Frames that only left-out runs have are empty. */
    ARRAY_KEEP_IF(struct tree_node *, node, &nodes, (*node)->scaled[0] + (*node)->scaled[1] > 0);
    size_t all = array_count(&nodes);
    size_t kept = 0;
    while (kept < MIN(all, MOST_CHANGED_FRAMES) && frames.name_bytes < MOST_NAME_BYTES)
        flame_frames_add(&frames, *(struct tree_node **)array_at(&nodes, kept++), false);
    array_truncate(&nodes, kept);

    struct json_writer json = chart_start();
    json_open(&json, "weights", "[");
    write_node(&json, &frames, &tree->root);
    ARRAY_EACH_POINTER (const struct tree_node, node, &nodes)
        write_node(&json, &frames, node);
    json_close(&json, "]");
    flame_frames_write(&frames, &json);
    chart_finish(&json, document, "Where Weight changed", "changes");
    if (kept < all)
        document_say(document, "The flame graph adds together its smallest %s.",
                     show_many(all - kept, "frame").text);
    array_free(&nodes);
    flame_frames_free(&frames);
}
