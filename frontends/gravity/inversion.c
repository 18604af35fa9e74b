/* Solves for the step, not for the new depths, whose norm would dominate the inner stopping
 * test. */
#include "frontends/gravity/inversion.h"

#include <math.h>
#include <stdlib.h>

#include "frontends/common/console.h"

enum { MAX_INNER_ITERATIONS = 2000 };

const struct solver_options DEFAULT_SOLVER_OPTIONS = {0.5, 1, 0.002, 0.01, 100};

static int64_t solve_minimal_residual(struct solver_ops *solver_ops,
                                      const struct solver_options *solver_options)
{
    double squared_norm = solver_ops->dot(solver_ops, VECTOR_RESIDUAL, VECTOR_RESIDUAL);
    const double threshold =
        solver_options->inner_tolerance * solver_options->inner_tolerance * squared_norm;
    int64_t count = 0;
    for (; squared_norm > threshold && count < MAX_INNER_ITERATIONS; count++) {
        solver_ops->apply(solver_ops, solver_options->alpha);
        const double length = solver_ops->dot(solver_ops, VECTOR_IMAGE, VECTOR_RESIDUAL) /
                              solver_ops->dot(solver_ops, VECTOR_IMAGE, VECTOR_IMAGE);
        solver_ops->axpy(solver_ops, -length, VECTOR_RESIDUAL, VECTOR_STEP);
        solver_ops->axpy(solver_ops, -length, VECTOR_IMAGE, VECTOR_RESIDUAL);
        squared_norm = solver_ops->dot(solver_ops, VECTOR_RESIDUAL, VECTOR_RESIDUAL);
    }
    return count;
}

static double compute_norm(const double *values, int64_t count)
{
    long double squared_norm = 0;
    for (int64_t i = 0; i < count; i++) {
        squared_norm += (long double)values[i] * values[i];
    }
    return (double)sqrtl(squared_norm);
}

static enum stop_reason update_depths(struct inversion *inversion, int64_t size)
{
    struct solver_ops *solver_ops = inversion->solver_ops;
    double *depths = inversion->interface->depths;
    /* Normalizing the misfit avoids overflow and underflow in single precision. */
    double *step = inversion->misfit;
    const double scale = compute_norm(step, size);
    for (int64_t i = 0; i < size; i++) {
        step[i] /= scale;
    }
    solver_ops->linearise(solver_ops, inversion->interface, step);
    inversion->progress.inner_iterations =
        solve_minimal_residual(solver_ops, &inversion->solver_options);
    inversion->progress.iterations++;
    solver_ops->fetch_step(solver_ops, step);
    int64_t shallowest = 0;
    for (int64_t i = 0; i < size; i++) {
        depths[i] -= inversion->solver_options.step_length * scale * step[i];
        shallowest = depths[i] < depths[shallowest] ? i : shallowest;
    }
    inversion->progress.failed_cell_index = shallowest;
    return depths[shallowest] <= 0 ? STOP_NONPOSITIVE_DEPTH : STOP_NONE;
}

static enum stop_reason measure_misfit(struct inversion *inversion, int64_t size)
{
    struct progress *progress = &inversion->progress;
    interface_compute_field(inversion->interface, inversion->misfit);
    for (int64_t i = 0; i < size; i++) {
        inversion->misfit[i] -= inversion->data[i];
    }
    const double misfit = compute_norm(inversion->misfit, size);
    progress->misfit = misfit == 0 ? 0 : misfit / compute_norm(inversion->data, size);
    if (!isfinite(progress->misfit)) {
        return STOP_NOT_FINITE;
    }
    if (progress->misfit <= inversion->solver_options.tolerance) {
        return STOP_CONVERGED;
    }
    return progress->iterations < inversion->solver_options.max_iterations ? STOP_NONE
                                                                           : STOP_MAX_ITERATIONS;
}

void inversion_advance(struct inversion *inversion)
{
    const int64_t size = lattice_count_cells(&inversion->interface->lattice);
    enum stop_reason *stop_reason = &inversion->progress.stop_reason;
    if (inversion->misfit == nullptr) {
        inversion->misfit = allocate_zeroed(size, sizeof(double));
    } else {
        *stop_reason = update_depths(inversion, size);
    }
    *stop_reason = *stop_reason != STOP_NONE ? *stop_reason : measure_misfit(inversion, size);
    if (*stop_reason != STOP_NONE) {
        free(inversion->misfit);
        inversion->misfit = nullptr;
    }
}
