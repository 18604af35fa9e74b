/* Times the gravity example with another library's threaded GEMV instead of Toroid's routines. The
 * solver, and the tasks that compute the field and the Jacobian, are toroid-gravity's. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/support/benchmark.h"
#include "bench/support/blas.h"
#include "frontends/common/console.h"
#include "frontends/common/values.h"
#include "frontends/gravity/inversion.h"

struct blas_solver {
    struct solver_ops solver_ops;
    blas_gemv *gemv;
    int size;
    toroid_matrix *transposed;
    toroid_local array;
    double *vectors[VECTOR_COUNT], *intermediate;
};

static void call_gemv(const struct blas_solver *solver, const char *transpose, double alpha,
                      const double *x, double beta, double *y)
{
    solver->gemv(transpose, &solver->size, &solver->size, &alpha, solver->array.data,
                 &(int){(int)solver->array.ld}, x, &(int){1}, &beta, y, &(int){1});
}

static void set_up_system(struct solver_ops *self, const struct interface *interface,
                          const double *misfit)
{
    struct blas_solver *solver = (struct blas_solver *)self;
    interface_linearise(interface, solver->transposed);
    solver->array = toroid_matrix_local(solver->transposed);
    call_gemv(solver, "N", -1, misfit, 0, solver->vectors[VECTOR_RESIDUAL]);
    memset(solver->vectors[VECTOR_STEP], 0, (size_t)solver->size * sizeof(double));
}

static void apply_normal_operator(struct solver_ops *self, double alpha)
{
    struct blas_solver *solver = (struct blas_solver *)self;
    memcpy(solver->vectors[VECTOR_IMAGE], solver->vectors[VECTOR_RESIDUAL],
           (size_t)solver->size * sizeof(double));
    call_gemv(solver, "T", 1, solver->vectors[VECTOR_RESIDUAL], 0, solver->intermediate);
    call_gemv(solver, "N", 1, solver->intermediate, alpha, solver->vectors[VECTOR_IMAGE]);
}

static double compute_dot(struct solver_ops *self, enum vector x, enum vector y)
{
    const struct blas_solver *solver = (struct blas_solver *)self;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < solver->size; i++) {
        sum += solver->vectors[x][i] * solver->vectors[y][i];
    }
    return sum;
}

static void compute_axpy(struct solver_ops *self, double factor, enum vector x, enum vector y)
{
    const struct blas_solver *solver = (struct blas_solver *)self;
    for (int i = 0; i < solver->size; i++) {
        solver->vectors[y][i] += factor * solver->vectors[x][i];
    }
}

static void copy_step(struct solver_ops *self, double *step)
{
    const struct blas_solver *solver = (struct blas_solver *)self;
    memcpy(step, solver->vectors[VECTOR_STEP], (size_t)solver->size * sizeof(double));
}

static void time_example(struct blas_solver *solver, int64_t extent)
{
    const struct lattice lattice = make_example_lattice(extent);
    struct interface reference = interface_create(&lattice, 5, 0.2);
    struct interface interface = interface_create(&lattice, 5, 0.2);
    double *data = allocate_zeroed(solver->size, sizeof *data);
    fill_example_depths(&reference, reference.depths);
    interface_compute_field(&reference, data);
    struct inversion inversion = {&interface, data, &solver->solver_ops,
                                  .solver_options = DEFAULT_SOLVER_OPTIONS};
    int64_t iteration_count = 0;
    const double start = MPI_Wtime();
    while (inversion.progress.stop_reason == STOP_NONE) {
        inversion_advance(&inversion);
        iteration_count += inversion.progress.inner_iterations;
    }
    print_json(json_pack("{sf sI sf}", "seconds", MPI_Wtime() - start, "inner_iterations",
                         (json_int_t)iteration_count, "misfit", inversion.progress.misfit));
    free(data);
}

int main(int argc, char **argv)
{
    int provided = 0;
    int64_t extent = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    void *library = argc == 3 ? dlopen(argv[2], RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND) : nullptr;
    if (library == nullptr || get_world_size() != 1 ||
        parse_sizes(argv[1], 2, 4096, &extent, 1) != 1 || dlsym(library, "dgemv_") == nullptr) {
        abort_with_message("usage: inversion SIDE BLAS_LIBRARY.so, without mpirun");
    }
    struct blas_solver solver = {
        {set_up_system, apply_normal_operator, compute_dot, compute_axpy, copy_step},
        (blas_gemv *)dlsym(library, "dgemv_"),
        .size = (int)(extent * extent)};
    toroid_context *context = nullptr;
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    abort_on_error(toroid_context_create(MPI_COMM_WORLD, nullptr, &context));
    const toroid_layout layout = make_jacobian_layout(solver.size, TOROID_DOUBLE);
    abort_on_error(toroid_matrix_create(context, &layout, &solver.transposed));
    solver.intermediate = allocate_zeroed(solver.size, sizeof(double));
    for (int i = 0; i < VECTOR_COUNT; i++) {
        solver.vectors[i] = allocate_zeroed(solver.size, sizeof(double));
    }
    time_example(&solver, extent);
    /* Process exit releases the remaining objects. */
    MPI_Finalize();
    return EXIT_SUCCESS;
}
