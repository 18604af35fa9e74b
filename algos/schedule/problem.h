/* A routine, and the description of one call of it without the values. */
#ifndef ALGOS_SCHEDULE_PROBLEM_H
#define ALGOS_SCHEDULE_PROBLEM_H

#include "algos/layout/view.h"
#include "algos/schedule/step.h"

struct problem;

enum { MAX_TERMS = 4, MAX_METHODS = 8 };

/* An operand with a structure is referenced in one triangle. */
enum structure {
    STRUCTURE_GENERAL,
    STRUCTURE_SYMMETRIC,
    STRUCTURE_HERMITIAN,
    STRUCTURE_TRIANGULAR,
    STRUCTURE_TRAPEZOIDAL
};

/* One row of the routine table. Validation, planning, the commands and the checker all read it. */
struct routine {
    const char *name;
    struct {
        const char *name;         /* NULL if the routine has no such operand; C is the output */
        const char *shape;        /* the extents of op(operand): two of m, n, k and 1 */
        const char *transpose;    /* "transpose", "transpose_a" or "transpose_b", or NULL */
        enum structure structure; /* if A has one, it can also be the right factor, of shape "nn" */
    } operands[OPERAND_COUNT];
    /* C becomes their sum. Each is a product of op(A), op(B) and C, after an optional "alpha ",
     * "conj(alpha) " or "beta ". The suffixes ', ^ and ~ are the adjoint, transpose and inverse. */
    const char *terms[MAX_TERMS + 1];
    const struct blocking_policy *blocking;
    const struct method *methods[MAX_METHODS + 1]; /* the default first */

    /* The rest is optional. */
    const struct method *(*select_method)(const struct problem *problem); /* NULL to compare all */
    const char *alpha_name;                                               /* if not "alpha" */
    /* Each element of C is written once, from one element of A. A may then be the same view. */
    bool is_elementwise;
};

/* Each has the index of the GEMM operand that lacks it. */
enum dimension { DIMENSION_N, DIMENSION_M, DIMENSION_K };

struct operand {
    struct view view;
    bool transposed, conjugated;
    bool is_hermitian, has_unit_diagonal;
    enum triangle triangle; /* of the matrix as it is stored */
    /* Nonzero in a product that a method derives from its problem: the storage is that of the
     * operand whose index is greater by this. */
    int space_offset;
};

struct problem {
    const struct routine *routine;
    struct torus network; /* of all ranks */
    struct operand operand[OPERAND_COUNT];
    bool same_inputs; /* A and B are one view of one matrix */
    bool in_place;    /* A and C are one view of one matrix */
    int element_size;
    bool is_complex;
    int side; /* the dim of C that a structured A acts on: ROWS from the left */
};

/* The storage that regions of an operand refer to. */
static inline enum space problem_get_space(const struct problem *problem, enum space operand)
{
    return (enum space)((int)operand + problem->operand[operand].space_offset);
}

/* Whether C is a factor too, and so is read after parts of it have been written. */
static inline bool problem_reads_output(const struct problem *problem)
{
    return problem->routine->operands[OPERAND_A].structure == STRUCTURE_TRIANGULAR;
}

/* The dim of op(operand) along which a dimension of GEMM runs. */
static inline int get_op_dim(enum space operand, enum dimension dimension)
{
    return dimension == DIMENSION_M || (dimension == DIMENSION_K && operand == OPERAND_B) ? ROWS
                                                                                          : COLUMNS;
}

/* The same for the operand as it is stored. */
static inline int get_stored_dim(const struct problem *problem, enum space operand,
                                 enum dimension dimension)
{
    return get_op_dim(operand, dimension) ^ problem->operand[operand].transposed;
}

/* The axis of op(operand) on `dim`. */
static inline const struct axis *operand_get_axis(const struct operand *operand, int dim)
{
    return &operand->view.axis[dim ^ operand->transposed];
}

static inline double operand_count_elements(const struct operand *operand)
{
    return (double)operand->view.axis[ROWS].size * (double)operand->view.axis[COLUMNS].size;
}

static inline bool problem_uses_operand(const struct problem *problem, int operand)
{
    return problem->routine->operands[operand].name != nullptr;
}

static inline const struct grid *problem_get_grid(const struct problem *problem)
{
    return &problem->operand[OPERAND_C].view.grid;
}

static inline enum precision problem_get_precision_index(const struct problem *problem)
{
    return problem->is_complex ? PRECISION_C + (problem->element_size == 16)
                               : problem->element_size == 8;
}

static inline int problem_count_ranks(const struct problem *problem)
{
    return torus_get_size(&problem->network);
}

/* Applies the choices that the routine has to the operand with a structure. Needs `is_complex`. */
void problem_set_variant(struct problem *problem, int side, enum triangle triangle,
                         bool has_unit_diagonal);

/* The letter for a dim of op(operand) in the routine's shapes, on the problem's side. */
char problem_get_letter(const struct problem *problem, int operand, int dim);

/* `letter` is one of the shapes'. The first operand that has it decides; without one it is 1. */
int64_t problem_get_extent(const struct problem *problem, char letter);

/* Whatever the letters: m and n are C's, and k is op(A)'s column count, or 1 without a product. */
int64_t problem_get_gemm_extent(const struct problem *problem, enum dimension dimension);

int term_count_factors(const char *term);

/* The arithmetic of the routine's terms in units of one GEMM, of which a triangle takes half. */
double routine_count_products(const struct routine *routine);

/* `name` is "alpha" or "beta". If the terms lack them, alpha is 1 and beta is 0. */
bool routine_has_scalar(const struct routine *routine, const char *name);

/* Whether it multiplies matrices, neither of them a vector. */
bool problem_is_compute_bound(const struct problem *problem);

#endif
