/* Random arguments for operations. */
#ifndef TESTS_MPI_RANDOM_ARGUMENTS_H
#define TESTS_MPI_RANDOM_ARGUMENTS_H

#include "tests/mpi/level3_reference.h"

/* A view and its parent matrix. */
struct submatrix_fixture {
    struct reference_matrix parent, view;
};

int draw_divisor(uint64_t *rng, int number);

/* A torus, one of `methods`, and usually a small panel, message size and lookahead. */
toroid_options draw_options(uint64_t *rng, const char *const *methods, int method_count);

/* op(view) has the size in `layout`. With probability 1/2 its blocks and grid are random too. */
struct submatrix_fixture create_random_operand(toroid_context *context, toroid_layout layout,
                                               bool transposed, bool allow_rank_map, uint64_t *rng);

/* Checks the parent matrix before destroying it. */
void submatrix_destroy(struct submatrix_fixture *fixture);

double complex draw_scalar(uint64_t *rng, toroid_precision precision);

/* A valid call without matrices. Consecutive trials take each routine, and then each precision. */
struct level3_call draw_level3_call(int trial, uint64_t *rng);

#endif
