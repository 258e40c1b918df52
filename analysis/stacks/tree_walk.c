#include "analysis/stacks/tree_walk.h"

/* Returns how many children are too small. */
static size_t push_children(struct tree_walk *walk, struct tree_line *parent)
{
    UT_array sorted = call_tree_children(walk->tree, &parent->node);
    const struct tree_node *children = array_first(&sorted);
    size_t count = array_count(&sorted);
    size_t shown = 0;
    while (shown < count && children[shown].amount >= walk->least)
        shown++;
    bool is_root = !parent->node.name;
    bool branches = !is_root && (shown > 1 || parent->depth == 0);
    for (size_t i = shown; i-- > 0;)
        *(struct tree_line *)array_push(&walk->pending) = (struct tree_line){
            children[i], is_root ? 0 : parent->depth + 1, parent->indent + branches, branches};
    array_free(&sorted);
    return count - shown;
}

/* These two return how many branches they prune. */
static size_t start(struct tree_walk *walk)
{
    array_truncate(&walk->pending, 0);
    walk->lines_taken = 0;
    return push_children(walk, &(struct tree_line){call_tree_root(walk->tree)});
}

static size_t take_line(struct tree_walk *walk)
{
    size_t last = array_count(&walk->pending) - 1;
    walk->line = *(struct tree_line *)array_at(&walk->pending, last);
    walk->lines_taken++;
    array_truncate(&walk->pending, last);
    return push_children(walk, &walk->line);
}

struct tree_walk *tree_walk_create(struct call_tree *tree, int64_t least, size_t most_lines)
{
    struct tree_walk *walk =
        NEW(struct tree_walk, .tree = tree, .least = least, .pending = ARRAY_OF(struct tree_line));
    walk->pruned = start(walk);
    while (array_count(&walk->pending) > 0 && walk->lines_taken < most_lines)
        walk->pruned += take_line(walk);
    walk->pruned += array_count(&walk->pending);
    walk->count = walk->lines_taken;
    return walk;
}

void tree_walk_free(struct tree_walk *walk)
{
    if (walk)
        array_free(&walk->pending);
    free(walk);
}

const struct tree_line *tree_walk_line(struct tree_walk *walk, size_t index)
{
    if (index + 1 < walk->lines_taken)
        start(walk);
    while (walk->lines_taken <= index)
        take_line(walk);
    return &walk->line;
}
