/* One problem of bench/compare: a row of the routine table, its variant, and its operands. */
#ifndef BENCH_SUPPORT_CASE_H
#define BENCH_SUPPORT_CASE_H

#include <toroid.h>

enum { A, B, C, OPERAND_COUNT };

struct benchmark_case {
    const char *routine;
    toroid_precision precision;
    char transpose[OPERAND_COUNT]; /* of A and B, as a string */
    char side, uplo, diag;
    toroid_scalar alpha; /* beta is zero */
    int64_t m, n, k;     /* C is m by n, and op(A) has k columns */
    int worker_count;
    bool same_array, plain_arrays;
    /* An operand is a window of its matrix, which is NULL if the routine lacks the operand. */
    toroid_window window[OPERAND_COUNT];
    toroid_matrix *matrix[OPERAND_COUNT];
    toroid_context *context;
};

static inline const char *case_get_property(const struct benchmark_case *bench_case,
                                            toroid_routine_property property, int operand)
{
    return toroid_get_routine_property(bench_case->routine, property, operand);
}

static inline bool case_has_structure(const struct benchmark_case *bench_case, int operand)
{
    return case_get_property(bench_case, TOROID_ROUTINE_STRUCTURE, operand) != nullptr;
}

bool case_is_triangular(const struct benchmark_case *bench_case);

/* The routine's flops over those of an m by n by k GEMM; zero for an elementwise routine. */
double case_get_flop_ratio(const struct benchmark_case *bench_case);

/* Parses one letter for A, or two for A and B. Returns false if the routine does not take them. */
bool case_parse_transpose(struct benchmark_case *bench_case, const char *text);

/* Sets m, n, k and the windows from one size, or from one for each of m, n and k that the routine's
 * shapes contain. Each window starts at its operand's offset in both dimensions. Returns false if
 * `size` is invalid. */
bool case_parse_size(struct benchmark_case *bench_case, const char *size,
                     const int64_t offsets[OPERAND_COUNT]);

/* Collective over `context`. The case sets the precision and the kind of storage. */
toroid_matrix *case_create_random_matrix(const struct benchmark_case *bench_case,
                                         toroid_context *context, toroid_layout layout, int seed);

/* Collective. Creates the operands with the blocks and grids of `layouts`. */
void case_create_operands(struct benchmark_case *bench_case,
                          const toroid_layout layouts[OPERAND_COUNT]);

#endif
