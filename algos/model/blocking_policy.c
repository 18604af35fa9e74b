/* What the blocking policies share. */
#include "algos/model/blocking_policy.h"

#include "algos/layout/integers.h"

constexpr int64_t MAX_PARTITION = 1 << 16;

/* A matrix is thin if a rank has at most this many of its rows or of its columns. */
constexpr int64_t MAX_THIN_EXTENT = 64;

/* As tasks, a thin matrix amortizes a step's fixed cost only over a partition of this size. */
constexpr int64_t THIN_PARTITION_BYTES = 2 << 20;

/* The product after each shift needs this depth to run near BLAS's peak. */
constexpr int64_t SHIFT_DEPTH = 128;

void set_window_size(struct plan *plan, const struct planner_options *options, int min)
{
    const int overlapping = (options->machine.one_host ? 1 : 2) * DEFAULT_WINDOW_SIZE;
    const int default_size = (int)min64(MAX_WINDOW_SIZE, max64(overlapping, min));
    plan->window_size = options->window_size > 0 ? options->window_size : default_size;
}

bool shrink_window(struct plan *plan, const struct planner_options *options, int min)
{
    const bool can_shrink = options->window_size == 0 && plan->window_size > min;
    plan->window_size -= can_shrink;
    return can_shrink;
}

int64_t get_thin_partition_length(const struct plan *plan, const struct machine *machine, int dim)
{
    const int64_t width = max64(plan_get_max_local_length(plan, !dim), plan_get_panel_extent(plan));
    /* A device is sent two offsets for each index from pageable memory, which blocks its worker. */
    const int64_t bytes = THIN_PARTITION_BYTES / (machine->device_bytes > 0 ? 16 : 1);
    return width <= MAX_THIN_EXTENT ? bytes / plan->problem.element_size / width : 0;
}

void limit_partition_length(struct plan *plan, const struct machine *machine)
{
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int64_t max = max64(MAX_PARTITION, get_thin_partition_length(plan, machine, dim));
        plan->partition[dim] = ceil_div(plan->partition[dim], ceil_div(plan->partition[dim], max));
    }
}

int64_t method_get_panel_width(const struct method *method, const struct problem *problem)
{
    if (method->count_shifts != nullptr) {
        return SHIFT_DEPTH * method->count_shifts(problem);
    }
    return method->get_panel_width != nullptr ? method->get_panel_width(problem) : 0;
}
