/* Splits the matrix into a grid of parts, each of which writes a separate array. */
#include "algos/patterns/gemv_split.h"

#include "algos/layout/integers.h"
#include "algos/layout/saturating.h"

/* A smaller part does not amortize a task, and a few parts suffice to overlap a message. */
enum { MIN_PART_ELEMENTS = 1 << 15, MAX_OVERLAP = 4, PART_ALIGNMENT = 16 };

struct region allocate_vector(struct step *step, int64_t length, int64_t segment_count)
{
    struct region vector = {WORKSPACE, {{0, length}, {0, 1}}, step->elements, length, {0, 0}};
    vector.segments = step_add_segments(step, length, segment_count);
    return vector;
}

void emit_vector_copy(struct step *step, struct region source, struct region target,
                      enum update_mode update)
{
    struct operation copy = {.kernel = KERNEL_ADD, .a.region = source, .target = target};
    copy.update = update;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int64_t first = step->runs.count;
        const struct interval from = source.box[dim];
        const struct run run = {from.begin, target.box[dim].begin, .length = interval_length(from)};
        step_add_run(step, first, run);
        copy.runs[dim] = (struct interval){first, first + 1};
    }
    step_add(step, &copy);
}

/* Restricts the region to the `index`th of `count` ranges on `dim`. */
static void restrict_region(struct region *region, int dim, int64_t index, int64_t count)
{
    struct interval *box = &region->box[dim];
    const int64_t length = round_up(ceil_div(interval_length(*box), count), PART_ALIGNMENT);
    box->begin = min64(box->end, box->begin + index * length);
    box->end = min64(box->end, box->begin + length);
}

/* The same for a vector, which then depends only on the segments that hold the range. */
static void restrict_vector(const struct step *step, struct region *region, int dim, int64_t index,
                            int64_t count)
{
    restrict_region(region, dim, index, count);
    const int64_t stride = dim == ROWS ? 1 : region->ld;
    const int64_t first = region->offset + region->box[dim].begin * stride;
    const int64_t last = region->offset + (region->box[dim].end - 1) * stride;
    struct interval *segments = &region->segments;
    while (!step->out_of_memory && interval_length(*segments) > 1 &&
           step_get_segment(step, segments->begin).end <= first) {
        segments->begin++;
    }
    while (!step->out_of_memory && interval_length(*segments) > 1 &&
           step_get_segment(step, segments->end - 1).begin > last) {
        segments->end--;
    }
}

/* Sets the part counts along m and along k. */
static void count_parts(const struct plan *plan, const struct operation *product, int64_t *counts)
{
    const int64_t m = interval_length(product->target.box[ROWS]);
    const int64_t k = interval_length(product->a.region.box[COLUMNS ^ product->a.transposed]);
    const int64_t max_count = max64(1, multiply_saturating(m, k) / MIN_PART_ELEMENTS);
    const bool is_normal = product->kernel == KERNEL_NORMAL;
    counts[ROWS] = min64(MAX_OVERLAP, interval_length(product->target.segments));
    counts[COLUMNS] = min64(MAX_OVERLAP, max64(1, interval_length(product->b.region.segments)));
    if (is_normal || counts[ROWS] * counts[COLUMNS] > max_count) {
        counts[ROWS] = counts[COLUMNS] = 1;
    }
    /* Workers get whole columns of the stored matrix, unless there are few. */
    const int column_dim = COLUMNS ^ product->a.transposed;
    const bool is_narrow = (column_dim == ROWS ? m : k) < 64 * (int64_t)plan->workers && !is_normal;
    const int dim = column_dim ^ is_narrow;
    counts[dim] = round_up(counts[dim], min64(max_count, max64(1, plan->workers)));
}

/* Restricts `part` to the `index`th part, and its target to that part's rows. False if empty. */
static bool select_part(const struct step *step, const int64_t *counts, int64_t index,
                        struct operation *part)
{
    const int64_t i = index / counts[COLUMNS];
    const int64_t j = index % counts[COLUMNS];
    restrict_vector(step, &part->target, ROWS, i, counts[ROWS]);
    restrict_region(&part->a.region, ROWS ^ part->a.transposed, i, counts[ROWS]);
    restrict_region(&part->a.region, COLUMNS ^ part->a.transposed, j, counts[COLUMNS]);
    if (part->kernel == KERNEL_GEMM) {
        restrict_vector(step, &part->b.region, ROWS ^ part->b.transposed, j, counts[COLUMNS]);
    }
    return interval_length(part->a.region.box[ROWS]) > 0 &&
           interval_length(part->a.region.box[COLUMNS]) > 0;
}

static void emit_parts(const struct operation *product, const int64_t *counts, struct step *out)
{
    int64_t next = out->operations.count;
    for (int64_t i = 0; i < counts[ROWS] * counts[COLUMNS]; i++) {
        struct operation part = *product;
        if (select_part(out, counts, i, &part)) {
            part.target = allocate_vector(out, interval_length(part.target.box[ROWS]), 1);
            part.is_independent = true;
            step_add(out, &part);
        }
    }
    for (int64_t i = 0; i < counts[ROWS] * counts[COLUMNS] && !out->out_of_memory; i++) {
        struct operation part = *product;
        if (select_part(out, counts, i, &part)) {
            emit_vector_copy(out, step_get_operation(out, next++)->target, part.target,
                             i % counts[COLUMNS] == 0 ? UPDATE_OVERWRITE : UPDATE_ADD);
        }
    }
}

void emit_split_gemv(const struct plan *plan, const struct operation *product, struct step *out)
{
    if (interval_length(product->target.box[ROWS]) == 0) {
        return;
    }
    if (interval_length(product->a.region.box[COLUMNS ^ product->a.transposed]) == 0) {
        const struct operation clear = {
            .kernel = KERNEL_SCALE, .target = product->target, .update = UPDATE_OVERWRITE};
        step_add(out, &clear);
        return;
    }
    int64_t counts[2] = {1, 1};
    if (plan_get_panel_extent(plan) == 1) {
        count_parts(plan, product, counts);
    }
    if (counts[ROWS] * counts[COLUMNS] == 1) {
        step_add(out, product);
    } else {
        emit_parts(product, counts, out);
    }
}

double bound_gemv_parts(const struct plan *plan, int64_t length)
{
    return (double)length * (MAX_OVERLAP + plan->workers);
}

double bound_split_gemv(const struct plan *plan, int64_t length)
{
    const bool is_parallel = plan->workers > 1 || problem_count_ranks(&plan->problem) != 1;
    const bool is_split = plan_get_panel_extent(plan) == 1 && is_parallel;
    return is_split ? bound_gemv_parts(plan, length) : 0;
}
