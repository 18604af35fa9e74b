/* Turns a step's operations into nodes. */
#include "simulator/graph.h"

#include <stdlib.h>

#include "algos/model/estimate.h"
#include "frontends/common/console.h"

void graph_add_edge(struct node *predecessor, struct node *successor)
{
    struct graph *graph = predecessor->graph;
    if (predecessor->is_finished ||
        (predecessor->first_edge >= 0 && graph->edges[predecessor->first_edge].to == successor)) {
        return;
    }
    if (graph->edge_count == graph->edge_capacity) {
        graph->edge_capacity += graph->edge_capacity / 2 + 16;
        graph->edges =
            resize_array(graph->edges, (size_t)graph->edge_capacity, sizeof *graph->edges);
    }
    graph->edges[graph->edge_count] = (struct edge){successor, predecessor->first_edge};
    predecessor->first_edge = graph->edge_count++;
    successor->dependency_count++;
}

static void init_message(struct graph *graph, struct node *node, const struct operation *operation)
{
    const struct message *message = &operation->message;
    node->peer = message->peer;
    node->is_first = message->number == 0;
    node->next_message = message->next >= 0 ? &graph->nodes[message->next] : nullptr;
    node->kind = operation->kind == OPERATION_SEND ? NODE_SEND : NODE_RECEIVE;
    node->dependency_count = operation->kind == OPERATION_SEND;
    if (operation->kind == OPERATION_RECEIVE && node->is_first) {
        graph->nodes[graph->node_count++] = (struct node){
            graph, .partner = node, .peer = node->peer, .first_edge = -1, .kind = NODE_CREDIT};
    }
}

void graph_build(struct graph *graph, const struct plan *plan, const struct machine *machine,
                 const struct step *step)
{
    const int count = (int)step->operations.count;
    int capacity = count;
    for (int i = 0; i < count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        capacity += operation->kind == OPERATION_RECEIVE && operation->message.number == 0;
    }
    if (capacity > graph->node_capacity) {
        graph->nodes = resize_array(graph->nodes, (size_t)capacity, sizeof *graph->nodes);
        graph->node_capacity = capacity;
    }
    graph->node_count = count;
    graph->edge_count = 0;
    for (int i = 0; i < count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        graph->nodes[i] = (struct node){
            graph,
            .seconds = (float)estimate_operation_seconds(&plan->problem, machine, step, operation),
            .first_edge = -1};
        if (operation_is_message(operation)) {
            graph->nodes[i].bytes =
                (int)interval_length(step_get_segment(step, operation->message.segment)) *
                plan->problem.element_size;
            init_message(graph, &graph->nodes[i], operation);
        } else {
            graph->nodes[i].kind = operation_is_critical(operation) ? NODE_COPY : NODE_ARITHMETIC;
            graph->nodes[i].writes_c = operation->target.space == OPERAND_C;
        }
    }
}

void graph_free(struct graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
    free(graph->events);
}
