/* target = alpha source + beta target, along runs, in what CUDA and OpenCL C have in common.
 *
 * The libraries' own transpositions multiply by one, which loses infinities and the bits of NaNs,
 * and take a launch for each pair of runs. The including file defines REAL, GLOBAL and FUNCTION. */

FUNCTION void scale_element(const double *factor, long parts, REAL *value)
{
    const REAL real = (REAL)factor[0];
    const REAL imaginary = (REAL)factor[1];
    const REAL first = value[0];
    if (real != 1 || imaginary != 0) {
        value[0] = parts == 1 ? real * first : real * first - imaginary * value[1];
        value[1] = real * value[1] + imaginary * first;
    }
}

/* `offsets` has the rows' offsets in the source and then in the target, then the columns'. With a
 * mask, each column's range of selected row offsets in the target follows. */
FUNCTION void update_element(struct axpby_task task, GLOBAL const REAL *source, GLOBAL REAL *target,
                             GLOBAL const long *offsets, long group, long thread)
{
    const long row_groups = (task.m + GROUP_EXTENT - 1) / GROUP_EXTENT;
    const long i = group % row_groups * GROUP_EXTENT + thread % GROUP_EXTENT;
    const long j = group / row_groups * GROUP_EXTENT + thread / GROUP_EXTENT;
    if (i >= task.m || j >= task.n) {
        return;
    }
    GLOBAL const long *columns = offsets + 2 * task.m;
    GLOBAL const long *range = columns + 2 * (task.n + j * task.has_mask);
    const long row = offsets[task.m + i];
    if (task.has_mask && (row < range[0] || row >= range[1])) {
        return;
    }
    const long last = task.parts - 1;
    target += (task.target_start + row + columns[task.n + j]) * task.parts;
    REAL value[2] = {0, 0};
    if (task.has_source) {
        source += (task.source_start + offsets[i] + columns[j]) * task.parts;
        value[0] = source[0];
        value[1] = task.conjugates ? -source[last] : source[last];
        scale_element(task.alpha, task.parts, value);
    }
    if (task.beta[0] != 0 || task.beta[1] != 0) {
        REAL old[2] = {target[0], target[last]};
        scale_element(task.beta, task.parts, old);
        value[0] = task.has_source ? value[0] + old[0] : old[0];
        value[1] = task.has_source ? value[1] + old[1] : old[1];
    }
    target[last] = value[1];
    target[0] = value[0];
}
