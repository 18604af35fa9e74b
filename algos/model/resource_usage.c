/* Reads steps for their traffic and their peak sizes. */
#include "algos/model/resource_usage.h"

#include "algos/layout/integers.h"

/* Measured on StarPU 1.3: a handle; a task or transfer with its bookkeeping; and the growth of the
 * free lists of MPI and malloc. */
enum { HANDLE_BYTES = 4500, TASK_BYTES = 4300, FIXED_BYTES = 1 << 19 };

double usage_get_workspace_bytes(const struct resource_usage *usage, const struct plan *plan,
                                 int slot_count)
{
    const struct problem *problem = &plan->problem;
    double tiles = 0;
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const struct view *view = &problem->operand[operand].view;
        if (problem_uses_operand(problem, operand)) {
            const int64_t m = axis_get_max_local_length(&view->axis[ROWS]);
            const int64_t n = axis_get_max_local_length(&view->axis[COLUMNS]);
            tiles += (double)(ceil_div(m, view->tile[ROWS]) + 1) *
                     (double)(ceil_div(n, view->tile[COLUMNS]) + 1);
        }
    }
    const int64_t slot = round_up(usage->slot_elements * problem->element_size, 64) +
                         usage->list_bytes + (usage->segments + usage->peers) * HANDLE_BYTES +
                         (usage->operations + usage->peers) * TASK_BYTES;
    return (double)slot * slot_count + tiles * (HANDLE_BYTES + TASK_BYTES) + FIXED_BYTES;
}

void usage_add_step(struct resource_usage *usage, const struct step *step)
{
    usage->list_bytes = max64(usage->list_bytes, step_get_heap_bytes(step));
    usage->slot_elements = max64(usage->slot_elements, step->elements);
    usage->operations = max64(usage->operations, step->operations.count);
    usage->segments = max64(usage->segments, step->segments.count);
    int64_t peers = 0;
    for (int64_t i = 0; i < step->operations.count && !step->out_of_memory; i++) {
        const struct operation *operation = step_get_operation(step, i);
        const struct message *message = &operation->message;
        if (operation->kind == OPERATION_SEND) {
            usage->sent_elements += interval_length(step_get_segment(step, message->segment));
        }
        if (operation_is_message(operation)) {
            usage->messages = max64(usage->messages, message->number + 1);
            peers += message->number == 0;
        }
    }
    usage->peers = max64(usage->peers, peers);
}
