/* Covers a staircase with rectangles: the rows that a wide group of columns has in common, then
 * those of narrower groups, and last those of single columns. */
#include "codelets/kernel/masked_target.h"

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"
#include "codelets/kernel/staircase.h"

enum { SUBGROUP_COUNT = 16, GROUP_WIDTH = SUBGROUP_COUNT * SUBGROUP_COUNT };

struct column_group {
    const struct kernel_call *call;
    struct kernel_callback callback;
    const struct run *rows;
    int row_run_count;
    struct run columns[GROUP_WIDTH]; /* one column each */
    struct interval ranges[GROUP_WIDTH];
};

/* Copies the parts of the row runs whose `to` is in `rows`, and returns their total length. */
static int64_t clip_rows(const struct column_group *group, struct interval rows, struct run *result)
{
    const struct run *run = group->rows;
    for (int count = group->row_run_count; count > 1; count -= count / 2) {
        run += run[count / 2].to <= rows.begin ? count / 2 : 0;
    }
    int64_t total = 0;
    for (; run < group->rows + group->row_run_count && run->to < rows.end; run++) {
        const struct interval part =
            intersect_intervals(rows, (struct interval){run->to, run->to + run->length});
        *result = (struct run){run->from + part.begin - run->to, part.begin,
                               .length = interval_length(part)};
        total += result->length;
        result += result->length > 0;
    }
    return total;
}

static void run_rectangle(const struct column_group *group, struct interval rows, int first,
                          int count)
{
    struct run row_runs[MAX_BATCH_RUNS];
    struct kernel_call part = *group->call;
    part.mask = nullptr;
    part.m = clip_rows(group, rows, row_runs);
    part.n = count;
    part.runs[ROWS] = row_runs;
    part.runs[COLUMNS] = &group->columns[first];
    /* A small copy would spend its time in the fence. */
    part.nontemporal = part.nontemporal && count > SUBGROUP_COUNT;
    if (part.m == 0) {
        return;
    }
    if (!kernels[part.kind].is_copy) {
        array_set_data(&part.target, part.target.data,
                       (int64_t[]){row_runs[0].to, group->columns[first].to},
                       kernel_call_get_element_size(&part));
    }
    group->callback.run(group->callback.user_data, &part);
}

/* Covers the selected elements of `rows` in `count` columns from `first` on. */
/* NOLINTNEXTLINE(misc-no-recursion): it has three levels. */
static void cover_columns(const struct column_group *group, struct interval rows, int first,
                          int count)
{
    const struct interval left = group->ranges[first];
    const struct interval right = group->ranges[first + count - 1];
    rows = intersect_intervals(rows, (struct interval){left.begin, right.end});
    if (interval_length(rows) == 0) {
        return;
    }
    struct interval common = intersect_intervals(rows, (struct interval){right.begin, left.end});
    if (interval_length(common) > 0) {
        run_rectangle(group, common, first, count);
    } else {
        common = (struct interval){rows.end, rows.end};
    }
    const int width = count > SUBGROUP_COUNT ? SUBGROUP_COUNT : 1;
    for (int j = 0; j < count && interval_length(common) < interval_length(rows); j += width) {
        const int subgroup_width = (int)min64(width, count - j);
        cover_columns(group, (struct interval){rows.begin, common.begin}, first + j,
                      subgroup_width);
        cover_columns(group, (struct interval){common.end, rows.end}, first + j, subgroup_width);
    }
}

void split_at_mask(const struct kernel_call *call, struct kernel_callback callback)
{
    if (call->m == 0 || call->n == 0) {
        return;
    }
    const bool is_copy = kernels[call->kind].is_copy;
    const struct run whole[2] = {{.length = call->m}, {.length = call->n}};
    struct column_group group = {call, callback, .rows = is_copy ? call->runs[ROWS] : &whole[ROWS]};
    struct interval rows = {group.rows[0].to, 0};
    for (int64_t total = 0; total < call->m; group.row_run_count++) {
        const struct run *run = &group.rows[group.row_run_count];
        total += run->length;
        rows.end = run->to + run->length;
    }
    const struct run *run = is_copy ? call->runs[COLUMNS] : &whole[COLUMNS];
    struct staircase staircase = staircase_make(call, ROWS, run->to);
    for (int64_t done = 0, within = 0; done < call->n; done += GROUP_WIDTH) {
        const int count = (int)min64(GROUP_WIDTH, call->n - done);
        for (int j = 0; j < count; j++) {
            /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the runs add up to n. */
            group.columns[j] = (struct run){run->from + within, run->to + within, .length = 1};
            group.ranges[j] = staircase_get_range(&staircase, run->to + within);
            within = within + 1 < run->length ? within + 1 : 0;
            run += within == 0;
        }
        cover_columns(&group, rows, 0, count);
    }
}
