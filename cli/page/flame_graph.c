#include "cli/page/flame_graph.h"

#include "cli/output/numbers.h"
#include "cli/page/chart_data.h"

enum {
    MOST_FRAMES = 8000
};

void chart_flame_graph(struct document *document, const struct call_tree *tree,
                       bool is_differential)
{
    UT_array nodes = call_tree_nodes(tree);
    /* A frame names its parent by that one's place in the chart, from 1; the root's is 0. */
    size_t *places = memory_alloc(array_count(&nodes) + 1, sizeof *places);
    size_t count = 0;
    /* Frames that only left-out runs have are empty. */
    ARRAY_KEEP_IF(struct tree_node *, node, &nodes, (*node)->scaled[0] + (*node)->scaled[1] > 0);
    size_t all = array_count(&nodes);
    struct json_writer json = chart_start();
    array_truncate(&nodes, MOST_FRAMES);
    json_open(&json, "frames", "[");
    ARRAY_EACH_POINTER (const struct tree_node, node, &nodes) {
        places[node->number] = ++count;
        json_open(&json, NULL, "[");
        chart_number(&json, NULL, (double)places[node->parent->number]);
        chart_text(&json, NULL, node->name);
        chart_time(&json, NULL, is_differential ? node->scaled[0] : 0);
        chart_time(&json, NULL, node->scaled[is_differential]);
        json_close(&json, "]");
    }
    json_close(&json, "]");
    chart_flag(&json, "isDifferential", is_differential);
    chart_finish(&json, document,
                 is_differential ? "Where Weight changed" : "Where the samples fell", "flame");
    if (all > MOST_FRAMES)
        document_say(document, "The flame graph leaves out its smallest %s.",
                     show_many(all - MOST_FRAMES, "frame").text);
    array_free(&nodes);
    free(places);
}
