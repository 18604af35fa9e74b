/* Describes operations for traces. */
#include "runtime/trace/event.h"

#include "algos/routines/table.h"
#include "algos/schedule/accesses.h"

/* Finds the first operand tile that the task writes, or else reads. */
static void find_tile(const struct problem *problem, const struct operation *operation,
                      struct event *event)
{
    struct access accesses[MAX_ACCESSES];
    for (int i = list_accesses(problem, operation, accesses) - 1; i >= 0; i--) {
        if (accesses[i].kind == UNIT_TILE) {
            event->space = (uint8_t)accesses[i].operand;
            event->tile[ROWS] = (int32_t)accesses[i].units[ROWS].begin;
            event->tile[COLUMNS] = (int32_t)accesses[i].units[COLUMNS].begin;
        }
    }
}

struct event make_event(const struct plan *plan, const struct step *step, int64_t step_index,
                        const struct operation *operation)
{
    const struct problem *problem = &plan->problem;
    struct event event = {.step = step_index, .space = WORKSPACE};
    while (get_method(event.method) != plan->method && get_method(event.method) != nullptr) {
        event.method++;
    }
    if (operation_is_message(operation)) {
        const struct message *message = &operation->message;
        event.kind = operation->kind == OPERATION_SEND ? EVENT_SEND : EVENT_RECEIVE;
        event.track = message->peer;
        event.number = message->number;
        event.amount =
            interval_length(step_get_segment(step, message->segment)) * problem->element_size;
        return event;
    }
    event.kernel = (uint8_t)operation->kernel;
    event.precision = (uint8_t)problem_get_precision_index(problem);
    const struct kernel_shape shape = operation_get_shape(step, operation, event.precision);
    event.amount = (int64_t)kernel_count_flops(shape);
    find_tile(problem, operation, &event);
    return event;
}
