/* The blocking policy of elementwise routines. With no arithmetic to amortize its copies, a step
 * stays in cache, and accesses both matrices in long contiguous runs. */
#include "algos/layout/integers.h"
#include "algos/model/blocking_policy.h"
#include "algos/model/estimate.h"
#include "algos/patterns/redistribution.h"

enum { MIN_PARTITION = 4, LONG_RUN = 4096 };

/* A slot's bound over the second-level cache. It counts local data too, and both ends of a message.
 */
constexpr double MAX_SLOT_RATIO = 4;

/* Partitions on each dim of a triangle, of which those outside it are skipped. */
constexpr int64_t TRIANGLE_PARTITIONS = 8;

/* Halved, this would cost more in messages than it saves in cache misses. */
constexpr int MIN_PACKED_BYTES = 128 << 10;

/* On one dim of a step, so that the run lists stay in cache too. */
constexpr int MAX_RUNS = 2048;

static int64_t get_min_run(const struct problem *problem, int dim)
{
    const struct axis *a = operand_get_axis(&problem->operand[OPERAND_A], dim);
    const struct axis *c = &problem->operand[OPERAND_C].view.axis[dim];
    const int64_t a_length = a->ranks > 1 ? a->block : LONG_RUN;
    const int64_t c_length = c->ranks > 1 ? c->block : LONG_RUN;
    return axes_are_aligned(a, c) ? LONG_RUN : min64(LONG_RUN, min64(a_length, c_length));
}

static bool should_halve(const struct plan *plan, const struct machine *machine)
{
    const int size = plan->problem.element_size;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        if (plan->partition[dim] > MAX_RUNS * get_min_run(&plan->problem, dim)) {
            return true;
        }
    }
    const double max_bytes = MAX_SLOT_RATIO * machine_fill_defaults(machine).cache_bytes;
    const bool is_coarse = plan->problem.operand[OPERAND_C].triangle != TRIANGLE_NONE &&
                           plan_count_steps(plan) < TRIANGLE_PARTITIONS * TRIANGLE_PARTITIONS;
    return (plan->method->bound_slot_elements(plan) * size > max_bytes || is_coarse) &&
           redistribution_bound_packed_elements(plan) * size > MIN_PACKED_BYTES;
}

static int64_t get_extent(const struct plan *plan, int dim)
{
    const int64_t a = redistribution_get_max_extent(plan, OPERAND_A, dim);
    const int64_t c = redistribution_get_max_extent(plan, OPERAND_C, dim);
    return plan->partition[dim] > MIN_PARTITION ? max64(a, c) : 0;
}

static bool halve_partition(struct plan *plan)
{
    /* Without a transposition, whole columns are fastest, unless their run list is long. */
    const struct problem *problem = &plan->problem;
    const int64_t aspect = problem->operand[OPERAND_A].transposed ? 1 : get_min_run(problem, ROWS);
    const int dim = get_extent(plan, ROWS) > aspect * get_extent(plan, COLUMNS) ? ROWS : COLUMNS;
    if (get_extent(plan, dim) == 0) {
        return false;
    }
    /* Powers of two keep packed buffers in whole cache lines, and most blocks whole. */
    plan->partition[dim] = INT64_C(1) << floor_log2(plan->partition[dim] - 1);
    if (redistribution_swaps_partitions(&plan->problem)) {
        plan->partition[!dim] = plan->partition[dim];
    }
    return true;
}

static void choose_sizes(struct plan *plan, const struct planner_options *options)
{
    /* A step has few tasks, so each worker needs a step. */
    set_window_size(plan, options, options->machine.workers + 1);
    limit_partition_length(plan, &options->machine);
    for (bool is_halved = true; is_halved;) {
        const int dim = plan->partition[ROWS] > plan->partition[COLUMNS] ? ROWS : COLUMNS;
        const int64_t thin = get_thin_partition_length(plan, &options->machine, dim);
        is_halved = plan->partition[dim] > thin && should_halve(plan, &options->machine) &&
                    halve_partition(plan);
    }
}

static bool shrink_sizes(struct plan *plan, const struct planner_options *options)
{
    return shrink_window(plan, options, DEFAULT_WINDOW_SIZE) || halve_partition(plan) ||
           shrink_window(plan, options, 1);
}

const struct blocking_policy geadd_blocking = {choose_sizes, shrink_sizes, 0.075, 16 << 20};
