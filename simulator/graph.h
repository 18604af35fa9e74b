/* The dependency graph of one step of one rank, small enough to keep for every slot. */
#ifndef SIMULATOR_GRAPH_H
#define SIMULATOR_GRAPH_H

#include "algos/model/machine.h"
#include "runtime/trace/event.h"

enum node_kind { NODE_SEND, NODE_RECEIVE, NODE_CREDIT, NODE_COPY, NODE_ARITHMETIC };

struct node {
    struct graph *graph;
    struct node *next;         /* in whichever queue holds it */
    struct node *next_message; /* the next message with the same peer */
    struct node *partner;      /* a send's receive, or the first receive that a credit is for */
    struct channel *channel;
    float seconds; /* of the rank's CPU time */
    int bytes, peer;
    int dependency_count, first_edge;
    uint8_t kind;
    bool is_first, writes_c, is_finished;
};

/* From a node to a successor. */
struct edge {
    struct node *to;
    int next; /* -1 after the node's last */
};

/* Start from zeroes. The arrays are kept from step to step. */
struct graph {
    struct node *nodes; /* the operations in order, and then a credit for each peer that sends */
    struct edge *edges;
    struct event *events; /* for each operation, if there is a trace */
    int node_count, edge_count, node_capacity, edge_capacity;
};

/* Adds no edges. Every send depends on its credit. */
void graph_build(struct graph *graph, const struct plan *plan, const struct machine *machine,
                 const struct step *step);

/* Does nothing if `predecessor` has finished. */
void graph_add_edge(struct node *predecessor, struct node *successor);

void graph_free(struct graph *graph);

struct queue {
    struct node *first, *last;
};

static inline void queue_push(struct queue *queue, struct node *node)
{
    node->next = nullptr;
    *(queue->first != nullptr ? &queue->last->next : &queue->first) = node;
    queue->last = node;
}

/* NULL if it is empty. */
static inline struct node *queue_pop(struct queue *queue)
{
    struct node *node = queue->first;
    queue->first = node != nullptr ? node->next : nullptr;
    return node;
}

#endif
