/* Assigns segments round-robin to edge-disjoint spanning trees of a sub-torus: two for each of its
 * dimensions. On a ring they are the two directions. */
#include "algos/patterns/multicast.h"

#include "algos/layout/integers.h"
#include "algos/patterns/gemv_split.h"

/* Below this many elements a message costs its latency alone, so cutting it gains nothing. */
enum { MIN_SEGMENT_ELEMENTS = 512 };

struct spanning_trees {
    const struct grid *grid;
    const struct torus *torus;
    int count, dimension[TORUS_MAX_DIMENSIONS];
    int tree_count;
    int root; /* a grid position */
};

static struct spanning_trees make_trees(const struct multicast *multicast)
{
    struct spanning_trees trees = {multicast->grid, &multicast->grid->torus, .count = 0};
    int direction_count = 2;
    for (int d = 0; d < trees.torus->dimensions; d++) {
        if (grid_get_dim(trees.grid, d) == multicast->dim && trees.torus->length[d] > 1) {
            trees.dimension[trees.count++] = d;
            /* On a ring of two, both directions are the same link. */
            direction_count = trees.torus->length[d] == 2 ? 1 : direction_count;
        }
    }
    trees.tree_count = trees.count * direction_count;
    return trees;
}

/* The dimension of the link from `position`, which is not the root, to its parent, in the tree that
 * leaves the root along the `first`th dimension. */
static int get_parent_dimension(const struct spanning_trees *trees, int first, int position)
{
    int current[TORUS_MAX_DIMENSIONS];
    int root[TORUS_MAX_DIMENSIONS];
    torus_get_coordinates(trees->torus, position, current);
    torus_get_coordinates(trees->torus, trees->root, root);
    int result = trees->dimension[first];
    if (current[result] != root[result]) {
        for (int i = 1; i < trees->count; i++) {
            const int d = trees->dimension[(first + i) % trees->count];
            result = current[d] != root[d] ? d : result;
        }
    }
    return result;
}

/* This rank's neighbours in one tree. */
struct tree_node {
    int parent; /* -1 at the root */
    int count, children[TORUS_MAX_DIMENSIONS];
};

static struct tree_node make_node(const struct spanning_trees *trees, int tree, int position)
{
    const int first = tree % trees->count;
    const int direction = tree < trees->count ? 1 : -1;
    struct tree_node node = {.parent = -1};
    if (position != trees->root) {
        const int d = get_parent_dimension(trees, first, position);
        const int parent = torus_shift(trees->torus, position, d, -direction);
        node.parent = grid_get_rank_at(trees->grid, parent);
    }
    for (int i = 0; i < trees->count; i++) {
        const int d = trees->dimension[i];
        const int neighbour = torus_shift(trees->torus, position, d, direction);
        if (neighbour != trees->root && get_parent_dimension(trees, first, neighbour) == d) {
            node.children[node.count++] = grid_get_rank_at(trees->grid, neighbour);
        }
    }
    return node;
}

static void forward_segment(struct step *step, const struct tree_node *node, int64_t segment)
{
    if (node->parent >= 0) {
        step_add_message(step, OPERATION_RECEIVE, node->parent, segment);
    }
    for (int i = 0; i < node->count; i++) {
        step_add_message(step, OPERATION_SEND, node->children[i], segment);
    }
}

static void reduce_segment(struct step *step, const struct tree_node *node, int64_t segment)
{
    if (step->out_of_memory) {
        return;
    }
    const struct interval elements = step_get_segment(step, segment);
    const int64_t length = interval_length(elements);
    const struct region sum = {
        WORKSPACE, {{0, length}, {0, 1}}, elements.begin, length, {segment, segment + 1}};
    for (int i = 0; i < node->count; i++) {
        const struct region term = allocate_vector(step, length, 1);
        step_add_message(step, OPERATION_RECEIVE, node->children[i], term.segments.begin);
        emit_vector_copy(step, term, sum, UPDATE_ADD);
    }
    if (node->parent >= 0) {
        step_add_message(step, OPERATION_SEND, node->parent, segment);
    }
}

int64_t multicast_count_segments(const struct multicast *multicast, int64_t size, int64_t max_size)
{
    const int tree_count = make_trees(multicast).tree_count;
    if (tree_count == 0) {
        return size > 0;
    }
    const int64_t count = ceil_div(size, max_size);
    const bool is_short = size / tree_count < MIN_SEGMENT_ELEMENTS;
    return is_short ? count : min64(size, round_up(count, tree_count));
}

int multicast_get_max_fanout(const struct multicast *multicast)
{
    return make_trees(multicast).count;
}

static void
assign_round_robin(struct step *step, const struct multicast *multicast, struct interval segments,
                   void (*emit_segment)(struct step *, const struct tree_node *, int64_t))
{
    struct spanning_trees trees = make_trees(multicast);
    if (trees.tree_count == 0 || interval_length(segments) == 0) {
        return;
    }
    const struct grid *grid = multicast->grid;
    const int ring = grid_get_coordinate(grid, step->rank, !multicast->dim);
    const int root = grid_get_rank(grid, multicast->dim, multicast->root, ring);
    trees.root = grid_get_position(grid, root);
    struct tree_node nodes[2 * TORUS_MAX_DIMENSIONS];
    for (int64_t i = 0; i < interval_length(segments); i++) {
        if (i < trees.tree_count) {
            nodes[i] = make_node(&trees, (int)i, grid_get_position(grid, step->rank));
        }
        emit_segment(step, &nodes[i % trees.tree_count], segments.begin + i);
    }
}

void emit_multicast(struct step *step, const struct multicast *multicast, struct interval segments)
{
    assign_round_robin(step, multicast, segments, forward_segment);
}

void emit_reduction(struct step *step, const struct multicast *multicast, struct interval segments)
{
    assign_round_robin(step, multicast, segments, reduce_segment);
}
