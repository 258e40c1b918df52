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

struct flame_frames flame_frames_create(const struct tree_top *top)
{
    return (struct flame_frames){top, ARRAY_OF(struct flame_frame), ARRAY_OF(uint32_t),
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

static uint32_t *place_of(struct flame_frames *frames, uint32_t index, bool is_folded)
{
    return array_reach(&frames->places, 2 * (size_t)index + is_folded);
}

/* NOLINTNEXTLINE(misc-no-recursion): a stack's depth is limited. */
uint32_t flame_frames_add(struct flame_frames *frames, uint32_t index, bool is_folded)
{
    if ((is_folded || index != 0) && !*place_of(frames, index, is_folded)) {
        const struct top_node *at = is_folded ? NULL : tree_top_node(frames->top, index);
        struct flame_frame frame = {flame_frames_add(frames, at ? at->parent : index, false)};
        frame.name = at ? name_number(frames, &at->node) : 0;
        array_append(&frames->frames, &frame, 1);
        *place_of(frames, index, is_folded) = (uint32_t)array_count(&frames->frames);
    }
    return *place_of(frames, index, is_folded);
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

static void write_weights(struct json_writer *json, struct flame_frames *frames, uint32_t index,
                          bool is_folded, const double *weights)
{
    if (weights[0] + weights[1] < 1)
        return;
    chart_integer(json, NULL, flame_frames_add(frames, index, is_folded));
    for (size_t side = 0; side < TREE_SERIES; side++)
        chart_integer(json, NULL, llround(fmin(weights[side], LONGEST_TIME)));
}

static double size_of_node(void *context, const struct tree_node *node)
{
    (void)context;
    return tree_node_size(node);
}

/* Adds the top's nodes while there is room. Returns the size of the largest that is left out. */
static double add_largest(struct flame_frames *frames)
{
    const struct tree_top *top = frames->top;
    double largest = top->largest_cut;
    for (uint32_t index = 1; index < array_count(&top->nodes); index++) {
        double size = tree_node_size(&tree_top_node(top, index)->node);
        if (index > MOST_CHANGED_FRAMES || frames->name_bytes >= MOST_NAME_BYTES)
            largest = fmax(largest, size);
        else if (size > 0) /* frames that only left-out runs have are empty */
            flame_frames_add(frames, index, false);
    }
    return largest;
}

/* For each frame: what ends in it, and what is in the callees that the page does not have. */
static void write_nodes(struct json_writer *json, struct flame_frames *frames)
{
    size_t count = array_count(&frames->top->nodes);
    double(*in_callees)[TREE_SERIES] = memory_alloc(count, sizeof *in_callees);
    /* Backwards, since a node's callees come after it. */
    for (uint32_t index = (uint32_t)count; index-- > 0;) {
        const struct top_node *at = tree_top_node(frames->top, index);
        double folded[TREE_SERIES];
        if (index != 0 && !*place_of(frames, index, false))
            continue;
        for (size_t side = 0; side < TREE_SERIES; side++) {
            folded[side] = fmax(
                at->node.scaled[side] - at->node.own_scaled[side] - in_callees[index][side], 0);
            in_callees[at->parent][side] += at->node.scaled[side];
        }
        write_weights(json, frames, index, false, at->node.own_scaled);
        write_weights(json, frames, index, true, folded);
    }
    free(in_callees);
}

void chart_flame_changes(struct document *document, struct call_tree *tree)
{
    struct tree_top top = tree_top_create(tree, MOST_CHANGED_FRAMES, size_of_node, NULL);
    struct flame_frames frames = flame_frames_create(&top);
    double largest_left_out = add_largest(&frames);

    struct json_writer json = chart_start();
    json_open(&json, "weights", "[");
    write_nodes(&json, &frames);
    json_close(&json, "]");
    flame_frames_write(&frames, &json);
    chart_finish(&json, document, "Where Weight changed", "changes");
    if (largest_left_out > 0)
        document_say(document,
                     "To stay small, the flame graph adds together some frames. None of them has "
                     "over %s on both sides together.",
                     show_ms(llround(fmin(largest_left_out, LONGEST_TIME))).text);
    flame_frames_free(&frames);
    tree_top_free(&top);
}
