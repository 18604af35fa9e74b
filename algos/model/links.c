/* Routes messages over the torus. */
#include "algos/model/links.h"

#include <math.h>
#include <stdlib.h>

#include "algos/layout/integers.h"

void links_add_route(const struct torus *torus, int from, int to, double load, double *loads,
                     bool by_rank)
{
    int current[TORUS_MAX_DIMENSIONS] = {};
    int target[TORUS_MAX_DIMENSIONS] = {};
    torus_get_coordinates(torus, from, current);
    torus_get_coordinates(torus, to, target);
    for (int d = 0; d < torus->dimensions; d++) {
        const int distance = torus_count_hops(torus, d, current[d], target[d]);
        const bool is_negative = distance < 0;
        for (int hops = abs(distance); hops > 0; hops--) {
            const int64_t rank = by_rank ? torus_get_rank(torus, current) : 0;
            loads[rank * count_links_per_rank(torus) + 2 * (int64_t)d + is_negative] += load;
            current[d] += is_negative ? -1 : 1;
        }
    }
}

/* Bounds the operations, runs and grid coordinates that reading a schedule visits. */
static constexpr double MAX_SCAN_WORK = 4e6;

/* Building a step visits the rows and columns of the grids, even if it yields no operation. */
static double estimate_fixed_work(const struct plan *plan)
{
    const struct problem *problem = &plan->problem;
    int64_t coordinate_count = 0;
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const int *size = problem->operand[operand].view.grid.size;
        coordinate_count = max64(coordinate_count, size[ROWS] + size[COLUMNS]);
    }
    return (double)plan_count_steps(plan) * problem_count_ranks(problem) * (double)coordinate_count;
}

static void add_sends(const struct torus *torus, const struct step *step, double *loads)
{
    for (int64_t i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        const struct message *message = &operation->message;
        if (operation->kind == OPERATION_SEND) {
            const double load = (double)interval_length(step_get_segment(step, message->segment));
            links_add_route(torus, step->rank, message->peer, load, loads, true);
        }
    }
}

/* Returns false if the schedule was not read whole. */
static bool add_schedule(const struct plan *plan, double *loads)
{
    const struct torus *torus = &plan->problem.network;
    const int64_t step_count = plan_count_steps(plan);
    double work = estimate_fixed_work(plan);
    bool is_complete = work <= MAX_SCAN_WORK;
    struct step step = {};
    for (int rank = 0; rank < torus_get_size(torus) && is_complete; rank++) {
        for (int64_t index = 0; index < step_count && is_complete; index++) {
            plan_emit_step(plan, rank, index, &step);
            work += (double)(step.operations.count + step.runs.count + step.scratch.count);
            is_complete = !step.out_of_memory && work <= MAX_SCAN_WORK;
            if (is_complete) {
                add_sends(torus, &step, loads);
            }
        }
    }
    step_free(&step);
    return is_complete;
}

double links_get_max_bytes(const struct plan *plan)
{
    const struct torus *torus = &plan->problem.network;
    const int64_t count = (int64_t)torus_get_size(torus) * count_links_per_rank(torus);
    double *loads = calloc((size_t)count, sizeof *loads);
    const bool is_complete = loads != nullptr && add_schedule(plan, loads);
    double max_bytes = is_complete ? 0 : -1;
    for (int64_t i = 0; i < count && is_complete; i++) {
        max_bytes = fmax(max_bytes, loads[i] * plan->problem.element_size);
    }
    free(loads);
    return max_bytes;
}
