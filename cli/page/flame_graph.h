#pragma once

#include "analysis/compare/statistics.h"
#include "analysis/stacks/call_tree.h"
#include "cli/output/document.h"

/* The tree's series are the two sides. One that is not differential shows only SIDE_NEW. */
void chart_flame_graph(struct document *document, const struct call_tree *tree,
                       bool is_differential);
