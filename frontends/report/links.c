/* Sums the bytes between each pair of ranks, and routes them over the torus. */
#include "frontends/report/links.h"

#include <math.h>
#include <stdlib.h>

struct link {
    int from, to;
    double bytes;
};

struct links {
    struct link *items;
    size_t count, capacity;
};

static int compare_links(const void *first, const void *second)
{
    const struct link *x = first;
    const struct link *y = second;
    return x->from != y->from ? x->from - y->from : x->to - y->to;
}

/* Sorts the links, and merges duplicates. */
static void merge_links(struct links *links)
{
    size_t merged_count = 0;
    qsort(links->items, links->count, sizeof *links->items, compare_links);
    for (size_t i = 0; i < links->count; i++) {
        if (merged_count > 0 &&
            compare_links(&links->items[merged_count - 1], &links->items[i]) == 0) {
            links->items[merged_count - 1].bytes += links->items[i].bytes;
        } else {
            links->items[merged_count++] = links->items[i];
        }
    }
    links->count = merged_count;
}

static struct links make_links(void)
{
    return (struct links){resize_array(nullptr, 1, sizeof(struct link)), 0, 1};
}

static void add_link(struct links *links, struct link link)
{
    if (links->count == links->capacity) {
        merge_links(links);
        links->capacity = 2 * links->count + 1024;
        links->items = resize_array(links->items, links->capacity, sizeof link);
    }
    links->items[links->count++] = link;
}

static int get_node_rank(const struct timeline *timeline, int node)
{
    return timeline->rank_map != nullptr ? timeline->rank_map[node] : node;
}

static struct links route_pairs(const struct timeline *timeline, const struct links *pairs)
{
    int *rank_to_node = resize_array(nullptr, (size_t)timeline->ranks, sizeof *rank_to_node);
    for (int node = 0; node < timeline->ranks; node++) {
        rank_to_node[get_node_rank(timeline, node)] = node;
    }
    struct links links = make_links();
    for (const struct link *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        for (int current = rank_to_node[pair->from], next = 0;
             (next = toroid_next_hop(&timeline->network, current, rank_to_node[pair->to])) >= 0;
             current = next) {
            add_link(&links, (struct link){get_node_rank(timeline, current),
                                           get_node_rank(timeline, next), pair->bytes});
        }
    }
    free(rank_to_node);
    merge_links(&links);
    return links;
}

json_t *compute_link_loads(const struct timeline *timeline)
{
    struct links links = make_links();
    for (size_t i = 0; i < timeline->count; i++) {
        const struct span *span = &timeline->spans[i];
        if (!span_is_task(span)) {
            add_link(&links, (struct link){span->track, span->rank, (double)span->bytes});
        }
    }
    merge_links(&links);
    if (timeline->network.torus_dimensions > 0) {
        const struct links routed = route_pairs(timeline, &links);
        free(links.items);
        links = routed;
    }
    json_t *list = json_array();
    for (const struct link *link = links.items; link < links.items + links.count; link++) {
        json_array_append_new(list, json_pack("{si si sI}", "from", link->from, "to", link->to,
                                              "bytes", (json_int_t)fmin(link->bytes, 0x1p62)));
    }
    free(links.items);
    return list;
}
