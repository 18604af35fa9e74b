/* As in the executor, a rank has a window of steps, grants its peers credit for each, and runs
 * copies before arithmetic and older steps first. It has one worker. Messages to a peer are
 * ordered. */
#include "simulator/replay.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "algos/model/blocking_policy.h"
#include "frontends/common/console.h"
#include "simulator/dependencies.h"
#include "simulator/graph.h"
#include "simulator/network.h"

enum { MAX_TRACED_EVENTS = 1 << 21 };

/* From one rank to another. */
struct channel {
    int from, to;
    double latency, bytes;
    struct queue outgoing;             /* the first is on the network */
    struct queue credits, first_sends; /* each waiting for the other, in the order of steps */
};

struct slot {
    struct graph graph; /* first, so that it can be cast to its slot */
    struct rank *rank;
    struct queue ready[2]; /* copies, and arithmetic */
    struct queue blocked;  /* without overlap, the tasks that wait for all transfers */
    int unfinished, transfers;
};

struct rank {
    struct slot slots[MAX_WINDOW_SIZE];
    int64_t opened, retired;
    struct dependency_tracker dependencies;
    struct node *running;
    double overhead_seconds; /* message overhead, which is added to the next task */
    void *channels;          /* a search tree of its outgoing channels */
    int trace_capacity;
};

static const struct simulation_config *config;
static struct rank *ranks;
static struct replay replay;
static struct step scratch;
static int64_t traced_count;

static void finish_node(struct node *node);

static struct slot *get_slot(const struct node *node)
{
    return (struct slot *)node->graph;
}

static void record_begin(const struct node *node)
{
    if (config->traces) {
        node->graph->events[node - node->graph->nodes].begin = network_get_time();
    }
}

static void record_end(const struct node *node, double end)
{
    if (!config->traces || (replay.trace_is_full = traced_count == MAX_TRACED_EVENTS)) {
        return;
    }
    struct rank *rank = get_slot(node)->rank;
    struct rank_trace *trace = &replay.traces[rank - ranks];
    if (trace->count == rank->trace_capacity) {
        rank->trace_capacity = 2 * rank->trace_capacity + 64;
        trace->events =
            resize_array(trace->events, (size_t)rank->trace_capacity, sizeof *trace->events);
    }
    trace->events[trace->count] = node->graph->events[node - node->graph->nodes];
    trace->events[trace->count++].end = end;
    traced_count++;
}

static void end_task(void *rank)
{
    struct node *task = ((struct rank *)rank)->running;
    record_end(task, network_get_time());
    finish_node(task);
}

static void start_next_task(struct rank *rank)
{
    for (int kind = 0; kind < 2 && rank->running == nullptr; kind++) {
        for (int64_t step = rank->retired; step < rank->opened && rank->running == nullptr;
             step++) {
            rank->running = queue_pop(&rank->slots[step % config->slots].ready[kind]);
        }
        if (rank->running != nullptr) {
            record_begin(rank->running);
            network_schedule(rank->running->seconds + rank->overhead_seconds,
                             (struct event_callback){end_task, rank});
            rank->overhead_seconds = 0;
        }
    }
}

static void receive_credit(void *credit);
static void end_send(void *user_data);

/* A credit uses no bandwidth, but is queued behind earlier messages. */
static void start_next_send(struct channel *channel)
{
    struct queue *queue = &channel->outgoing;
    while (queue->first != nullptr && queue->first->kind == NODE_CREDIT) {
        network_schedule(channel->latency,
                         (struct event_callback){receive_credit, queue_pop(queue)});
    }
    if (queue->first != nullptr) {
        network_transfer(channel->from, channel->to, queue->first->bytes,
                         (struct event_callback){end_send, channel});
    }
}

static void enqueue_message(struct node *message)
{
    queue_push(&message->channel->outgoing, message);
    if (message->channel->outgoing.first == message) {
        start_next_send(message->channel);
    }
}

static void end_receive(void *receive)
{
    finish_node(receive);
}

static void end_send(void *user_data)
{
    struct channel *channel = user_data;
    struct node *message = queue_pop(&channel->outgoing);
    channel->bytes += message->bytes;
    replay.messages++;
    record_end(message, network_get_time() + channel->latency);
    network_schedule(channel->latency, (struct event_callback){end_receive, message->partner});
    start_next_send(channel);
    finish_node(message);
}

static int compare_peers(const void *first, const void *second)
{
    return ((const struct channel *)first)->to - ((const struct channel *)second)->to;
}

static struct channel *get_channel(int from, int to)
{
    struct channel **found =
        tfind(&(struct channel){.to = to}, &ranks[from].channels, compare_peers);
    if (found != nullptr) {
        return *found;
    }
    struct channel *channel = resize_array(nullptr, 1, sizeof *channel);
    *channel = (struct channel){from, to, network_connect(from, to), .bytes = 0};
    if (tsearch(channel, &ranks[from].channels, compare_peers) == nullptr) {
        exit(print_error("out of memory"));
    }
    return channel;
}

static void resolve_dependency(struct node *node)
{
    if (--node->dependency_count > 0) {
        return;
    }
    if (node->kind == NODE_SEND) {
        record_begin(node);
        enqueue_message(node);
    } else {
        queue_push(&get_slot(node)->ready[node->kind == NODE_ARITHMETIC], node);
    }
}

static void match_credit(struct channel *channel)
{
    if (channel->credits.first == nullptr || channel->first_sends.first == nullptr) {
        return;
    }
    struct node *receive = queue_pop(&channel->credits)->partner;
    for (struct node *message = queue_pop(&channel->first_sends); message != nullptr;
         message = message->next_message, receive = receive->next_message) {
        message->partner = receive;
        message->channel = channel;
        resolve_dependency(message);
    }
}

static void receive_credit(void *credit)
{
    const struct channel *reverse = ((struct node *)credit)->channel;
    struct channel *channel = get_channel(reverse->to, reverse->from);
    queue_push(&channel->credits, credit);
    match_credit(channel);
}

static void add_edge(void *user_data, struct operation_id predecessor, int successor)
{
    struct rank *rank = user_data;
    if (predecessor.step >= rank->retired) {
        graph_add_edge(
            &rank->slots[predecessor.step % config->slots].graph.nodes[predecessor.index],
            &rank->slots[(rank->opened - 1) % config->slots].graph.nodes[successor]);
    }
}

static void open_task(struct slot *slot, struct node *task)
{
    task->dependency_count++;
    if (task->writes_c && !config->overlaps && slot->transfers > 0) {
        queue_push(&slot->blocked, task);
    } else {
        resolve_dependency(task);
    }
}

static void open_step(struct rank *rank)
{
    const int own_rank = (int)(rank - ranks);
    const int64_t index = config_get_step(config, rank->opened);
    struct slot *slot = &rank->slots[rank->opened++ % config->slots];
    struct graph *graph = &slot->graph;
    plan_emit_step(&config->plan, own_rank, index, &scratch);
    if (scratch.out_of_memory) {
        exit(print_error("out of memory"));
    }
    graph_build(graph, &config->plan, &config->machine, &scratch);
    dependencies_add_step(&rank->dependencies, &config->plan.problem, &scratch, add_edge, rank);
    slot->rank = rank;
    slot->unfinished = (int)scratch.operations.count;
    if (config->traces) {
        graph->events =
            resize_array(graph->events, (size_t)slot->unfinished, sizeof *graph->events);
    }
    for (int i = 0; i < slot->unfinished; i++) {
        slot->transfers += graph->nodes[i].kind <= NODE_RECEIVE;
        if (config->traces) {
            graph->events[i] =
                make_event(&config->plan, &scratch, index, step_get_operation(&scratch, i));
        }
    }
    for (struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        if (node->kind == NODE_CREDIT) {
            node->channel = get_channel(own_rank, node->peer);
            enqueue_message(node);
        } else if (node->kind == NODE_SEND && node->is_first) {
            struct channel *channel = get_channel(own_rank, node->peer);
            queue_push(&channel->first_sends, node);
            match_credit(channel);
        } else if (node->kind >= NODE_COPY) {
            open_task(slot, node);
        }
    }
}

static void slide_window(struct rank *rank)
{
    for (;;) {
        if (rank->retired < rank->opened &&
            rank->slots[rank->retired % config->slots].unfinished == 0) {
            replay.seconds = replay.step_ends[rank->retired++] = network_get_time();
        } else if (rank->opened < config->steps && rank->opened < rank->retired + config->slots) {
            open_step(rank);
        } else {
            break;
        }
    }
    start_next_task(rank);
}

static void finish_node(struct node *node)
{
    struct slot *slot = get_slot(node);
    struct rank *rank = slot->rank;
    node->is_finished = true;
    for (int edge = node->first_edge; edge >= 0; edge = slot->graph.edges[edge].next) {
        resolve_dependency(slot->graph.edges[edge].to);
    }
    if (node->kind <= NODE_RECEIVE) {
        rank->overhead_seconds += node->seconds;
        for (slot->transfers--; slot->transfers == 0 && slot->blocked.first != nullptr;) {
            resolve_dependency(queue_pop(&slot->blocked));
        }
    } else {
        rank->running = nullptr;
    }
    slot->unfinished--;
    slide_window(rank);
}

static void close_channel(void *user_data)
{
    struct channel *channel = user_data;
    replay.busiest_link_bytes = network_add_load(channel->from, channel->to, channel->bytes);
    free(channel);
}

struct replay replay_run(const struct simulation_config *given)
{
    config = given;
    const int count = problem_count_ranks(&config->plan.problem);
    ranks = allocate_zeroed((size_t)count, sizeof *ranks);
    replay.step_ends = allocate_zeroed((size_t)config->steps, sizeof *replay.step_ends);
    replay.traces = allocate_zeroed((size_t)count, sizeof *replay.traces);
    network_open(&config->plan.problem.network, config->machine.link_bytes, config->machine.latency,
                 config->tick);
    for (int rank = 0; rank < count; rank++) {
        replay.traces[rank] = (struct rank_trace){rank, .workers = {[WORKER_CPU] = 1}};
        slide_window(&ranks[rank]);
    }
    network_run();
    for (struct rank *rank = ranks; rank < ranks + count; rank++) {
        if (rank->retired < config->steps) {
            exit(print_error("the replay stalled on rank %d, which is a bug in Toroid",
                             (int)(rank - ranks)));
        }
        tdestroy(rank->channels, close_channel);
        dependencies_free(&rank->dependencies);
        for (int slot = 0; slot < config->slots; slot++) {
            graph_free(&rank->slots[slot].graph);
        }
    }
    free(ranks);
    step_free(&scratch);
    return replay;
}
