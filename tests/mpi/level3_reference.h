/* The Level-3 routines other than GEMM on reference matrices, written from BLAS's definitions. */
#ifndef TESTS_MPI_LEVEL3_REFERENCE_H
#define TESTS_MPI_LEVEL3_REFERENCE_H

#include "tests/mpi/reference_matrix.h"

enum level3_routine { SYRK, HERK, SYR2K, HER2K, SYMM, HEMM, TRMM, TRSM, TRADD, LEVEL3_COUNT };
enum { LEVEL3_VARIANT_COUNT = 2 * 2 * 3 * 2 };

extern const char *const LEVEL3_NAMES[LEVEL3_COUNT];

/* The output is `c`, also in trmm and trsm. A routine ignores the fields that it lacks. */
struct level3_call {
    enum level3_routine routine;
    toroid_precision precision;
    char side, uplo, transpose, diag;
    double complex alpha, beta;
    struct reference_matrix *a, *b, *c;
};

/* C is m by n, or n by n in a rank-k update. */
struct level3_extents {
    int m, n, k;
};

static inline bool is_rank_update(enum level3_routine routine)
{
    return routine <= HER2K;
}

static inline bool is_triangular(enum level3_routine routine)
{
    return routine == TRMM || routine == TRSM;
}

/* Sets side, uplo, transpose and diag from an `index` below LEVEL3_VARIANT_COUNT. Returns false if
 * the routine lacks that variant in the call's precision. */
bool level3_set_variant(struct level3_call *call, int index);

/* Lists "auto" and then the routine's methods, and returns their count. */
int level3_list_methods(enum level3_routine routine,
                        const char *methods[static TOROID_MAX_METHODS + 1]);

/* Returns the precision and the stored size of operand 0 to 2. */
toroid_layout level3_get_shape(const struct level3_call *call, struct level3_extents extents,
                               int operand);

/* Sets trial_description. */
void level3_describe(const struct level3_call *call, int trial);

/* Returns element (i, j) of op(A) as a full matrix, for a symmetric, Hermitian or triangular A. */
double complex level3_get_factor_element(const struct level3_call *call, int64_t i, int64_t j);

/* In the reference copies, sets what the call must not read to UNREFERENCED. For trsm, also chooses
 * A's diagonal and B so that substitution is exact. */
void level3_prepare(const struct level3_call *call, uint64_t *rng);

/* Copies the reference copies to the matrices. */
void level3_store(const struct level3_call *call);

/* Updates only the reference copy of the output. */
void level3_compute(const struct level3_call *call);

/* These call the routine's typed function, which blocks if `request` is NULL. */
toroid_status level3_call_function(toroid_context *context, enum level3_routine routine,
                                   toroid_arguments x, toroid_request **request);
toroid_status level3_submit(const struct level3_call *call, toroid_request **request);

/* Calls level3_compute and level3_submit, which must succeed. */
void level3_apply(const struct level3_call *call, toroid_request **request);

#endif
