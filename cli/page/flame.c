#include "cli/page/flame.h"

#include "analysis/stacks/profile.h"
#include "cli/output/numbers.h"
#include "cli/page/data.h"

enum {
    MOST_FRAMES = 8000
};

struct flame_node {
    struct flame_node *parent; /* NULL for a process */
    const char *name;
    double weights[SIDES];
    size_t order; /* parents come before their children */
    size_t place; /* in the chart, plus 1 */
};

struct flame {
    struct pool names;
    struct pool nodes;
    size_t runs;
    size_t runs_with_profile;
};

struct flame *flame_create(void)
{
    struct flame *flame = memory_alloc(1, sizeof *flame);
    *flame = (struct flame){POOL_OF(char), POOL_OF(struct flame_node)};
    return flame;
}

void flame_free(struct flame *flame)
{
    if (!flame)
        return;
    pool_free(&flame->names);
    pool_free(&flame->nodes);
    free(flame);
}

static struct flame_node *add_to_child(struct flame *flame, struct flame_node *parent,
                                       const char *name, enum side side, double weight)
{
    const void *key[] = {parent, pool_key(pool_get_text(&flame->names, name))};
    struct flame_node *node = pool_get(&flame->nodes, key, sizeof key);
    if (!node->name)
        *node = (struct flame_node){parent, key[1], .order = pool_count(&flame->nodes)};
    node->weights[side] += weight;
    return node;
}

void flame_add(struct flame *flame, const struct subject *subject, enum side side, double scale)
{
    const struct function *frames[PROFILE_MAX_DEPTH];
    flame->runs++;
    if (!subject->profile)
        return;
    flame->runs_with_profile++;
    ARRAY_EACH (struct stack *, stack, &subject->profile->stacks) {
        const struct process *process = (*stack)->thread->process;
        double weight = scale * (double)(*stack)->amount;
        if (process_is_idle(process) && !selection_narrows(&subject->selection))
            continue;
        struct flame_node *node = add_to_child(flame, NULL, process->name, side, weight);
        for (size_t i = stack_frames(*stack, frames); i-- > 0;)
            node = add_to_child(flame, node, frames[i]->name, side, weight);
    }
}

static int compare_nodes(const void *left, const void *right)
{
    const struct flame_node *a = *(struct flame_node *const *)left;
    const struct flame_node *b = *(struct flame_node *const *)right;
    int order = COMPARE(b->weights[SIDE_BASE] + b->weights[SIDE_NEW],
                        a->weights[SIDE_BASE] + a->weights[SIDE_NEW]);
    return order ? order : COMPARE(a->order, b->order);
}

void chart_flame(struct document *document, const struct flame *flame, bool is_differential)
{
    if (flame->runs_with_profile < flame->runs) {
        document_say(document,
                     "There is no flame graph: that needs traces with samples, not summaries.");
        return;
    }
    UT_array nodes = ARRAY_OF(struct flame_node *);
    POOL_EACH (struct flame_node, node, &flame->nodes)
        array_append(&nodes, &node, 1);
    array_sort(&nodes, compare_nodes);
    size_t all = array_count(&nodes);
    array_truncate(&nodes, MIN(all, MOST_FRAMES));
    json_object *data = json_new_object();
    json_object *frames = json_put(data, "frames", json_new_array());
    json_put(data, "isDifferential", memory_check(json_object_new_boolean(is_differential)));
    ARRAY_EACH (struct flame_node *, node, &nodes) {
        json_object *frame = json_push(frames, json_new_array());
        (*node)->place = json_object_array_length(frames);
        json_push(frame, data_number((*node)->parent ? (double)(*node)->parent->place : 0));
        json_push(frame, data_text((*node)->name));
        for (size_t side = 0; side < SIDES; side++)
            json_push(frame, data_time((*node)->weights[side]));
    }
    data_add_chart(document, is_differential ? "Where Weight changed" : "Where the samples fell",
                   "flame", data);
    if (all > MOST_FRAMES)
        document_say(document, "The flame graph leaves out its smallest %s.",
                     show_many(all - MOST_FRAMES, "frame").text);
    array_free(&nodes);
}
