/* Levenberg-Marquardt for the depths, with minimal-residual iteration for each step. */
#ifndef GRAVITY_INVERSION_H
#define GRAVITY_INVERSION_H

#include "frontends/gravity/field.h"

/* The step, the inner residual, and the normal operator applied to the residual. */
enum vector { VECTOR_STEP, VECTOR_RESIDUAL, VECTOR_IMAGE, VECTOR_COUNT };

/* The linear algebra that the inversion needs, on a Jacobian J and three vectors. */
struct solver_ops {
    /* Computes J, and sets residual = -J^T misfit and step = 0. */
    void (*linearise)(struct solver_ops *self, const struct interface *interface,
                      const double *misfit);
    /* image = (J^T J + alpha I) residual. */
    void (*apply)(struct solver_ops *self, double alpha);
    double (*dot)(struct solver_ops *self, enum vector x, enum vector y);
    void (*axpy)(struct solver_ops *self, double factor, enum vector x, enum vector y);
    void (*fetch_step)(struct solver_ops *self, double *step);
};

struct solver_options {
    double alpha, step_length;
    double tolerance, inner_tolerance;
    int64_t max_iterations;
};

extern const struct solver_options DEFAULT_SOLVER_OPTIONS;

struct progress {
    int64_t iterations, inner_iterations; /* inner_iterations is for the latest iteration */
    double misfit;                        /* relative to the norm of the data */
    enum stop_reason {
        STOP_NONE,
        STOP_CONVERGED,
        STOP_MAX_ITERATIONS,
        STOP_NONPOSITIVE_DEPTH,
        STOP_NOT_FINITE
    } stop_reason;
    int64_t failed_cell_index; /* the cell whose depth reached zero */
};

struct inversion {
    struct interface *interface;
    const double *data;
    struct solver_ops *solver_ops;
    struct solver_options solver_options;
    struct progress progress;
    double *misfit;
};

/* Collective. Zero `progress` and `misfit`, then call it until `progress` has a stop reason. The
 * first call only measures the misfit. */
void inversion_advance(struct inversion *inversion);

#endif
