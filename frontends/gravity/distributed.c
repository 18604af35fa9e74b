/* Distributes the Jacobian's rows over the ranks, and stores the vectors on rank 0. */
#include "frontends/gravity/distributed.h"

#include <math.h>

#include "frontends/common/console.h"

/* Sets the vector to zero if `values` is nullptr. */
static void set_vector(toroid_matrix *vector, const double *values)
{
    const toroid_local local = toroid_matrix_local(vector);
    const toroid_precision precision = toroid_matrix_layout(vector).precision;
    for (int64_t i = 0; i < local.rows * local.columns; i++) {
        toroid_element_set(precision, local.data, i,
                           toroid_real(values != nullptr ? values[i] : 0));
    }
}

static void linearise(struct solver_ops *self, const struct interface *interface,
                      const double *misfit)
{
    struct distributed_solver *solver = (struct distributed_solver *)self;
    interface_linearise(interface, solver->transposed);
    set_vector(solver->vectors[VECTOR_IMAGE], misfit);
    set_vector(solver->vectors[VECTOR_STEP], nullptr);
    solver->status = toroid_gemv(solver->context, TOROID_NO_TRANSPOSE, toroid_real(-1),
                                 solver->transposed, solver->vectors[VECTOR_IMAGE], toroid_real(0),
                                 solver->vectors[VECTOR_RESIDUAL]);
}

static void apply_normal_operator(struct solver_ops *self, double alpha)
{
    struct distributed_solver *solver = (struct distributed_solver *)self;
    if (solver->status == TOROID_SUCCESS) {
        solver->status =
            toroid_normal(solver->context, solver->transposed, toroid_real(alpha),
                          solver->vectors[VECTOR_RESIDUAL], solver->vectors[VECTOR_IMAGE]);
    }
}

static double compute_dot(struct solver_ops *self, enum vector x, enum vector y)
{
    struct distributed_solver *solver = (struct distributed_solver *)self;
    toroid_scalar result = toroid_real(NAN);
    if (solver->status == TOROID_SUCCESS) {
        solver->status =
            toroid_dot(solver->context, solver->vectors[x], solver->vectors[y], &result);
    }
    return result.real;
}

static void compute_axpy(struct solver_ops *self, double factor, enum vector x, enum vector y)
{
    struct distributed_solver *solver = (struct distributed_solver *)self;
    if (solver->status == TOROID_SUCCESS) {
        solver->status = toroid_axpy(solver->context, toroid_real(factor), solver->vectors[x],
                                     solver->vectors[y]);
    }
}

static void fetch_step(struct solver_ops *self, double *step)
{
    const toroid_matrix *vector = ((struct distributed_solver *)self)->vectors[VECTOR_STEP];
    const toroid_local local = toroid_matrix_local(vector);
    const toroid_precision precision = toroid_matrix_layout(vector).precision;
    for (int64_t i = 0; i < local.rows * local.columns; i++) {
        step[i] = toroid_element_get(precision, local.data, i).real;
    }
    MPI_Bcast(step, (int)local.rows, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

struct distributed_solver distributed_create(int64_t size, toroid_precision precision)
{
    struct distributed_solver solver = {
        .solver_ops = {linearise, apply_normal_operator, compute_dot, compute_axpy, fetch_step}};
    const toroid_layout layout = make_jacobian_layout(size, precision);
    const toroid_layout vector_layout = {
        .precision = precision, .rows = size, .columns = 1, .tile_rows = size};
    solver.status = toroid_context_create(
        MPI_COMM_WORLD, &(toroid_options){.grid_rows = 1, .grid_columns = get_world_size()},
        &solver.context);
    if (solver.status == TOROID_SUCCESS) {
        solver.status = toroid_matrix_create(solver.context, &layout, &solver.transposed);
    }
    for (int i = 0; i < VECTOR_COUNT && solver.status == TOROID_SUCCESS; i++) {
        solver.status = toroid_matrix_create(solver.context, &vector_layout, &solver.vectors[i]);
    }
    return solver;
}

void distributed_destroy(struct distributed_solver *solver)
{
    for (int i = 0; i < VECTOR_COUNT; i++) {
        toroid_matrix_destroy(solver->vectors[i]);
    }
    toroid_matrix_destroy(solver->transposed);
    toroid_context_destroy(solver->context);
}
