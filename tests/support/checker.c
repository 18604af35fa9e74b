/* Models both executors: random orders over a window of steps, and list order in one step. */
#include "tests/support/checker.h"

#include <stdlib.h>

#include "algos/layout/integers.h"
#include "simulator/dependencies.h"
#include "tests/support/reference.h"
#include "tests/support/rng.h"

struct node {
    struct slot *slot;
    int dependency_count;
    bool is_finished;
    bool follows_output; /* it writes C, or depends on an operation of its step that does */
    struct edge *successors;
};

struct edge {
    struct node *successor;
    struct edge *next;
};

struct slot {
    struct interpreter interpreter;
    struct node *nodes;
    int64_t step_index, unfinished_count;
};

struct rank_state {
    struct rank_memory memory;
    struct dependency_tracker dependencies;
    struct slot *slots;
    int64_t opened_count, retired_count;
};

static struct {
    const struct plan *plan;
    struct rank_state *ranks;
    struct node **ready;
    int64_t ready_count, ready_capacity;
} state;

static struct slot *get_slot(int rank, int64_t step_index)
{
    return &state.ranks[rank].slots[step_index % state.plan->window_size];
}

static void remove_dependency(struct node *node)
{
    if (--node->dependency_count > 0) {
        return;
    }
    if (state.ready_count == state.ready_capacity) {
        state.ready_capacity = 2 * state.ready_capacity + 64;
        struct node **ready = (struct node **)reallocarray(
            (void *)state.ready, (size_t)state.ready_capacity, sizeof *ready);
        if (ready == nullptr) {
            abort();
        }
        state.ready = ready;
    }
    state.ready[state.ready_count++] = node;
}

static void add_edge(void *user_data, struct operation_id id, int successor)
{
    struct slot *slot = user_data;
    const int rank = slot->interpreter.step.rank;
    struct node *predecessor = id.step >= state.ranks[rank].retired_count
                                   ? &get_slot(rank, id.step)->nodes[id.index]
                                   : nullptr;
    if (predecessor != nullptr && !predecessor->is_finished) {
        struct edge *edge = allocate_array(0, sizeof *edge);
        *edge = (struct edge){&slot->nodes[successor], predecessor->successors};
        predecessor->successors = edge;
        edge->successor->dependency_count++;
        edge->successor->follows_output |= predecessor->slot == slot && predecessor->follows_output;
    }
}

struct message_key {
    enum operation_kind kind;
    int peer, number, index;
};

/* Leaves the messages' keys in the step's scratch list, which is far faster to search. */
static void build_step(const struct plan *plan, int rank, int64_t step_index, struct step *step)
{
    plan_emit_step(plan, rank, step_index, step);
    step->scratch.count = 0;
    for (int i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        if (operation_is_message(operation)) {
            const struct message_key key = {operation->kind, operation->message.peer,
                                            operation->message.number, i};
            step_append(step, &step->scratch, &key, sizeof key);
        }
    }
}

/* The index in `peer_step` of the other end of a message, or -1. */
static int64_t find_match(const struct step *peer_step, int rank, const struct operation *operation)
{
    const struct message_key *keys = peer_step->scratch.items;
    for (int64_t i = 0; i < peer_step->scratch.count; i++) {
        if (keys[i].peer == rank && keys[i].kind != operation->kind &&
            keys[i].number == operation->message.number) {
            return keys[i].index;
        }
    }
    return -1;
}

/* A send needs its peer's credit, and so both ranks must have opened the step. */
static void exchange_credit(struct slot *slot, int64_t index)
{
    const struct step *step = &slot->interpreter.step;
    const struct operation *operation = step_get_operation(step, index);
    const int peer = operation->message.peer;
    struct slot *other = get_slot(peer, slot->step_index);
    if (state.ranks[peer].opened_count > slot->step_index) {
        const int64_t match = find_match(&other->interpreter.step, step->rank, operation);
        remove_dependency(operation->kind == OPERATION_SEND ? &slot->nodes[index]
                                                            : &other->nodes[match]);
    }
}

static void open_step(int rank)
{
    struct rank_state *owner = &state.ranks[rank];
    struct slot *slot = get_slot(rank, owner->opened_count);
    struct step *step = &slot->interpreter.step;
    slot->step_index = owner->opened_count++;
    build_step(state.plan, rank, slot->step_index, step);
    slot->interpreter =
        (struct interpreter){state.plan,
                             &owner->memory,
                             *step,
                             allocate_array(step->elements, sizeof(struct value)),
                             routine_has_scalar(state.plan->problem.routine, "alpha") ? ALPHA : ONE,
                             routine_has_scalar(state.plan->problem.routine, "beta") ? BETA : ZERO};
    slot->unfinished_count = step->operations.count;
    slot->nodes = allocate_array(step->operations.count, sizeof *slot->nodes);
    for (int64_t i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        const bool is_message = operation_is_message(operation);
        /* One dependency stands for a send's credit, a receive's send, or this function. */
        slot->nodes[i] = (struct node){
            slot, 1, .follows_output = !is_message && operation->target.space == OPERAND_C};
    }
    dependencies_add_step(&owner->dependencies, &state.plan->problem, step, add_edge, slot);
    for (int64_t i = 0; i < step->operations.count; i++) {
        if (operation_is_message(step_get_operation(step, i))) {
            check_invariant(!slot->nodes[i].follows_output,
                            "no message waits for its step's writes of C");
            exchange_credit(slot, i);
        } else {
            remove_dependency(&slot->nodes[i]);
        }
    }
}

static void slide_window(int rank)
{
    struct rank_state *owner = &state.ranks[rank];
    for (const int64_t step_count = plan_count_steps(state.plan);
         owner->retired_count < step_count;) {
        struct slot *oldest = get_slot(rank, owner->retired_count);
        if (owner->opened_count <
            min64(step_count, owner->retired_count + state.plan->window_size)) {
            open_step(rank);
        } else if (oldest->unfinished_count == 0) {
            free(oldest->nodes);
            free(oldest->interpreter.slot);
            oldest->nodes = nullptr;
            oldest->interpreter.slot = nullptr;
            owner->retired_count++;
        } else {
            return;
        }
    }
}

static void transfer_segment(const struct slot *slot, const struct operation *send)
{
    const struct step *step = &slot->interpreter.step;
    struct slot *peer = get_slot(send->message.peer, slot->step_index);
    const struct step *peer_step = &peer->interpreter.step;
    const int64_t receive = find_match(peer_step, step->rank, send);
    const struct interval from = step_get_segment(step, send->message.segment);
    const struct interval to =
        step_get_segment(peer_step, step_get_operation(peer_step, receive)->message.segment);
    check_invariant(interval_length(from) == interval_length(to) && from.end > from.begin,
                    "both ends of a message have one size, which is not zero");
    for (int64_t i = 0; i < min64(interval_length(from), interval_length(to)); i++) {
        const struct value value = slot->interpreter.slot[from.begin + i];
        check_invariant(value.is_defined && !peer->interpreter.slot[to.begin + i].is_defined,
                        "a segment is sent when full and received when empty");
        peer->interpreter.slot[to.begin + i] = value;
    }
    remove_dependency(&peer->nodes[receive]);
}

static void run_node(struct node *node)
{
    struct slot *slot = node->slot;
    const struct operation *operation =
        step_get_operation(&slot->interpreter.step, node - slot->nodes);
    if (operation->kind == OPERATION_SEND) {
        transfer_segment(slot, operation);
    } else if (operation->kind == OPERATION_KERNEL) {
        interpret_kernel(&slot->interpreter, operation);
    }
    node->is_finished = true;
    for (struct edge *edge = node->successors, *next; edge != nullptr; edge = next) {
        next = edge->next;
        remove_dependency(edge->successor);
        free(edge);
    }
    if (--slot->unfinished_count == 0) {
        slide_window(slot->interpreter.step.rank);
    }
}

/* Checks the invariants of one rank's operation list. */
static void check_step(const struct plan *plan, const struct step *step)
{
    check_invariant((double)step->elements <= plan->method->bound_slot_elements(plan),
                    "a step stays within its method's bound");
    bool *was_read = allocate_array(step->segments.count, sizeof *was_read);
    bool has_written_output = false;
    for (int64_t i = 0; i < step->operations.count; i++) {
        struct access accesses[MAX_ACCESSES];
        const int count = list_accesses(&plan->problem, step_get_operation(step, i), accesses);
        const bool writes_output = accesses[0].kind == UNIT_TILE;
        has_written_output |= writes_output;
        for (const struct access *access = accesses; access < accesses + count; access++) {
            /* An input can share a tile with C, and would then make a message wait for that write.
             */
            check_invariant(writes_output || !has_written_output || access->kind != UNIT_TILE,
                            "a step reads operands into its slot before it writes C");
            /* The task executor does not order such a read after disjoint writes. */
            check_invariant(access->operand != OPERAND_C || access->mode != ACCESS_READ ||
                                !plan->problem.routine->is_elementwise,
                            "an elementwise routine has no C as an input");
            const struct interval segments = access->units[ROWS];
            for (int64_t s = segments.begin; s < segments.end && access->kind == UNIT_SEGMENT;
                 s++) {
                check_invariant(access->mode == ACCESS_READ || !was_read[s],
                                "a segment is not written once it has been read");
                was_read[s] |= access->mode == ACCESS_READ;
            }
        }
    }
    free(was_read);
}

/* Advances a rank through its list until a receive whose send is not posted. Treating the receive
 * as blocking only makes this stricter. Returns whether the rank advanced. */
static bool advance_in_list_order(const struct step *steps, int64_t *positions, int rank)
{
    const int64_t start = positions[rank];
    for (; positions[rank] < steps[rank].operations.count; positions[rank]++) {
        const struct operation *operation = step_get_operation(&steps[rank], positions[rank]);
        if (operation_is_message(operation)) {
            const int peer = operation->message.peer;
            const int64_t other = find_match(&steps[peer], rank, operation);
            check_invariant(other >= 0 && peer != rank, "every message has another end");
            if (operation->kind == OPERATION_RECEIVE && positions[peer] <= other) {
                break;
            }
        }
    }
    return positions[rank] > start;
}

/* The inline executor's order, without data. It also shows that the messages match one to one. */
static void check_list_order(const struct plan *plan, int rank_count)
{
    struct step *steps = allocate_array(rank_count, sizeof *steps);
    int64_t *positions = allocate_array(rank_count, sizeof *positions);
    for (int64_t step_index = 0; step_index < plan_count_steps(plan); step_index++) {
        for (int rank = 0; rank < rank_count; rank++) {
            build_step(plan, rank, step_index, &steps[rank]);
            check_step(plan, &steps[rank]);
            positions[rank] = 0;
        }
        for (bool has_advanced = true; has_advanced;) {
            has_advanced = false;
            for (int rank = 0; rank < rank_count; rank++) {
                has_advanced |= advance_in_list_order(steps, positions, rank);
            }
        }
        for (int rank = 0; rank < rank_count; rank++) {
            check_invariant(positions[rank] == steps[rank].operations.count, "nothing deadlocks");
        }
    }
    for (int rank = 0; rank < rank_count; rank++) {
        step_free(&steps[rank]);
    }
    free(steps);
    free(positions);
}

/* A local element's initial value, or with `reference` its final one. */
static struct value get_expected(int rank, int operand, int64_t local,
                                 const struct value *reference)
{
    const struct problem *problem = &state.plan->problem;
    const struct view *view = &problem->operand[operand].view;
    const int64_t rows = state.ranks[rank].memory.rows[operand];
    const int64_t i = axis_get_global_index(
        &view->axis[ROWS], grid_get_coordinate(&view->grid, rank, ROWS), local % rows);
    const int64_t j = axis_get_global_index(
        &view->axis[COLUMNS], grid_get_coordinate(&view->grid, rank, COLUMNS), local / rows);
    return reference != nullptr && operand == OPERAND_C && i >= 0 && j >= 0
               ? reference[i + j * view->axis[ROWS].size]
               : get_initial_value(problem, operand, i, j);
}

static void init_rank(int rank)
{
    struct rank_memory *memory = &state.ranks[rank].memory;
    state.ranks[rank].slots = allocate_array(state.plan->window_size, sizeof(struct slot));
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        if (problem_uses_operand(&state.plan->problem, operand)) {
            const struct view *view = &state.plan->problem.operand[operand].view;
            memory->rows[operand] = view_get_local_range(view, rank, ROWS).end;
            memory->columns[operand] = view_get_local_range(view, rank, COLUMNS).end;
        }
        const int64_t count = memory->rows[operand] * memory->columns[operand];
        memory->operands[operand] = allocate_array(count, sizeof(struct value));
        for (int64_t i = 0; i < count; i++) {
            memory->operands[operand][i] = get_expected(rank, operand, i, nullptr);
        }
    }
}

static void check_and_free_rank(int rank, const struct value *reference)
{
    struct rank_state *owner = &state.ranks[rank];
    const struct rank_memory *memory = &owner->memory;
    check_invariant(owner->retired_count == plan_count_steps(state.plan), "nothing deadlocks");
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        for (int64_t i = 0; i < memory->rows[operand] * memory->columns[operand]; i++) {
            const struct value expected = get_expected(rank, operand, i, reference);
            const struct value actual = memory->operands[operand][i];
            check_invariant(actual.real == expected.real && actual.imaginary == expected.imaginary,
                            "the result is exact, and all else is unchanged");
        }
        free(memory->operands[operand]);
    }
    for (struct slot *slot = owner->slots; slot < owner->slots + state.plan->window_size; slot++) {
        step_free(&slot->interpreter.step);
        free(slot->interpreter.slot);
        free(slot->nodes);
    }
    free(owner->slots);
    dependencies_free(&owner->dependencies);
}

const char *check_schedule(const struct plan *plan)
{
    static uint64_t rng;
    const int rank_count = problem_count_ranks(&plan->problem);
    violation = nullptr;
    check_list_order(plan, rank_count);
    if (violation != nullptr) {
        return violation;
    }
    state = (typeof(state)){plan, .ranks = allocate_array(rank_count, sizeof *state.ranks)};
    for (int rank = 0; rank < rank_count; rank++) {
        init_rank(rank);
    }
    for (int rank = 0; rank < rank_count; rank++) {
        slide_window(rank);
    }
    while (state.ready_count > 0) {
        /* Preferring the newest node lets some ranks and steps run far ahead of others. */
        const uint64_t bits = random_bits(&rng);
        const int64_t index = bits % 2 == 0 ? state.ready_count - 1
                                            : (int64_t)(bits / 2 % (uint64_t)state.ready_count);
        struct node *node = state.ready[index];
        state.ready[index] = state.ready[--state.ready_count];
        run_node(node);
    }
    struct value *reference = compute_reference(&plan->problem);
    for (int rank = 0; rank < rank_count; rank++) {
        check_and_free_rank(rank, reference);
    }
    free(reference);
    free(state.ranks);
    free((void *)state.ready);
    return violation;
}
