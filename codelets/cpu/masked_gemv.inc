/* GEMMT on a few vectors, for a masked a. Packing would take as long as the product, so only the
 * edges of the mask are packed, and GEMV reads the rest. */

/* A strip stays in cache for the vectors after the first. */
enum { MASKED_STRIP_WIDTH = 32 };

static void run_gemv_by_column(const struct kernel_call *call)
{
    struct kernel_call part = *call;
    for (int64_t j = 0; j < call->n; j++) {
        part.b.data = get_column_data(&call->b, j);
        part.target.data = get_column_data(&call->target, j);
        run_gemv(&part);
    }
}

/* Adds the terms of a box of op(a). */
static void add_box_product(const struct kernel_call *call, const struct interval *box,
                            cpu_kernel *kernel)
{
    struct kernel_call part = *call;
    part.m = interval_length(box[ROWS]);
    part.k = interval_length(box[COLUMNS]);
    if (part.m == 0 || part.k == 0) {
        return;
    }
    part.a.data = (element *)make_panel_source(&call->a, ROWS, box[ROWS], box[COLUMNS]).data;
    part.b.data = (element *)call->b.data + box[COLUMNS].begin * kernel_call_get_increment(call);
    part.target.data = (element *)call->target.data + box[ROWS].begin;
    part.origin[ROWS] += box[ROWS].begin;
    part.origin[COLUMNS] += box[COLUMNS].begin;
    part.beta = 1;
    kernel(&part);
}

static void run_masked_gemv(const struct kernel_call *call)
{
    const int dim = call->a.transposed ? COLUMNS : ROWS; /* along which op(a) is contiguous */
    const int64_t size[2] = {call->m, call->k};
    const struct interval all = {0, size[dim]};
    struct staircase staircase = staircase_make(call, dim, 0);
    run_scale(call);
    for (int64_t first = 0; first < size[!dim]; first += MASKED_STRIP_WIDTH) {
        struct interval box[2];
        box[!dim] = get_block(first, MASKED_STRIP_WIDTH, size[!dim]);
        const struct interval left = staircase_get_range(&staircase, first);
        const struct interval right = staircase_get_range(&staircase, box[!dim].end - 1);
        const struct interval used =
            intersect_intervals(all, (struct interval){left.begin, right.end});
        /* A diagonal that is taken as real is at an edge of the band. */
        const int margin = call->mask->has_real_diagonal;
        const struct interval inner = intersect_intervals(
            used, (struct interval){min64(used.end, right.begin + margin), left.end - margin});
        const int64_t bounds[] = {used.begin, inner.begin, inner.end, used.end};
        for (int i = 0; i < 3; i++) {
            box[dim] = (struct interval){bounds[i], bounds[i + 1]};
            add_box_product(call, box, i == 1 ? run_gemv_by_column : run_gemmt);
        }
    }
}

static void run_masked_product(const struct kernel_call *call)
{
    const bool is_gemv =
        call->n <= MAX_GEMV_COLUMNS && call->m > 0 && call->k > 0 && is_masked(call, MASKED_A);
    (is_gemv ? run_masked_gemv : run_gemmt)(call);
}
