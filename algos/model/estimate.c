/* Samples a few steps of a few ranks, and extrapolates their cost to the whole schedule. */
#include "algos/model/estimate.h"

#include <math.h>

#include "algos/layout/integers.h"
#include "algos/model/links.h"
#include "algos/model/resource_usage.h"
#include "algos/schedule/runs.h"

enum { MAX_SAMPLE_RANKS = 4, SAMPLE_STEPS = 6 };

/* In a small problem the sampled ranks may be almost idle, while others have a few messages. */
enum { SAMPLE_MARGIN = 8 };

/* Nominal overheads of one core, and nominal parameters of a network. */
static const double OPERATION_SECONDS = 4e-6;
static const double RUN_SECONDS = 10e-9; /* to start a run or a column of a copy */
static const double LINK_BYTES = 0.125e9;
static const double LATENCY = 50e-6;
static const double CACHE_BYTES = 1 << 20;

/* Rounds of one partner each leave links idle; measured on a ring of eight. */
static const double ROUND_IDLE_FACTOR = 1.25;

/* If C is communicated, a step's data is broadcast and then reduced, through few roots. Without
 * overlap that takes this multiple of its time on the busiest link; fitted to the simulator. */
static const double REDUCTION_FACTOR = 3;

/* Computation and communication slow each other by this fraction of the shorter. */
static const double INTERFERENCE = 0.05;

/* A link of unknown speed may be this many times slower or faster than the nominal one. */
static const double LINK_UNCERTAINTY = 30;

/* Keeps a slot's size in bytes representable. */
static constexpr double MAX_SLOT_ELEMENTS = 0x1p58;

/* One rank's totals over the sampled steps. */
struct sample_totals {
    double seconds, operations;
    double links[2][2 * TORUS_MAX_DIMENSIONS]; /* outgoing and incoming elements */
};

struct machine machine_fill_defaults(const struct machine *machine)
{
    struct machine filled = *machine;
    filled.workers = filled.workers > 0 ? filled.workers : 1;
    const double nominal_flops = NOMINAL_RATES.flops * filled.workers;
    filled.rank_flops = machine->rank_flops > 0 ? machine->rank_flops : nominal_flops;
    filled.link_bytes = machine->link_bytes > 0 ? machine->link_bytes : LINK_BYTES;
    filled.latency = machine->latency > 0 ? machine->latency : LATENCY;
    filled.cache_bytes = machine->cache_bytes > 0 ? machine->cache_bytes : CACHE_BYTES;
    return filled;
}

static struct kernel_rates get_rates(enum precision precision, const struct machine *machine)
{
    const struct machine filled = machine_fill_defaults(machine);
    const int speedup = precision == PRECISION_S || precision == PRECISION_C ? 2 : 1;
    return (struct kernel_rates){filled.rank_flops * speedup, NOMINAL_RATES.bytes * filled.workers};
}

double estimate_operation_seconds(const struct problem *problem, const struct machine *machine,
                                  const struct step *step, const struct operation *operation)
{
    const enum precision precision = problem_get_precision_index(problem);
    struct kernel_rates rates = get_rates(precision, machine);
    if (operation_is_message(operation)) {
        /* The receiver's core copies the data. */
        const int64_t length = interval_length(step_get_segment(step, operation->message.segment));
        const struct kernel_shape copy = {KERNEL_PACK, precision, length,
                                          .n = operation->kind == OPERATION_RECEIVE};
        return OPERATION_SECONDS + kernel_estimate_seconds(copy, rates);
    }
    const struct kernel_shape shape = operation_get_shape(step, operation, precision);
    int64_t starts = 0;
    if (kernels[shape.id].is_copy) {
        const int64_t row_runs = runs_count_traversed(step, operation->runs[ROWS]);
        const bool is_strided = operation->a.transposed || row_runs > shape.m / 16;
        rates.bytes /= is_strided ? 1.5 : 1;
        starts = shape.n + row_runs + runs_count_traversed(step, operation->runs[COLUMNS]);
    }
    return OPERATION_SECONDS + (double)starts * RUN_SECONDS + kernel_estimate_seconds(shape, rates);
}

static void add_step(struct sample_totals *totals, const struct problem *problem,
                     const struct machine *machine, const struct step *step)
{
    totals->operations += (double)step->operations.count;
    for (int64_t i = 0; i < step->operations.count && !step->out_of_memory; i++) {
        const struct operation *operation = step_get_operation(step, i);
        const struct message *message = &operation->message;
        totals->seconds += estimate_operation_seconds(problem, machine, step, operation);
        if (operation_is_message(operation)) {
            const bool is_receive = operation->kind == OPERATION_RECEIVE;
            const int ranks[2] = {step->rank, message->peer};
            const double load = (double)interval_length(step_get_segment(step, message->segment));
            links_add_route(&problem->network, ranks[is_receive], ranks[!is_receive], load,
                            totals->links[is_receive], false);
        }
    }
}

/* The owners of the operands' first elements have the most data. A rank far from the diagonal has
 * the longest route in a skew or a transposition. */
static int sample_ranks(const struct problem *problem, int *ranks)
{
    int count = 0;
    for (int i = 0; i <= OPERAND_COUNT; i++) {
        const bool is_owner = i < OPERAND_COUNT && problem_uses_operand(problem, i);
        const struct view *view = &problem->operand[is_owner ? i : OPERAND_C].view;
        const int *size = view->grid.size;
        const int dim = size[ROWS] > 1 ? ROWS : COLUMNS;
        const int coordinate = axis_get_owner(&view->axis[dim], 0) + (is_owner ? 0 : size[dim] / 2);
        const int rank = grid_get_rank(&view->grid, dim, coordinate % size[dim],
                                       axis_get_owner(&view->axis[!dim], 0));
        bool is_listed = false;
        for (int j = 0; j < count; j++) {
            is_listed = is_listed || ranks[j] == rank;
        }
        ranks[count] = rank;
        count += !is_listed;
    }
    return count;
}

/* Returns pairs of consecutive steps, evenly spread, since steps often alternate. */
static int64_t get_sampled_step(const struct plan *plan, int64_t sample)
{
    const int64_t step_count = plan_count_steps(plan);
    if (step_count <= SAMPLE_STEPS) {
        return sample;
    }
    const int64_t numerator = sample / 2 * 2 + 1;
    const int64_t period = plan_count_partition_steps(plan);
    if (problem_reads_output(&plan->problem) && period > SAMPLE_STEPS) {
        /* The work changes linearly within each partition, so spread the pairs over that too. */
        const int64_t partition = step_count / period / SAMPLE_STEPS * numerator;
        return partition * period + (period - 2) * numerator / SAMPLE_STEPS + sample % 2;
    }
    const int64_t span = step_count - 2;
    const int64_t index = span / SAMPLE_STEPS * numerator +
                          span % SAMPLE_STEPS * numerator / SAMPLE_STEPS + sample % 2;
    /* Every pair can fall on the last panel of a partition, which is narrower than the rest. */
    const bool is_last_panel =
        period > SAMPLE_STEPS && !plan->method->uses_submatrices && (index + 1) % period == 0;
    return is_last_panel ? index - 2 : index;
}

static void sample_rank(const struct plan *plan, const struct machine *machine, int rank,
                        struct cost_estimate *estimate, struct resource_usage *usage)
{
    const struct problem *problem = &plan->problem;
    const int64_t steps = plan_count_steps(plan);
    struct sample_totals totals = {};
    struct step step = {};
    for (int64_t sample = 0; sample < min64(steps, SAMPLE_STEPS) && !step.out_of_memory; sample++) {
        plan_emit_step(plan, rank, get_sampled_step(plan, sample), &step);
        add_step(&totals, problem, machine, &step);
        usage_add_step(usage, &step);
    }
    estimate->out_of_memory |= step.out_of_memory;
    estimate->exceeds_segment_limit |= step.exceeds_segment_limit;
    step_free(&step);
    const double scale = fmax(1, (double)steps / SAMPLE_STEPS);
    for (int i = 0; i < count_links_per_rank(&problem->network); i++) {
        const double load = scale * fmax(totals.links[0][i], totals.links[1][i]);
        estimate->link_bytes = fmax(estimate->link_bytes, load * problem->element_size);
    }
    estimate->busy_seconds = fmax(estimate->busy_seconds, scale * totals.seconds);
    const double operations = scale * totals.operations * problem_count_ranks(problem);
    estimate->operations = fmax(estimate->operations, operations);
}

/* The time for a step's data to cross its links in sequence, with `step_bytes` on the busiest. */
static double estimate_pipeline_latency(const struct plan *plan, double step_bytes, double latency,
                                        double link_bytes)
{
    const struct grid *grid = &plan_get_stationary_view(plan)->grid;
    double ring_hops = 0;
    for (int d = 0; d < grid->torus.dimensions; d++) {
        ring_hops += grid->torus.length[d] - 1;
    }
    const bool keeps_c = plan->method->stationary == OPERAND_C;
    const bool shifts = plan->method->count_shifts != nullptr;
    const double hops =
        shifts ? fmax(grid->size[ROWS], grid->size[COLUMNS]) : ring_hops / (keeps_c ? 2 : 1);
    /* Each circular shift moves only its part of the step's data. */
    const double message = fmin((double)(plan->message * plan->problem.element_size),
                                step_bytes / (shifts ? hops : 1));
    return latency + hops * (latency + message / link_bytes);
}

static double estimate_seconds(const struct cost_estimate *estimate, const struct plan *plan,
                               const struct machine *machine, double link_bytes)
{
    const double busy = estimate->busy_seconds;
    if (machine->one_host || estimate->link_bytes == 0) {
        return busy;
    }
    const bool has_rounds = plan->method->single_step_variant != nullptr;
    /* A round in which the rank has no partner takes no time. */
    const double active =
        has_rounds ? fmin(1, (double)estimate->peers / 2 / problem_count_ranks(&plan->problem)) : 1;
    const double steps = fmax(1, active * (double)plan_count_steps(plan));
    const double idle_factor = has_rounds ? ROUND_IDLE_FACTOR : 1;
    const double sending = idle_factor * estimate->link_bytes / link_bytes;
    const double transfer_factor = plan->method->stationary == OPERAND_C ? 1 : REDUCTION_FACTOR;
    const double pipeline = estimate_pipeline_latency(
        plan, estimate->link_bytes / steps, machine_fill_defaults(machine).latency, link_bytes);
    /* The two overlap, but for the first step and a little interference. */
    const double exposed = fmin(1, INTERFERENCE + 1 / steps);
    const double overlapped = fmax(busy, sending) + exposed * fmin(busy, sending) + pipeline;
    /* With few steps in flight, a step waits for the completion of an earlier one. */
    const double serial = busy + transfer_factor * sending + steps * pipeline;
    return steps > plan->window_size ? fmax(overlapped, serial / plan->window_size) : overlapped;
}

struct cost_estimate estimate_plan_cost(const struct plan *plan, const struct machine *machine)
{
    struct cost_estimate estimate = {};
    struct resource_usage usage = {};
    int ranks[MAX_SAMPLE_RANKS] = {};
    /* Most rounds are empty, so sample the variant that merges them. */
    const struct method *variant = plan->method->single_step_variant;
    struct plan sampled = *plan;
    sampled.method = variant != nullptr ? variant : plan->method;
    for (int i = sample_ranks(&plan->problem, ranks) - 1; i >= 0; i--) {
        sample_rank(&sampled, machine, ranks[i], &estimate, &usage);
    }
    if (estimate.out_of_memory) {
        return estimate;
    }
    /* The sample can miss the ranks or steps that do most of the arithmetic. */
    estimate.busy_seconds =
        fmax(estimate.busy_seconds, estimate_lower_bound(&plan->problem, machine) *
                                        (1 - plan->method->saved_flop_fraction));
    estimate.peers = usage.peers;
    if (variant != nullptr && usage.peers > 2) {
        usage.operations = ceil_div(2 * usage.operations, usage.peers);
        usage.segments = ceil_div(2 * usage.segments, usage.peers);
        usage.peers = 2;
    }
    const double link = machine_fill_defaults(machine).link_bytes;
    const double factor = machine->link_bytes > 0 ? 1 : LINK_UNCERTAINTY;
    estimate.switch_margin = machine->one_host ? 0.01 : 0.05;
    estimate.seconds = estimate_seconds(&estimate, plan, machine, link);
    estimate.score = sqrt(estimate_seconds(&estimate, plan, machine, link / factor) *
                          estimate_seconds(&estimate, plan, machine, link * factor));
    const struct resource_usage padded = {
        .slot_elements = (int64_t)fmin(plan->method->bound_slot_elements(plan), MAX_SLOT_ELEMENTS),
        .operations = 2 * usage.operations + SAMPLE_MARGIN,
        .segments = 2 * usage.segments + SAMPLE_MARGIN,
        .peers = 2 * usage.peers + SAMPLE_MARGIN,
        .list_bytes = 2 * usage.list_bytes};
    const int slot_count = (int)min64(plan->window_size, plan_count_steps(plan));
    estimate.workspace_bytes = usage_get_workspace_bytes(&padded, plan, slot_count);
    return estimate;
}

double estimate_arithmetic_seconds(const struct routine *routine, struct kernel_shape shape,
                                   const struct machine *machine)
{
    shape.id = KERNEL_GEMM;
    const double flops = routine_count_products(routine) * kernel_count_flops(shape);
    return flops / get_rates(shape.precision, machine).flops;
}

double estimate_lower_bound(const struct problem *problem, const struct machine *machine)
{
    const struct kernel_shape shape = {KERNEL_GEMM, problem_get_precision_index(problem),
                                       problem_get_gemm_extent(problem, DIMENSION_M),
                                       problem_get_gemm_extent(problem, DIMENSION_N),
                                       .k = problem_get_gemm_extent(problem, DIMENSION_K)};
    const double seconds = estimate_arithmetic_seconds(problem->routine, shape, machine);
    return seconds / problem_count_ranks(problem);
}
