/* Interprets operations element by element, checking every access against what was declared. */
#include "tests/support/interpreter.h"

const struct value ALPHA = {0x9E3779B97F4A7C15U, 0x1234567U, .is_defined = true};
const struct value BETA = {0xD1B54A32D192ED03U, 0x7654321U, .is_defined = true};
const struct value ZERO = {0, 0, .is_defined = true};
const struct value MINUS_ONE = {UINT64_MAX, 0, .is_defined = true};
const struct value ONE = {1, 0, .is_defined = true};

struct value value_add_product(struct value sum, struct value x, struct value y)
{
    return (struct value){sum.real + x.real * y.real - x.imaginary * y.imaginary,
                          sum.imaginary + x.real * y.imaginary + x.imaginary * y.real,
                          .is_defined = true};
}

struct value value_conjugate_if(struct value value, bool conjugated)
{
    value.imaginary = conjugated ? -value.imaginary : value.imaginary;
    return value;
}

const char *violation;

void check_invariant(bool holds, const char *invariant)
{
    violation = violation == nullptr && !holds ? invariant : violation;
}

static bool contains(struct interval interval, int64_t index)
{
    return index >= interval.begin && index < interval.end;
}

static struct value *locate_element(struct interpreter *interpreter, const struct region *region,
                                    int64_t row, int64_t column)
{
    static struct value discarded;
    const enum space space = region->space;
    bool inside = contains(region->box[ROWS], row) && contains(region->box[COLUMNS], column);
    int64_t index = 0;
    if (space == WORKSPACE) {
        index = region->offset + row + column * region->ld;
        inside = inside && interval_length(region->segments) > 0 &&
                 index >= step_get_segment(&interpreter->step, region->segments.begin).begin &&
                 index < step_get_segment(&interpreter->step, region->segments.end - 1).end;
    } else {
        index = row + column * interpreter->memory->rows[space];
        const struct view *view = &interpreter->plan->problem.operand[space].view;
        inside = inside &&
                 contains(view_get_local_range(view, interpreter->step.rank, ROWS), row) &&
                 contains(view_get_local_range(view, interpreter->step.rank, COLUMNS), column);
    }
    check_invariant(inside, "an operation stays within its region and its view");
    const bool aliased = space == OPERAND_A && interpreter->plan->problem.in_place;
    struct value *array = space == WORKSPACE
                              ? interpreter->slot
                              : interpreter->memory->operands[aliased ? OPERAND_C : space];
    return inside ? &array[index] : &discarded;
}

/* Row and column are those of the source as the operation sees it. */
static struct value read_element(struct interpreter *interpreter, const struct input *source,
                                 int64_t row, int64_t column)
{
    const struct value *value =
        locate_element(interpreter, &source->region, source->transposed ? column : row,
                       source->transposed ? row : column);
    check_invariant(value->is_defined, "nothing is read before it is written");
    return value_conjugate_if(*value, source->conjugated);
}

struct value value_invert(struct value x)
{
    /* Newton's iteration doubles the number of correct bits, which starts at three. */
    const uint64_t norm = x.real * x.real + x.imaginary * x.imaginary;
    uint64_t inverse = norm;
    for (int i = 0; i < 5; i++) {
        inverse *= 2 - norm * inverse;
    }
    check_invariant(norm % 2 == 1, "only diagonal elements are inverted");
    return (struct value){x.real * inverse, -x.imaginary * inverse, .is_defined = true};
}

static struct value get_scalar(const struct interpreter *interpreter, enum scalar scalar)
{
    const struct value values[] = {ZERO,
                                   ONE,
                                   MINUS_ONE,
                                   interpreter->alpha,
                                   value_conjugate_if(interpreter->alpha, true),
                                   interpreter->beta};
    return values[scalar];
}

/* Independent of mask_get_range, which the kernels use. */
static int64_t get_diagonal(const struct mask *mask, int64_t row, int64_t column)
{
    return axis_get_global_index(&mask->axis[ROWS], mask->coordinate[ROWS], row) -
           axis_get_global_index(&mask->axis[COLUMNS], mask->coordinate[COLUMNS], column);
}

static bool is_selected(const struct mask *mask, int64_t row, int64_t column)
{
    return contains(mask->band, get_diagonal(mask, row, column));
}

static void update_element(struct interpreter *interpreter, const struct operation *operation,
                           const int64_t *indices, struct value value)
{
    const struct mask *mask = step_get_mask(&interpreter->step, operation);
    if (mask != nullptr && operation->masked == MASKED_TARGET &&
        !is_selected(mask, indices[ROWS], indices[COLUMNS])) {
        return;
    }
    struct value *target =
        locate_element(interpreter, &operation->target, indices[ROWS], indices[COLUMNS]);
    check_invariant(!target->is_updated || operation->target.space == WORKSPACE ||
                        !interpreter->plan->problem.routine->is_elementwise,
                    "an elementwise routine writes each element once");
    const struct update_factors factors = update_factors[operation->update];
    if (factors.target == SCALAR_ZERO && operation->kernel != KERNEL_REAL) {
        check_invariant(!target->is_defined || operation->target.space != WORKSPACE,
                        "a slot's element is written once");
    } else {
        check_invariant(target->is_defined, "nothing is read before it is written");
    }
    const struct value scaled =
        value_add_product(ZERO, get_scalar(interpreter, factors.target), *target);
    *target = operation->kernel == KERNEL_REAL
                  ? (struct value){target->real, .is_defined = true}
                  : value_add_product(scaled, get_scalar(interpreter, factors.value), value);
    target->is_updated = true;
}

/* The source and target index of the `position`th element of a run list. */
static struct run resolve_index(const struct interpreter *interpreter,
                                const struct operation *operation, int dim, int64_t position)
{
    const struct run *run = step_get_run(&interpreter->step, operation->runs[dim].begin);
    int64_t rest = position;
    int64_t iteration = 0;
    for (; rest >= run->length; run = run_get_next(run, &iteration)) {
        rest -= run->length;
    }
    const struct run found = run_get_iteration(run, iteration);
    return (struct run){.from = operation->packing == PACKED_SOURCE ? position : found.from + rest,
                        .to = operation->packing == PACKED_TARGET ? position : found.to + rest,
                        .length = 1};
}

static void run_copy(struct interpreter *interpreter, const struct operation *operation)
{
    for (int64_t j = 0; j < step_count_run_indices(&interpreter->step, operation->runs[COLUMNS]);
         j++) {
        const struct run column = resolve_index(interpreter, operation, COLUMNS, j);
        for (int64_t i = 0; i < step_count_run_indices(&interpreter->step, operation->runs[ROWS]);
             i++) {
            const struct run row = resolve_index(interpreter, operation, ROWS, i);
            update_element(interpreter, operation, (int64_t[]){row.to, column.to},
                           read_element(interpreter, &operation->a, row.from, column.from));
        }
    }
}

static struct interval get_op_box(const struct input *source, int dim)
{
    return source->region.box[dim ^ source->transposed];
}

static struct value compute_dot(struct interpreter *interpreter, const struct operation *operation,
                                int64_t i, int64_t j)
{
    const struct input *a = &operation->a;
    const struct input *b = &operation->b;
    const int64_t k = interval_length(get_op_box(a, COLUMNS));
    check_invariant(k == interval_length(get_op_box(b, ROWS)), "A and B agree on k");
    check_invariant((a->transposed || !a->conjugated) && (b->transposed || !b->conjugated),
                    "BLAS is asked to conjugate only what it transposes");
    struct value sum = ZERO;
    const struct mask *mask = step_get_mask(&interpreter->step, operation);
    const int64_t row = get_op_box(a, ROWS).begin + i;
    const int64_t column = get_op_box(b, COLUMNS).begin + j;
    for (int64_t l = 0; l < k; l++) {
        const int64_t a_term = get_op_box(a, COLUMNS).begin + l;
        const int64_t b_term = get_op_box(b, ROWS).begin + l;
        if (operation->masked == MASKED_A && !is_selected(mask, row, a_term)) {
            continue;
        }
        struct value x = read_element(interpreter, a, row, a_term);
        const struct value y = read_element(interpreter, b, b_term, column);
        if (operation->masked == MASKED_A && mask->has_real_diagonal &&
            get_diagonal(mask, row, a_term) == 0) {
            x.imaginary = 0;
        }
        check_invariant(operation->masked != MASKED_B || is_selected(mask, b_term, column) ||
                            (y.real == 0 && y.imaginary == 0),
                        "b holds zeroes outside its mask");
        sum = value_add_product(sum, x, y);
    }
    return sum;
}

static void update_tile(struct interpreter *interpreter, const struct operation *operation)
{
    const struct view *c = &interpreter->plan->problem.operand[OPERAND_C].view;
    const struct interval *box = operation->target.box;
    check_invariant(operation->target.space == WORKSPACE ||
                        (interval_length(view_get_tile_range(c, ROWS, box[ROWS])) == 1 &&
                         interval_length(view_get_tile_range(c, COLUMNS, box[COLUMNS])) == 1),
                    "a multiply or scale writes one tile");
    const struct value constant = operation->kernel == KERNEL_SET ? ONE : ZERO;
    for (int64_t j = 0; j < interval_length(box[COLUMNS]); j++) {
        for (int64_t i = 0; i < interval_length(box[ROWS]); i++) {
            update_element(interpreter, operation,
                           (int64_t[]){box[ROWS].begin + i, box[COLUMNS].begin + j},
                           kernels[operation->kernel].input_count == 2
                               ? compute_dot(interpreter, operation, i, j)
                               : constant);
        }
    }
}

static void run_normal(struct interpreter *interpreter, const struct operation *operation)
{
    struct operation step = *operation;
    const struct interval *box = operation->a.region.box;
    step.a.transposed = step.a.conjugated = true;
    for (int64_t j = 0; j < interval_length(box[COLUMNS]); j++) {
        const struct value factor = compute_dot(interpreter, &step, j, 0);
        for (int64_t i = 0; i < interval_length(box[ROWS]); i++) {
            const struct value element = read_element(interpreter, &operation->a,
                                                      box[ROWS].begin + i, box[COLUMNS].begin + j);
            update_element(
                interpreter, &step,
                (int64_t[]){step.target.box[ROWS].begin + i, step.target.box[COLUMNS].begin},
                value_add_product(ZERO, element, factor));
        }
        step.update = UPDATE_ADD;
    }
}

/* Element `index` of vector `vector`, in a region that a solve substitutes along `dim`. */
static struct value *locate_in_vector(struct interpreter *interpreter, const struct region *region,
                                      int dim, int64_t vector, int64_t index)
{
    return locate_element(interpreter, region,
                          region->box[ROWS].begin + (dim == ROWS ? index : vector),
                          region->box[COLUMNS].begin + (dim == ROWS ? vector : index));
}

/* The coefficient of unknown `l` in equation `j`, which is undefined outside the mask. */
static struct value read_coefficient(struct interpreter *interpreter,
                                     const struct operation *operation, int64_t j, int64_t l)
{
    const struct mask *mask = step_get_mask(&interpreter->step, operation);
    if (operation->masked == MASKED_A) {
        return is_selected(mask, j, l) ? read_element(interpreter, &operation->a, j, l)
                                       : (struct value){};
    }
    return is_selected(mask, l, j) ? read_element(interpreter, &operation->b, l, j)
                                   : (struct value){};
}

static void run_solve(struct interpreter *interpreter, const struct operation *operation)
{
    const int dim = operation->masked == MASKED_A ? ROWS : COLUMNS;
    const struct region *target = &operation->target;
    const struct input *source = dim == ROWS ? &operation->b : &operation->a;
    const int64_t order = interval_length(target->box[dim]);
    const bool is_forward =
        (step_get_mask(&interpreter->step, operation)->band.begin < 0) == (dim == COLUMNS);
    const struct value alpha = get_scalar(interpreter, update_factors[operation->update].value);
    check_invariant(!source->transposed && !source->conjugated, "a solve's vectors have no op");
    for (int64_t i = 0; i < interval_length(target->box[!dim]); i++) {
        for (int64_t position = 0; position < order; position++) {
            const int64_t j = is_forward ? position : order - 1 - position;
            struct value sum = ZERO;
            for (int64_t l = 0; l < order; l++) {
                sum = l == j ? sum
                             : value_add_product(sum,
                                                 *locate_in_vector(interpreter, target, dim, i, l),
                                                 read_coefficient(interpreter, operation, j, l));
            }
            const struct value value = *locate_in_vector(interpreter, &source->region, dim, i, j);
            check_invariant(value.is_defined, "nothing is read before it is written");
            sum = value_add_product(value_add_product(ZERO, MINUS_ONE, sum), alpha, value);
            const struct value pivot = read_coefficient(interpreter, operation, j, j);
            *locate_in_vector(interpreter, target, dim, i, j) =
                value_add_product(ZERO, sum, value_invert(pivot.is_defined ? pivot : ONE));
        }
    }
}

void interpret_kernel(struct interpreter *interpreter, const struct operation *operation)
{
    static void (*const implementations[KERNEL_COUNT])(struct interpreter *,
                                                       const struct operation *) = {
        [KERNEL_GEMM] = update_tile,  [KERNEL_GEMV] = update_tile, [KERNEL_NORMAL] = run_normal,
        [KERNEL_PACK] = run_copy,     [KERNEL_ADD] = run_copy,     [KERNEL_SCALE] = update_tile,
        [KERNEL_GEMMT] = update_tile, [KERNEL_SOLVE] = run_solve,  [KERNEL_SET] = update_tile,
        [KERNEL_REAL] = update_tile};
    implementations[operation->kernel](interpreter, operation);
}
