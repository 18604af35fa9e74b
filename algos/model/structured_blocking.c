/* The blocking policy for a symmetric or triangular A. Only the dim of C that counts the vectors is
 * cut into partitions, since every panel of A reaches all indices of the other. */
#include "algos/layout/integers.h"
#include "algos/layout/saturating.h"
#include "algos/model/blocking_policy.h"
#include "algos/patterns/structured_factor.h"

enum { MIN_PANEL = 64, NETWORK_PANEL = 128, MAX_PANEL = 256, DEVICE_PANEL = 1024 };

static int64_t choose_panel(const struct plan *plan, const struct machine *machine)
{
    if (plan->method->keeps_factor && !is_solve(&plan->problem)) {
        /* A step is one task. Further steps only serve to occupy workers, or to overlap a network.
         */
        const int step_count = (machine->one_host ? 1 : 4) * (2 * plan->workers - 1);
        const int64_t width = ceil_div(plan_get_panel_extent(plan), max64(1, step_count));
        return min64(MAX_PANEL_WIDTH, max64(MAX_PANEL, width));
    }
    if (machine->device_bytes > 0 && !problem_reads_output(&plan->problem)) {
        return DEVICE_PANEL;
    }
    const int64_t max = machine->one_host ? MAX_PANEL : NETWORK_PANEL;
    if (!is_solve(&plan->problem)) {
        return max;
    }
    const struct axis *axis = &plan->problem.operand[OPERAND_C].view.axis[plan->problem.side];
    if (!machine->one_host && axis->ranks > 1 && axis->block <= MAX_PANEL / axis->ranks) {
        /* One panel is in flight at a time. It uses all links only if every rank is a root. */
        const int64_t cycle = axis->block * axis->ranks;
        return cycle * max64(1, (NETWORK_PANEL + cycle / 2) / cycle);
    }
    /* A rank receives and solves whole diagonal blocks, which is panel / local length of its work.
     * Only a product with many vectors repays that with a wide panel. */
    const int64_t divisor = plan->partition[!plan->problem.side] < MIN_PANEL ? 16 : 6;
    const int64_t length = plan->shares_solve ? axis->size : plan->partition[plan->problem.side];
    return min64(max, round_up(ceil_div(length, divisor), MIN_PANEL));
}

static void choose_sizes(struct plan *plan, const struct planner_options *options)
{
    const struct machine *machine = &options->machine;
    const int side = plan->problem.side;
    set_window_size(plan, options, plan->method->keeps_factor ? machine->workers + 1 : 0);
    limit_partition_length(plan, machine);
    plan->partition[side] = plan_get_max_local_length(plan, side);
    const int64_t *tile = plan_get_stationary_view(plan)->tile;
    const int64_t tile_count =
        max64(1, MAX_STEP_TILES / ceil_div(plan->partition[side], tile[side]));
    plan->partition[!side] =
        min64(plan->partition[!side], multiply_saturating(tile_count, tile[!side]));
    /* Sharing adds a round of messages, which on a network costs more than it saves. */
    const int ring_size = plan_get_stationary_view(plan)->grid.size[side];
    plan->shares_solve =
        machine->one_host && plan->partition[!side] >= MIN_PANEL * (int64_t)ring_size;
    const int64_t width = options->panel > 0 ? options->panel : choose_panel(plan, machine);
    plan->panel = max64(1, min64(plan_get_panel_extent(plan), width));
    /* One core makes all copies on one host, so a second product would only pack X again. */
    plan->looks_ahead = !machine->one_host || machine->workers > 1;
}

/* Halves `*size`, a field of the plan, but not below `min`. If `must_gain`, it does so only where
 * the slot shrinks by half as much, since part of the slot does not depend on that size. */
static bool try_halve(struct plan *plan, int64_t *size, int64_t min, bool must_gain)
{
    const int64_t original = *size;
    const double bound = plan->method->bound_slot_elements(plan);
    *size = max64(min, ceil_div(original, 2));
    const double max_ratio = (1 + (double)*size / (double)original) / 2;
    const bool is_halved =
        *size < original &&
        (!must_gain || plan->method->bound_slot_elements(plan) <= max_ratio * bound);
    *size = is_halved ? *size : original;
    return is_halved;
}

/* Each further partition moves A again, which costs little while A is the smaller operand. */
static bool shrink_sizes(struct plan *plan, const struct planner_options *options)
{
    const int side = plan->problem.side;
    int64_t *partition = &plan->partition[!side];
    int64_t *panel = &plan->panel;
    const int64_t min_panel = options->panel > 0 ? *panel : 1;
    return shrink_window(plan, options, 2) ||
           try_halve(plan, panel, max64(min_panel, NETWORK_PANEL), true) ||
           try_halve(plan, partition, plan->partition[side], true) ||
           try_halve(plan, panel, max64(min_panel, MIN_PANEL), true) ||
           try_halve(plan, partition, 1, true) || try_halve(plan, panel, min_panel, true) ||
           shrink_window(plan, options, 1) || try_halve(plan, partition, 1, false) ||
           try_halve(plan, panel, min_panel, false);
}

const struct blocking_policy structured_blocking = {choose_sizes, shrink_sizes, 0.25, 64 << 20};
