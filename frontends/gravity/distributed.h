/* The inversion's linear algebra, on Toroid. */
#ifndef GRAVITY_DISTRIBUTED_H
#define GRAVITY_DISTRIBUTED_H

#include "frontends/gravity/inversion.h"

struct distributed_solver {
    struct solver_ops solver_ops; /* must be first: the callbacks cast it to this struct */
    toroid_context *context;
    toroid_matrix *transposed; /* J^T, so that J^T J is its normal operator */
    toroid_matrix *vectors[VECTOR_COUNT];
    toroid_status status; /* after a failure, operations are skipped and dot returns NaN */
};

/* Collective. Destroy it whatever its status. */
struct distributed_solver distributed_create(int64_t size, toroid_precision precision);
void distributed_destroy(struct distributed_solver *solver);

#endif
