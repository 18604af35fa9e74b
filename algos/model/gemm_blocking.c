/* The blocking policy of GEMM: starts from the sizes at which BLAS runs fastest. */
#include "algos/layout/integers.h"
#include "algos/layout/saturating.h"
#include "algos/model/blocking_policy.h"

/* OpenBLAS cuts k into blocks of 256 or 384, and passes over C once for each. */
enum { PANEL = 256, NARROW_PANEL = 128, UNCOPIED_PANEL = 1536, DEVICE_PANEL = 4096 };

enum {
    MIN_EXTENT = 32,
    /* A step of this much work, some milliseconds, amortizes its overheads. */
    STEP_FLOPS = 1 << 27,
    /* So do panels of this size, beside a small stationary operand. */
    MIN_PANEL_ELEMENTS = 1 << 17,
    /* A panel dimension of at most this many panels keeps the fastest panel width. */
    MAX_SMALL_PANELS = 64,
};

static int64_t get_fastest_panel(const struct plan *plan, const struct machine *machine)
{
    const int64_t preferred = method_get_panel_width(plan->method, &plan->problem);
    if (preferred > 0) {
        return min64(MAX_PANEL_WIDTH, preferred);
    }
    if (machine->device_bytes > 0) {
        /* A device traverses C once per panel, and uses whole tiles of an in-place input. */
        const int dim = get_stored_dim(&plan->problem, OPERAND_A, DIMENSION_K);
        return min64(DEVICE_PANEL, plan->problem.operand[OPERAND_A].view.tile[dim]);
    }
    const bool copies = plan->method->bound_slot_elements(plan) > 0;
    if (copies && !machine->one_host) {
        /* The first panel's broadcast overlaps no computation, so use narrow panels. */
        return plan_get_panel_extent(plan) < 64 * (int64_t)PANEL ? NARROW_PANEL : PANEL;
    }
    const int64_t area = multiply_saturating(plan->partition[ROWS], plan->partition[COLUMNS]);
    const int64_t amortizing = STEP_FLOPS / 2 / area / PANEL * PANEL;
    return min64(MAX_PANEL_WIDTH, max64(copies ? PANEL : UNCOPIED_PANEL, amortizing));
}

/* Widens the panel if the stationary operand is so small that steps would be many and short. */
static int64_t choose_panel(const struct plan *plan, const struct machine *machine)
{
    const int64_t width = MIN_PANEL_ELEMENTS / (plan->partition[ROWS] + plan->partition[COLUMNS]);
    const int64_t max = min64(MAX_PANEL_WIDTH, plan_get_panel_extent(plan) / MAX_SMALL_PANELS);
    return max64(get_fastest_panel(plan, machine), min64(width, max) / PANEL * PANEL);
}

static bool halve_size(int64_t *size)
{
    const bool is_large = *size > MIN_EXTENT;
    *size = is_large ? ceil_div(*size, 2) : *size;
    return is_large;
}

/* The longer partition, unless slots do not depend on it. */
static int64_t *select_partition(struct plan *plan)
{
    const int longer = plan->partition[ROWS] > plan->partition[COLUMNS] ? ROWS : COLUMNS;
    struct plan trial = *plan;
    halve_size(&trial.partition[longer]);
    auto bound = plan->method->bound_slot_elements;
    const bool shrinks = bound(&trial) < bound(plan);
    return &plan->partition[shrinks || plan->partition[!longer] <= MIN_EXTENT ? longer : !longer];
}

/* A narrow panel of k costs little, whereas each further partition moves an operand again. */
static bool shrink_k(struct plan *plan, const struct planner_options *options, int64_t min)
{
    const bool can_reduce =
        options->panel == 0 && plan_get_panel_dimension(plan) == DIMENSION_K && plan->panel > min;
    if (can_reduce) {
        plan->panel = max64(min, plan->panel > PANEL ? plan->panel / 2 / PANEL * PANEL
                                                     : plan->panel - NARROW_PANEL / 2);
    }
    return can_reduce;
}

static bool halve_largest(struct plan *plan, const struct planner_options *options)
{
    int64_t *partition = select_partition(plan);
    const bool is_automatic = options->panel == 0;
    return (is_automatic && plan->panel > *partition && halve_size(&plan->panel)) ||
           halve_size(partition) || (is_automatic && halve_size(&plan->panel));
}

/* A step has one operation for each tile of C's partition and each circular shift. */
static void limit_partition_tiles(struct plan *plan)
{
    auto count_shifts = plan->method->count_shifts;
    const int64_t shift_count = count_shifts != nullptr ? count_shifts(&plan->problem) : 1;
    const int64_t *tile = plan_get_stationary_view(plan)->tile;
    for (int64_t *partition = plan->partition;;) {
        const int64_t row_count = ceil_div(partition[ROWS], tile[ROWS]);
        const int64_t column_count = ceil_div(partition[COLUMNS], tile[COLUMNS]);
        if (row_count * column_count <= max64(1, MAX_STEP_TILES / shift_count)) {
            return;
        }
        const int dim = row_count > column_count ? ROWS : COLUMNS;
        partition[dim] = ceil_div(max64(row_count, column_count), 2) * tile[dim];
    }
}

/* Removes tiles until a stationary partition and two steps' panels fit on the device. */
static void fit_device(struct plan *plan, double device_bytes)
{
    const int64_t *tile = plan_get_stationary_view(plan)->tile;
    for (int64_t *partition = plan->partition;;) {
        const double rows = (double)partition[ROWS];
        const double columns = (double)partition[COLUMNS];
        const double elements = rows * columns + 2 * (rows + columns) * (double)plan->panel;
        const bool prefers_rows = rows > columns || partition[COLUMNS] <= tile[COLUMNS];
        const int dim = partition[ROWS] > tile[ROWS] && prefers_rows ? ROWS : COLUMNS;
        if (elements * plan->problem.element_size <= device_bytes || partition[dim] <= tile[dim]) {
            return;
        }
        partition[dim] = (partition[dim] - 1) / tile[dim] * tile[dim];
    }
}

static void choose_sizes(struct plan *plan, const struct planner_options *options)
{
    const struct machine *machine = &options->machine;
    const bool is_by_tile = plan->method->stationary == OPERAND_C;
    /* Otherwise a step has few tasks, so each worker needs a step. */
    set_window_size(plan, options, is_by_tile ? 0 : machine->workers + 1);
    limit_partition_length(plan, machine);
    if (is_by_tile) {
        limit_partition_tiles(plan);
    }
    const int64_t extent = plan_get_panel_extent(plan);
    if (extent > 1) {
        const int64_t width = options->panel > 0 ? options->panel : choose_panel(plan, machine);
        plan->panel = min64(extent, max64(1, width));
    }
    if (machine->device_bytes > 0 && plan->panel > 1) {
        fit_device(plan, machine->device_bytes);
    }
}

static bool shrink_sizes(struct plan *plan, const struct planner_options *options)
{
    /* Smaller partitions multiply the steps, and save little beside a step's descriptors. */
    const bool is_small = max64(plan->partition[ROWS], plan->partition[COLUMNS]) <= NARROW_PANEL;
    return shrink_window(plan, options, DEFAULT_WINDOW_SIZE) || shrink_k(plan, options, PANEL) ||
           shrink_window(plan, options, 2) || shrink_k(plan, options, NARROW_PANEL) ||
           (is_small && shrink_window(plan, options, 1)) || halve_largest(plan, options) ||
           shrink_window(plan, options, 1);
}

const struct blocking_policy gemm_blocking = {choose_sizes, shrink_sizes, 0.25, 64 << 20};
